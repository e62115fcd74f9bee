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

double nothingIn(int depth)
{
    return isFloating(depth) ? kNaN : 0;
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

cv::Mat poolGroups(const std::vector<Values>& groups, cv::Size size, int depth, cv::imgstats::PoolOp op)
{
    const int resultDepth = op == cv::imgstats::POOL_MAX ? depth : CV_32F;
    Values results;
    for (const Values& group : groups) {
        const Values valid = sortedValid(group);
        if (valid.empty())
            results.push_back(nothingIn(resultDepth));
        else if (op == cv::imgstats::POOL_MAX)
            results.push_back(valid.back());
        else
            results.push_back(std::accumulate(valid.begin(), valid.end(), 0.0) / static_cast<double>(valid.size()));
    }
    return fromSamples(results, size, resultDepth);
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

cv::Mat segmentPool(const cv::Mat& src, const cv::Mat& labels, int numSegments, cv::imgstats::PoolOp op)
{
    const size_t channels = src.channels();
    const Values samples = samplesOf(src);
    const Values ids = samplesOf(labels);
    std::vector<Values> groups(numSegments * channels);
    for (size_t i = 0; i < samples.size(); ++i)
        if (const double id = ids[i / channels]; id >= 0 && id < numSegments)
            groups[static_cast<size_t>(id) * channels + i % channels].push_back(samples[i]);
    return poolGroups(groups, {src.channels(), numSegments}, src.depth(), op);
}

cv::Mat segmentUnpool(const cv::Mat& table, const cv::Mat& labels)
{
    const cv::Mat rows = converted(table, CV_64F);
    Values samples;
    for (const double id : samplesOf(labels))
        for (int c = 0; c < table.cols; ++c)
            samples.push_back(id >= 0 && id < table.rows ? rows.at<double>(static_cast<int>(id), c)
                                                         : nothingIn(table.depth()));
    return fromSamples(samples, labels.size(), CV_MAKETYPE(table.depth(), table.cols));
}

cv::Mat gridPool(const cv::Mat& values, const cv::Mat& coords, cv::Size gridSize, cv::imgstats::PoolOp op)
{
    const cv::Mat samples = converted(values, CV_64F);
    std::vector<Values> groups(static_cast<size_t>(values.rows) * gridSize.area());
    for (int plane = 0; plane < values.rows; ++plane)
        for (int i = 0; i < values.cols; ++i)
            if (const auto point = coords.at<cv::Point>(plane % coords.rows, i); cv::Rect({}, gridSize).contains(point))
                groups[(plane * gridSize.height + point.y) * gridSize.width + point.x].push_back(
                    samples.at<double>(plane, i));
    return poolGroups(groups, {gridSize.width, values.rows * gridSize.height}, values.depth(), op);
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
