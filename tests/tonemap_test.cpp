#include <cmath>

#include "support/backends.hpp"
#include "support/data.hpp"
#include "support/reference.hpp"

namespace {

using cv::imgstats::TonemapParams;

SUITE_ON_BOTH_BACKENDS(Tonemap);

TonemapParams linearFloat()
{
    TonemapParams params;
    params.transfer = cv::imgstats::TRANSFER_LINEAR;
    params.depth = CV_32F;
    return params;
}

template <class Backend>
cv::Mat tonemapped(const cv::Mat& src, const TonemapParams& params = {})
{
    typename Backend::Array dst;
    Backend::tonemap(Backend::put(src), dst, params);
    return Backend::get(dst);
}

// A pixel within rounding of the edge of a bin may fall on either side, so the reference gives a bound for each.
testing::AssertionResult followsReference(const cv::Mat& picture, const cv::Mat& src, const TonemapParams& params)
{
    const bool srgb = params.transfer == cv::imgstats::TRANSFER_SRGB;
    const double fullScale = params.depth == CV_32F ? 1 : (params.depth == CV_8U ? 255 : 65535);
    const double rounding = params.depth == CV_32F ? 0 : 0.5;
    const cv::Mat low = reference::tonemap(src, srgb, -1e-3).reshape(1) * fullScale;
    const cv::Mat high = reference::tonemap(src, srgb, 1e-3).reshape(1) * fullScale;
    if (picture.type() != CV_MAKETYPE(params.depth, src.channels()))
        return testing::AssertionFailure() << "the type is " << cv::typeToString(picture.type());
    return sameValues(converted(picture, CV_64F).reshape(1), (low + high) / 2,
                      cv::abs(high - low) / 2 + rounding + 1e-5 * fullScale);
}

cv::Mat randomRadiance(cv::Size size, int type, cv::RNG& random)
{
    cv::Mat radiance;
    cv::exp(uniformMat(size, CV_32FC(CV_MAT_CN(type)), -6, 6, random), radiance);
    return converted(radiance, CV_MAT_DEPTH(type));
}

TYPED_TEST(Tonemap, SpreadsFourGreysEvenly)
{
    EXPECT_TRUE(
        sameValues(tonemapped<TypeParam>(row({1, 10, 100, 1000}), linearFloat()), row({0, 1 / 3.0, 2 / 3.0, 1}), 1e-6));
}

TYPED_TEST(Tonemap, GivesEightBitSrgbByDefault)
{
    typename TypeParam::Array dst;
    TypeParam::tonemap(TypeParam::put(row({1, 10, 100, 1000})), dst);
    EXPECT_TRUE(sameBits(TypeParam::get(dst), row({0, 156, 213, 255}, CV_8U)));
}

TYPED_TEST(Tonemap, HandlesImagesWithNoRange)
{
    EXPECT_TRUE(sameValues(tonemapped<TypeParam>(row({0, 0, -1}), linearFloat()), row({0, 0, 0})));
    EXPECT_TRUE(sameValues(tonemapped<TypeParam>(row({7, 7, 7}), linearFloat()), row({0.5, 0.5, 0.5}), 1e-6));
    EXPECT_TRUE(sameValues(tonemapped<TypeParam>(row({3e38}), linearFloat()), row({0.5}), 1e-6));
    EXPECT_TRUE(sameValues(tonemapped<TypeParam>(row({kNaN, kInf, -kInf}), linearFloat()), row({0, 1, 0})));
}

TYPED_TEST(Tonemap, MetersOnlyFinitePixels)
{
    const cv::Mat src = row({1, 1, 1, 5, kNaN, 5, 10, 10, 10, 0, 0, kInf, 100, 100, 100}, CV_32FC3);
    EXPECT_TRUE(sameValues(tonemapped<TypeParam>(src, linearFloat()),
                           row({0, 0, 0, 0, 0, 0, 0.5, 0.5, 0.5, 1, 1, 1, 1, 1, 1}, CV_32FC3), 1e-6));
}

TYPED_TEST(Tonemap, StaysWithinRangeOnAwkwardValues)
{
    cv::RNG random(1);
    for (const int type : {CV_32FC1, CV_32FC3, CV_16FC4}) {
        const cv::Mat picture = tonemapped<TypeParam>(randomMat({61, 40}, type, Fill::kAwkward, random), linearFloat());
        for (const double sample : samplesOf(picture))
            ASSERT_TRUE(sample >= 0 && sample <= 1) << sample;
    }
}

TYPED_TEST(Tonemap, MatchesTheReferenceInEveryFormOnAnRoi)
{
    cv::RNG random(2);
    for (const int type : {CV_32FC1, CV_32FC3, CV_32FC4, CV_16FC1, CV_16FC3, CV_16FC4}) {
        for (const int depth : {CV_8U, CV_16U, CV_32F}) {
            for (const int left : {0, 1, 3}) {
                TonemapParams params;
                params.depth = depth;
                params.transfer = left == 1 ? cv::imgstats::TRANSFER_LINEAR : cv::imgstats::TRANSFER_SRGB;
                const cv::Mat src = randomRadiance({130 + left, 37}, type, random);
                Guarded<TypeParam> dst(src.size(), CV_MAKETYPE(depth, src.channels()), left == 3 ? 2 : 0);
                TypeParam::tonemap(Guarded<TypeParam>(src, left).roi, dst.roi, params);
                EXPECT_TRUE(followsReference(dst.content(), src, params)) << cv::typeToString(type) << depth << left;
            }
        }
    }
}

TYPED_TEST(Tonemap, MatchesTheReferenceOnPhotographs)
{
    for (const char* name : {"interior.hdr", "night.hdr", "sunrise.hdr"}) {
        const cv::Mat src = decode(shippedPath(name));
        EXPECT_TRUE(followsReference(tonemapped<TypeParam>(src), src, {})) << name;
    }
}

TYPED_TEST(Tonemap, GivesARepeatedImageTheSamePicture)
{
    cv::RNG random(3);
    const cv::Mat tile = randomRadiance({201, 64}, CV_32FC3, random);
    EXPECT_TRUE(
        sameBits(tonemapped<TypeParam>(cv::repeat(tile, 16, 8)), cv::repeat(tonemapped<TypeParam>(tile), 16, 8)));
}

TYPED_TEST(Tonemap, WorksInPlace)
{
    cv::RNG random(4);
    const cv::Mat src = randomRadiance({333, 50}, CV_32FC3, random);
    for (const TonemapParams& params : {linearFloat(), TonemapParams()}) {
        auto image = Guarded<TypeParam>(src, 1).roi;
        TypeParam::tonemap(image, image, params);
        EXPECT_TRUE(sameBits(TypeParam::get(image), tonemapped<TypeParam>(src, params)));
    }
}

} // namespace
