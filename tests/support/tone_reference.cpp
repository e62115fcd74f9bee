#include "tone_reference.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "arrays.hpp"

namespace reference {
namespace {

using Values = std::vector<double>;

Values radiances(const cv::Mat& src)
{
    Values samples = samplesOf(src);
    for (double& sample : samples)
        sample /= src.depth() == CV_16U ? 65535 : 1;
    return samples;
}

double luminanceOf(const double* pixel, int channels)
{
    return channels == 1 ? pixel[0] : 0.0722 * pixel[0] + 0.7152 * pixel[1] + 0.2126 * pixel[2];
}

double logLuminance(double luminance)
{
    return std::log10(std::max(luminance, 0.0) + 1e-4);
}

double clip(double value)
{
    return std::isnan(value) ? 0 : std::clamp(value, 0.0, 1.0);
}

//! Calls `change(pixel, colours)` for each one whose luminance is finite.
template <class Change>
cv::Mat painted(const cv::Mat& src, const Change& change)
{
    Values samples = radiances(src);
    const int colours = std::min(src.channels(), 3);
    for (size_t i = 0; i < samples.size(); i += src.channels()) {
        if (const double luminance = luminanceOf(&samples[i], colours); std::isfinite(luminance))
            change(&samples[i], colours);
        else
            std::fill_n(&samples[i], colours, luminance);
    }
    std::ranges::transform(samples, samples.begin(), clip);
    return fromSamples(samples, src.size(), CV_64FC(src.channels()));
}

//! Of sorted values with weights.
double meanBetween(const Values& values, const Values& weights, double from, double to)
{
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    double sum = 0;
    double before = 0;
    for (size_t i = 0; i < values.size(); before += weights[i++])
        sum += values[i] * std::max(std::min(before + weights[i], to * total) - std::max(before, from * total), 0.0);
    return sum / ((to - from) * total);
}

struct Metering {
    double middle;
    double aboveMiddle = 4;
    double span = 8;
};

Metering metered(const cv::Mat& src)
{
    Values stops;
    for (const double luminance : luminances(src))
        if (luminance > 0 && luminance < kInf)
            stops.push_back(std::log2(luminance));
    std::ranges::sort(stops);
    Values weights(stops.size(), 1);
    const double highlights = meanBetween(stops, weights, 0.99, 0.999);
    for (size_t i = 0; i < stops.size(); ++i)
        weights[i] = clip((stops[i] - highlights + 18) / 4);
    const double mean = meanBetween(stops, weights, 0.1, 0.95);
    const double middle = mean + 0.3 * std::max(highlights - mean - 4, 0.0);
    return {middle, highlights - middle, highlights - meanBetween(stops, weights, 0.02, 0.1)};
}

//! `scene` is in multiples of the middle.
double levelOf(double scene, const Metering& metering, cv::imgstats::TonemapOperator op)
{
    const double white = std::exp2(std::max(metering.aboveMiddle + 1, 3.5));
    if (op == cv::imgstats::TONEMAP_REINHARD)
        return 0.18 * scene * (1 + scene / (0.18 * white * white)) / (1 + 0.18 * scene);
    if (op == cv::imgstats::TONEMAP_DRAGO)
        return std::log(1 + 0.36 * scene) / std::log10(1 + 0.36 * white) /
               std::log(2 + 8 * std::pow(std::min(scene / white, 1.0), std::log(0.85) / std::log(0.5)));
    const double contrast = std::clamp(9.5 / std::max(metering.span, 1.0), 0.85, 1.3);
    const double way = (std::pow(scene, -contrast) - std::pow(white, -contrast)) / (1 - std::pow(white, -contrast));
    return 1 / (1 + way * (1 / 0.18 - 1));
}

//! An image stretched to 0..1, with a value for each sample in each vector.
struct Stretched {
    explicit Stretched(const cv::Mat& src) : model(src), colours(stretched(samplesOf(src)))
    {
        for (size_t i = 0; i < colours.size(); ++i) {
            const double* pixel = &colours[i - i % src.channels()];
            greys.push_back(src.channels() == 1 ? pixel[0] : 0.299 * pixel[0] + 0.587 * pixel[1] + 0.114 * pixel[2]);
            logs.push_back(std::log(std::max(greys.back(), 1e-4)));
        }
    }

    static Values stretched(Values values)
    {
        const double low = *std::ranges::min_element(values);
        const double high = *std::ranges::max_element(values);
        for (double& value : values)
            value = (value - low) / (high - low);
        return values;
    }

    template <class Curve>
    cv::Mat finished(double gamma, const Curve& curve) const
    {
        Values values;
        for (size_t i = 0; i < colours.size(); ++i)
            values.push_back(greys[i] > 0 ? curve(colours[i], greys[i], i % model.channels()) : 0);
        values = stretched(values);
        for (double& value : values)
            value = std::pow(value, 1 / gamma);
        return fromSamples(values, model.size(), CV_64FC(model.channels()));
    }

    cv::Mat model;
    Values colours;
    Values greys;
    Values logs;
};

} // namespace

Values luminances(const cv::Mat& src)
{
    const Values samples = radiances(src);
    Values result;
    for (size_t i = 0; i < samples.size(); i += src.channels())
        result.push_back(luminanceOf(&samples[i], src.channels()));
    return result;
}

Values logLuminances(const cv::Mat& src)
{
    Values values;
    for (const double luminance : luminances(src))
        if (std::isfinite(luminance))
            values.push_back(logLuminance(luminance));
    std::ranges::sort(values);
    return values;
}

cv::Mat equalised(const cv::Mat& src, double binShift)
{
    const Values logs = logLuminances(src);
    const auto binOf = [&](double log, double shift) {
        return std::clamp(
            static_cast<int>((log - logs.front()) / std::max(logs.back() - logs.front(), 1e-300) * 1024 + shift), 0,
            1023);
    };
    Values below(1025);
    for (const double log : logs)
        ++below[binOf(log, -binShift) + 1];
    std::partial_sum(below.begin(), below.end(), below.begin());
    return painted(src, [&](double* pixel, int colours) {
        const double luminance = luminanceOf(pixel, colours);
        const double level =
            logs.front() == logs.back() ? 0.5 : below[binOf(logLuminance(luminance), binShift)] / below[1023];
        for (int c = 0; c < colours; ++c)
            pixel[c] *= luminance > 0 ? level / luminance : 0;
    });
}

cv::Mat toned(const cv::Mat& src, const cv::imgstats::TonemapParams& params)
{
    const Metering metering = params.exposure > 0 ? Metering{std::log2(0.18 / params.exposure)} : metered(src);
    const bool isFilmic = params.op == cv::imgstats::TONEMAP_FILMIC;
    return painted(src, [&](double* pixel, int colours) {
        std::transform(pixel, pixel + colours, pixel, [](double value) { return std::max(value, 0.0); });
        const double peak = *std::max_element(pixel, pixel + colours);
        const double brightness = (luminanceOf(pixel, colours) + (isFilmic ? peak : luminanceOf(pixel, colours))) / 2;
        const double scene = brightness * std::exp2(params.bias - metering.middle);
        const double level = std::min(levelOf(scene, metering, params.op), 1.0);
        double saturation = isFilmic ? 1 - std::pow(level, 4) / 2 : 1;
        if (const double excess = peak / brightness - 1; level * (1 + saturation * excess) > 1)
            saturation = (1 / level - 1) / excess;
        for (int c = 0; c < colours; ++c)
            pixel[c] = level * (1 + saturation * (pixel[c] / brightness - 1));
    });
}

cv::Mat encoded(const cv::Mat& picture, const cv::imgstats::TonemapParams& params)
{
    Values samples = samplesOf(picture);
    for (size_t i = 0; i < samples.size(); ++i) {
        double& value = samples[i];
        const bool isAlpha = i % picture.channels() == 3;
        if (!isAlpha && params.transfer == cv::imgstats::TRANSFER_SRGB)
            value = value <= 0.0031308 ? 12.92 * value : 1.055 * std::pow(value, 1 / 2.4) - 0.055;
        if (!isAlpha && params.transfer == cv::imgstats::TRANSFER_GAMMA)
            value = std::pow(value, 1 / params.gamma);
        value *= params.depth == CV_32F ? 1 : (params.depth == CV_8U ? 255 : 65535);
    }
    return fromSamples(samples, picture.size(), picture.type());
}

cv::Mat linear(const cv::Mat& src, double gamma)
{
    return Stretched(src).finished(gamma, [](double value, double /*grey*/, size_t /*channel*/) { return value; });
}

cv::Mat drago(const cv::Mat& src, double gamma, double saturation, double bias)
{
    const Stretched image(src);
    const double mean = std::exp(cv::mean(image.logs)[0]);
    const double highest = *std::ranges::max_element(image.greys) / mean;
    return image.finished(gamma, [&](double value, double grey, size_t /*channel*/) {
        const double scaled = grey / mean;
        return std::pow(value / scaled, saturation) * std::log1p(scaled) /
               std::log(2 + 8 * std::pow(scaled / highest, std::log(bias) / std::log(0.5)));
    });
}

cv::Mat reinhard(const cv::Mat& src, double gamma, double intensity, double light, double colour)
{
    const Stretched image(src);
    const auto [low, high] = std::minmax_element(image.logs.begin(), image.logs.end());
    const double exponent = 0.3 + 0.7 * std::pow((*high - cv::mean(image.logs)[0]) / (*high - *low), 1.4);
    const cv::Scalar means = cv::mean(cv::Mat(image.colours).reshape(src.channels()));
    const double meanGrey = cv::mean(image.greys)[0];
    return image.finished(gamma, [&](double value, double grey, size_t channel) {
        const double global = colour * means.val[channel] + (1 - colour) * meanGrey;
        const double adapted = light * (colour * value + (1 - colour) * grey) + (1 - light) * global;
        return value > 0 ? value / (value + std::pow(std::exp(-intensity) * adapted, exponent)) : 0;
    });
}

cv::Mat mantiuk(const cv::Mat& src, double gamma, double scale, double saturation)
{
    return Stretched(src).finished(gamma, [&](double value, double grey, size_t /*channel*/) {
        return std::pow(value / grey, saturation) * std::pow(std::max(grey, 1e-4), std::pow(scale, 1 / 0.4185));
    });
}

testing::AssertionResult isPictureOf(const cv::Mat& picture, const cv::Mat& src,
                                     const cv::imgstats::TonemapParams& params)
{
    if (picture.type() != CV_MAKETYPE(params.depth, src.channels()))
        return testing::AssertionFailure() << "the type is " << cv::typeToString(picture.type());
    // A pixel within rounding of the edge of a bin may fall on either side, and metering rounds to 1/32 stop.
    const auto bound = [&](double side) {
        cv::imgstats::TonemapParams shifted = params;
        shifted.bias += params.exposure > 0 ? 0 : side / 32;
        const cv::Mat linear =
            params.op == cv::imgstats::TONEMAP_HISTOGRAM ? equalised(src, side * 1e-3) : toned(src, shifted);
        const double slack = params.op == cv::imgstats::TONEMAP_HISTOGRAM || params.exposure > 0 ? 1e-6 : 1e-4;
        return std::pair{encoded(linear, params).reshape(1),
                         encoded(cv::Mat(linear * 1.00001 + cv::Scalar::all(slack)), params).reshape(1)};
    };
    const auto [low, aboveLow] = bound(-1);
    const auto [high, aboveHigh] = bound(1);
    const cv::Mat tolerances =
        cv::abs(high - low) + (aboveLow - low) + (aboveHigh - high) + (params.depth == CV_32F ? 0 : 0.5);
    return sameValues(converted(picture, CV_64F).reshape(1), (low + high) / 2, tolerances);
}

} // namespace reference
