#pragma once

// An array of any Python library, and the ways to see its memory as an OpenCV matrix.

#include <optional>
#include <string>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <opencv2/core.hpp>

#include "per_dimension.hpp"

namespace cv::imgstats::python {

namespace nb = nanobind;

using DataType = nb::dlpack::dtype;
using Sizes = PerDimension<int64_t>;

//! The depth that holds a type's values, or -1.
int depthOf(DataType type);
DataType dataTypeOf(int depth);
//! Of values that CV_32S cannot hold.
bool isWideInteger(DataType type);
//! As NumPy and PyTorch spell it.
std::string nameOf(DataType type);

int64_t productOf(const Sizes& sizes);
std::string describe(const Sizes& sizes);

//! The arguments that make a Mat, a GpuMat or a GpuMatND over foreign memory.
struct Header {
    PerDimension<int> sizes;
    int type = 0;
    PerDimension<size_t> steps;
    uint8_t* data = nullptr;
};

//! How the dimensions of an array become those of a matrix.
struct Reading {
    //! So many leading dimensions make the rows, and the others the columns. Without it, each stays one of its own.
    std::optional<int> rowDimensions;
    bool endsInChannels = false;
    //! The samples are only moved, so they may have a type that OpenCV lacks.
    bool isOpaque = false;
};

struct Array {
    static constexpr int kHost = -1;

    nb::object object;
    nb::ndarray<nb::ro> lease; //!< Its end tells the owner that the memory is no longer needed.
    uint8_t* data = nullptr;
    Sizes shape;
    Sizes byteStrides;
    DataType type;
    int device = kHost;
    int channels = 0; //!< Only a GpuMat has them, and keeps them out of its shape.

    int dimensions() const { return static_cast<int>(shape.size()); }

    //! Rows, columns and, as the last of three dimensions, channels.
    Reading asImage() const;
    //! Rows along the last dimension.
    Reading asRows() const { return {std::max(dimensions() - 1, 0)}; }

    //! The shape without the channels.
    Sizes pixels(Reading reading) const;

    //! The sizes and the type, without the memory.
    Header plan(Reading reading, const char* name) const;
    //! Nothing if the elements do not lie as a matrix of those sizes needs them.
    std::optional<Header> fit(Header wanted) const;

    Array operator[](int64_t index) const;
};

} // namespace cv::imgstats::python
