#include "support/stack_outputs.hpp"

namespace {

using cv::imgstats::StackParams;

SUITE_ON_BOTH_BACKENDS(Quantile);

TYPED_TEST(Quantile, FollowsNumPysRules)
{
    const auto frames = pixelStack<TypeParam>({40, 10, kNaN, 30, 20});
    for (const auto& [rule, expected] : {std::pair{cv::imgstats::QUANTILE_LINEAR, 37.0},
                                         {cv::imgstats::QUANTILE_LOWER, 30},
                                         {cv::imgstats::QUANTILE_HIGHER, 40}}) {
        StackParams params;
        params.rule = rule;
        typename TypeParam::Array dst;
        TypeParam::nanQuantile(frames, dst, 0.9, params);
        EXPECT_TRUE(sameValues(TypeParam::get(dst), row({expected})));
    }
}

TYPED_TEST(Quantile, InterpolatesBetweenExtremesWithoutOverflow)
{
    typename TypeParam::Array dst;
    TypeParam::nanQuantile(pixelStack<TypeParam>({-0x1p1023, 0x1p1023}, CV_64F), dst, 0.75);
    EXPECT_TRUE(sameValues(TypeParam::get(dst), row({0x1p1022}, CV_64F)));
    TypeParam::nanQuantile(pixelStack<TypeParam>({-kInf, 1}), dst, 0.99);
    EXPECT_TRUE(sameValues(TypeParam::get(dst), row({-kInf})));
}

TYPED_TEST(Quantile, GivesTheFirstOfEqualValuesAsTheIndex)
{
    for (const size_t count : {4, 100, 25000}) {
        typename TypeParam::Array dst;
        typename TypeParam::Array index;
        cv::imgstats::StackOutputs outputs;
        outputs.index = index;
        std::vector<double> values(count, -0.0);
        values[0] = 0;
        TypeParam::nanMedian(pixelStack<TypeParam>(values), dst, StackParams(), cv::noArray(), outputs);
        EXPECT_TRUE(sameValues(TypeParam::get(index), row({0}, CV_32S))) << count;
    }
}

TYPED_TEST(Quantile, ConvertsToTheDepthAskedFor)
{
    const auto medianIn = [](int depth, const std::vector<double>& values, int inputDepth) {
        StackParams params;
        params.depth = depth;
        typename TypeParam::Array dst;
        TypeParam::nanMedian(pixelStack<TypeParam>(values, inputDepth), dst, params);
        return TypeParam::get(dst);
    };
    EXPECT_TRUE(sameValues(medianIn(CV_32F, {1, 2}, CV_8U), row({1.5})));
    EXPECT_TRUE(sameValues(medianIn(CV_8U, {1000}, CV_32F), row({255}, CV_8U)));
    EXPECT_TRUE(sameValues(medianIn(CV_32S, {-kInf}, CV_32F), row({INT32_MIN}, CV_32S)));
    EXPECT_TRUE(sameValues(medianIn(CV_16S, {kNaN}, CV_32F), row({0}, CV_16S)));
}

TYPED_TEST(Quantile, RoundsTheNoDataValueAsTheFramesDo)
{
    for (const size_t count : {3, 100, 25000}) {
        StackParams params;
        params.noData = -999.9;
        std::vector<double> values(count, -999.9);
        values[1] = 7;
        for (const int depth : {CV_16F, CV_32F}) {
            typename TypeParam::Array dst;
            TypeParam::nanMedian(pixelStack<TypeParam>(values, depth), dst, params);
            EXPECT_TRUE(sameValues(TypeParam::get(dst), row({7}, depth))) << count;
        }
    }
}

TYPED_TEST(Quantile, MatchesTheReferenceInEveryDepthAndStrategy)
{
    cv::RNG random(1);
    for (const int depth : kAllDepths) {
        for (const int count : {1, 2, 5, 7, 9, 17, 25, 32, 33, 65, 129, 300, 1025, 4100, 24600}) {
            const cv::Size size(count > 1000 ? 6 : 23, count > 1000 ? 1 : 3);
            const auto frames =
                randomStack(count, size, CV_MAKETYPE(depth, 1 + 2 * random(2)), kAllFills[random(3)], random);
            const auto masks = randomStack(random(2) == 0 ? 0 : count, size, CV_8U, Fill::kFewValues, random);
            const StackParams params = randomParams(random);
            const double q = std::array{0.0, 0.25, 0.5, 0.5, 0.875, 1.0}[random(6)];
            SCOPED_TRACE(cv::format("%d frames of %s, q %g", count, cv::typeToString(frames[0].type()).c_str(), q));

            Collected<TypeParam> got(reference::quantile(reference::ofFrames(frames, params, masks), q, params));
            TypeParam::nanQuantile(putStack<TypeParam>(frames), got.result, q, params, putStack<TypeParam>(masks),
                                   got.outputs);
            got.expectToMatch();
        }
    }
}

// With no masks and no index, the GPU has other kernels, and wider loads for aligned frames and rows.
TYPED_TEST(Quantile, MatchesTheReferenceOnPlainFramesAndRows)
{
    cv::RNG random(4);
    for (const int depth : kAllDepths) {
        for (const int count : {3, 8, 20, 36, 64, 97, 132, 400, 1000, 2052, 4100, 6400, 12000, 16388, 24580}) {
            const int width = (count > 1000 ? 16 : 72) + (random(3) == 0 ? 1 : 0);
            const auto frames = randomStack(count, {width, 1}, depth, kAllFills[random(3)], random);
            const StackParams params = randomParams(random);
            const double q = std::array{0.125, 0.5, 0.5, 1.0}[random(4)];
            const auto expected = reference::quantile(reference::ofFrames(frames, params), q, params);
            SCOPED_TRACE(cv::format("%d of %s, q %g", count, cv::depthToString(depth), q));

            typename TypeParam::Array dst;
            TypeParam::nanQuantile(putStack<TypeParam>(frames), dst, q, params);
            EXPECT_TRUE(sameValues(TypeParam::get(dst), expected.result, expected.tolerance));
            cv::Mat all;
            cv::vconcat(frames, all);
            cv::transpose(all.clone(), all);
            TypeParam::nanQuantileAxis(TypeParam::put(all), dst, 1, q, params);
            EXPECT_TRUE(sameValues(TypeParam::get(dst).reshape(1, 1), expected.result, expected.tolerance));
        }
    }
}

TYPED_TEST(Quantile, TakesManyAtOnce)
{
    cv::RNG random(2);
    std::vector<double> quantiles(33);
    for (size_t i = 0; i < quantiles.size(); ++i)
        quantiles[i] = static_cast<double>(i * 7 % 33) / 32;
    for (const int count : {10, 200, 25000}) {
        const auto frames = randomStack(count, {5, 1}, CV_32F, Fill::kAwkward, random);
        const auto columns = reference::ofFrames(frames);
        std::vector<typename TypeParam::Array> results;
        TypeParam::nanQuantile(putStack<TypeParam>(frames), results, quantiles);
        ASSERT_EQ(results.size(), quantiles.size());
        for (size_t i = 0; i < results.size(); ++i)
            EXPECT_TRUE(sameValues(TypeParam::get(results[i]), reference::quantile(columns, quantiles[i]).result))
                << count << " " << i;
    }
}

TYPED_TEST(Quantile, WritesOnlyWithinTheRoisOfItsOutputs)
{
    cv::RNG random(3);
    for (const int count : {6, 50}) {
        const auto frames = randomStack(count, {19, 4}, CV_16SC2, Fill::kOrdinary, random);
        Guarded<TypeParam> dst({19, 4}, CV_16SC2, 1);
        Guarded<TypeParam> index({19, 4}, CV_32SC2, 3);
        cv::imgstats::StackOutputs outputs;
        outputs.index = index.roi;
        TypeParam::nanQuantile(putAll<TypeParam>(frames), dst.roi, 0.25, StackParams(), cv::noArray(), outputs);
        const auto expected = reference::quantile(reference::ofFrames(frames), 0.25);
        EXPECT_TRUE(sameValues(dst.content(), expected.result));
        EXPECT_TRUE(sameValues(index.content(), expected.index));
    }
}

} // namespace
