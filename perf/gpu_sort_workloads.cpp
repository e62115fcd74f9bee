#include <opencv2/cudaimgstats.hpp>
#include <opencv2/imgstats.hpp>

#include "gpu_peers.hpp"

namespace perf {
namespace {

using cv::imgstats::SORT_WHOLE;

//! Over most of the depth's range if it is an integer's.
Distribution keysOf(int depth, Shape shape)
{
    const float high = depth == CV_8U ? 256 : (depth == CV_16U ? 65536 : (depth == CV_32S ? 2e9F : 1));
    Distribution distribution{0, high};
    distribution.shape = shape;
    distribution.low = depth >= CV_32S && shape == Shape::kNormal ? -high : 0;
    return distribution;
}

void sortWithTwoArrays(Contest& contest, int count, Shape shape)
{
    const auto array = [&] { return randomArray({count, 1}, CV_32F); };
    const GpuMat keys = randomArray({count, 1}, CV_32F, keysOf(CV_32F, shape));
    const std::vector<GpuMat> values{array(), array()};
    GpuMat sortedKeys = array();
    std::vector<GpuMat> ours;
    std::vector<GpuMat> theirs{array(), array()};
    contest.ours(6 * bytesOf(keys), [&] { cv::cuda::sortByKey(keys, values, sortedKeys, ours, stream()); });
    contest.peer("CUB + gather", cubSortAndGather(keys, values, sortedKeys, theirs));
    contest.verify(download(ours[1]), download(theirs[1]));
}

struct Pairs {
    Pairs(int count, int depth)
        : keys(1, count, depth), sortedKeys(1, count, depth), values{randomArray({count, 1}, CV_32F)},
          theirs(1, count, CV_32F)
    {}

    void sort() { cv::cuda::sortByKey(keys, values, sortedKeys, ours, stream()); }

    void verify(Contest& contest) const
    {
        const int from = std::max(keys.cols - (1 << 22), 0);
        contest.verify(download(ours[0].colRange(from, keys.cols)), download(theirs.colRange(from, keys.cols)));
    }

    GpuMat keys;
    GpuMat sortedKeys;
    std::vector<GpuMat> values;
    std::vector<GpuMat> ours;
    GpuMat theirs;
};

void sortPairs(Contest& contest, int depth, Shape shape)
{
    Pairs pairs(32'000'000, depth);
    fillRandomly(pairs.keys, keysOf(depth, shape));
    contest.ours(2 * (bytesOf(pairs.keys) + bytesOf(pairs.theirs)), [&] { pairs.sort(); });
    contest.peer("CUB", cubSortPairs(pairs.keys, pairs.values[0], pairs.sortedKeys, pairs.theirs));
    pairs.verify(contest);
}

void sortLines(Contest& contest, int flags, bool givesIndices, Shape shape)
{
    const GpuMat src = randomArray(k4K, CV_32F, keysOf(CV_32F, shape));
    GpuMat dst;
    contest.ours(2 * bytesOf(src),
                 [&] { (givesIndices ? cv::cuda::sortIdx : cv::cuda::sort)(src, dst, flags, stream()); });
    cv::Mat expected;
    (givesIndices ? cv::imgstats::sortIdx : cv::imgstats::sort)(download(src), expected, flags);
    contest.verify(download(dst), expected);
}

void findTop(Contest& contest, cv::Size size, int k, bool whole, Shape shape)
{
    const GpuMat src = randomArray(size, CV_32F, keysOf(CV_32F, shape));
    cv::imgstats::TopKParams params;
    params.whole = whole;
    GpuMat values;
    GpuMat indices;
    contest.ours(bytesOf(src),
                 [&] { cv::cuda::topK(src, values, indices, k, params, cv::noArray(), cv::noArray(), stream()); });
    cv::Mat expected;
    cv::imgstats::topK(download(src), cv::noArray(), expected, k, params);
    contest.verify(download(indices), expected);
}

//! Fills the keys with each kind of data in turn, and calls `time(its name)`. The last kind has no NaN.
void forEachKind(const GpuMat& keys, const std::function<void(const char*)>& time)
{
    const Distribution uniform = keysOf(keys.depth(), Shape::kUniform);
    const auto fill = [&](const char* name, const Distribution& distribution) {
        fillRandomly(keys, distribution);
        time(name);
    };
    fill("random", uniform);
    fill("NaN", {0, uniform.high, 0.5F});
    fill("normal", keysOf(keys.depth(), Shape::kNormal));
    fill("exponential", keysOf(keys.depth(), Shape::kExponential));
    fill("constant", {1, 1});
    fill("few values", {0, uniform.high, 0, 4});
    fill("narrow", {1, 1.00003F});
    fill("sorted", {0, uniform.high, 0, 0, true});
    fill("intensities", {0, uniform.high, 0, 256});
}

void sweepPairs(Contest& contest, int count, int depth)
{
    Pairs pairs(count, depth);
    const Call byCub = cubSortPairsWithNanLast(pairs.keys, pairs.values[0], pairs.sortedKeys, pairs.theirs);
    forEachKind(pairs.keys, [&](const char* kind) {
        contest.variant(kind, [&] { pairs.sort(); });
        contest.rival(kind, "CUB", byCub);
    });
    pairs.verify(contest);
    if (count < 100'000'000) {
        Pairs longer(count + 1, depth);
        fillRandomly(longer.keys, keysOf(depth, Shape::kUniform));
        contest.variant("one longer", [&] { longer.sort(); });
    }
}

void sweepRows(Contest& contest, int length)
{
    const GpuMat memory = cv::cuda::createContinuous((1 << 23) / length, length + 1, CV_32F);
    const GpuMat src(memory.rows, length, CV_32F, memory.data);
    const GpuMat room = cv::cuda::createContinuous(memory.size(), CV_32S);
    GpuMat dst;
    const auto time = [&](const char* kind, const GpuMat& keys) {
        dst = GpuMat(keys.size(), CV_32S, room.data);
        contest.variant(kind, [&] { cv::cuda::sortIdx(keys, dst, cv::SORT_EVERY_ROW, stream()); });
    };
    forEachKind(src, [&](const char* kind) { time(kind, src); });
    fillRandomly(memory, {});
    time("one longer", memory);
    time("unaligned", memory.colRange(1, length + 1));
    cv::Mat expected;
    cv::imgstats::sortIdx(download(memory.row(src.rows - 1).colRange(1, length + 1)), expected, cv::SORT_EVERY_ROW);
    contest.verify(download(dst.row(src.rows - 1)), expected);
}

} // namespace

void addSortWorkloads()
{
    for (const Shape shape : {Shape::kUniform, Shape::kNormal}) {
        const std::string kind = shape == Shape::kNormal ? ", normal keys" : "";
        add("S1/sort by key with two arrays, 100,000" + kind, sortWithTwoArrays, 100'000, shape);
        add("S2/sort by key with two arrays, 1 million" + kind, sortWithTwoArrays, 1'000'000, shape);
        add("S2/sort by key with two arrays, 10 million" + kind, sortWithTwoArrays, 10'000'000, shape);
        add("S3/32 million pairs, 32S keys" + kind, sortPairs, CV_32S, shape);
        add("S3/32 million pairs, 64F keys" + kind, sortPairs, CV_64F, shape);
        add("S4/sort every row, 4K 32F" + kind, sortLines, cv::SORT_EVERY_ROW, false, shape);
        add("S4/sort every column, 4K 32F" + kind, sortLines, cv::SORT_EVERY_COLUMN, false, shape);
        add("S5/top 1000 of 4K 32F" + kind, findTop, k4K, 1000, true, shape);
    }
    add("S6/indices that sort every row, 4K 32F", sortLines, cv::SORT_EVERY_ROW, true, Shape::kUniform);
    add("S6/indices that sort a whole 4K 32F image", sortLines, SORT_WHOLE, true, Shape::kUniform);
    add("S6/top 5 of 8192 rows of 1000", findTop, cv::Size(1000, 8192), 5, false, Shape::kUniform);
}

void addSortSweeps()
{
    for (const int depth : {CV_32F, CV_64F, CV_32S, CV_8U, CV_16U})
        for (const int count :
             {10, 1000, 4096, 6144, 100'000, 1 << 18, 1 << 20, 1 << 22, 1 << 23, 32'000'000, 60'000'000})
            add(cv::format("Sweep/sort %s, %d pairs", cv::depthToString(depth), count), sweepPairs, count, depth);
    add("Sweep/sort a billion pairs, CV_32F", sweepPairs, 1'000'000'000, CV_32F);
    for (const int length : {2, 8, 31, 63, 127, 255, 1023, 2047, 4000, 8000, 16384, 25200, 49152, 100'000, 1'000'000})
        add(cv::format("Sweep/sort rows of %d", length), sweepRows, length);
}

} // namespace perf
