// The host's time to enqueue a small call of each family. python_binding.py makes the same calls.

#include <opencv2/cudaimgstats.hpp>

#include "gpu_bench.hpp"

namespace perf {
namespace {

const cv::Size kSmall(64, 64);

double enqueueClock(const Call& call)
{
    // Few enough not to fill the launch queue.
    constexpr int kCalls = 50;
    stream().waitForCompletion();
    return wallClock([&] {
               for (int i = 0; i < kCalls; ++i)
                   call();
           }) /
           kCalls;
}

//! Both functions take `src` and `dst`.
template <class OnGpu, class OnCpu>
void addCall(const std::string& name, int type, OnGpu onGpu, OnCpu onCpu, double tolerance = 0)
{
    addWorkload("Call/" + name, enqueueClock, [=](Contest& contest) {
        const GpuMat src = randomArray(kSmall, type);
        GpuMat ours;
        contest.ours(bytesOf(src), [&] { onGpu(src, ours); });
        cv::Mat expected;
        onCpu(download(src), expected);
        contest.verify(download(ours), expected, tolerance);
    });
}

} // namespace

void addCallWorkloads()
{
    namespace cpu = cv::imgstats;
    namespace gpu = cv::cuda;
    addCall(
        "findNanMinMax", CV_32F, [](const GpuMat& src, GpuMat& dst) { gpu::findNanMinMax(src, dst, stream()); },
        [](const cv::Mat& src, cv::Mat& dst) { cpu::findNanMinMax(src, dst); });
    addCall(
        "tonemap", CV_32FC3, [](const GpuMat& src, GpuMat& dst) { gpu::tonemap(src, dst, stream()); },
        [](const cv::Mat& src, cv::Mat& dst) { cpu::tonemap(src, dst); }, 1);
    addCall(
        "nanMedian", CV_32F, [](const GpuMat& src, GpuMat& dst) { gpu::nanMedian(std::vector(5, src), dst, stream()); },
        [](const cv::Mat& src, cv::Mat& dst) { cpu::nanMedian(std::vector(5, src), dst); });
    addCall(
        "nanMedianAxis", CV_32F, [](const GpuMat& src, GpuMat& dst) { gpu::nanMedianAxis(src, dst, 1, stream()); },
        [](const cv::Mat& src, cv::Mat& dst) { cpu::nanMedianAxis(src, dst, 1); });
    addCall(
        "segmentPool", CV_32S,
        [](const GpuMat& src, GpuMat& dst) { gpu::segmentPool(src, src, dst, 4, cpu::POOL_MAX, stream()); },
        [](const cv::Mat& src, cv::Mat& dst) { cpu::segmentPool(src, src, dst, 4, cpu::POOL_MAX); });
    addCall(
        "sort", CV_32F, [](const GpuMat& src, GpuMat& dst) { gpu::sort(src, dst, cv::SORT_EVERY_ROW, stream()); },
        [](const cv::Mat& src, cv::Mat& dst) { cpu::sort(src, dst, cv::SORT_EVERY_ROW); });
}

} // namespace perf
