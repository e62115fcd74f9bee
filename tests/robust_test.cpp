#include "support/stack_outputs.hpp"

namespace {

using namespace cv::imgstats; // NOLINT(google-build-using-namespace): for the tables of enumerators

SUITE_ON_BOTH_BACKENDS(Robust);

struct Clipped {
    double mean;
    std::vector<int> rejected;
};

template <class Backend>
Clipped clip(const std::vector<double>& values, const StackParams& params = {})
{
    typename Backend::Array mean;
    std::vector<typename Backend::Array> maps;
    StackOutputs outputs;
    outputs.rejected = maps;
    Backend::sigmaClippedMean(pixelStack<Backend>(values), mean, params, cv::noArray(), cv::noArray(), outputs);
    Clipped clipped{samplesOf(Backend::get(mean))[0], {}};
    for (size_t k = 0; k < maps.size(); ++k)
        if (samplesOf(Backend::get(maps[k]))[0] != 0)
            clipped.rejected.push_back(static_cast<int>(k));
    return clipped;
}

TYPED_TEST(Robust, LeavesMaskedSamplesOut)
{
    StackParams weighted;
    weighted.frameWeights = {1, 1};
    typename TypeParam::Array dst;
    TypeParam::nanMean(pixelStack<TypeParam>({1, 1}), dst, weighted, pixelStack<TypeParam>({0, 1}, CV_8U));
    EXPECT_TRUE(sameValues(TypeParam::get(dst), row({1})));

    const auto frames = pixelStack<TypeParam>({1, 2, 3, 4, 5});
    const auto masks = pixelStack<TypeParam>({0, 0, 0, 1, 255}, CV_8U);
    typename TypeParam::Array count;
    StackOutputs outputs;
    outputs.count = count;
    TypeParam::nanMedian(frames, dst, StackParams(), masks, outputs);
    EXPECT_TRUE(sameValues(TypeParam::get(dst), row({4.5})));
    EXPECT_TRUE(sameValues(TypeParam::get(count), row({2}, CV_32S)));
    TypeParam::nanMedianAbsDeviation(frames, dst, StackParams(), masks);
    EXPECT_TRUE(sameValues(TypeParam::get(dst), row({0.5})));
}

TYPED_TEST(Robust, KeepsASmallSpreadOnALargeLevel)
{
    typename TypeParam::Array mean;
    typename TypeParam::Array stdDev;
    StackOutputs outputs;
    outputs.stdDev = stdDev;
    TypeParam::nanMean(pixelStack<TypeParam>({1e12 - 1, 1e12 + 1}, CV_64F), mean, StackParams(), cv::noArray(),
                       cv::noArray(), outputs);
    EXPECT_TRUE(sameValues(TypeParam::get(stdDev), row({1}, CV_64F)));
}

TYPED_TEST(Robust, KeepsTheSpreadBesideAnOutlierOfLittleWeight)
{
    StackParams params;
    params.frameWeights = {1e-18, 1, 1};
    typename TypeParam::Array mean;
    typename TypeParam::Array stdDev;
    TypeParam::nanMean(pixelStack<TypeParam>({1e9, 0, 1}), mean, params, cv::noArray(), cv::noArray(),
                       StackOutputs{{}, {}, stdDev, {}});
    EXPECT_TRUE(sameValues(TypeParam::get(stdDev), row({std::sqrt(0.75)}), 1e-6));
}

TYPED_TEST(Robust, AveragesTheLargestDoubles)
{
    typename TypeParam::Array mean;
    typename TypeParam::Array stdDev;
    TypeParam::nanMean(pixelStack<TypeParam>({0x1p1023, 0x1.8p1023}, CV_64F), mean, StackParams(), cv::noArray(),
                       cv::noArray(), StackOutputs{{}, {}, stdDev, {}});
    EXPECT_TRUE(sameValues(TypeParam::get(mean), row({0x1.4p1023}, CV_64F)));
    EXPECT_TRUE(sameValues(TypeParam::get(stdDev), row({0x1p1021}, CV_64F)));
}

TYPED_TEST(Robust, ClipsAnOutlierThatHidesFromTheStandardDeviation)
{
    EXPECT_EQ(clip<TypeParam>({9, 10, 11, 12, 13, 1000}).mean, 11);
}

TYPED_TEST(Robust, ClipsWhereMostValuesAreEqual)
{
    EXPECT_EQ(clip<TypeParam>({10, 10, 11, 9, 10, 10, 1000}).rejected, std::vector{6});
    EXPECT_TRUE(clip<TypeParam>({7, 7, 7}).rejected.empty());
}

TYPED_TEST(Robust, TakesInfinityAsNoLimit)
{
    StackParams params;
    params.sigmaLow = kInf;
    EXPECT_EQ(clip<TypeParam>({-1000, 9, 10, 11, 12, 13, 1000}, params).rejected, std::vector{6});
    EXPECT_TRUE(clip<TypeParam>({7, 7, 7}, params).rejected.empty());
}

TYPED_TEST(Robust, RejectsLittleOfPureNoise)
{
    cv::RNG random(1);
    for (const auto& [depth, sigma] :
         {std::pair{CV_32F, 1.0}, {CV_8U, 0.3}, {CV_8U, 0.7}, {CV_8U, 1.5}, {CV_16U, 10}}) {
        for (const int count : {3, 4, 5, 7, 30}) {
            std::vector<cv::Mat> frames(count);
            for (cv::Mat& frame : frames) {
                frame.create(200, 200, depth);
                random.fill(frame, cv::RNG::NORMAL, 100.2, sigma);
            }
            typename TypeParam::Array mean;
            typename TypeParam::Array kept;
            TypeParam::sigmaClippedMean(putAll<TypeParam>(frames), mean, StackParams(), cv::noArray(), cv::noArray(),
                                        StackOutputs{kept, {}, {}, {}});
            EXPECT_GT(cv::mean(TypeParam::get(kept))[0] / count, 0.97) << count << " frames, sigma " << sigma;
        }
    }
}

// The answers are those of astropy.stats.sigma_clip, version 8.0.
TYPED_TEST(Robust, AgreesWithAstropy)
{
    const std::vector<double> values{10.2, 9.7, 10.4, 9.9,  10.1, 13.9, 10.0, 6.5,
                                     10.3, 9.8, 25.0, 10.6, 11.4, kNaN, 9.2,  kInf};
    const struct {
        ClipCenter center;
        ClipScale scale;
        double sigmaLow;
        double sigmaHigh;
        int maxIterations;
        size_t kept;
        double mean;
    } answers[] = {
        {CLIP_ABOUT_MEDIAN, CLIP_BY_STD_DEV, 3, 3, 5, 13, 10.153846},
        {CLIP_ABOUT_MEDIAN, CLIP_BY_STD_DEV, 2, 1.5, 3, 10, 10.020000},
        {CLIP_ABOUT_MEDIAN, CLIP_BY_MAD, 3, 3, 5, 11, 10.145454},
        {CLIP_ABOUT_MEDIAN, CLIP_BY_MAD, 1.5, 2.5, 1, 10, 10.240000},
        {CLIP_ABOUT_MEDIAN, CLIP_BY_MAD, 2, 1.5, 3, 8, 10.050000},
        {CLIP_ABOUT_MEAN, CLIP_BY_STD_DEV, 1.5, 2.5, 1, 13, 10.153846},
        {CLIP_ABOUT_MEAN, CLIP_BY_STD_DEV, 2, 1.5, 3, 10, 10.020000},
        {CLIP_ABOUT_MEAN, CLIP_BY_MAD, 3, 3, 5, 9, 10.111111},
        {CLIP_ABOUT_MEAN, CLIP_BY_MAD, 1.5, 2.5, 1, 3, 10.800000},
        {CLIP_ABOUT_MEAN, CLIP_BY_MAD, 2, 1.5, 3, 4, 10.250000},
    };
    for (const auto& answer : answers) {
        StackParams params;
        params.center = answer.center;
        params.scale = answer.scale;
        params.sigmaLow = answer.sigmaLow;
        params.sigmaHigh = answer.sigmaHigh;
        params.maxIterations = answer.maxIterations;
        const Clipped clipped = clip<TypeParam>(values, params);
        EXPECT_EQ(values.size() - 1 - clipped.rejected.size(), answer.kept);
        EXPECT_NEAR(clipped.mean, answer.mean, 1e-5);
    }
}

TYPED_TEST(Robust, MatchesTheReferenceInEveryDepthAndStrategy)
{
    cv::RNG random(2);
    for (const int depth : kAllDepths) {
        for (const int count : {1, 2, 6, 8, 13, 25, 33, 64, 100, 700, depth >= CV_32F ? 7500 : 1100}) {
            const cv::Size size(count > 500 ? 3 : 21, count > 500 ? 1 : 2);
            const int channels = count > 1000 ? 1 : 1 + 2 * random(2);
            const auto frames = noisyFrames(count, size, CV_MAKETYPE(depth, channels), random);
            const auto masks = randomStack(random(2) == 0 ? 0 : count, size, CV_8U, Fill::kFewValues, random);
            const auto weights = randomStack(random(2) == 0 ? 0 : count, size, CV_32FC(random(2) == 0 ? 1 : channels),
                                             Fill::kFewValues, random);
            const auto stack = putStack<TypeParam>(frames);
            StackParams params = randomParams(random);
            SCOPED_TRACE(cv::format("%d frames of %s", count, cv::typeToString(frames[0].type()).c_str()));

            Collected<TypeParam> deviation(
                reference::medianDeviation(reference::ofFrames(frames, params, masks), params));
            TypeParam::nanMedianAbsDeviation(stack, deviation.result, params, putStack<TypeParam>(masks),
                                             deviation.outputs);
            deviation.expectToMatch();

            if (random(2) == 0)
                params.frameWeights = samplesOf(randomMat({count, 1}, CV_64F, Fill::kFewValues, random));
            const auto columns = reference::ofFrames(frames, params, masks, weights);
            Collected<TypeParam> mean(reference::mean(columns, params));
            TypeParam::nanMean(stack, mean.result, params, putStack<TypeParam>(masks), putStack<TypeParam>(weights),
                               mean.outputs);
            mean.expectToMatch();

            // Irrational limits keep integer samples off them.
            params.sigmaLow = CV_PI;
            params.sigmaHigh = std::sqrt(5.3);
            params.maxIterations = 1 + random(6);
            params.center = static_cast<ClipCenter>(random(2));
            params.scale = static_cast<ClipScale>(random(3));
            Collected<TypeParam> clipped(reference::clippedMean(columns, params));
            TypeParam::sigmaClippedMean(stack, clipped.result, params, putStack<TypeParam>(masks),
                                        putStack<TypeParam>(weights), clipped.outputs);
            clipped.expectToMatch();
        }
    }
}

TYPED_TEST(Robust, DeviationMatchesTheReferenceOnAwkwardValues)
{
    cv::RNG random(3);
    for (const int count : {2, 3, 4, 11, 70}) {
        for (const Fill fill : {Fill::kAwkward, Fill::kFewValues}) {
            const auto frames = randomStack(count, {200, 2}, CV_32F, fill, random);
            Collected<TypeParam> got(reference::medianDeviation(reference::ofFrames(frames)));
            TypeParam::nanMedianAbsDeviation(putStack<TypeParam>(frames), got.result, StackParams(), cv::noArray(),
                                             got.outputs);
            got.expectToMatch();
        }
    }
}

} // namespace
