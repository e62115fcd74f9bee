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

Plane HostCall::input(InputArray array, const char* name)
{
    requireOnHost(array, name);
    requireOneArray(*this, array, name);
    return inputs_.emplace_back(hold(array.getMat(), {name}));
}

std::vector<Plane> HostCall::inputs(InputArrayOfArrays arrays, const char* name)
{
    requireOnHost(arrays, name);
    requireVectorOfArrays(*this, arrays, name);
    std::vector<Mat> mats;
    arrays.getMatVector(mats);
    std::vector<Plane> planes;
    planes.reserve(mats.size());
    for (const Mat& mat : mats)
        planes.push_back(inputs_.emplace_back(hold(mat, {name, static_cast<int>(planes.size())})));
    return planes;
}

Plane HostCall::create(OutputArray array, ArgumentName name, const Shape& shape, Writes writes)
{
    const Mat mat = createMat(array, shape, name.index);
    const Plane plane = hold(mat, name);
    if (!wouldClobber(plane, inputs_, writes))
        return plane;
    return Plane::of(pendingCopies_.emplace_back(Mat(mat.size(), mat.type()), mat).first, name);
}

Plane HostCall::output(OutputArray array, const char* name, const Shape& shape, Writes writes)
{
    requireOnHost(array, name);
    requireOutput(*this, array, name);
    requireOneArray(*this, array, name);
    return create(array, {name}, shape, writes);
}

std::vector<Plane> HostCall::outputs(OutputArrayOfArrays arrays, const char* name, const std::vector<Plane>& models)
{
    requireOnHost(arrays, name);
    requireVectorOfArrays(*this, arrays, name);
    if (!models.empty())
        requireOutput(*this, arrays, name);
    resizeMatVector(arrays, models.size());
    std::vector<Plane> planes;
    planes.reserve(models.size());
    for (const Plane& model : models)
        planes.push_back(create(arrays, {name, static_cast<int>(planes.size())}, model, Writes::kAnywhere));
    return planes;
}

void HostCall::finish()
{
    for (const auto& [aside, output] : pendingCopies_)
        aside.copyTo(output);
}

} // namespace cv::imgstats::detail
