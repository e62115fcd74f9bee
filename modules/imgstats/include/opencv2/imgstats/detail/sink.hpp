#pragma once

#include <cstdint>

#include "opencv2/imgstats/detail/dispatch.hpp"
#include "opencv2/imgstats/detail/lattice.hpp"
#include "opencv2/imgstats/detail/tensor.hpp"

namespace cv::imgstats::detail {

//! An optional output with a value for each column, in row-major order.
struct Sink {
    uint8_t* data = nullptr;
    int depth = 0;
    size_t step = 0; //!< 0 if continuous.
    Divisor columnsPerRow;

    static Sink of(const Plane& plane)
    {
        if (plane.isContinuous())
            return {plane.data, plane.depth(), 0, {}};
        return {plane.data, plane.depth(), plane.step, Divisor(plane.rowBytes() / plane.sampleBytes())};
    }

    //! The tensor is continuous, or has two dimensions.
    static Sink of(const Tensor& tensor)
    {
        return tensor.dims() == 2 ? of(tensor.planes()[0]) : Sink{tensor.data, tensor.element().depth(), 0, {}};
    }

    IMGSTATS_HOST_DEVICE bool given() const { return data != nullptr; }

    template <class T>
    IMGSTATS_HOST_DEVICE T& at(uint64_t column) const
    {
        if (step == 0)
            return reinterpret_cast<T*>(data)[column];
        const uint64_t y = columnsPerRow.divide(column);
        return reinterpret_cast<T*>(data + y * step)[column - y * columnsPerRow.value()];
    }

    //! In the output's depth.
    IMGSTATS_HOST_DEVICE void put(uint64_t column, double value) const
    {
        if (given())
            AllDepths::tryDispatch(depth, [&]<class T>(Tag<T>) { at<T>(column) = narrow<T>(value); });
    }

    //! For a count or an index.
    IMGSTATS_HOST_DEVICE void putInteger(uint64_t column, uint32_t value) const
    {
        if (given())
            at<uint32_t>(column) = value;
    }
};

} // namespace cv::imgstats::detail
