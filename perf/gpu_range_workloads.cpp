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

void findExtremes(Contest& contest, cv::Size size, int type, int count)
{
    const GpuMat all = randomArray({size.width, size.height * count}, type, {0, 256});
    std::vector<GpuMat> images(count);
    std::vector<cv::Mat> onHost(count);
    for (int i = 0; i < count; ++i) {
        images[i] = all.rowRange(i * size.height, (i + 1) * size.height);
        onHost[i] = download(images[i]);
    }
    cv::imgstats::RangeParams params;
    params.perChannel = true;
    GpuMat ends;
    GpuMat locations;
    contest.ours(bytesOf(all),
                 [&] { cv::cuda::findNanMinMax(images, ends, params, cv::noArray(), {locations, {}}, stream()); });
    cv::Mat expected;
    cv::Mat expectedEnds;
    cv::imgstats::findNanMinMax(onHost, expectedEnds, params, cv::noArray(), {expected, {}});
    contest.verify(download(locations), expected);
}

template <class OnGpu, class OnCpu>
void addLuminance(const std::string& name, OnGpu onGpu, OnCpu onCpu, double tolerance)
{
    add("R3/log-luminance " + name + ", 4K 32FC3", [=](Contest& contest) {
        const GpuMat src = randomArray(k4K, CV_32FC3, {0, 100});
        GpuMat ours;
        contest.ours(bytesOf(src), [&] { onGpu(src, ours); });
        cv::Mat expected;
        onCpu(download(src), expected);
        contest.verify(download(ours), expected, tolerance);
    });
}

} // namespace

void addRangeWorkloads()
{
    addWorkload("R1/min and max of 100,000 floats, to the host", coldWallClock, minMaxToHost);
    add("R2/log-luminance range, 4K 32FC3", logLuminance, k4K, 0);
    add("R2/log-luminance range, 8K 32FC3", logLuminance, k8K, 0);
    add("R2/log-luminance range, 4K 32FC3, unaligned ROI", logLuminance, k4K, 1);
    add("R3/places of each channel's ends, 4K 32FC3", findExtremes, k4K, CV_32FC3, 1);
    add("R3/places of each channel's ends, 4K 8UC3", findExtremes, k4K, CV_8UC3, 1);
    add("R3/places of the ends of 256 images, VGA 32F", findExtremes, cv::Size(640, 480), CV_32FC1, 256);
    addLuminance(
        "mean", [](auto& src, auto& dst) { cv::cuda::findLogLuminanceMean(src, dst, stream()); },
        [](const auto& src, auto& dst) { cv::imgstats::findLogLuminanceMean(src, dst); }, 1e-5);
    // Some pixels on the edge of a bin change sides.
    addLuminance(
        "histogram", [](auto& src, auto& dst) { cv::cuda::logLuminanceHistogram(src, dst, 256, stream()); },
        [](const auto& src, auto& dst) { cv::imgstats::logLuminanceHistogram(src, dst, 256); }, 100);
    addLuminance(
        "percentiles 1 and 99",
        [](auto& src, auto& dst) { cv::cuda::logLuminancePercentiles(src, dst, {1, 99}, stream()); },
        [](const auto& src, auto& dst) { cv::imgstats::logLuminancePercentiles(src, dst, {1, 99}); }, 1e-5);
}

} // namespace perf
