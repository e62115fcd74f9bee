#include "host_call.hpp"

#include "opencv2/imgstats/detail/host_arrays.hpp"

namespace cv::imgstats::detail {

void HostCall::requireOnHost(const _InputArray& array, const char* name) const
{
    if (array.isGpuMat() || array.isGpuMatVector())
        reject({name}, "be in host memory", "a GpuMat: call the function of this name in cv::cuda");
}

Plane HostCall::hold(const Mat& mat, ArgumentName name)
{
    const Plane plane = planeOf(*this, mat, name);
    requireAlignedSamples(plane);
    held_.push_back(mat);
    return plane;
}

Tensor HostCall::holdTensor(const Mat& mat, ArgumentName name)
{
    Tensor tensor = Tensor::of(held_.emplace_back(mat), mat.data, name);
    detail::requireAlignedSamples(*this, tensor);
    return tensor;
}

void HostCall::noteVector(const _InputArray& array)
{
    if (array.kind() == _InputArray::STD_VECTOR)
        inputVectors_.push_back(array.getObj());
}

Mat HostCall::createOutput(OutputArray array, const std::vector<int>& sizes, int type, int index)
{
    if (std::ranges::find(inputVectors_, array.getObj()) == inputVectors_.end())
        return createMat(array, sizes, type, index);
    return pendingVectors_.emplace_back(Mat(sizes, type), array).first;
}

Plane HostCall::input(InputArray array, const char* name)
{
    requireOnHost(array, name);
    requireOneArray(*this, array, name);
    noteVector(array);
    const Plane plane = hold(array.getMat(), {name});
    inputs_.emplace_back(plane);
    return plane;
}

std::vector<Plane> HostCall::inputs(InputArrayOfArrays arrays, const char* name)
{
    requireOnHost(arrays, name);
    requireVectorOfArrays(*this, arrays, name);
    std::vector<Mat> mats;
    arrays.getMatVector(mats);
    std::vector<Plane> planes;
    planes.reserve(mats.size());
    const bool ownsNothing = arrays.kind() == _InputArray::STD_VECTOR_VECTOR;
    for (const Mat& mat : mats)
        planes.push_back(hold(ownsNothing ? mat.clone() : mat, {name, static_cast<int>(planes.size())}));
    inputs_.insert(inputs_.end(), planes.begin(), planes.end());
    return planes;
}

Tensor HostCall::tensorInput(InputArray array, const char* name)
{
    requireOnHost(array, name);
    requireOneArray(*this, array, name);
    noteVector(array);
    Tensor tensor = holdTensor(array.getMat(), {name});
    inputs_.emplace_back(tensor);
    return tensor;
}

const Mat& HostCall::writeAside(const Mat& output)
{
    return pendingCopies_.emplace_back(Mat(output.dims, output.size.p, output.type()), output).first;
}

Plane HostCall::create(OutputArray array, ArgumentName name, const Shape& shape, Writes writes)
{
    const Mat mat = createOutput(array, {shape.rows, shape.cols}, shape.type, name.index);
    const Plane plane = hold(mat, name);
    return wouldClobber(plane, inputs_, writes) ? Plane::of(writeAside(mat), name) : plane;
}

void HostCall::requireOneOutput(const _OutputArray& array, const char* name) const
{
    requireOnHost(array, name);
    requireOutput(*this, array, name);
    requireOneArray(*this, array, name);
}

Plane HostCall::output(OutputArray array, const char* name, const Shape& shape, Writes writes)
{
    requireOneOutput(array, name);
    return create(array, {name}, shape, writes);
}

void HostCall::resizeOutputs(OutputArrayOfArrays arrays, const char* name, size_t count) const
{
    requireOnHost(arrays, name);
    requireOutputVector(*this, arrays, name, count);
    resizeMatVector(arrays, count);
}

std::vector<Plane> HostCall::outputs(OutputArrayOfArrays arrays, const char* name, const std::vector<Shape>& shapes)
{
    resizeOutputs(arrays, name, shapes.size());
    std::vector<Plane> planes;
    planes.reserve(shapes.size());
    for (const Shape& shape : shapes)
        planes.push_back(create(arrays, {name, static_cast<int>(planes.size())}, shape, Writes::kAnywhere));
    return planes;
}

Tensor HostCall::tensorOutput(OutputArray array, ArgumentName name, const std::vector<int>& sizes, int type)
{
    if (name.index < 0)
        requireOneOutput(array, name.text);
    const Mat mat = createOutput(array, sizes, type, name.index);
    const Tensor tensor = holdTensor(mat, name);
    const bool direct = (mat.dims == 2 || tensor.isContinuous()) && !wouldClobber(tensor, inputs_, Writes::kAnywhere);
    return direct ? tensor : tensor.packedAt(writeAside(mat).data);
}

void HostCall::finish()
{
    for (const auto& [aside, output] : pendingCopies_)
        aside.copyTo(output);
    for (const auto& [aside, vector] : pendingVectors_)
        aside.copyTo(createMat(vector, std::vector<int>(aside.size.p, aside.size.p + aside.dims), aside.type(), -1));
}

} // namespace cv::imgstats::detail
