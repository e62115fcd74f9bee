#include "device_call.hpp"

#include <climits>

#include <opencv2/core/cuda_stream_accessor.hpp>

#include "opencv2/cudaimgstats/scratch.hpp"
#include "opencv2/imgstats/detail/host_arrays.hpp"

// A toolkit that was put together from packages may lack it.
#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#else
#define nvtxRangePushA(name) static_cast<void>(name)
#define nvtxRangePop()
#endif

namespace cv::imgstats::gpu {

using cv::cuda::GpuMat;
using cv::cuda::GpuMatND;

namespace {

//! OpenCV would pad each row of a long, narrow list to 512 bytes, which is many times its size.
void createIfList(GpuMat& mat, const Shape& shape)
{
    constexpr size_t kWidestRowBytes = 256;
    constexpr int kLeastRowsPerColumn = 32;
    const int64_t elements = int64_t{shape.rows} * shape.cols;
    const bool fits = mat.rows == shape.rows && mat.cols == shape.cols && mat.type() == shape.type;
    if (fits || shape.cols < 2 || shape.rowBytes() > kWidestRowBytes || shape.rows < kLeastRowsPerColumn * shape.cols ||
        elements * shape.channels() > INT_MAX || mat.allocator != GpuMat::defaultAllocator())
        return;
    mat.release();
    mat.create(1, static_cast<int>(elements), shape.type);
    mat = mat.reshape(0, shape.rows);
}

//! Few pairs of planes that together copy one tensor to another of the same sizes.
std::vector<std::pair<Plane, Plane>> pairPlanes(Tensor from, Tensor to)
{
    for (int axis = to.dims() - 2; axis >= 0; --axis) {
        const int64_t joined = int64_t{to.sizes[axis]} * to.sizes[axis + 1];
        const bool continues = to.sizes[axis] == 1 || to.steps[axis] == to.steps[axis + 1] * to.sizes[axis + 1];
        if (!continues || joined > INT_MAX)
            continue;
        for (Tensor* tensor : {&from, &to}) {
            tensor->sizes[axis + 1] = static_cast<int>(joined);
            tensor->sizes.erase(tensor->sizes.begin() + axis);
            tensor->steps.erase(tensor->steps.begin() + axis);
        }
    }
    const std::vector<Plane> sources = from.planes();
    std::vector<std::pair<Plane, Plane>> pairs;
    for (const Plane& destination : to.planes())
        pairs.emplace_back(sources[pairs.size()], destination);
    return pairs;
}

} // namespace

ProfiledRange::ProfiledRange(const char* name)
{
    nvtxRangePushA(name);
}

ProfiledRange::~ProfiledRange()
{
    nvtxRangePop();
}

DeviceCall::DeviceCall(const char* function, cv::cuda::Stream& stream)
    : Checker(function), Workspace(cv::cuda::StreamAccessor::getStream(stream)), range_(function),
      waits_(Workspace::stream() == nullptr)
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
    requireWaitable("an array is in host memory");
    waits_ = true;
    Plane plane = planeOf(*this, heldOnHost_.emplace_back(mat), name);
    plane.onHost = true;
    return plane;
}

Tensor DeviceCall::hold(const GpuMatND& array, ArgumentName name)
{
    Tensor tensor = Tensor::of(heldTensors_.emplace_back(array), array.getDevicePtr(), name);
    detail::requireAlignedSamples(*this, tensor);
    return tensor;
}

Plane DeviceCall::take(const GpuMat& mat, ArgumentName name)
{
    const Plane plane = hold(mat, name);
    inputs_.emplace_back(plane);
    return plane;
}

Plane DeviceCall::take(const Mat& mat, ArgumentName name)
{
    const Plane onHost = hold(mat, name);
    if (leavesPlanesOnHost_) {
        inputs_.emplace_back(onHost);
        return onHost;
    }
    const Plane onDevice = onHost.packedAt(allocate<uint8_t>(onHost.rowBytes() * onHost.rows));
    copy(onHost, onDevice);
    return onDevice;
}

Plane DeviceCall::input(InputArray array, const char* name)
{
    requireOneArray(*this, array, name);
    if (!array.isGpuMat() && array.empty())
        return Plane::of(array.getMat(), {name});
    return array.isGpuMat() ? take(array.getGpuMat(), {name}) : take(array.getMat(), {name});
}

std::vector<Plane> DeviceCall::inputs(InputArrayOfArrays arrays, const char* name)
{
    requireVectorOfArrays(*this, arrays, name);
    std::vector<Plane> planes;
    const auto takeAll = [&](const auto& mats) {
        planes.reserve(mats.size());
        for (const auto& mat : mats)
            planes.push_back(take(mat, {name, static_cast<int>(planes.size())}));
    };
    if (arrays.isGpuMatVector()) {
        std::vector<GpuMat> mats;
        arrays.getGpuMatVector(mats);
        heldOnDevice_.reserve(heldOnDevice_.size() + mats.size());
        takeAll(mats);
    } else {
        std::vector<Mat> mats;
        arrays.getMatVector(mats);
        takeAll(mats);
    }
    return planes;
}

Tensor DeviceCall::tensorInput(InputArray array, const char* name)
{
    if (array.isGpuMat() || isVectorOfArrays(array) || array.dims() <= 2)
        return Tensor::of(input(array, name));

    requireWaitable("an array is in host memory");
    waits_ = true;
    Mat mat = array.getMat();
    if (!Tensor::of(mat, mat.data, {}).isContinuous())
        mat = mat.clone();
    Tensor tensor = Tensor::of(heldOnHost_.emplace_back(mat), mat.data, {name});
    tensor.data = allocate<uint8_t>(tensor.span());
    CV_CUDEV_SAFE_CALL(cudaMemcpyAsync(tensor.data, mat.data, tensor.span(), cudaMemcpyDefault, stream()));
    return tensor;
}

Tensor DeviceCall::tensorInput(const GpuMatND& array, const char* name)
{
    Tensor tensor = hold(array, {name});
    inputs_.emplace_back(tensor);
    return tensor;
}

Plane DeviceCall::create(OutputArray array, ArgumentName name, const Shape& shape, Writes writes)
{
    Plane plane;
    if (array.isGpuMatVector()) {
        GpuMat& mat = array.getGpuMatVecRef()[name.index];
        createIfList(mat, shape);
        mat.create(shape.rows, shape.cols, shape.type);
        plane = hold(mat, name);
    } else if (array.isGpuMat()) {
        if (!array.fixedSize() && !array.fixedType())
            createIfList(array.getGpuMatRef(), shape);
        array.create(shape.rows, shape.cols, shape.type);
        plane = hold(array.getGpuMat(), name);
    } else {
        plane = hold(createMat(array, shape, name.index), name);
    }

    const bool staysOnHost = plane.onHost && leavesPlanesOnHost_;
    if ((staysOnHost || !plane.onHost) && !wouldClobber(plane, inputs_, writes))
        return plane;
    const Plane aside = staysOnHost ? hold(Mat(shape.rows, shape.cols, shape.type), name)
                                    : plane.packedAt(allocate<uint8_t>(plane.rowBytes() * plane.rows));
    pendingCopies_.emplace_back(aside, plane);
    return aside;
}

void DeviceCall::requireOneOutput(const _OutputArray& array, const char* name) const
{
    requireOutput(*this, array, name);
    requireOneArray(*this, array, name);
    if (!array.isGpuMat())
        requireWaitable("an array is in host memory");
}

Plane DeviceCall::output(OutputArray array, const char* name, const Shape& shape, Writes writes)
{
    requireOneOutput(array, name);
    return create(array, {name}, shape, writes);
}

void DeviceCall::resizeOutputs(OutputArrayOfArrays arrays, const char* name, size_t count) const
{
    requireOutputVector(*this, arrays, name, count);
    if (arrays.isGpuMatVector()) {
        arrays.getGpuMatVecRef().resize(count);
    } else if (arrays.needed()) {
        requireWaitable("an array is in host memory");
        resizeMatVector(arrays, count);
    }
}

std::vector<Plane> DeviceCall::outputs(OutputArrayOfArrays arrays, const char* name, const std::vector<Shape>& shapes)
{
    resizeOutputs(arrays, name, shapes.size());
    std::vector<Plane> planes;
    planes.reserve(shapes.size());
    for (const Shape& shape : shapes)
        planes.push_back(create(arrays, {name, static_cast<int>(planes.size())}, shape, Writes::kAnywhere));
    return planes;
}

Tensor DeviceCall::writeAside(const Tensor& output)
{
    Tensor aside = output.packedAt(allocate<uint8_t>(output.packedBytes()));
    for (const auto& copy : pairPlanes(aside, output))
        pendingCopies_.push_back(copy);
    return aside;
}

Tensor DeviceCall::tensorOutput(OutputArray array, ArgumentName name, const std::vector<int>& sizes, int type)
{
    if (name.index < 0)
        requireOneOutput(array, name.text);
    if (sizes.size() == 2)
        return Tensor::of(create(array, name, {sizes[0], sizes[1], type}, Writes::kAnywhere));
    if (array.isGpuMat() || array.isGpuMatVector())
        reject(name, "be a Mat, to hold " + std::to_string(sizes.size()) + " dimensions", "a GpuMat");
    const Mat& mat = heldOnHost_.emplace_back(createMat(array, sizes, type, name.index));
    return writeAside(Tensor::of(mat, mat.data, name));
}

Tensor DeviceCall::tensorOutput(GpuMatND& array, ArgumentName name, const std::vector<int>& sizes, int type)
{
    // create() would replace a view, or wrapped memory, even if it fits.
    if (array.type() != type || Tensor::of(array, nullptr, name).sizes != sizes) {
        if (auto* allocator = cv::cuda::TensorAllocator::current())
            allocator->allocate(array, sizes, type);
        else
            array.create(GpuMatND::SizeArray(sizes.begin(), sizes.end()), type);
    }
    const Tensor tensor = hold(array, name);
    const bool direct =
        (tensor.dims() == 2 || tensor.isContinuous()) && !wouldClobber(tensor, inputs_, Writes::kAnywhere);
    return direct ? tensor : writeAside(tensor);
}

void DeviceCall::finish()
{
    for (const auto& [aside, output] : pendingCopies_)
        copy(aside, output);
    if (waits_)
        wait();
}

} // namespace cv::imgstats::gpu
