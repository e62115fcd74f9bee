#include "device_call.hpp"

#include <opencv2/core/cuda_stream_accessor.hpp>

#include "opencv2/imgstats/detail/host_arrays.hpp"

namespace cv::imgstats::gpu {

using cv::cuda::GpuMat;

DeviceCall::DeviceCall(const char* function, cv::cuda::Stream& stream)
    : Checker(function), Workspace(cv::cuda::StreamAccessor::getStream(stream)), waits_(Workspace::stream() == nullptr)
{}

void DeviceCall::requireWaitable(const char* reason) const
{
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    CV_CUDEV_SAFE_CALL(cudaStreamIsCapturing(stream(), &status));
    if (status != cudaStreamCaptureStatusNone)
        fail(std::string("stream is being captured in a graph, but this call must wait for it: ") + reason);
}

Plane DeviceCall::hold(const GpuMat& mat, ArgumentName name)
{
    const Plane plane = Plane::of(mat, name);
    requireAlignedSamples(plane);
    heldOnDevice_.push_back(mat);
    return plane;
}

Plane DeviceCall::hold(const Mat& mat, ArgumentName name)
{
    heldOnHost_.push_back(mat);
    waits_ = true;
    return planeOf(*this, mat, name);
}

Plane DeviceCall::scratchLike(const Plane& model)
{
    Plane plane = model;
    plane.step = model.rowBytes();
    plane.data = allocate<uint8_t>(plane.step * plane.rows);
    return plane;
}

void DeviceCall::copy(const Plane& from, const Plane& to) const
{
    if (from.empty())
        return;
    // A 2D copy is slow for short rows and refuses those over 2 GB.
    if (from.isContinuous() && to.isContinuous())
        CV_CUDEV_SAFE_CALL(
            cudaMemcpyAsync(to.data, from.data, from.rowBytes() * from.rows, cudaMemcpyDefault, stream()));
    else
        CV_CUDEV_SAFE_CALL(cudaMemcpy2DAsync(to.data, to.step, from.data, from.step, from.rowBytes(), from.rows,
                                             cudaMemcpyDefault, stream()));
}

Plane DeviceCall::upload(const Mat& mat, ArgumentName name)
{
    requireWaitable("an input is in host memory");
    const Plane onHost = hold(mat, name);
    const Plane onDevice = scratchLike(onHost);
    copy(onHost, onDevice);
    return onDevice;
}

Plane DeviceCall::input(InputArray array, const char* name)
{
    requireOneArray(*this, array, name);
    if (!array.isGpuMat())
        return upload(array.getMat(), {name});
    return inputs_.emplace_back(hold(array.getGpuMat(), {name}));
}

std::vector<Plane> DeviceCall::inputs(InputArrayOfArrays arrays, const char* name)
{
    requireVectorOfArrays(*this, arrays, name);
    std::vector<Plane> planes;
    const auto nextName = [&] { return ArgumentName{name, static_cast<int>(planes.size())}; };
    if (arrays.isGpuMatVector()) {
        std::vector<GpuMat> mats;
        arrays.getGpuMatVector(mats);
        planes.reserve(mats.size());
        heldOnDevice_.reserve(heldOnDevice_.size() + mats.size());
        for (const GpuMat& mat : mats)
            planes.push_back(hold(mat, nextName()));
        inputs_.insert(inputs_.end(), planes.begin(), planes.end());
    } else {
        std::vector<Mat> mats;
        arrays.getMatVector(mats);
        for (const Mat& mat : mats)
            planes.push_back(upload(mat, nextName()));
    }
    return planes;
}

Plane DeviceCall::writeAside(const Plane& output)
{
    return pendingCopies_.emplace_back(scratchLike(output), output).first;
}

Plane DeviceCall::writeDirectlyOrAside(const Plane& output, Writes writes)
{
    return wouldClobber(output, inputs_, writes) ? writeAside(output) : output;
}

Plane DeviceCall::output(OutputArray array, const char* name, const Shape& shape, Writes writes)
{
    requireOutput(*this, array, name);
    requireOneArray(*this, array, name);
    if (!array.isGpuMat()) {
        requireWaitable("an output is in host memory");
        return writeAside(hold(createMat(array, shape, -1), {name}));
    }
    array.create(shape.rows, shape.cols, shape.type);
    return writeDirectlyOrAside(hold(array.getGpuMat(), {name}), writes);
}

std::vector<Plane> DeviceCall::outputs(OutputArrayOfArrays arrays, const char* name, const std::vector<Plane>& models)
{
    requireVectorOfArrays(*this, arrays, name);
    if (!models.empty())
        requireOutput(*this, arrays, name);
    if (arrays.isGpuMatVector()) {
        arrays.getGpuMatVecRef().resize(models.size());
    } else if (arrays.needed()) {
        requireWaitable("an output is in host memory");
        resizeMatVector(arrays, models.size());
    }

    std::vector<Plane> planes;
    planes.reserve(models.size());
    for (const Plane& model : models) {
        const int index = static_cast<int>(planes.size());
        if (arrays.isGpuMatVector()) {
            GpuMat& mat = arrays.getGpuMatVecRef()[index];
            mat.create(model.rows, model.cols, model.type);
            planes.push_back(writeDirectlyOrAside(hold(mat, {name, index}), Writes::kAnywhere));
        } else {
            planes.push_back(writeAside(hold(createMat(arrays, model, index), {name, index})));
        }
    }
    return planes;
}

void DeviceCall::finish()
{
    for (const auto& [aside, output] : pendingCopies_)
        copy(aside, output);
    if (waits_)
        wait();
}

} // namespace cv::imgstats::gpu
