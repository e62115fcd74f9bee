// Each result is checked against the CPU twin or a peer.

#include <opencv2/core/cuda_stream_accessor.hpp>
#include <opencv2/cudaimgstats.hpp>
#include <opencv2/imgstats.hpp>
#include <opencv2/opencv_modules.hpp>

#ifdef HAVE_OPENCV_CUDAARITHM
#include <opencv2/cudaarithm.hpp>
#endif

#include "gpu_peers.hpp"

namespace perf {
namespace {

void minMaxToHost(Contest& contest)
{
    const GpuMat src = randomArray({100'000, 1}, CV_32F);
    cv::Mat_<double> ours(1, 2);
    contest.ours(bytesOf(src), [&] { cv::cuda::nanMinMax(src, &ours(0), &ours(1), stream()); });

    GpuMat ends(1, 2, CV_32F);
    cv::cuda::HostMem pinned(1, 2, CV_32F);
    const Call reduce = cubMinMax(src, ends);
    contest.peer("CUB + copy", [&] {
        reduce();
        ends.download(pinned, stream());
        stream().waitForCompletion();
    });
    contest.verify(ours, cv::Mat_<double>(pinned.createMatHeader()));
#ifdef HAVE_OPENCV_CUDAARITHM
    contest.peer("cuda::minMax", [&] { cv::cuda::minMax(src, &ours(0), &ours(1)); });
#endif
}

void logLuminance(Contest& contest, cv::Size size, int left)
{
    const GpuMat src = randomRoi(size, CV_32FC3, {0, 100}, left);
    GpuMat ours;
    contest.ours(bytesOf(src), [&] { cv::cuda::findLogLuminanceMinMax(src, ours, stream()); });
    cv::Mat_<double> expected(1, 2);
    cv::imgstats::logLuminanceMinMax(download(src), &expected(0), &expected(1));
    contest.verify(download(ours), expected, 1e-5);
    if (src.isContinuous()) {
        GpuMat ends(1, 2, CV_32F);
        contest.peer("CUB", cubLogLuminanceMinMax(src, ends));
        contest.verify(cv::Mat_<double>(download(ends)), expected, 1e-5);
    }
}

void tonemap(Contest& contest, Distribution distribution, int left)
{
    const GpuMat src = randomRoi(k4K, CV_32FC3, distribution, left);
    GpuMat dst = randomRoi(k4K, CV_8UC3, {}, left);
    contest.ours(bytesOf(src) + bytesOf(dst), [&] { cv::cuda::tonemap(src, dst, stream()); });
    cv::Mat expected;
    cv::imgstats::tonemap(download(src), expected);
    contest.verify(download(dst), expected, 3); // a pixel on the edge of a bin may change sides
}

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

    addWorkload("R1/min and max of 100,000 floats, to the host", coldWallClock, minMaxToHost);
    add("R2/log-luminance range, 4K 32FC3", logLuminance, k4K, 0);
    add("R2/log-luminance range, 8K 32FC3", logLuminance, k8K, 0);
    add("R2/log-luminance range, 4K 32FC3, unaligned ROI", logLuminance, k4K, 1);

    add("T1/histogram tonemap, 4K 32FC3 to 8UC3", tonemap, Distribution{0, 100}, 0);
    add("T1/histogram tonemap, constant image", tonemap, Distribution{1, 1}, 0);
    add("T1/histogram tonemap, unaligned ROIs", tonemap, Distribution{0, 100}, 1);

    addMedianWorkloads();
    addMedianSweeps();

    addPoolWorkloads();
    addPoolSweeps();

    add("S1/sort by key with two arrays, 100,000", sortByKey, 100'000);
    add("S2/sort by key with two arrays, 1 million", sortByKey, 1'000'000);
    add("S2/sort by key with two arrays, 10 million", sortByKey, 10'000'000);
}

} // namespace perf
