#include <cmath>

#include "support/data.hpp"
#include "support/tone_reference.hpp"
#include "support/tonemapping.hpp"

namespace {

using cv::imgstats::LuminanceParams;

SUITE_ON_BOTH_BACKENDS(Luminance);

//! The minimum, the maximum, the mean, and three percentiles. Checks the find... forms against the others.
template <class Backend>
cv::Mat statisticsOf(const typename Backend::Array& src, const LuminanceParams& params = {},
                     const typename Backend::Array& mask = Backend::put({}))
{
    cv::Mat_<double> numbers(1, 3);
    Backend::logLuminanceMinMax(src, &numbers(0), &numbers(1), params, mask);
    numbers(2) = Backend::logLuminanceMean(src, params, mask);
    typename Backend::Array found;
    Backend::findLogLuminanceMinMax(src, found, params, mask);
    EXPECT_TRUE(sameValues(Backend::get(found), numbers.colRange(0, 2)));
    Backend::findLogLuminanceMean(src, found, params, mask);
    EXPECT_TRUE(sameValues(Backend::get(found), numbers.col(2)));
    Backend::logLuminancePercentiles(src, found, std::vector<double>{1, 50, 100}, params, mask);
    cv::Mat all;
    cv::hconcat(numbers, Backend::get(found), all);
    return all;
}

cv::Mat expectedOf(const cv::Mat& src)
{
    const std::vector<double> logs = reference::logLuminances(src);
    const auto percentile = [&](double percent) {
        const double place = percent / 100 * static_cast<double>(logs.size() - 1);
        const auto below = static_cast<size_t>(place);
        return logs[below] + (place - std::floor(place)) * (logs[static_cast<size_t>(std::ceil(place))] - logs[below]);
    };
    return row({logs.front(), logs.back(), cv::mean(logs)[0], percentile(1), percentile(50), percentile(100)}, CV_64F);
}

template <class Backend>
cv::Mat histogramOf(const cv::Mat& src, int bins, double low = kNaN, double high = kNaN)
{
    LuminanceParams params;
    params.histogramLow = low;
    params.histogramHigh = high;
    typename Backend::Array hist;
    Backend::logLuminanceHistogram(Backend::put(src), hist, bins, params);
    return Backend::get(hist);
}

TYPED_TEST(Luminance, IsNaNWhenNothingIsLeft)
{
    for (const cv::Mat& src : {row({kNaN, kInf, -kInf}), cv::Mat()}) {
        EXPECT_TRUE(sameValues(statisticsOf<TypeParam>(TypeParam::put(src)), row(std::vector(6, kNaN), CV_64F)));
        EXPECT_TRUE(sameValues(histogramOf<TypeParam>(src, 2), row({0, 0}, CV_64F)));
    }
}

TYPED_TEST(Luminance, WeighsColoursAndFloorsBlack)
{
    const auto endsOf = [](const cv::Mat& src, const cv::Vec3f& weights) {
        LuminanceParams params;
        params.weights = weights;
        return statisticsOf<TypeParam>(TypeParam::put(src), params).colRange(0, 2);
    };
    const cv::Mat pixels = row({100, 0, 0, 0, 0, 1000}, CV_32FC3);
    EXPECT_TRUE(sameValues(endsOf(pixels, LuminanceParams().weights),
                           row({std::log10(7.2201), std::log10(212.6001)}, CV_64F), 1e-5));
    EXPECT_TRUE(sameValues(endsOf(pixels, cv::imgstats::rgbWeights()),
                           row({std::log10(21.2601), std::log10(72.2001)}, CV_64F), 1e-5));
    EXPECT_TRUE(sameValues(endsOf(pixels, {-1, 0, 1}), row({-4, 3}, CV_64F), 1e-5));
}

TYPED_TEST(Luminance, MatchesTheReferenceInEveryTypeOnAMaskedRoi)
{
    cv::RNG random(1);
    for (const int type : kRadianceTypes) {
        for (const int left : {0, 1, 2, 3}) {
            cv::Mat src = randomRadiance({97 + left, 13}, type, random);
            if (isFloating(src.depth()))
                converted(row({kInf, -kInf, kNaN, -3}), src.depth()).copyTo(src.reshape(1)(cv::Rect(2, 3, 4, 1)));
            const Guarded<TypeParam> roi(src, left);
            EXPECT_TRUE(sameValues(statisticsOf<TypeParam>(roi.roi), expectedOf(src), 1e-5)) << type << " " << left;

            const cv::Rect kept(5 + left, 2, 60, 7);
            cv::Mat mask = cv::Mat::zeros(src.size(), CV_8U);
            mask(kept) = 3;
            EXPECT_TRUE(sameValues(statisticsOf<TypeParam>(roi.roi, {}, Guarded<TypeParam>(mask, 1).roi),
                                   expectedOf(src(kept).clone()), 1e-5))
                << type << " " << left;
        }
    }
}

TYPED_TEST(Luminance, MatchesTheReferenceOnAPhotographAndALargeConstant)
{
    for (const cv::Mat& src : {decode(shippedPath("sunrise.hdr")), cv::Mat(1500, 2000, CV_32F, cv::Scalar(12345.6))})
        EXPECT_TRUE(sameValues(statisticsOf<TypeParam>(TypeParam::put(src)), expectedOf(src), 1e-5));
}

TYPED_TEST(Luminance, HistogramSpansTheImageOrAGivenRange)
{
    const cv::Mat src = row({0, -1, 0.03, 5, 5, kNaN, kInf, 300, 1e4});
    EXPECT_TRUE(sameValues(histogramOf<TypeParam>(src, 4), row({2, 1, 2, 2}, CV_64F)));
    EXPECT_TRUE(sameValues(histogramOf<TypeParam>(src, 3, 0, 3), row({2, 0, 1}, CV_64F)));
    EXPECT_TRUE(sameValues(histogramOf<TypeParam>(src, 2, -4, 0), row({2, 1}, CV_64F)));
    EXPECT_TRUE(sameValues(histogramOf<TypeParam>(row({7, 7}), 2), row({2, 0}, CV_64F)));
}

TYPED_TEST(Luminance, HistogramOverTheMeasuredRangeLosesNoPixel)
{
    cv::RNG random(2);
    for (int round = 0; round < 20; ++round) {
        const cv::Mat src = randomRadiance({1 + round % 4, 1}, CV_32FC3, random);
        double low = 0;
        double high = 0;
        TypeParam::logLuminanceMinMax(TypeParam::put(src), &low, &high);
        EXPECT_EQ(cv::sum(histogramOf<TypeParam>(src, 8, low, high))[0], src.cols);
    }
}

TYPED_TEST(Luminance, HistogramOfAPhotographMatchesTheReference)
{
    constexpr int kBins = 8192;
    const cv::Mat src = decode(shippedPath("interior.hdr"));
    const std::vector<double> logs = reference::logLuminances(src);
    const auto countBelow = [&](double bin) {
        const double edge = logs.front() + (logs.back() - logs.front()) * bin / kBins;
        return static_cast<double>(std::ranges::lower_bound(logs, edge) - logs.begin());
    };
    double sum = 0;
    int bin = 0;
    for (const double count : samplesOf(histogramOf<TypeParam>(src, kBins))) {
        sum += count;
        ++bin;
        ASSERT_TRUE(sum >= countBelow(bin - 0.01) && sum <= countBelow(bin + 0.01)) << bin;
    }
    EXPECT_EQ(sum, src.total());
}

} // namespace
