#include "reference.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "arrays.hpp"

namespace reference {
namespace {

using Values = std::vector<double>;

Values sortedValid(Values values)
{
    values.erase(std::remove_if(values.begin(), values.end(), [](double v) { return std::isnan(v); }), values.end());
    std::sort(values.begin(), values.end());
    return values;
}

cv::Mat endsOf(const Values& values)
{
    const Values valid = sortedValid(values);
    return valid.empty() ? row({kNaN, kNaN}, CV_64F) : row({valid.front(), valid.back()}, CV_64F);
}

Values luminances(const cv::Mat& src)
{
    const Values samples = samplesOf(src);
    Values result;
    for (size_t i = 0; i < samples.size(); i += src.channels())
        result.push_back(src.channels() == 1 ? samples[i]
                                             : 0.0722 * samples[i] + 0.7152 * samples[i + 1] + 0.2126 * samples[i + 2]);
    return result;
}

double logLuminance(double luminance)
{
    return std::isfinite(luminance) ? std::log10(std::max(luminance, 0.0) + 1e-4) : kNaN;
}

double clip(double value)
{
    return std::isnan(value) ? 0 : std::clamp(value, 0.0, 1.0);
}

double toSrgb(double linear)
{
    return linear <= 0.0031308 ? 12.92 * linear : 1.055 * std::pow(linear, 1 / 2.4) - 0.055;
}

Values equalisedLuminances(const cv::Mat& src, double binShift)
{
    const Values ends = samplesOf(logLuminanceMinMax(src));
    Values result = luminances(src);
    if (!(ends[0] < ends[1]))
        return Values(result.size(), 0.5);
    const auto binOf = [&](double luminance, double shift) {
        const double position = (logLuminance(luminance) - ends[0]) / (ends[1] - ends[0]) * 1024;
        return std::clamp(static_cast<int>(position + shift), 0, 1023);
    };
    Values below(1025);
    for (const double luminance : result)
        if (std::isfinite(luminance))
            ++below[binOf(luminance, -binShift) + 1];
    std::partial_sum(below.begin(), below.end(), below.begin());
    for (double& luminance : result)
        luminance = std::isfinite(luminance) ? below[binOf(luminance, binShift)] / below[1023] : 0;
    return result;
}

} // namespace

cv::Mat nanMinMax(const cv::Mat& src)
{
    return endsOf(samplesOf(src));
}

cv::Mat logLuminanceMinMax(const cv::Mat& src)
{
    Values values = luminances(src);
    std::transform(values.begin(), values.end(), values.begin(), logLuminance);
    return endsOf(values);
}

cv::Mat tonemap(const cv::Mat& src, bool srgb, double binShift)
{
    const Values before = luminances(src);
    const Values after = equalisedLuminances(src, binShift);
    Values samples = samplesOf(src);
    for (size_t i = 0; i < samples.size(); ++i) {
        const size_t pixel = i / src.channels();
        if (i % src.channels() == 3) {
            samples[i] = clip(samples[i]);
            continue;
        }
        double linear = before[pixel] > 0 ? clip(samples[i] * after[pixel] / before[pixel]) : 0;
        if (before[pixel] == kInf)
            linear = 1;
        samples[i] = srgb ? toSrgb(linear) : linear;
    }
    return fromSamples(samples, src.size(), CV_64FC(src.channels()));
}

cv::Mat reorderByKey(const cv::Mat& keys, const cv::Mat& array, bool descending)
{
    const Values values = samplesOf(keys);
    std::vector<int> order(values.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](int a, int b) {
        if (std::isnan(values[a]) || std::isnan(values[b]))
            return !std::isnan(values[a]);
        return descending ? values[a] > values[b] : values[a] < values[b];
    });
    cv::Mat result(array.size(), array.type());
    for (size_t i = 0; i < order.size(); ++i)
        std::memcpy(result.data + i * array.elemSize(), array.ptr(order[i] / array.cols, order[i] % array.cols),
                    array.elemSize());
    return result;
}

} // namespace reference
