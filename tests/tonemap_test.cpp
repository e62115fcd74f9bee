#include <cmath>

#include <opencv2/imgproc.hpp>

#include "support/data.hpp"
#include "support/tone_reference.hpp"
#include "support/tonemapping.hpp"

namespace {

using namespace cv::imgstats; // NOLINT(google-build-using-namespace): for the operators' names

SUITE_ON_BOTH_BACKENDS(Tonemap);

TYPED_TEST(Tonemap, HistogramSpreadsFourGreysEvenly)
{
    const cv::Mat greys = row({1, 10, 100, 1000});
    EXPECT_TRUE(sameValues(tonemapped<TypeParam>(greys, paramsFor(TONEMAP_HISTOGRAM, CV_32F)),
                           row({0, 1 / 3.0, 2 / 3.0, 1}), 1e-6));
    EXPECT_TRUE(sameBits(tonemapped<TypeParam>(greys, paramsFor(TONEMAP_HISTOGRAM)), row({0, 156, 213, 255}, CV_8U)));
}

TYPED_TEST(Tonemap, HistogramMakesAConstantImageHalfBright)
{
    for (const double value : {1e-9, 7.0, 3e38})
        EXPECT_TRUE(sameValues(
            tonemapped<TypeParam>(row({value, value, value}, CV_32FC3), paramsFor(TONEMAP_HISTOGRAM, CV_32F)),
            row({0.5, 0.5, 0.5}, CV_32FC3), 1e-6));
}

TYPED_TEST(Tonemap, GivesAConstantImageMiddleGreyInEightBitSrgbByDefault)
{
    for (const double value : {1e-30, 7.0, 3e38}) {
        typename TypeParam::Array dst;
        TypeParam::tonemap(TypeParam::put(row({value, value, value}, CV_32FC3)), dst);
        EXPECT_TRUE(sameValues(TypeParam::get(dst), row({118, 118, 118}, CV_8UC3), 1)) << value;
    }
}

TYPED_TEST(Tonemap, DrawsBlackAndWhiteWhereThereIsNothingToMeter)
{
    for (const TonemapOperator op : kOperators) {
        EXPECT_TRUE(sameValues(tonemapped<TypeParam>(row({0, 0, -1}), paramsFor(op, CV_32F)), row({0, 0, 0}))) << op;
        EXPECT_TRUE(sameValues(tonemapped<TypeParam>(row({kNaN, kInf, -kInf}), paramsFor(op)), row({0, 255, 0}, CV_8U)))
            << op;
    }
}

TYPED_TEST(Tonemap, StillDrawsWithAnEmptyMaskOrAWeightOfZero)
{
    for (const TonemapOperator op : kOperators) {
        TonemapParams params = paramsFor(op);
        EXPECT_TRUE(sameValues(tonemapped<TypeParam>(row({0.18}), params, row({0}, CV_8U)), row({118}, CV_8U), 10))
            << op;
        params.weights = {0, 1, 0};
        EXPECT_TRUE(sameBits(tonemapped<TypeParam>(row({kInf, 1, 1}, CV_32FC3), params), row({255, 255, 255}, CV_8UC3)))
            << op;
    }
}

TYPED_TEST(Tonemap, StaysWithinRangeOnAwkwardValuesAndSizes)
{
    cv::RNG random(1);
    for (const TonemapOperator op : kOperators)
        for (const int type : {CV_32FC1, CV_32FC3, CV_16FC4})
            for (const cv::Size size : {cv::Size(1, 1), {9000, 1}, {1, 300}, {61, 90}})
                for (const double sample : samplesOf(
                         tonemapped<TypeParam>(randomMat(size, type, Fill::kAwkward, random), paramsFor(op, CV_32F))))
                    ASSERT_TRUE(sample >= 0 && sample <= 1) << op << size << sample;
}

TYPED_TEST(Tonemap, MatchesTheReferenceInEveryFormOnAnRoi)
{
    cv::RNG random(2);
    for (const TonemapOperator op : {TONEMAP_FILMIC, TONEMAP_REINHARD, TONEMAP_DRAGO, TONEMAP_HISTOGRAM}) {
        for (const int type : kRadianceTypes) {
            for (const int depth : {CV_8U, CV_16U, CV_32F}) {
                for (const int left : {0, 1, 3}) {
                    TonemapParams params = paramsFor(op, depth);
                    params.transfer = static_cast<TransferFunction>(left % 3 + left / 3 * 2);
                    params.exposure = op != TONEMAP_HISTOGRAM && left > 0 ? 0.7 : 0;
                    params.bias = op != TONEMAP_HISTOGRAM ? left - 1 : 0;
                    const cv::Mat src = randomRadiance({130 + left, 37}, type, random);
                    Guarded<TypeParam> dst(src.size(), CV_MAKETYPE(depth, src.channels()), left == 3 ? 2 : 0);
                    TypeParam::tonemap(Guarded<TypeParam>(src, left).roi, dst.roi, params);
                    ASSERT_TRUE(reference::isPictureOf(dst.content(), src, params))
                        << op << cv::typeToString(type) << " " << depth << " " << left;
                }
            }
        }
    }
}

TYPED_TEST(Tonemap, MatchesTheReferenceOnPhotographs)
{
    for (const char* name : kPhotographs) {
        const cv::Mat src = decode(shippedPath(name));
        for (const TonemapOperator op : {TONEMAP_FILMIC, TONEMAP_HISTOGRAM})
            EXPECT_TRUE(reference::isPictureOf(tonemapped<TypeParam>(src, paramsFor(op)), src, paramsFor(op))) << name;
    }
}

TYPED_TEST(Tonemap, TreatsAPixelThatIsNotFiniteAsMasked)
{
    const cv::Mat src = decode(shippedPath("interior.hdr"));
    const cv::Rect spot(500, 200, 1, 1);
    cv::Mat mask(src.size(), CV_8U, cv::Scalar(1));
    mask(spot) = 0;
    for (const TonemapOperator op : kOperators) {
        for (const double bad : {kNaN, kInf}) {
            cv::Mat spoilt = src.clone();
            spoilt.at<cv::Vec3f>(spot.tl())[1] = static_cast<float>(bad);
            cv::Mat expected = tonemapped<TypeParam>(src, paramsFor(op), mask);
            expected(spot) = cv::Scalar::all(bad == kInf ? 255 : 0);
            // A masked pixel still lights its surroundings.
            EXPECT_TRUE(sameValues(tonemapped<TypeParam>(spoilt, paramsFor(op)), expected, op == TONEMAP_LOCAL ? 1 : 0))
                << op;
        }
    }
}

TYPED_TEST(Tonemap, IgnoresTheUnitOfRadiance)
{
    for (const char* name : kPhotographs) {
        const cv::Mat src = decode(shippedPath(name));
        for (const TonemapOperator op : {TONEMAP_FILMIC, TONEMAP_LOCAL})
            for (const double unit : {1e-6, 1e6})
                EXPECT_TRUE(sameValues(tonemapped<TypeParam>(src * unit, paramsFor(op)),
                                       tonemapped<TypeParam>(src, paramsFor(op)), 1))
                    << name;
    }
}

TYPED_TEST(Tonemap, IgnoresHotPixelsAndABlackBackground)
{
    const cv::Mat src = decode(shippedPath("interior.hdr"));
    const cv::Rect subject({0, 0}, src.size());
    cv::Mat padded;
    cv::copyMakeBorder(src, padded, 0, 2 * src.rows, 0, 0, cv::BORDER_CONSTANT, cv::Scalar::all(0));
    padded.row(src.rows).colRange(0, 10) = cv::Scalar::all(1e20);
    EXPECT_TRUE(sameValues(tonemapped<TypeParam>(padded)(subject), tonemapped<TypeParam>(src), 1));

    cv::RNG random(3);
    random.fill(padded.rowRange(src.rows, padded.rows), cv::RNG::NORMAL, 0, 1e-6);
    EXPECT_GT(cv::PSNR(tonemapped<TypeParam>(padded)(subject), tonemapped<TypeParam>(src)), 30);
}

TYPED_TEST(Tonemap, MetersOnlyWhereTheMaskIsSet)
{
    const cv::Mat src = decode(shippedPath("sunrise.hdr"));
    const cv::Rect ground(3, 300, 801, 200);
    cv::Mat mask = cv::Mat::zeros(src.size(), CV_8U);
    mask(ground) = 7;
    for (const TonemapOperator op : {TONEMAP_FILMIC, TONEMAP_HISTOGRAM})
        EXPECT_TRUE(sameBits(tonemapped<TypeParam>(src, paramsFor(op), mask)(ground),
                             tonemapped<TypeParam>(src(ground), paramsFor(op))));
}

TYPED_TEST(Tonemap, TakesRgbWithItsWeights)
{
    const cv::Mat bgr = decode(shippedPath("sunrise.hdr"));
    cv::Mat rgb;
    cv::cvtColor(bgr, rgb, cv::COLOR_BGR2RGB);
    TonemapParams params;
    params.weights = rgbWeights() * 3;
    cv::Mat picture = tonemapped<TypeParam>(rgb, params);
    cv::cvtColor(picture, picture, cv::COLOR_RGB2BGR);
    EXPECT_TRUE(sameValues(picture, tonemapped<TypeParam>(bgr), 1));
}

TYPED_TEST(Tonemap, TilesThatShareAMeteringShowNoSeam)
{
    const cv::Mat src = decode(shippedPath("interior.hdr"));
    const auto tiles = putAll<TypeParam>({src.colRange(0, 333), src.colRange(333, src.cols)});
    for (const TonemapOperator op : {TONEMAP_FILMIC, TONEMAP_DRAGO, TONEMAP_HISTOGRAM}) {
        typename TypeParam::Array metering;
        TypeParam::meterExposure(tiles, metering, paramsFor(op));
        std::vector<cv::Mat> pictures;
        for (const auto& tile : tiles) {
            typename TypeParam::Array picture;
            TypeParam::tonemapMetered(tile, picture, metering, paramsFor(op));
            pictures.push_back(TypeParam::get(picture));
        }
        cv::Mat joined;
        cv::hconcat(pictures, joined);
        EXPECT_TRUE(sameBits(joined, tonemapped<TypeParam>(src, paramsFor(op)))) << op;
    }
}

//! A room, and a window ten stops brighter, each with fine stripes of half a stop.
cv::Mat roomWithWindow(double stripes)
{
    cv::Mat_<float> scene(400, 600);
    scene.forEach([&](float& value, const int* at) {
        value = static_cast<float>(std::exp2((at[1] >= 400 ? 10 : 0) + at[0] % 2 * stripes));
    });
    return scene;
}

TYPED_TEST(Tonemap, LocalKeepsDetailInWindowAndRoom)
{
    const auto stripeAt = [](const cv::Mat& picture, int x) {
        return picture.at<uchar>(201, x) - picture.at<uchar>(200, x);
    };
    const cv::Mat local = tonemapped<TypeParam>(roomWithWindow(0.5), paramsFor(TONEMAP_LOCAL));
    const cv::Mat global = tonemapped<TypeParam>(roomWithWindow(0.5));
    for (const int x : {100, 550})
        EXPECT_GT(stripeAt(local, x), 1.5 * stripeAt(global, x)) << x;
}

TYPED_TEST(Tonemap, LocalDrawsNoHalo)
{
    const cv::Mat picture = tonemapped<TypeParam>(roomWithWindow(0), paramsFor(TONEMAP_LOCAL));
    EXPECT_GT(picture.at<uchar>(0, 400) - picture.at<uchar>(0, 399), 100);
    for (const cv::Range side : {cv::Range(0, 400), cv::Range(400, 600)}) {
        double low = 0;
        double high = 0;
        cv::minMaxLoc(picture.colRange(side), &low, &high);
        EXPECT_LE(high - low, 2);
    }
}

TYPED_TEST(Tonemap, LocalAgreesWithTheCpuInEveryTypeOnAnRoi)
{
    cv::RNG random(4);
    for (const int type : kRadianceTypes) {
        const cv::Mat src = randomRadiance({random.uniform(1, 900), random.uniform(1, 200)}, type, random);
        Guarded<TypeParam> dst(src.size(), CV_32FC(src.channels()), 1);
        TypeParam::tonemap(Guarded<TypeParam>(src, 3).roi, dst.roi, paramsFor(TONEMAP_LOCAL, CV_32F));
        EXPECT_TRUE(sameValues(dst.content(), tonemapped<Cpu>(src, paramsFor(TONEMAP_LOCAL, CV_32F)), 1e-3)) << type;
    }
}

TYPED_TEST(Tonemap, GivesARepeatedImageTheSamePicture)
{
    cv::RNG random(5);
    const cv::Mat tile = randomRadiance({201, 64}, CV_32FC3, random);
    for (const TonemapOperator op : {TONEMAP_FILMIC, TONEMAP_HISTOGRAM})
        EXPECT_TRUE(sameBits(tonemapped<TypeParam>(cv::repeat(tile, 16, 8), paramsFor(op)),
                             cv::repeat(tonemapped<TypeParam>(tile, paramsFor(op)), 16, 8)));
}

TYPED_TEST(Tonemap, WorksInPlace)
{
    cv::RNG random(6);
    const cv::Mat src = randomRadiance({333, 50}, CV_32FC3, random);
    for (const TonemapOperator op : kOperators) {
        for (const int depth : {CV_32F, CV_8U}) {
            auto image = Guarded<TypeParam>(src, 1).roi;
            TypeParam::tonemap(image, image, paramsFor(op, depth));
            EXPECT_TRUE(sameBits(TypeParam::get(image), tonemapped<TypeParam>(src, paramsFor(op, depth))));
        }
    }
}

template <class Backend>
struct Video {
    explicit Video(const TonemapParams& params) : tonemapper(Backend::createTonemapper(params, 0.5)) {}

    cv::Mat next(const cv::Mat& frame, double seconds)
    {
        typename Backend::Array picture;
        tonemapper->process(Backend::put(frame), picture, seconds);
        return Backend::get(picture);
    }

    decltype(Backend::createTonemapper()) tonemapper;
};

TYPED_TEST(Tonemap, VideoAdaptsByTimeAndNotByFrames)
{
    const cv::Mat dim = decode(shippedPath("interior.hdr")).rowRange(200, 300);
    const cv::Mat bright = dim * 8;
    Video<TypeParam> video({});
    EXPECT_TRUE(sameBits(video.next(dim, 0), tonemapped<TypeParam>(dim)));
    cv::Mat picture;
    for (int frame = 0; frame < 10; ++frame)
        picture = video.next(bright, 0.05);
    TonemapParams lagging;
    lagging.bias = 3 / std::exp(1);
    EXPECT_TRUE(sameValues(picture, tonemapped<TypeParam>(bright, lagging), 1));
    video.tonemapper->setParams(lagging);
    EXPECT_TRUE(sameValues(video.next(bright, 100), picture, 1));
    for (const TonemapOperator op : {TONEMAP_HISTOGRAM, TONEMAP_FILMIC}) {
        video.tonemapper->setParams(paramsFor(op));
        EXPECT_TRUE(sameBits(video.next(dim, 0), tonemapped<TypeParam>(dim, paramsFor(op))));
    }
}

TYPED_TEST(Tonemap, VideoKeepsItsExposureThroughAnEmptyFrameUntilReset)
{
    const cv::Mat first = decode(shippedPath("interior.hdr")).rowRange(200, 300);
    const cv::Mat second = decode(shippedPath("night.hdr")).rowRange(200, 250);
    for (const TonemapOperator op : kOperators) {
        Video<TypeParam> video(paramsFor(op));
        const cv::Mat before = video.next(first, 0);
        video.next(row({kNaN}), 10);
        EXPECT_TRUE(sameBits(video.next(first, 0), before)) << op;
        EXPECT_FALSE(sameValues(video.next(second, 0.01), tonemapped<TypeParam>(second, paramsFor(op)), 5)) << op;
        video.tonemapper->reset();
        EXPECT_TRUE(sameBits(video.next(second, 0.01), tonemapped<TypeParam>(second, paramsFor(op)))) << op;
    }
}

} // namespace
