#pragma once

#include <cstdint>

#include "launch.cuh"

namespace cv::imgstats::gpu {

//! A pitched array as one row-major sequence of fewer than 2^32 elements.
class Sequence {
public:
    explicit Sequence(const Plane& plane)
        : data_(plane.data), step_(plane.step), elementBytes_(plane.pixelBytes()),
          cols_(plane.isContinuous() ? 0 : plane.cols)
    {}

    template <class T>
    __device__ T* at(uint32_t i) const
    {
        const uint32_t y = cols_ == 0 ? 0 : i / cols_;
        return reinterpret_cast<T*>(data_ + y * step_ + size_t{i - y * cols_} * elementBytes_);
    }

private:
    uint8_t* data_;
    size_t step_;
    uint32_t elementBytes_;
    uint32_t cols_; //!< 0 if continuous, which needs no division.
};

} // namespace cv::imgstats::gpu
