// More than 2^31 elements, and more than the card holds.

#include "support/backends.hpp"

namespace {

using cv::cuda::GpuMat;

class GpuHuge : public GpuTest {
protected:
    static constexpr int kRows = 65536;
    static constexpr int kCols = 32769;

    void SetUp() override
    {
        GpuTest::SetUp();
        if (!IsSkipped() && !HasFailure() && cv::cuda::DeviceInfo().freeMemory() < size_t{48} << 30)
            GTEST_SKIP() << "needs 48 GB of free device memory";
    }

    static GpuMat lastOf(const GpuMat& array) { return array(cv::Rect(array.cols - 2, array.rows - 1, 2, 1)); }

    static GpuMat zerosEndingIn(double last, int type = CV_8U)
    {
        GpuMat array(kRows, kCols, type, cv::Scalar(0));
        lastOf(array).col(1).setTo(last);
        return array;
    }

    static testing::AssertionResult endsIn(const GpuMat& array, double nextToLast, double last)
    {
        return sameValues(Gpu::get(lastOf(array)), row({nextToLast, last}, array.type()));
    }
};

TEST_F(GpuHuge, Range)
{
    const GpuMat padded = zerosEndingIn(9);
    GpuMat ends;
    cv::cuda::findNanMinMax(padded, ends);
    EXPECT_TRUE(endsIn(ends, 0, 9));
    cv::Point where;
    int64 count = 0;
    cv::cuda::nanMinMaxLoc(padded, nullptr, nullptr, nullptr, &where, {}, cv::noArray(), &count);
    EXPECT_EQ(where, cv::Point(kCols - 1, kRows - 1));
    EXPECT_EQ(count, int64{kRows} * kCols);

    GpuMat continuous(kRows, kCols, CV_8U, GpuMat(padded).data);
    continuous.setTo(1);
    lastOf(continuous).setTo(7);
    cv::cuda::findNanMinMax(continuous, ends);
    EXPECT_TRUE(endsIn(ends, 1, 7));
}

TEST_F(GpuHuge, Tonemap)
{
    GpuMat picture;
    cv::cuda::tonemap(zerosEndingIn(9, CV_32F), picture);
    EXPECT_TRUE(endsIn(picture, 0, 118));
}

TEST_F(GpuHuge, Median)
{
    for (const size_t count : {3, 65}) {
        GpuMat median;
        cv::cuda::nanMedian(std::vector(count, zerosEndingIn(9)), median);
        EXPECT_TRUE(endsIn(median, 0, 9));
    }
}

TEST_F(GpuHuge, QuantilesAlongAxes)
{
    const GpuMat src = zerosEndingIn(9);
    GpuMat result;
    cv::cuda::nanQuantileAxis(src, result, 0, 1.0);
    EXPECT_TRUE(endsIn(result, 0, 9));
    cv::cuda::nanQuantileAxis(src, result, 1, 1.0);
    EXPECT_TRUE(sameValues(Gpu::get(result.rowRange(kRows - 2, kRows)), row({0, 9}, CV_8U).t()));
    cv::cuda::nanQuantileAxis(src, result, cv::imgstats::Axes::all(), 1.0);
    EXPECT_TRUE(sameValues(Gpu::get(result), row({9}, CV_8U)));
}

TEST_F(GpuHuge, SegmentPoolAndUnpool)
{
    const GpuMat labels = zerosEndingIn(1);
    GpuMat table;
    cv::cuda::segmentPool(zerosEndingIn(7), labels, table, 2, cv::imgstats::POOL_MAX);
    GpuMat painted;
    cv::cuda::segmentUnpool(table, labels, painted);
    EXPECT_TRUE(endsIn(painted, 0, 7));
}

TEST_F(GpuHuge, GridPool)
{
    GpuMat coords(1, kCols, CV_32SC2, cv::Scalar(0, 0));
    coords.col(kCols - 1).setTo(cv::Scalar(1, 0));
    GpuMat planes;
    cv::cuda::gridPool(zerosEndingIn(7), coords, planes, {2, 1}, cv::imgstats::POOL_MAX);
    EXPECT_TRUE(endsIn(planes, 0, 7));
}

TEST_F(GpuHuge, SortByKey)
{
    GpuMat sorted;
    std::vector<GpuMat> values;
    cv::cuda::sortByKey(zerosEndingIn(9), std::vector{zerosEndingIn(5)}, sorted, values, cv::SORT_DESCENDING);
    EXPECT_TRUE(sameBits(Gpu::get(sorted(cv::Rect(0, 0, 2, 1))), row({9, 0}, CV_8U)));
    EXPECT_TRUE(sameBits(Gpu::get(values[0](cv::Rect(0, 0, 2, 1))), row({5, 0}, CV_8U)));
    EXPECT_TRUE(endsIn(values[0], 0, 0));
}

using GpuMemory = GpuTest;

TEST_F(GpuMemory, TheCallAfterOutOfMemoryWorks)
{
    // Its upload would need a terabyte, so the pixels are never read.
    float pixel = 0;
    const cv::Mat tooLarge(1 << 19, 1 << 19, CV_32F, &pixel);
    double hi = 0;
    EXPECT_TRUE(refuses([&] { cv::cuda::nanMinMax(tooLarge, nullptr, &hi); }, {"out of memory"}));
    cv::cuda::nanMinMax(row({1, 2}), nullptr, &hi);
    EXPECT_EQ(hi, 2);
    // This one goes through CUB, which looks at the last error.
    cv::Mat dense;
    cv::cuda::relabel(row({7, 3}, CV_32S), dense);
    EXPECT_TRUE(sameBits(dense, row({1, 0}, CV_32S)));
}

} // namespace
