#pragma once

// Reads and creates the Mat behind an InputArray or an OutputArray, for both modules.

#include <string>
#include <vector>

#include <opencv2/core.hpp>

#include "opencv2/imgstats/detail/checker.hpp"

namespace cv::imgstats::detail {

inline bool isVectorOfArrays(const _InputArray& array)
{
    const auto kind = array.kind();
    return kind == _InputArray::STD_VECTOR_MAT || kind == _InputArray::STD_ARRAY_MAT ||
           kind == _InputArray::STD_VECTOR_VECTOR || kind == _InputArray::STD_VECTOR_UMAT ||
           kind == _InputArray::STD_VECTOR_CUDA_GPU_MAT;
}

inline void requireOneArray(const Checker& check, const _InputArray& array, const char* name)
{
    if (isVectorOfArrays(array))
        check.reject({name}, "be one array", "a vector of arrays");
}

//! noArray() counts as an empty vector.
inline void requireVectorOfArrays(const Checker& check, const _InputArray& arrays, const char* name)
{
    if (!isVectorOfArrays(arrays) && arrays.kind() != _InputArray::NONE)
        check.reject({name}, "be a std::vector of arrays", "one array");
}

inline void requireOutput(const Checker& check, const _OutputArray& array, const char* name)
{
    if (!array.needed())
        check.reject({name}, "be given", "noArray()");
}

inline void requireOutputVector(const Checker& check, const _OutputArray& arrays, const char* name, size_t count)
{
    requireVectorOfArrays(check, arrays, name);
    if (count > 0)
        requireOutput(check, arrays, name);
}

inline Plane planeOf(const Checker& check, const Mat& mat, ArgumentName name)
{
    if (mat.dims > 2)
        check.reject(name, "have at most two dimensions", std::to_string(mat.dims) + "-dimensional");
    return Plane::of(mat, name);
}

//! Creates `array`, or its element `index` if it is a vector of arrays.
inline Mat createMat(const _OutputArray& array, const Shape& shape, int index)
{
    array.create(shape.rows, shape.cols, shape.type, index);
    const Mat mat = array.getMat(index);
    // A std::vector presents itself as one row, whichever way it was created.
    return mat.empty() || mat.rows == shape.rows ? mat : mat.reshape(0, shape.rows);
}

//! As createMat, in any number of dimensions.
inline Mat createMat(const _OutputArray& array, const std::vector<int>& sizes, int type, int index)
{
    if (sizes.size() == 2)
        return createMat(array, {sizes[0], sizes[1], type}, index);
    array.create(static_cast<int>(sizes.size()), sizes.data(), type, index);
    return array.getMat(index);
}

inline void resizeMatVector(const _OutputArray& arrays, size_t count)
{
    if (arrays.needed())
        arrays.create(static_cast<int>(count), 1, arrays.fixedType() ? CV_MAT_TYPE(arrays.getFlags()) : 0, -1, true);
}

} // namespace cv::imgstats::detail
