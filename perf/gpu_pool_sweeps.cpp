// Looks for cliffs, and for places where plain atomics win: each point times four patterns of labels.

#include <opencv2/cudaimgstats.hpp>
#include <opencv2/imgstats.hpp>

#include "gpu_peers.hpp"

namespace perf {
namespace {

using cv::imgstats::POOL_MAX;
using cv::imgstats::POOL_MEAN;
using cv::imgstats::POOL_MEDIAN;
using cv::imgstats::PoolOp;

constexpr int kSamples = 1 << 25;
constexpr int kMostPoints = 1 << 23;
constexpr int64_t kMostResults = 1 << 27;

//! `ours` and `theirs` pool by `labels`, which they find in each pattern in turn. Skewed ones are left there.
void timePatterns(Contest& contest, const GpuMat& labels, int segments, const Call& afterFilling, const Call& ours,
                  const Call& theirs)
{
    const auto count = static_cast<float>(segments);
    const auto time = [&](const char* pattern) {
        afterFilling();
        contest.variant(pattern, ours);
        if (theirs)
            contest.rival(pattern, "plain atomics", theirs);
    };
    fillRandomly(labels, {0, count});
    time("random");
    fillRandomly(labels, {0, 0});
    time("single");
    if (labels.rows > 1)
        superpixelLabels(labels.size(), std::ceil(std::sqrt(labels.size().area() / count)), segments).copyTo(labels);
    else
        fillRandomly(labels, {0, count, 0, 0, true});
    time("coherent");
    fillRandomly(labels, {0, count, 0, 0, false, 8});
    time("skewed");
}

void sweepSegments(Contest& contest, PoolOp op, int segments, int channels)
{
    constexpr int kWidth = 512;
    const GpuMat src = randomArray({kWidth, std::min(kSamples / channels, kMostPoints) / kWidth}, CV_32FC(channels));
    const GpuMat labels(src.size(), CV_32S);
    GpuMat ours = cv::cuda::createContinuous(segments, channels, CV_32F);
    GpuMat theirs = cv::cuda::createContinuous(segments, channels, CV_32F);
    timePatterns(
        contest, labels, segments, [] {}, [&] { cv::cuda::segmentPool(src, labels, ours, segments, op, stream()); },
        plainAtomicsSegmentPool(src, labels, theirs, op == POOL_MEAN));
    // The sums of plain atomics drift far in the first, crowded segments.
    const cv::Range checked(op == POOL_MAX ? 0 : segments - 1 - segments / 1000,
                            op == POOL_MAX ? std::min(segments, 1000) : segments);
    contest.verify(download(ours.rowRange(checked)), download(theirs.rowRange(checked)), op == POOL_MAX ? 0 : 1e-2);
}

void sweepMedians(Contest& contest, int segments, int type)
{
    const GpuMat src = randomArray(k4K, type, {0, 256});
    const GpuMat labels(src.size(), CV_32S);
    GpuMat table;
    timePatterns(
        contest, labels, segments, [] {},
        [&] { cv::cuda::segmentPool(src, labels, table, segments, POOL_MEDIAN, stream()); }, {});
    cv::Mat expected;
    cv::imgstats::segmentPool(download(src), download(labels), expected, segments, POOL_MEDIAN);
    contest.verify(download(table), expected);
}

void sweepGrids(Contest& contest, PoolOp op, int side, int batch)
{
    const cv::Size grid(side, side);
    const GpuMat values = randomArray({std::min(kSamples / batch, kMostPoints) / 128 * 128, batch}, CV_32F);
    const GpuMat cells(1, values.cols, CV_32S);
    const GpuMat coords(cells.size(), CV_32SC2);
    GpuMat ours = cv::cuda::createContinuous(batch * side, side, CV_32F);
    GpuMat theirs = cv::cuda::createContinuous(batch * side, side, CV_32F);
    timePatterns(
        contest, cells, grid.area(), [&] { placeInCells(cells, side, coords); },
        [&] { cv::cuda::gridPool(values, coords, ours, grid, op, stream()); },
        plainAtomicsGridPool(values, coords, theirs, grid, op == POOL_MEAN));
    contest.verify(download(ours.row(ours.rows - 1)), download(theirs.row(ours.rows - 1)), op == POOL_MAX ? 0 : 1e-2);
}

} // namespace

void addPoolSweeps()
{
    for (const int type : {CV_8UC3, CV_32FC1})
        for (const int segments : {1, 10, 1000, 10'000, 100'000, 10'000'000})
            add(cv::format("Sweep/pool median, %s, %d segments", cv::typeToString(type).c_str(), segments),
                sweepMedians, segments, type);
    for (const PoolOp op : {POOL_MAX, POOL_MEAN}) {
        const char* name = op == POOL_MAX ? "max" : "mean";
        for (const int channels : {1, 3, 4, 7, 8, 16, 63, 64, CV_CN_MAX})
            for (const int segments : {1, 10, 1000, 100'000, 10'000'000})
                if (int64_t{segments} * channels <= kMostResults)
                    add(cv::format("Sweep/pool %s, %d channels, %d segments", name, channels, segments), sweepSegments,
                        op, segments, channels);
        for (const int batch : {1, 2, 3, 4, 9, 32, 256})
            for (const int side : {1, 32, 512, 3200})
                if (int64_t{side} * side * batch <= kMostResults)
                    add(cv::format("Sweep/pool %s, %d planes, %d cells", name, batch, side * side), sweepGrids, op,
                        side, batch);
    }
}

} // namespace perf
