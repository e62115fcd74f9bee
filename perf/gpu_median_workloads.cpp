// The order statistics. Each result, or its last rows, is checked against the CPU twin.

#include <opencv2/cudaimgstats.hpp>
#include <opencv2/imgstats.hpp>

#include "gpu_bench.hpp"

namespace perf {
namespace {

using cv::imgstats::StackParams;
using Frames = std::vector<GpuMat>;

constexpr Distribution kTenthNaN{0, 1, 0.1F};
constexpr Distribution kBytes{0, 256};

cv::Mat lastRows(const GpuMat& array)
{
    return download(array.rowRange(array.rows - 8, array.rows));
}

std::vector<cv::Mat> lastRows(const Frames& frames)
{
    std::vector<cv::Mat> rows;
    rows.reserve(frames.size());
    for (const GpuMat& frame : frames)
        rows.push_back(lastRows(frame));
    return rows;
}

Frames randomFrames(int count, int type, Distribution distribution, int left = 0)
{
    Frames frames(count);
    for (GpuMat& frame : frames)
        frame = randomRoi(k1080p, type, distribution, left);
    return frames;
}

double bytesToCombine(const Frames& frames)
{
    return static_cast<double>(frames.size() + 1) * bytesOf(frames[0]);
}

void stackQuantile(Contest& contest, int count, int type, Distribution distribution, int left, double q)
{
    const Frames frames = randomFrames(count, type, distribution, left);
    GpuMat dst;
    contest.ours(bytesToCombine(frames), [&] { cv::cuda::nanQuantile(frames, dst, q, stream()); });
    cv::Mat expected;
    cv::imgstats::nanQuantile(lastRows(frames), expected, q);
    contest.verify(lastRows(dst), expected);
}

void lastAxisMedian(Contest& contest, bool padded, bool withNaN)
{
    constexpr int kSlices = 60000;
    constexpr int kRowsPerSlice = 100;
    constexpr int kLength = 400;
    const GpuMat memory(kSlices * kRowsPerSlice, kLength, CV_32F);
    const GpuMat rows = padded ? memory : GpuMat(memory.size(), CV_32F, memory.data);
    fillRandomly(rows, {});
    for (int row = 0; withNaN && row < 90; ++row)
        fillRandomly(GpuMat(50000, 300, CV_32F, rows.data + row * rows.step, rows.step * kRowsPerSlice), {0, 1, 1});
    const cv::cuda::GpuMatND tensor(cv::cuda::GpuMatND::SizeArray{kSlices, kRowsPerSlice, kLength}, CV_32F, rows.data,
                                    {rows.step * kRowsPerSlice, rows.step});

    cv::cuda::GpuMatND dst;
    contest.ours(bytesOf(rows) * (kLength + 1) / kLength, [&] { cv::cuda::nanMedianAxis(tensor, dst, -1, stream()); });
    const cv::Range checked(49990 * kRowsPerSlice, 50010 * kRowsPerSlice);
    cv::Mat expected;
    cv::imgstats::nanMedianAxis(download(rows.rowRange(checked)), expected, 1);
    contest.verify(download(GpuMat(rows.rows, 1, CV_32F, dst.getDevicePtr()).rowRange(checked)), expected);
}

void imageMedian(Contest& contest, cv::Size size)
{
    const GpuMat image = randomArray(size, CV_32F);
    GpuMat dst;
    contest.ours(bytesOf(image), [&] { cv::cuda::nanMedianAxis(image, dst, cv::imgstats::Axes::all(), stream()); });
    cv::Mat expected;
    cv::imgstats::nanMedianAxis(download(image), expected, cv::imgstats::Axes::all());
    contest.verify(download(dst), expected);
}

void clippedMean(Contest& contest, int count)
{
    Frames frames(count);
    cv::parallel_for_(cv::Range(0, count), [&](const cv::Range& range) {
        for (int i = range.start; i < range.end; ++i) {
            cv::RNG random(i + 1);
            cv::Mat_<float> frame(k1080p);
            for (float& sample : frame)
                sample = static_cast<float>(random.gaussian(1) + (random(50) == 0 ? 50 : 0));
            frames[i].upload(frame);
        }
    });
    GpuMat dst;
    contest.ours(bytesToCombine(frames), [&] { cv::cuda::sigmaClippedMean(frames, dst, stream()); });
    cv::Mat expected;
    cv::imgstats::sigmaClippedMean(lastRows(frames), expected);
    contest.verify(lastRows(dst), expected);
}

void stackMean(Contest& contest)
{
    const Frames frames = randomFrames(25, CV_32F, kTenthNaN);
    GpuMat dst;
    contest.ours(bytesToCombine(frames), [&] { cv::cuda::nanMean(frames, dst, stream()); });
    cv::Mat expected;
    cv::imgstats::nanMean(lastRows(frames), expected);
    contest.verify(lastRows(dst), expected);
}

void temporalMedian(Contest& contest, int length)
{
    const Frames frames = randomFrames(length, CV_8UC3, kBytes);
    const auto temporal = cv::cuda::createTemporalMedian(length);
    GpuMat dst;
    size_t pushed = 0;
    const auto push = [&] { temporal->push(frames[pushed++ % frames.size()], dst, stream()); };
    while (pushed < frames.size())
        push();
    contest.ours(bytesToCombine(frames) + bytesOf(frames[0]), push);
    cv::Mat expected;
    cv::imgstats::nanMedian(lastRows(frames), expected);
    contest.verify(lastRows(dst), expected);
}

//! The peer only moves the frames' bytes, in one transfer from pinned memory.
void hostMedian(Contest& contest, int count, bool pinned)
{
    const GpuMat all = randomArray({k1080p.width, k1080p.height * count}, CV_32F);
    cv::cuda::HostMem pinnedFrames;
    all.download(pinnedFrames, stream());
    stream().waitForCompletion();
    std::vector<cv::cuda::HostMem> separately(pinned ? count : 0);
    std::vector<cv::Mat> frames(count);
    Frames onDevice(count);
    for (int i = 0; i < count; ++i) {
        if (pinned) {
            separately[i].create(k1080p, CV_32F);
            frames[i] = separately[i].createMatHeader();
        }
        onDevice[i] = all.rowRange(i * k1080p.height, (i + 1) * k1080p.height);
        onDevice[i].download(frames[i]);
    }
    cv::Mat dst;
    contest.ours(bytesToCombine(onDevice), [&] { cv::cuda::nanMedian(frames, dst, stream()); });
    contest.peer("pinned upload alone", [&] { GpuMat(all).upload(pinnedFrames); });
    GpuMat whole;
    cv::cuda::nanMedian(onDevice, whole, stream());
    contest.verify(dst, download(whole));
}

} // namespace

void addMedianWorkloads()
{
    for (const int count : {5, 9, 25, 64, 256, 1000})
        add(cv::format("M%d/median of %d frames, 1080p 32F", count <= 64 ? 1 : 2, count), stackQuantile, count,
            CV_32FC1, kTenthNaN, 0, 0.5);
    add("M3/median of 25 frames, 1080p 8UC3", stackQuantile, 25, CV_8UC3, kBytes, 0, 0.5);
    add("M3/median of 25 frames, unaligned ROIs", stackQuantile, 25, CV_8UC3, kBytes, 1, 0.5);
    for (const bool padded : {false, true})
        for (const bool withNaN : {false, true})
            add(cv::format("M4/last axis of 60000x100x400, %s%s", padded ? "padded" : "continuous",
                           withNaN ? ", NaN" : ""),
                lastAxisMedian, padded, withNaN);
    for (const cv::Size size : {cv::Size(1024, 1024), k8K})
        add(cv::format("M5/median of a %dx%d image", size.width, size.height), imageMedian, size);
    for (const int count : {25, 64})
        add(cv::format("M6/clipped mean of %d frames, 1080p 32F", count), clippedMean, count);

    for (const int count : {5, 25})
        add(cv::format("M7/0.9 quantile of %d frames, 1080p 32F", count), stackQuantile, count, CV_32FC1, kTenthNaN, 0,
            0.9);
    add("M7/mean of 25 frames, 1080p 32F", stackMean);
    add("M7/temporal median of 9 frames, 1080p 8UC3", temporalMedian, 9);
    for (const int count : {25, 256})
        for (const bool pinned : {true, false})
            addWorkload(cv::format("M8/median of %d %s host frames, 1080p 32F", count, pinned ? "pinned" : "pageable"),
                        coldWallClock, [=](Contest& contest) { hostMedian(contest, count, pinned); });
}

} // namespace perf
