#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "opencv2/imgstats/detail/checker.hpp"
#include "opencv2/imgstats/detail/view.hpp"

namespace cv::imgstats::detail {

//! An array of any number of dimensions, without ownership. Its elements are adjacent along the last.
struct Tensor {
    uint8_t* data = nullptr;
    int type = 0;
    std::vector<int> sizes;
    std::vector<size_t> steps;
    ArgumentName name;

    static Tensor of(const Plane& plane)
    {
        return {plane.data, plane.type, {plane.rows, plane.cols}, {plane.step, plane.pixelBytes()}, plane.name};
    }

    //! Of a Mat or a GpuMatND.
    template <class Array>
    static Tensor of(const Array& array, uint8_t* data, ArgumentName name)
    {
        Tensor tensor{data, array.type(), {}, {}, name};
        for (int axis = 0; !array.empty() && axis < array.dims; ++axis) {
            tensor.sizes.push_back(array.size[axis]);
            tensor.steps.push_back(array.step[axis]);
        }
        return tensor;
    }

    int dims() const { return static_cast<int>(sizes.size()); }
    Shape element() const { return {1, 1, type}; }
    bool empty() const { return sizes.empty() || *std::min_element(sizes.begin(), sizes.end()) == 0; }

    //! The same sizes and type, without gaps, at another address.
    Tensor packedAt(uint8_t* address) const
    {
        Tensor packed = *this;
        packed.data = address;
        packed.steps.assign(sizes.size(), element().pixelBytes());
        for (int axis = dims() - 2; axis >= 0; --axis)
            packed.steps[axis] = packed.steps[axis + 1] * sizes[axis + 1];
        return packed;
    }

    //! From the first byte to one past the last.
    size_t span() const
    {
        size_t bytes = element().pixelBytes();
        for (int axis = 0; axis < dims(); ++axis)
            bytes += (sizes[axis] - 1) * steps[axis];
        return empty() ? 0 : bytes;
    }

    size_t packedBytes() const { return packedAt(nullptr).span(); }

    bool isContinuous() const
    {
        const Tensor packed = packedAt(data);
        for (int axis = 0; axis < dims(); ++axis)
            if (sizes[axis] > 1 && steps[axis] != packed.steps[axis])
                return false;
        return true;
    }

    //! The planes that the last two dimensions make, in row-major order.
    std::vector<Plane> planes() const
    {
        if (dims() == 1)
            return {{{1, sizes[0], type}, data, span(), name}};
        std::vector<Plane> found{{{sizes[dims() - 2], sizes.back(), type}, data, steps[dims() - 2], name}};
        for (int axis = dims() - 3; axis >= 0; --axis) {
            const size_t inner = found.size();
            for (size_t i = inner; i < inner * sizes[axis]; ++i) {
                found.push_back(found[i - inner]);
                found.back().data += steps[axis];
            }
        }
        return found;
    }
};

inline std::string describe(const Tensor& tensor)
{
    std::string text;
    for (const int size : tensor.sizes)
        text += (text.empty() ? "" : ", ") + std::to_string(size);
    return format("[%s] %s", text.c_str(), typeToString(tensor.type).c_str());
}

inline void requireAlignedSamples(const Checker& check, const Tensor& tensor)
{
    for (const size_t step : tensor.steps)
        check.requireAlignedSamples({{2, 1, tensor.type}, tensor.data, step, tensor.name});
}

} // namespace cv::imgstats::detail
