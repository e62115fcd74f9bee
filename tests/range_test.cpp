#include <algorithm>

#include "support/backends.hpp"
#include "support/data.hpp"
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
cv::Mat logRangeOf(const typename Backend::Array& src)
{
    cv::Mat ends(1, 2, CV_64F);
    Backend::logLuminanceMinMax(src, &ends.at<double>(0), &ends.at<double>(1));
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
    EXPECT_TRUE(sameValues(logRangeOf<TypeParam>(TypeParam::put(row({kNaN, kInf, -kInf}))), row({kNaN, kNaN}, CV_64F)));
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

TYPED_TEST(Range, WeighsBgrByRec709AndFloorsBlack)
{
    const cv::Mat blueAndRed = row({100, 0, 0, 0, 0, 100}, CV_32FC3);
    EXPECT_TRUE(sameValues(logRangeOf<TypeParam>(TypeParam::put(blueAndRed)),
                           row({std::log10(7.2201), std::log10(21.2601)}, CV_64F), 1e-5));
    EXPECT_TRUE(sameValues(logRangeOf<TypeParam>(TypeParam::put(row({-5, 0}))), row({-4, -4}, CV_64F), 1e-5));
}

TYPED_TEST(Range, LogLuminanceMatchesTheReference)
{
    cv::RNG random(3);
    for (const int type : {CV_32FC1, CV_32FC3, CV_32FC4, CV_16FC1, CV_16FC3, CV_16FC4}) {
        for (const int left : {0, 1, 2, 3}) {
            cv::Mat samples = uniformMat({97 + left, 13}, CV_32FC(CV_MAT_CN(type)), 0.01, 500, random);
            samples.ptr<float>(3)[0] = INFINITY;
            samples.ptr<float>(4)[0] = -INFINITY;
            samples.ptr<float>(5)[0] = NAN;
            const cv::Mat src = converted(samples, CV_MAT_DEPTH(type));
            EXPECT_TRUE(sameValues(logRangeOf<TypeParam>(Guarded<TypeParam>(src, left).roi),
                                   reference::logLuminanceMinMax(src), 1e-5))
                << cv::typeToString(type) << " " << left;
        }
    }
}

TYPED_TEST(Range, LogLuminanceOfAPhotograph)
{
    const cv::Mat src = decode(shippedPath("sunrise.hdr"));
    EXPECT_TRUE(sameValues(logRangeOf<TypeParam>(TypeParam::put(src)), reference::logLuminanceMinMax(src), 1e-5));
}

} // namespace
