#include <algorithm>

#include "support/backends.hpp"
#include "support/reference.hpp"

namespace {

SUITE_ON_BOTH_BACKENDS(Range);

template <class Backend>
cv::Mat minMaxOf(const typename Backend::Array& src)
{
    cv::Mat ends(1, 2, CV_64F);
    Backend::nanMinMax(src, &ends.at<double>(0), &ends.at<double>(1));
    return ends;
}

template <class Backend>
testing::AssertionResult hasRange(const cv::Mat& src, double lo, double hi)
{
    return sameValues(minMaxOf<Backend>(Backend::put(src)), row({lo, hi}, CV_64F));
}

TYPED_TEST(Range, SkipsNaNWhereverItStands)
{
    std::vector<size_t> order{0, 1, 2};
    for (const double nan : {kNaN, -kNaN}) {
        const std::vector<double> values{nan, 1, 2};
        do
            EXPECT_TRUE(hasRange<TypeParam>(row({values[order[0]], values[order[1]], values[order[2]]}), 1, 2));
        while (std::next_permutation(order.begin(), order.end()));
    }
}

TYPED_TEST(Range, IsNaNWhenNothingIsLeft)
{
    EXPECT_TRUE(hasRange<TypeParam>(row({kNaN, -kNaN}), kNaN, kNaN));
    EXPECT_TRUE(hasRange<TypeParam>(cv::Mat(), kNaN, kNaN));
}

TYPED_TEST(Range, CountsInfinitiesAsValues)
{
    EXPECT_TRUE(hasRange<TypeParam>(row({kInf, kNaN}), kInf, kInf));
    EXPECT_TRUE(hasRange<TypeParam>(row({-kInf}), -kInf, -kInf));
}

TYPED_TEST(Range, ReadsRowsAndColumns)
{
    EXPECT_TRUE(hasRange<TypeParam>(row({5, 1, 9, 3}), 1, 9));
    EXPECT_TRUE(hasRange<TypeParam>(row({5, 1, 9, 3}).t(), 1, 9));
}

TYPED_TEST(Range, AcceptsANullResult)
{
    double hi = 0;
    TypeParam::nanMinMax(TypeParam::put(row({5, 9})), nullptr, &hi);
    EXPECT_EQ(hi, 9);
}

TYPED_TEST(Range, MatchesTheReferenceInEveryDepth)
{
    cv::RNG random(1);
    for (const int depth : kAllDepths) {
        for (const cv::Size size : {cv::Size(1, 1), {17, 8}, {1, 300}, {643, 211}}) {
            for (const Fill fill : kAllFills) {
                const cv::Mat src = randomMat(size, CV_MAKETYPE(depth, random.uniform(1, 6)), fill, random);
                EXPECT_TRUE(sameValues(minMaxOf<TypeParam>(TypeParam::put(src)), reference::nanMinMax(src)))
                    << size << cv::typeToString(src.type());
            }
        }
    }
}

TYPED_TEST(Range, SeesEverySampleOfAnRoiAndNoOther)
{
    constexpr int kWidth = 101;
    for (const int depth : {CV_8U, CV_16F, CV_32F, CV_64F}) {
        for (const int left : {0, 1, 2, 3, 5, 14}) {
            for (int x = 0; x < kWidth; ++x) {
                cv::Mat_<double> samples(2, kWidth, 7.0);
                samples(0, x) = 3;
                samples(1, kWidth - 1 - x) = 9;
                const Guarded<TypeParam> src(converted(samples, depth), left);
                ASSERT_TRUE(sameValues(minMaxOf<TypeParam>(src.roi), row({3, 9}, CV_64F)))
                    << depth << " " << left << " " << x;
            }
        }
    }
}

TYPED_TEST(Range, FindsEndsAnywhereInALargeImage)
{
    cv::RNG random(2);
    cv::Mat src(1500, 2111, CV_32F, cv::Scalar(0));
    for (int round = 1; round <= 4; ++round) {
        src.at<float>(random.uniform(0, src.rows), random.uniform(0, src.cols)) = static_cast<float>(-round);
        src.at<float>(src.rows - 1, src.cols - round) = static_cast<float>(round);
        EXPECT_TRUE(hasRange<TypeParam>(src, -round, round));
    }
}

//! The range, the count, and x and y of both ends.
template <class Backend>
cv::Mat numbersOf(const cv::Mat& src, const cv::Mat& mask = {}, const cv::imgstats::RangeParams& params = {})
{
    double lo = 0;
    double hi = 0;
    cv::Point loAt;
    cv::Point hiAt;
    int64 count = 0;
    Backend::nanMinMaxLoc(Backend::put(src), &lo, &hi, &loAt, &hiAt, params, Backend::put(mask), &count);
    const cv::Point2d from = loAt;
    const cv::Point2d to = hiAt;
    return row({lo, hi, static_cast<double>(count), from.x, from.y, to.x, to.y}, CV_64F);
}

TYPED_TEST(Range, LocatesTheFirstOfEachEnd)
{
    EXPECT_TRUE(sameValues(numbersOf<TypeParam>(row({5, 1, 9, 3})), row({1, 9, 4, 1, 0, 2, 0}, CV_64F)));
    EXPECT_TRUE(sameValues(numbersOf<TypeParam>(row({5, 1, 9, 3}).t()), row({1, 9, 4, 0, 1, 0, 2}, CV_64F)));
    for (const double value : {kInf, -kInf, 0.0})
        EXPECT_TRUE(
            sameValues(numbersOf<TypeParam>(row({kNaN, value, value})), row({value, value, 2, 1, 0, 1, 0}, CV_64F)));
}

TYPED_TEST(Range, HasNoPlaceWhenNothingIsLeft)
{
    const cv::Mat nothing = row({kNaN, kNaN, 0, -1, -1, -1, -1}, CV_64F);
    EXPECT_TRUE(sameValues(numbersOf<TypeParam>(row({kNaN, kNaN})), nothing));
    EXPECT_TRUE(sameValues(numbersOf<TypeParam>(row({1, 2}, CV_8U), row({0, 0}, CV_8U)), nothing));
    EXPECT_TRUE(sameValues(numbersOf<TypeParam>(cv::Mat()), nothing));
}

TYPED_TEST(Range, SkipsNoDataAndCounts)
{
    cv::imgstats::RangeParams params;
    params.noData = 0;
    double lo = 0;
    int64 count = 0;
    TypeParam::nanMinMax(TypeParam::put(row({0, 700, 0, 300}, CV_16U)), &lo, nullptr, params, cv::noArray(), &count);
    EXPECT_EQ(lo, 300);
    EXPECT_EQ(count, 2);
    params.noData = 0.1;
    EXPECT_TRUE(sameValues(numbersOf<TypeParam>(row({0.1, 2}), {}, params), row({2, 2, 1, 1, 0, 1, 0}, CV_64F)));
}

TYPED_TEST(Range, PassesOverMaskedTwinsOfTheEndsInALongRow)
{
    constexpr int kPixels = 70001;
    cv::imgstats::RangeParams params;
    params.noData = 0;
    for (const int depth : kAllDepths) {
        for (const int place : {200, 8191, 32768, kPixels - 2}) {
            cv::Mat src(1, kPixels, CV_64FC3, cv::Scalar(0, 5, 6));
            cv::Mat mask(1, kPixels, CV_8U, cv::Scalar(2));
            src.colRange(place - 150, place + 1) = cv::Scalar(0, 1, 6);
            mask.colRange(place - 150, place) = 0;
            src.col(place - 1) = cv::Scalar(9, 9, 9);
            src.col(place + 1) = cv::Scalar(0, 5, 9);
            EXPECT_TRUE(sameValues(numbersOf<TypeParam>(converted(src, depth), mask, params),
                                   row({1, 9, 2.0 * (kPixels - 150), place + 0.0, 0, place + 1.0, 0}, CV_64F)))
                << depth << " " << place;
        }
    }
}

TYPED_TEST(Range, MatchesTheReferenceForManyMaskedImagesAndChannels)
{
    cv::RNG random(3);
    for (const int depth : kAllDepths) {
        for (const int channels : {1, 3, 100}) {
            std::vector<typename TypeParam::Array> images;
            std::vector<typename TypeParam::Array> masks;
            cv::imgstats::RangeParams params;
            params.perChannel = random(2) == 0 || channels == 100;
            cv::Mat expected;
            for (int i = 0, count = channels == 1 ? 150 : 4; i < count; ++i) {
                const cv::Size size =
                    i == 2 ? cv::Size(700 / channels, 300) : cv::Size(random.uniform(1, 40), random.uniform(1, 9));
                const cv::Mat src = randomMat(size, CV_MAKETYPE(depth, channels), kAllFills[(i + depth) % 3], random);
                const cv::Mat mask = i % 2 == 0 ? uniformMat(size, CV_8U, 0, 3, random) : cv::Mat();
                images.push_back(Guarded<TypeParam>(src, i % 3).roi);
                masks.push_back(TypeParam::put(mask));
                expected.push_back(reference::extremes(src, mask, params.perChannel));
            }
            typename TypeParam::Array ends;
            typename TypeParam::Array counts;
            typename TypeParam::Array locations;
            TypeParam::findNanMinMax(images, ends, params, masks, cv::imgstats::RangeOutputs{locations, counts});
            cv::Mat found;
            cv::hconcat(std::vector{TypeParam::get(ends), TypeParam::get(counts),
                                    converted(TypeParam::get(locations), CV_64F).reshape(1)},
                        found);
            EXPECT_TRUE(sameValues(found, expected)) << depth << " " << channels;
        }
    }
}

} // namespace
