#include <cmath>

#include "support/backends.hpp"
#include "support/reference.hpp"

namespace {

using cv::imgstats::TopKParams;
using reference::Top;

SUITE_ON_BOTH_BACKENDS(TopK);

template <class Backend>
Top topOf(const cv::Mat& src, int k, const TopKParams& params = {}, const cv::Mat& mask = {})
{
    const int rows = params.whole ? 1 : src.rows;
    Guarded<Backend> values({k, rows}, src.type(), 1);
    Guarded<Backend> indices({k, rows}, CV_32S, 2);
    Guarded<Backend> count({1, rows}, CV_32S, 0);
    Backend::topK(Guarded<Backend>(src, 3).roi, values.roi, indices.roi, k, params, Backend::put(mask), count.roi);
    return {values.content(), indices.content(), count.content()};
}

TYPED_TEST(TopK, PadsWhatItDoesNotFind)
{
    const Top found = topOf<TypeParam>(row({2, kNaN, 7, 2, -kInf}), 6);
    EXPECT_TRUE(sameValues(found.values, row({7, 2, 2, -kInf, kNaN, kNaN})));
    EXPECT_TRUE(sameBits(found.indices, row({2, 0, 3, 4, -1, -1}, CV_32S)));
    EXPECT_EQ(found.count.at<int>(0), 4);

    TopKParams params;
    params.whole = true;
    typename TypeParam::Array indices;
    TypeParam::topK(typename TypeParam::Array(), cv::noArray(), indices, 2, params);
    EXPECT_TRUE(sameBits(TypeParam::get(indices), row({-1, -1}, CV_32S)));
}

TYPED_TEST(TopK, ComparesWithTheThresholdInTheDepthOfTheInput)
{
    const auto countAbove = [](const cv::Mat& src, double threshold, bool isUnsigned = false) {
        TopKParams params;
        params.threshold = threshold;
        params.unsignedKeys = isUnsigned;
        return topOf<TypeParam>(src, 9, params).count.template at<int>(0);
    };
    EXPECT_EQ(countAbove(row({0.7}), 0.7), 1) << "although the nearest float is lower";
    EXPECT_EQ(countAbove(row({0.7}), 0.7000001), 0);
    EXPECT_EQ(countAbove(row({-0.0, -1e-45, kInf}), 0), 2);
    EXPECT_EQ(countAbove(row({3, 4, 255}, CV_8U), 3.5), 2);
    EXPECT_EQ(countAbove(row({3, 4, 255}, CV_8U), 256), 0);
    EXPECT_EQ(countAbove(row({-1, 5}, CV_32S), 4e9, true), 1);
}

TYPED_TEST(TopK, TellsTheWorstIntegerFromAMaskedOne)
{
    cv::Mat mask = cv::Mat::zeros(1, 300'000, CV_8U);
    mask.at<uchar>(250'000) = 1;
    const Top found = topOf<TypeParam>(cv::Mat(mask.size(), CV_32S, cv::Scalar(INT_MIN)), 2, {}, mask);
    EXPECT_TRUE(sameBits(found.indices, row({250'000, -1}, CV_32S)));
}

TYPED_TEST(TopK, MatchesTheReference)
{
    cv::RNG random(1);
    for (const int depth : kAllDepths) {
        for (const cv::Size size : {cv::Size(1, 3), {50, 7}, {1001, 140}, {3000, 2}, {140'001, 1}}) {
            for (const int k : {1, 20, 5000}) {
                const Fill fill = kAllFills[random(3)];
                const cv::Mat src = randomMat(size, depth, fill, random);
                const cv::Mat mask = random(2) == 0 ? uniformMat(size, CV_8U, 0, 2, random) : cv::Mat();
                TopKParams params;
                params.smallest = random(2) == 0;
                params.whole = random(2) == 0;
                params.threshold = random(3) == 0 ? 2 : kNaN;
                const Top found = topOf<TypeParam>(src, k, params, mask);
                const Top expected = reference::top(src, k, params, mask);
                ASSERT_TRUE(sameBits(found.indices, expected.indices)) << depth << size << k;
                ASSERT_TRUE(sameValues(found.values, expected.values)) << depth << size << k;
                ASSERT_TRUE(sameBits(found.count, expected.count)) << depth << size << k;
            }
        }
    }
}

TYPED_TEST(TopK, MatchesTheReferenceAfterSeveralRounds)
{
    cv::RNG random(2);
    for (const int depth : {CV_8U, CV_32F, CV_64F}) {
        // On both sides of the most that a block selects, and with the winners spread out or in the last few groups.
        for (const int k : {3, 1000, 4096, 4097}) {
            cv::Mat src = randomMat({1'050'003, 2}, depth, kAllFills[random(3)], random);
            cv::imgstats::sort(src.row(1), src.row(1), cv::SORT_EVERY_ROW);
            TopKParams params;
            params.smallest = random(3) == 0;
            ASSERT_TRUE(sameBits(topOf<TypeParam>(src, k, params).indices, reference::top(src, k, params, {}).indices))
                << depth << " " << k;
        }
    }
}

} // namespace
