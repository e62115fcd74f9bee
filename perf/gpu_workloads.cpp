#include <opencv2/core/cuda_stream_accessor.hpp>

#include "gpu_peers.hpp"

namespace perf {
namespace {

void describeDevice()
{
    const GpuMat from = randomArray({1 << 28, 1}, CV_32F);
    const GpuMat to(from.size(), from.type());
    const double seconds = medianSeconds(deviceClock, [&] {
        CV_Assert(cudaMemcpyAsync(to.data, from.data, from.step, cudaMemcpyDeviceToDevice,
                                  cv::cuda::StreamAccessor::getStream(stream())) == cudaSuccess);
    });
    benchmark::AddCustomContext("device",
                                cv::cuda::DeviceInfo().name() + std::string(", compiled for " IMGSTATS_ARCHITECTURES));
    benchmark::AddCustomContext("copy_bytes_per_second", std::to_string(2 * bytesOf(from) / seconds));
}

} // namespace

void addGpuWorkloads()
{
    describeDevice();

    addCallWorkloads();

    addRangeWorkloads();
    addToneWorkloads();
    addToneSweeps();

    addMedianWorkloads();
    addMedianSweeps();

    addPoolWorkloads();
    addPoolSweeps();

    addSortWorkloads();
    addSortSweeps();
}

} // namespace perf
