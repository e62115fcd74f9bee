// Each result is checked against the CPU twin or a peer.

#include <opencv2/core/cuda_stream_accessor.hpp>
#include <opencv2/cudaimgstats.hpp>
#include <opencv2/imgstats.hpp>

#include "gpu_peers.hpp"

namespace perf {
namespace {

void sortByKey(Contest& contest, int count)
{
    const auto array = [&] { return randomArray({count, 1}, CV_32F); };
    const GpuMat keys = array();
    const std::vector<GpuMat> values{array(), array()};
    GpuMat sortedKeys = array();
    std::vector<GpuMat> ours;
    std::vector<GpuMat> theirs{array(), array()};
    contest.ours(6 * bytesOf(keys), [&] { cv::cuda::sortByKey(keys, values, sortedKeys, ours, stream()); });
    contest.peer("CUB + gather", cubSortAndGather(keys, values, sortedKeys, theirs));
    contest.verify(download(ours[1]), download(theirs[1]));
}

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

    addRangeWorkloads();
    addToneWorkloads();
    addToneSweeps();

    addMedianWorkloads();
    addMedianSweeps();

    addPoolWorkloads();
    addPoolSweeps();

    add("S1/sort by key with two arrays, 100,000", sortByKey, 100'000);
    add("S2/sort by key with two arrays, 1 million", sortByKey, 1'000'000);
    add("S2/sort by key with two arrays, 10 million", sortByKey, 10'000'000);
}

} // namespace perf
