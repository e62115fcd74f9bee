// Looks for cliffs: each point times random data, awkward data, an unaligned ROI, and one more sample in each column.

#include <opencv2/cudaimgstats.hpp>
#include <opencv2/imgstats.hpp>

#include "gpu_bench.hpp"

namespace perf {
namespace {

constexpr int kSamples = 1 << 26;

//! Every point shares one allocation.
GpuMat sharedArray(int rows, int cols, int depth, bool padded)
{
    static const auto* const memory = new GpuMat(5 << 10, 1 << 20, CV_8U);
    const size_t rowBytes = size_t{1} * cols * CV_ELEM_SIZE(depth);
    return {rows, cols, depth, memory->data, padded ? cv::alignSize(rowBytes, 512) : rowBytes};
}

std::vector<std::pair<std::string, Distribution>> distributionsOf(int depth)
{
    const bool floating = depth == CV_16F || depth == CV_32F || depth == CV_64F;
    const bool isUnsigned = depth == CV_8U || depth == CV_16U;
    const float span = floating ? 2 : std::ldexp(1.0F, 8 * CV_ELEM_SIZE(depth));
    const float low = isUnsigned ? 0 : -span / 2;
    std::vector<std::pair<std::string, Distribution>> distributions{{"random", {low, low + span}},
                                                                    {"constant", {1, 1}},
                                                                    {"few-valued", {low, low + span, 0, 4}},
                                                                    {"sorted", {low, low + span, 0, 0, true}},
                                                                    {"narrow-range", {1, floating ? 1.00003F : 4}}};
    if (floating)
        distributions.push_back({"NaN-heavy", {low, low + span, 0.9F}});
    return distributions;
}

//! `timed(length, left)` returns the call on columns of that length, from that many samples into each row of `memory`.
template <class Timed>
void timeVariants(Contest& contest, const GpuMat& memory, int length, const Timed& timed)
{
    const auto distributions = distributionsOf(memory.depth());
    for (const auto& [name, distribution] : distributions) {
        fillRandomly(memory, distribution);
        contest.variant(name, timed(length, 0));
    }
    fillRandomly(memory, distributions[0].second);
    contest.variant("unaligned", timed(length, 1));
    contest.variant("one longer", timed(length + 1, 0));
}

void sweepFrames(Contest& contest, int depth, int count)
{
    constexpr int kWidth = 2048;
    // With fewer rows, the host would take longer to list a tall stack than the device to reduce it.
    const int height = std::clamp(kSamples / count / kWidth, 64, 2048);
    const GpuMat memory = sharedArray((count + 1) * height, kWidth + 1, depth, true);
    std::vector<GpuMat> frames;
    GpuMat dst;
    timeVariants(contest, memory, count, [&](int length, int left) {
        frames.resize(length);
        // Out of order, as separately allocated frames are.
        for (int i = 0; i < length; ++i)
            frames[(i + 1) % length] = memory(cv::Rect(left, i * height, kWidth, height));
        return [&] { cv::cuda::nanMedian(frames, dst, stream()); };
    });
    const cv::Rect corner(kWidth - 8, height - 1, 8, 1);
    cv::Mat corners;
    const cv::Mat column = download(GpuMat(count + 1, corner.width, depth, memory(corner).data, memory.step * height));
    cv::imgstats::nanMedianAxis(column, corners, 0);
    contest.verify(download(dst(corner)), corners);
}

void sweepRows(Contest& contest, int depth, int length)
{
    const int rows = kSamples / length;
    const GpuMat memory = sharedArray(rows, length + 1, depth, false);
    GpuMat src;
    GpuMat dst;
    timeVariants(contest, memory, length, [&](int cols, int left) {
        src = left == 0 ? sharedArray(rows, cols, depth, false) : memory.colRange(left, left + cols);
        return [&] { cv::cuda::nanMedianAxis(src, dst, 1, stream()); };
    });
    cv::Mat expected;
    cv::imgstats::nanMedianAxis(download(src.row(rows - 1)), expected, 1);
    contest.verify(download(dst.row(rows - 1)), expected);
}

} // namespace

// The lengths are those after which a strategy or its shape changes, and a few between.
void addMedianSweeps()
{
    for (const int depth : {CV_8U, CV_8S, CV_16U, CV_16S, CV_32S, CV_16F, CV_32F, CV_64F}) {
        for (const int count :
             {1, 2, 4, 6, 8, 12, 16, 24, 32, 40, 48, 64, 80, 96, 128, 256, 512, 1000, 1024, 2048, 4096})
            add(cv::format("Sweep/%s, %d frames", cv::depthToString(depth), count), sweepFrames, depth, count);
        for (const int length :
             {3, 8, 16, 32, 64, 128, 256, 400, 1024, 2048, 4096, 8192, 16384, 24576, 100'000, 10'000'000})
            add(cv::format("Sweep/%s, rows of %d", cv::depthToString(depth), length), sweepRows, depth, length);
    }
}

} // namespace perf
