#include <climits>
#include <filesystem>
#include <numeric>
#include <set>

#include "support/backends.hpp"
#include "support/data.hpp"
#include "support/stack_reference.hpp"

namespace {

SUITE_ON_BOTH_BACKENDS(Median);

template <class Backend>
cv::Mat medianOf(const std::vector<cv::Mat>& frames)
{
    typename Backend::Array dst;
    Backend::nanMedian(putStack<Backend>(frames), dst);
    return Backend::get(dst);
}

//! As a stack of frames of one pixel, and as a row.
template <class Backend>
testing::AssertionResult hasMedian(const std::vector<double>& values, double expected, int depth = CV_32F)
{
    typename Backend::Array ofStack;
    typename Backend::Array ofRow;
    Backend::nanMedian(pixelStack<Backend>(values, depth), ofStack);
    Backend::nanMedianAxis(Backend::put(row(values, depth)), ofRow, 1);
    const auto result = sameValues(Backend::get(ofStack), row({expected}, depth));
    return result ? sameValues(Backend::get(ofRow), row({expected}, depth)) : result;
}

TYPED_TEST(Median, IgnoresAMajorityOfNaN)
{
    std::vector<double> values(3000, kNaN);
    for (size_t i = 0; i < 280; ++i)
        values[10 * i] = 1.1;
    EXPECT_TRUE(hasMedian<TypeParam>(values, 1.1));
}

TYPED_TEST(Median, IgnoresNegativeNaNAtEveryCount)
{
    std::vector<int> counts(123);
    std::ranges::iota(counts, 7);
    counts.insert(counts.end(), {256, 257, 1024, 1025, 4096, 4097, 8192, 8193, 24576, 24577, 65536});
    for (const int count : counts) {
        std::vector<double> values(count);
        std::ranges::iota(values, 0);
        std::fill_n(values.begin(), 6, -kNaN);
        EXPECT_TRUE(hasMedian<TypeParam>(values, (6 + count - 1) / 2.0)) << count;
    }
}

TYPED_TEST(Median, JoinsTheMiddleValuesExactly)
{
    const auto expectEveryStrategy = [](std::vector<double> values, double expected, int depth = CV_32F) {
        for (const size_t count : {values.size(), size_t{100}, size_t{25000}}) {
            values.resize(count, kNaN);
            EXPECT_TRUE(hasMedian<TypeParam>(values, expected, depth)) << values[0] << " of " << count;
        }
    };
    expectEveryStrategy({4e4, 4e4}, 4e4, CV_16F);
    expectEveryStrategy({0x1p1023, 0x1.8p1023}, 0x1.4p1023, CV_64F);
    expectEveryStrategy({3e38, 3e38}, 3e38);
    expectEveryStrategy({-3e38, 3e38}, 0);
    expectEveryStrategy({0x1p-149, 0x1p-149}, 0x1p-149);
    expectEveryStrategy({0, kInf}, kInf);
    expectEveryStrategy({kInf, 5, 4}, 5);
    expectEveryStrategy({kInf, kNaN}, kInf);
    expectEveryStrategy({-kInf, kInf}, kNaN);
    expectEveryStrategy({kNaN}, kNaN);
}

TYPED_TEST(Median, RoundsIntegersToEven)
{
    EXPECT_TRUE(hasMedian<TypeParam>({INT_MAX, INT_MAX}, INT_MAX, CV_32S));
    EXPECT_TRUE(hasMedian<TypeParam>({-3, -2}, -2, CV_16S));
    EXPECT_TRUE(hasMedian<TypeParam>({65534, 65535}, 65534, CV_16U));
    EXPECT_TRUE(hasMedian<TypeParam>({1, 2}, 2, CV_8U));
    EXPECT_TRUE(hasMedian<TypeParam>({2, 3}, 2, CV_8U));
    EXPECT_TRUE(hasMedian<TypeParam>({255, 255}, 255, CV_8U));
}

TYPED_TEST(Median, MatchesTheReferenceAtEveryCount)
{
    std::vector<int> counts(70);
    std::ranges::iota(counts, 1);
    counts.insert(counts.end(), {79, 80, 81, 128, 129, 248, 249, 1024, 1025});
    cv::RNG random(1);
    for (const int count : counts) {
        for (const int type : {CV_8UC3, CV_16UC1, CV_32FC1}) {
            const auto frames = randomStack(count, {67, 3}, type, kAllFills[count % 3], random);
            EXPECT_TRUE(sameValues(medianOf<TypeParam>(frames), reference::nanMedian(frames))) << count << " " << type;
        }
    }
}

TYPED_TEST(Median, TakesFramesThatEachHaveAnRoiOfTheirOwn)
{
    cv::RNG random(2);
    for (const int count : {1, 4, 9, 26, 64, 70}) {
        for (const int type : {CV_8UC1, CV_8UC3, CV_16UC1, CV_32FC2, CV_8SC(7)}) {
            const auto frames = randomStack(count, {random.uniform(1, 600), 3}, type, Fill::kAwkward, random);
            std::vector<typename TypeParam::Array> rois;
            rois.reserve(frames.size());
            for (const cv::Mat& frame : frames)
                rois.push_back(Guarded<TypeParam>(frame, random.uniform(0, 200)).roi);
            Guarded<TypeParam> dst(frames[0].size(), type, random.uniform(0, 4));
            TypeParam::nanMedian(rois, dst.roi);
            EXPECT_TRUE(sameValues(dst.content(), reference::nanMedian(frames))) << count << " " << type;
        }
    }
}

TYPED_TEST(Median, MayOverwriteAFrameOrStraddleTwo)
{
    cv::RNG random(3);
    for (const int count : {5, 66}) {
        for (const int firstRow : {0, 7}) {
            const auto frames = randomStack(count, {128, 20}, CV_32FC1, Fill::kOrdinary, random);
            cv::Mat all;
            cv::vconcat(frames, all);
            const auto parent = TypeParam::put(all);
            std::vector<typename TypeParam::Array> rois(count);
            for (int i = 0; i < count; ++i)
                rois[i] = parent.rowRange(20 * i, 20 * i + 20);
            auto dst = parent.rowRange(firstRow, firstRow + 20);
            TypeParam::nanMedian(rois, dst);
            EXPECT_TRUE(
                sameValues(TypeParam::get(parent.rowRange(firstRow, firstRow + 20)), reference::nanMedian(frames)));
        }
    }
}

TYPED_TEST(Median, RemovesThePeopleFromARoom)
{
    if (externalFolder().empty())
        GTEST_SKIP() << "IMGSTATS_TEST_DATA is not set";
    const std::set<std::filesystem::path> paths(std::filesystem::directory_iterator(externalFolder() + "/stack/people"),
                                                {});
    std::vector<cv::Mat> frames;
    frames.reserve(paths.size());
    for (const auto& path : paths)
        frames.push_back(decode(path));
    const cv::Mat emptyRoom = frames[0];
    frames.erase(frames.begin());

    const auto fractionChanged = [&](const cv::Mat& image) {
        cv::Mat difference;
        cv::absdiff(image, emptyRoom, difference);
        return cv::mean(difference.reshape(1) > 40)[0] / 255;
    };
    for (const cv::Mat& frame : frames)
        ASSERT_GT(fractionChanged(frame), 0.005);
    EXPECT_LT(fractionChanged(medianOf<TypeParam>(frames)), 0.0005);
}

} // namespace
