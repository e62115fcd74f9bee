#include "array.hpp"

#include <climits>
#include <functional>
#include <numeric>

namespace cv::imgstats::python {
namespace {

using Code = nb::dlpack::dtype_code;

constexpr DataType typeOf(Code code, uint8_t bits)
{
    return {static_cast<uint8_t>(code), bits, 1};
}

constexpr std::pair<int, DataType> kDepths[] = {
    {CV_8U, typeOf(Code::UInt, 8)},      {CV_8S, typeOf(Code::Int, 8)},     {CV_16U, typeOf(Code::UInt, 16)},
    {CV_16S, typeOf(Code::Int, 16)},     {CV_32S, typeOf(Code::Int, 32)},   {CV_32F, typeOf(Code::Float, 32)},
    {CV_64F, typeOf(Code::Float, 64)},   {CV_16F, typeOf(Code::Float, 16)}, {CV_8U, typeOf(Code::Bool, 8)},
#if CV_VERSION_MAJOR >= 5
    {CV_32U, typeOf(Code::UInt, 32)},    {CV_64S, typeOf(Code::Int, 64)},   {CV_64U, typeOf(Code::UInt, 64)},
    {CV_16BF, typeOf(Code::Bfloat, 16)},
#endif
};

int asSize(int64_t size, const char* name)
{
    if (size > INT_MAX)
        throw nb::value_error(format("%s must have fewer than 2^31 elements along a side, but has %lld", name,
                                     static_cast<long long>(size))
                                  .c_str());
    return static_cast<int>(size);
}

int matrixType(const Array& array, bool isOpaque, int channels, const char* name)
{
    int depth = depthOf(array.type);
    const bool isInteger = array.type.code <= static_cast<uint8_t>(Code::UInt);
    if (depth < 0 && isOpaque && isInteger) {
        depth = CV_32S;
        channels *= array.type.bits / 32;
    }
    if (depth < 0)
        throw nb::type_error(format("%s must have a type that OpenCV %d has, but is %s", name, CV_VERSION_MAJOR,
                                    nameOf(array.type).c_str())
                                 .c_str());
    if (channels < 1 || channels > CV_CN_MAX)
        throw nb::value_error(
            format("%s must have 1 to %d channels, but is %s", name, CV_CN_MAX, describe(array.shape).c_str()).c_str());
    return CV_MAKETYPE(depth, channels);
}

} // namespace

int depthOf(DataType type)
{
    for (const auto& [depth, known] : kDepths)
        if (known == type)
            return depth;
    return -1;
}

DataType dataTypeOf(int depth)
{
    for (const auto& [known, type] : kDepths)
        if (known == depth)
            return type;
    CV_Error(Error::BadDepth, "The depth has no counterpart in Python");
}

bool isWideInteger(DataType type)
{
    return type == nb::dtype<int64_t>() || type == nb::dtype<uint64_t>() || type == nb::dtype<uint32_t>();
}

std::string nameOf(DataType type)
{
    constexpr const char* kNames[] = {"int", "uint", "float", "opaque", "bfloat", "complex"};
    if (type == typeOf(Code::Bool, 8))
        return "bool";
    return (type.code < std::size(kNames) ? kNames[type.code] : "float") + std::to_string(int{type.bits});
}

int64_t productOf(const Sizes& sizes)
{
    return std::accumulate(sizes.begin(), sizes.end(), int64_t{1}, std::multiplies<>());
}

std::string describe(const Sizes& sizes)
{
    std::string text;
    for (const int64_t size : sizes)
        text += (text.empty() ? "" : ", ") + std::to_string(size);
    return "(" + text + ")";
}

Reading Array::asImage() const
{
    return dimensions() == 3 && shape[2] >= 1 && shape[2] <= CV_CN_MAX ? Reading{1, true} : asRows();
}

Sizes Array::pixels(Reading reading) const
{
    return {shape.begin(), shape.end() - (channels == 0 && reading.endsInChannels && !shape.empty() ? 1 : 0)};
}

Header Array::plan(Reading reading, const char* name) const
{
    Sizes sizes = pixels(reading);
    const int ownChannels = sizes.size() < shape.size() ? asSize(shape.back(), name) : std::max(channels, 1);
    if (channels == 0 && reading.rowDimensions) {
        const auto* split = sizes.begin() + std::min<int64_t>(*reading.rowDimensions, sizes.size());
        sizes = {productOf({sizes.begin(), split}), productOf({split, sizes.end()})};
    }
    if (sizes.size() < 2)
        sizes = {1, productOf(sizes)};

    Header header{{}, matrixType(*this, reading.isOpaque, ownChannels, name), {}};
    for (const int64_t size : sizes)
        header.sizes.append(asSize(size, name));
    return header;
}

std::optional<Header> Array::fit(Header wanted) const
{
    const bool isEmpty = productOf(shape) == 0;
    // From the innermost dimension on, in bytes: what is left of a run of evenly spaced parts, and their distance.
    int64_t left = type.bits / 8 * std::max(channels, 1);
    int64_t stride = 1;
    int axis = dimensions();
    int64_t extent = 1;
    const auto take = [&](int64_t size) -> int64_t {
        while (!isEmpty && left % size != 0) {
            --axis;
            if (axis < 0 || (shape[axis] > 1 && left > 1 && byteStrides[axis] != left * stride))
                return -1;
            stride = left == 1 ? byteStrides[axis] : stride;
            left *= shape[axis];
        }
        const int64_t step = size == 1 || isEmpty ? extent : stride;
        if (step < extent)
            return -1;
        extent = step * size;
        stride *= size;
        left /= std::max<int64_t>(size, 1);
        return step;
    };

    const int64_t elementBytes = CV_ELEM_SIZE(wanted.type);
    if (take(elementBytes) != 1)
        return {};
    wanted.steps = {wanted.sizes.begin(), wanted.sizes.end()};
    for (auto i = static_cast<int>(wanted.sizes.size()); i-- > 0;) {
        const int64_t step = take(wanted.sizes[i]);
        if (step < 0 || step % CV_ELEM_SIZE1(wanted.type) != 0)
            return {};
        wanted.steps[i] = step;
    }
    if (wanted.steps.back() != static_cast<size_t>(elementBytes) ||
        reinterpret_cast<uintptr_t>(data) % CV_ELEM_SIZE1(wanted.type) != 0)
        return {};
    wanted.data = data;
    return wanted;
}

Array Array::operator[](int64_t index) const
{
    return {{},
            {},
            data + index * byteStrides[0],
            {shape.begin() + 1, shape.end()},
            {byteStrides.begin() + 1, byteStrides.end()},
            type,
            device};
}

} // namespace cv::imgstats::python
