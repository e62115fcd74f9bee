// Both sides of the lengths at which the GPU's sort changes its strategy.

#include <numeric>

#include "support/backends.hpp"
#include "support/reference.hpp"

namespace {

using GpuSort = GpuTest;

/** A stable order is the only one in which each key precedes the next, or equals it and has the lower index. That takes
a fraction of the time of sorting again. */
testing::AssertionResult sortsStably(const cv::Mat& keys, bool descending, int arrays = 1)
{
    cv::Mat_<int> positions(keys.size());
    std::ranges::iota(positions, 0);
    cv::cuda::GpuMat sortedKeys;
    cv::cuda::GpuMat alone;
    std::vector<cv::cuda::GpuMat> sorted;
    const int flags = descending ? cv::SORT_DESCENDING : cv::SORT_ASCENDING;
    cv::cuda::sortByKey(Gpu::put(keys), std::vector(arrays, Gpu::put(positions)), sortedKeys, sorted, flags);
    cv::cuda::sort(Gpu::put(keys), alone, flags | cv::imgstats::SORT_WHOLE);

    const cv::Mat_<int> order = Gpu::get(sorted.back());
    const cv::Mat result = Gpu::get(sortedKeys);
    const cv::Mat_<double> values = converted(result, CV_64F);
    for (int i = 0; i < static_cast<int>(keys.total()); ++i) {
        const int from = order[0][i];
        if (from < 0 || from >= static_cast<int>(keys.total()) ||
            memcmp(result.data + i * keys.elemSize(), keys.data + from * keys.elemSize(), keys.elemSize()) != 0)
            return testing::AssertionFailure() << "key " << i << " is not that of index " << from;
        if (i > 0 && !reference::precedes(values[0][i - 1], values[0][i], descending) &&
            (reference::precedes(values[0][i], values[0][i - 1], descending) || order[0][i - 1] >= from))
            return testing::AssertionFailure() << "key " << i << " is out of order";
    }
    return sameBits(Gpu::get(alone), result);
}

TEST_F(GpuSort, HugeAndSmallArraysAreStableOnBothSidesOfTheRadixSort)
{
    cv::RNG random(1);
    for (const auto& [depth, length, descending] : {std::tuple{CV_8U, 1 << 8, false},
                                                    {CV_16U, 4864, false},
                                                    {CV_8U, 1 << 12, true},
                                                    {CV_8S, 1 << 12, false},
                                                    {CV_16U, 1 << 18, false},
                                                    {CV_16F, 1 << 18, false},
                                                    {CV_32S, 1 << 21, false},
                                                    {CV_32F, 1 << 22, false},
                                                    {CV_32F, 1 << 22, true}})
        for (const int extra : {0, 1})
            EXPECT_TRUE(sortsStably(randomMat({length + extra, 1}, depth, Fill::kAwkward, random), descending))
                << depth << " " << extra;
    EXPECT_TRUE(sortsStably(randomMat({1501, 200}, CV_16F, Fill::kAwkward, random), true)) << "with gaps";
    for (const auto& [depth, length] : {std::pair{CV_8U, 1 << 20}, {CV_16F, 1 << 21}})
        for (const int extra : {0, 1})
            EXPECT_TRUE(sortsStably(randomMat({length + extra, 1}, depth, Fill::kAwkward, random), false, 2))
                << depth << " " << extra;
}

TEST_F(GpuSort, RowsAreStableOnBothSidesOfEveryBlockSize)
{
    cv::RNG random(2);
    for (const int depth : {CV_32F, CV_64F}) {
        // Each capacity is a multiple of 32 that depends on the card, a little below these.
        for (const int ceiling : {3072, 4096, 6144, 8192, 12288, 16384}) {
            for (int length = ceiling - 96; length <= ceiling; length += 32) {
                for (const int extra : {0, 1}) {
                    const cv::Mat keys = randomMat({length + extra, 1}, depth, kAllFills[random(3)], random);
                    cv::cuda::GpuMat indices;
                    cv::cuda::sortIdx(Gpu::put(cv::repeat(keys, 140, 1)), indices, cv::SORT_EVERY_ROW);
                    const cv::Mat expected(reference::sortingOrder(keys, false), true);
                    ASSERT_TRUE(sameBits(Gpu::get(indices.row(139)), expected.reshape(1, {1, keys.cols})))
                        << depth << " " << keys.cols;
                }
            }
        }
    }
}

void expectRowsInOrder(const cv::Mat& row, int rows, bool descending)
{
    // Rows differ, so that one that reads from its neighbour is found out.
    cv::Mat keys = cv::repeat(row, rows, 1);
    keys.rowRange(0, rows - 1).colRange(0, row.cols / 2).setTo(1);
    const int flags = cv::SORT_EVERY_ROW | (descending ? cv::SORT_DESCENDING : cv::SORT_ASCENDING);
    cv::cuda::GpuMat indices;
    cv::cuda::GpuMat sorted;
    cv::cuda::sortIdx(Gpu::put(keys), indices, flags);
    cv::cuda::sort(Gpu::put(keys), sorted, flags);
    const cv::Mat order(reference::sortingOrder(row, descending), true);
    EXPECT_TRUE(sameBits(Gpu::get(indices.row(rows - 1)), order.reshape(1, {1, row.cols})));
    EXPECT_TRUE(sameBits(Gpu::get(sorted.row(rows - 1)), reference::reorderByKey(row, row, descending)));

    cv::imgstats::TopKParams params;
    params.smallest = !descending;
    cv::cuda::topK(Gpu::put(keys), cv::noArray(), indices, row.cols / 3, params);
    EXPECT_TRUE(sameBits(Gpu::get(indices.row(rows - 1)), reference::top(row, row.cols / 3, params, {}).indices));
}

TEST_F(GpuSort, HugeBatchesAreStableOnBothSidesOfTheSieve)
{
    cv::RNG random(4);
    for (const int depth : {CV_8U, CV_16F, CV_32F, CV_64F}) {
        const int tile = depth == CV_64F ? 12288 : 16384;
        for (const int length : {tile + 1, 2 * tile + 1, 3 * tile, 3 * tile + 1}) {
            for (const Fill fill : kAllFills) {
                SCOPED_TRACE(testing::Message() << depth << " " << length);
                expectRowsInOrder(randomMat({length, 1}, depth, fill, random), 40, random(2) == 0);
            }
        }
    }
}

// A few of the buckets of so many rows overflow.
TEST_F(GpuSort, HugeBatchesOfFullBucketsMatchTheCpu)
{
    cv::RNG random(5);
    const cv::Mat keys = randomMat({45'500, 1000}, CV_32F, Fill::kOrdinary, random);
    cv::cuda::GpuMat indices;
    cv::Mat expected;
    cv::cuda::sortIdx(Gpu::put(keys), indices, cv::SORT_EVERY_ROW);
    cv::imgstats::sortIdx(keys, expected, cv::SORT_EVERY_ROW);
    EXPECT_TRUE(sameBits(Gpu::get(indices), expected));
}

// These have buckets full enough that some overflow. The longest are past what the blocks of any card take.
TEST_F(GpuSort, HugeArraysAreStable)
{
    cv::RNG random(3);
    for (const int depth : {CV_32F, CV_64F}) {
        for (const int rows : {400, 3000, 7000}) {
            const cv::Mat keys =
                randomMat({1001, rows}, depth, rows == 3000 ? Fill::kAwkward : Fill::kOrdinary, random);
            EXPECT_TRUE(sortsStably(keys, rows == 3000, 2)) << depth << " " << rows;
        }
        const cv::Mat pattern = randomMat({100'003, 1}, depth, Fill::kAwkward, random);
        EXPECT_TRUE(sortsStably(cv::repeat(pattern, 1, depth == CV_32F ? 600 : 380), depth == CV_32F, 2)) << depth;
    }
}

} // namespace
