#include "stack_reference.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>

#include "arrays.hpp"

namespace reference {
namespace {

using Values = std::vector<double>;

template <class Test>
Values sortedWhere(const Values& values, const Test& test)
{
    Values kept;
    std::copy_if(values.begin(), values.end(), std::back_inserter(kept), test);
    std::ranges::sort(kept);
    return kept;
}

Values sortedValid(const Values& values)
{
    return sortedWhere(values, [](double value) { return !std::isnan(value); });
}

double between(long double lower, long double upper, double fraction)
{
    return static_cast<double>(fraction == 0 || lower == upper ? lower : lower * (1 - fraction) + upper * fraction);
}

double medianOf(const Values& sorted)
{
    return between(sorted[(sorted.size() - 1) / 2], sorted[sorted.size() / 2], 0.5);
}

double meanOf(const Values& values)
{
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

Values deviations(Values values, double center, int power = 1)
{
    for (double& value : values)
        value = value == center ? 0 : std::pow(std::abs(value - center), power);
    std::ranges::sort(values);
    return values;
}

double sigmaOf(const Values& kept, cv::imgstats::ClipScale scale)
{
    if (scale == cv::imgstats::CLIP_BY_STD_DEV)
        return std::sqrt(meanOf(deviations(kept, meanOf(kept), 2)));
    const Values distances = deviations(kept, medianOf(kept));
    const double sigma = 1.482602218505602 * medianOf(distances);
    const double count = std::max<double>(kept.size(), 3);
    if (scale == cv::imgstats::CLIP_BY_MAD)
        return sigma;
    return sigma > 0 ? sigma * count / (count - 2.4) : std::sqrt(CV_PI / 2) * meanOf(distances);
}

int floatDepthFor(const Columns& columns, const StackParams& params)
{
    return params.depth >= 0 ? params.depth : (CV_MAT_DEPTH(columns.type) == CV_64F ? CV_64F : CV_32F);
}

} // namespace

cv::Mat Columns::result(const std::vector<double>& samples, int depth) const
{
    Values held = samples;
    if (!isFloating(depth))
        std::replace_if(held.begin(), held.end(), [](double value) { return std::isnan(value); }, 0);
    return converted(cv::Mat(resultSizes, CV_64FC(CV_MAT_CN(type)), held.data()), depth);
}

Columns ofFrames(const std::vector<cv::Mat>& frames, const StackParams& params, const std::vector<cv::Mat>& masks,
                 const std::vector<cv::Mat>& weights)
{
    const size_t channels = frames[0].channels();
    const std::vector<Values> none(frames[0].total() * channels);
    Columns columns{none, none, {frames[0].rows, frames[0].cols}, frames[0].type()};
    for (size_t k = 0; k < frames.size(); ++k) {
        const Values samples = samplesOf(frames[k]);
        const Values mask = masks.empty() ? Values(samples.size(), 1) : samplesOf(masks[k]);
        const Values ofPixels = weights.empty() ? Values(samples.size(), 1) : samplesOf(weights[k]);
        for (size_t i = 0; i < samples.size(); ++i) {
            const double weight = ofPixels[ofPixels.size() < samples.size() ? i / channels : i] *
                                  (params.frameWeights.empty() ? 1 : params.frameWeights[k]);
            const bool valid = mask[i / channels] != 0 && samples[i] != params.noData && weight > 0 && weight < kInf;
            columns.values[i].push_back(valid ? samples[i] : kNaN);
            columns.weights[i].push_back(weight);
        }
    }
    return columns;
}

Columns ofAxes(const cv::Mat& src, int firstAxis, int lastAxis, const StackParams& params, const cv::Mat& mask)
{
    Columns columns{{}, {}, {src.size.p, src.size.p + src.dims}, src.type()};
    size_t length = 1;
    size_t inner = src.channels();
    for (int axis = firstAxis; axis < src.dims; ++axis) {
        (axis <= lastAxis ? length : inner) *= src.size[axis];
        columns.resultSizes[axis] = axis <= lastAxis ? 1 : src.size[axis];
    }
    const Values samples = samplesOf(src);
    const Values allowed = mask.empty() ? Values(samples.size(), 1) : samplesOf(mask);
    columns.values.resize(samples.size() / length);
    for (size_t i = 0; i < samples.size(); ++i) {
        const bool valid = allowed[i / src.channels()] != 0 && samples[i] != params.noData;
        columns.values[i / inner / length * inner + i % inner].push_back(valid ? samples[i] : kNaN);
    }
    return columns;
}

Results quantile(const Columns& columns, double q, const StackParams& params)
{
    Values results;
    Values tolerances;
    Values counts;
    Values indices;
    const int depth = params.depth >= 0 ? params.depth : CV_MAT_DEPTH(columns.type);
    for (const Values& column : columns.values) {
        const Values sorted = sortedValid(column);
        counts.push_back(static_cast<double>(sorted.size()));
        if (counts.back() < params.minValid) {
            results.push_back(kNaN);
            tolerances.push_back(0);
            indices.push_back(-1);
            continue;
        }
        double position = q * (counts.back() - 1);
        if (params.rule != cv::imgstats::QUANTILE_LINEAR)
            position = params.rule == cv::imgstats::QUANTILE_LOWER ? std::floor(position) : std::ceil(position);
        const double lower = sorted[static_cast<size_t>(position)];
        const double upper = sorted[static_cast<size_t>(std::ceil(position))];
        const double fraction = position - std::floor(position);
        results.push_back(between(lower, upper, fraction));
        tolerances.push_back(
            depth == CV_64F && fraction > 0 ? 1e-15 * std::max({std::abs(lower), std::abs(upper), 1e-300}) : 0);
        indices.push_back(static_cast<double>(std::ranges::find(column, lower) - column.begin()));
    }
    return {columns.result(results, depth),
            columns.result(tolerances, CV_64F),
            columns.result(counts, CV_32S),
            columns.result(indices, CV_32S),
            {},
            {}};
}

Results medianDeviation(const Columns& columns, const StackParams& params)
{
    Values results;
    Values tolerances;
    for (const Values& column : columns.values) {
        const Values sorted = sortedValid(column);
        const bool exists = static_cast<int>(sorted.size()) >= params.minValid && !std::isnan(medianOf(sorted));
        results.push_back(exists ? medianOf(deviations(sorted, medianOf(sorted))) : kNaN);
        tolerances.push_back(1e-12 * results.back());
    }
    return {columns.result(results, floatDepthFor(columns, params)),
            columns.result(tolerances, CV_64F),
            quantile(columns, 0, params).count,
            {},
            {},
            {}};
}

Results mean(const Columns& columns, const StackParams& params)
{
    Values means;
    Values tolerances;
    Values stdDevs;
    for (size_t i = 0; i < columns.values.size(); ++i) {
        const auto average = [&](const auto& termOf) {
            long double sum = 0;
            long double total = 0;
            int count = 0;
            for (size_t k = 0; k < columns.values[i].size(); ++k) {
                if (!std::isnan(columns.values[i][k])) {
                    sum += columns.weights[i][k] * termOf(columns.values[i][k]);
                    total += columns.weights[i][k];
                    ++count;
                }
            }
            return count < params.minValid ? kNaN : sum / total;
        };
        const long double center = average([](long double value) { return value; });
        means.push_back(static_cast<double>(center));
        tolerances.push_back(static_cast<double>(2e-6 * average([](long double value) { return std::abs(value); })) +
                             DBL_TRUE_MIN);
        stdDevs.push_back(static_cast<double>(
            std::sqrt(average([&](long double value) { return (value - center) * (value - center); }))));
    }
    const int depth = floatDepthFor(columns, params);
    return {columns.result(means, depth),       columns.result(tolerances, CV_64F),
            quantile(columns, 0, params).count, {},
            columns.result(stdDevs, depth),     {}};
}

Results clippedMean(Columns columns, const StackParams& params)
{
    std::vector<Values> rejected(columns.values[0].size());
    for (Values& column : columns.values) {
        Values kept = sortedWhere(column, [](double value) { return std::isfinite(value); });
        double low = 0;
        double high = 0;
        const auto isKept = [&](double value) { return std::isfinite(value) && !(value < low) && !(value > high); };
        for (int round = 0; round < params.maxIterations && !kept.empty(); ++round) {
            const double center = params.center == cv::imgstats::CLIP_ABOUT_MEAN ? meanOf(kept) : medianOf(kept);
            const bool floored =
                params.scale == cv::imgstats::CLIP_BY_CORRECTED_MAD && !isFloating(CV_MAT_DEPTH(columns.type));
            const double sigma = std::max(sigmaOf(kept, params.scale), floored ? 0.75 : 0);
            low = center - params.sigmaLow * sigma;
            high = center + params.sigmaHigh * sigma;
            kept = sortedWhere(kept, isKept);
        }
        for (size_t k = 0; k < column.size(); ++k) {
            rejected[k].push_back(std::isnan(column[k]) || isKept(column[k]) ? 0 : 255);
            column[k] = isKept(column[k]) ? column[k] : kNaN;
        }
    }
    Results results = mean(columns, params);
    for (const Values& map : rejected)
        results.rejected.push_back(columns.result(map, CV_8U));
    return results;
}

} // namespace reference
