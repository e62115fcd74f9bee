#pragma once

// Pitched memory on either side of the bus: untyped for checks and dispatch, typed for loops and kernels.

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <opencv2/core/cvdef.h>

#include "opencv2/imgstats/detail/host_device.hpp"

namespace cv::imgstats::detail {

template <class Integer>
IMGSTATS_HOST_DEVICE constexpr Integer ceilDiv(Integer dividend, std::common_type_t<Integer> divisor)
{
    return (dividend + divisor - 1) / divisor;
}

//! Rows of `cols` values of T. Channels are not a dimension of their own, and all offsets are 64-bit.
template <class T>
struct View {
    T* data;
    size_t step;
    int64_t rows;
    int64_t cols;

    IMGSTATS_HOST_DEVICE T* row(int64_t y) const
    {
        using Byte = std::conditional_t<std::is_const_v<T>, const char, char>;
        return reinterpret_cast<T*>(reinterpret_cast<Byte*>(data) + static_cast<size_t>(y) * step);
    }

    IMGSTATS_HOST_DEVICE bool isContinuous() const { return rows <= 1 || step == cols * sizeof(T); }
};

//! Makes each view one long row if all of them can be, so that a narrow image walks as fast as a wide one.
template <class... Ts>
void flattenTogether(View<Ts>&... views)
{
    if ((views.isContinuous() && ...))
        ((views = {views.data, views.rows * views.cols * sizeof(Ts), 1, views.rows * views.cols}), ...);
}

struct Shape {
    int rows = 0;
    int cols = 0;
    int type = 0;

    int depth() const { return CV_MAT_DEPTH(type); }
    int channels() const { return CV_MAT_CN(type); }
    size_t sampleBytes() const { return CV_ELEM_SIZE1(type); }
    size_t pixelBytes() const { return sampleBytes() * channels(); }
    size_t rowBytes() const { return pixelBytes() * cols; }
    int64_t pixels() const { return int64_t{rows} * cols; }
    bool empty() const { return pixels() == 0; }
};

//! An argument's name in error messages, with its position if it is one of a vector.
struct ArgumentName {
    const char* text = "";
    int index = -1;
};

//! A Mat or a GpuMat, without ownership.
struct Plane : Shape {
    uint8_t* data = nullptr;
    size_t step = 0;
    ArgumentName name;
    bool onHost = false; //!< Set only by the GPU module, for what it has not uploaded.

    template <class Matrix>
    static Plane of(const Matrix& matrix, ArgumentName name)
    {
        return {{matrix.rows, matrix.cols, matrix.type()}, matrix.data, matrix.step, name};
    }

    template <class T>
    View<T> view() const
    {
        return {reinterpret_cast<T*>(data), step, rows, static_cast<int64_t>(rowBytes() / sizeof(T))};
    }

    //! The same shape, without gaps, at another address.
    Plane packedAt(uint8_t* address) const { return {*this, address, rowBytes(), name}; }

    bool isContinuous() const { return view<uint8_t>().isContinuous(); }

    //! Whether every row starts at a multiple of `bytes`.
    bool isAligned(size_t bytes) const
    {
        return reinterpret_cast<uintptr_t>(data) % bytes == 0 && (rows <= 1 || step % bytes == 0);
    }

    //! One past the last byte.
    const uint8_t* end() const { return empty() ? data : data + (rows - 1) * step + rowBytes(); }
};

} // namespace cv::imgstats::detail
