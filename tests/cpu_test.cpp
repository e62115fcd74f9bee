// Paths of the CPU module that random input does not reach.

#include <cmath>
#include <numeric>

#include "support/backends.hpp"
#include "support/reference.hpp"

namespace {

TEST(CpuMedian, IsNotMisledByAPatternInStepWithItsSample)
{
    // The sample of this many takes every 47th.
    cv::Mat_<float> values(1, 104'000);
    std::iota(values.begin(), values.end(), 0.0F);
    for (int i = 0; i < values.cols; i += 47)
        values(i) = -values(i);
    std::vector<float> sorted(values.begin(), values.end());
    std::ranges::sort(sorted);
    cv::Mat median;
    cv::imgstats::nanMedianAxis(values, median, 1);
    EXPECT_EQ(median.at<float>(0), (sorted[51'999] + sorted[52'000]) / 2);
}

TEST(CpuSort, MergesThePartsOfAnyNumberOfThreads)
{
    cv::RNG random(1);
    const int threads = cv::getNumThreads();
    for (const int depth : {CV_32F, CV_64F}) {
        const cv::Mat keys = randomMat({300'001, 1}, depth, Fill::kAwkward, random);
        const cv::Mat expected = reference::reorderByKey(keys, keys, false);
        for (const int count : {2, 4, 8, 16}) {
            cv::setNumThreads(count);
            cv::Mat sorted;
            cv::imgstats::sort(keys, sorted, cv::SORT_EVERY_ROW);
            EXPECT_TRUE(sameBits(sorted, expected)) << count << " threads";
        }
    }
    cv::setNumThreads(threads);
}

TEST(CpuArithmetic, WidensEveryHalf)
{
    cv::Mat_<ushort> bits(1 << 16, 1);
    std::ranges::iota(bits, 0);
    const cv::Mat halves(bits.size(), CV_16F, bits.data);
    cv::Mat means;
    cv::imgstats::nanMean(std::vector{halves}, means);
    EXPECT_TRUE(sameValues(means, converted(halves, CV_32F)));
}

TEST(CpuArithmetic, RaisesToAPowerToAMillionth)
{
    cv::Mat_<float> ramp(1, 100'001);
    for (int i = 0; i < ramp.cols; ++i)
        ramp(i) = static_cast<float>(std::pow(i / 100'000.0, 4));
    cv::Mat raised;
    cv::imgstats::createTonemap(2)->process(ramp, raised);
    cv::Mat expected;
    cv::sqrt(ramp, expected);
    EXPECT_TRUE(sameValues(raised, expected, 1e-6));
}

} // namespace
