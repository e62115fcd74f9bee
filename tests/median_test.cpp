#include <filesystem>
#include <numeric>
#include <set>

#include "support/backends.hpp"
#include "support/data.hpp"
#include "support/reference.hpp"

namespace {

SUITE_ON_BOTH_BACKENDS(Median);

template <class Backend>
cv::Mat medianOf(const std::vector<cv::Mat>& frames)
{
    typename Backend::Array dst;
    Backend::nanMedian(putAll<Backend>(frames), dst);
    return Backend::get(dst);
}

//! Each value is a frame of one pixel.
template <class Backend>
testing::AssertionResult hasMedian(const std::vector<double>& values, double expected, int depth = CV_32F)
{
    const auto column = Backend::put(row(values, depth));
    std::vector<typename Backend::Array> frames;
    frames.reserve(values.size());
    for (int i = 0; i < column.cols; ++i)
        frames.push_back(column.col(i));
    typename Backend::Array dst;
    Backend::nanMedian(frames, dst);
    return sameValues(Backend::get(dst), row({expected}, depth));
}

std::vector<cv::Mat> randomStack(int count, cv::Size size, int type, Fill fill, cv::RNG& random)
{
    std::vector<cv::Mat> frames(count);
    for (cv::Mat& frame : frames)
        frame = randomMat(size, type, fill, random);
    return frames;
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
    for (int count = 7; count <= 129; ++count) {
        std::vector<double> values(count);
        std::iota(values.begin(), values.end(), 0);
        std::fill_n(values.begin(), 6, -kNaN);
        EXPECT_TRUE(hasMedian<TypeParam>(values, (6 + count - 1) / 2.0)) << count;
    }
}

TYPED_TEST(Median, JoinsTheMiddleValuesExactly)
{
    const auto expectEveryStrategy = [](std::vector<double> values, double expected) {
        EXPECT_TRUE(hasMedian<TypeParam>(values, expected)) << values[0];
        values.resize(1100, kNaN);
        EXPECT_TRUE(hasMedian<TypeParam>(values, expected)) << values[0];
    };
    expectEveryStrategy({3e38, 3e38}, 3e38);
    expectEveryStrategy({-3e38, 3e38}, 0);
    expectEveryStrategy({0x1p-149, 0x1p-149}, 0x1p-149);
    expectEveryStrategy({0, kInf}, kInf);
    expectEveryStrategy({kInf, 5, 4}, 5);
    expectEveryStrategy({kInf, kNaN}, kInf);
    expectEveryStrategy({-kInf, kInf}, kNaN);
    expectEveryStrategy({kNaN}, kNaN);
}

TYPED_TEST(Median, RoundsBytesToEven)
{
    EXPECT_TRUE(hasMedian<TypeParam>({1, 2}, 2, CV_8U));
    EXPECT_TRUE(hasMedian<TypeParam>({2, 3}, 2, CV_8U));
    EXPECT_TRUE(hasMedian<TypeParam>({255, 255}, 255, CV_8U));
}

TYPED_TEST(Median, MatchesTheReferenceAtEveryCount)
{
    std::vector<int> counts(70);
    std::iota(counts.begin(), counts.end(), 1);
    counts.insert(counts.end(), {128, 129, 248, 249, 1024, 1025});
    cv::RNG random(1);
    for (const int count : counts) {
        for (const int type : {CV_8UC3, CV_32FC1}) {
            const auto frames = randomStack(count, {67, 3}, type, kAllFills[count % 3], random);
            EXPECT_TRUE(sameValues(medianOf<TypeParam>(frames), reference::nanMedian(frames))) << count << " " << type;
        }
    }
}

TYPED_TEST(Median, TakesFramesThatEachHaveAnRoiOfTheirOwn)
{
    cv::RNG random(2);
    for (const int count : {1, 4, 9, 26, 64, 70}) {
        for (const int type : {CV_8UC1, CV_8UC3, CV_32FC2, CV_8UC(7)}) {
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
