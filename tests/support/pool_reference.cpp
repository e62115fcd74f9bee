#include "pool_reference.hpp"

#include <algorithm>
#include <cmath>

#include "arrays.hpp"

namespace reference {
namespace {

using namespace cv::imgstats; // NOLINT(google-build-using-namespace): for the statistics' names

struct Expected {
    long double value;
    long double tolerance = 0;
};

long double medianOf(std::vector<double> values, QuantileRule rule)
{
    std::ranges::sort(values);
    const long double lower = values[(values.size() - 1) / 2];
    const long double upper = values[values.size() / 2];
    return rule == QUANTILE_LOWER ? lower : (rule == QUANTILE_HIGHER ? upper : (lower + upper) / 2);
}

Expected momentOf(const std::vector<double>& values, PoolOp op)
{
    long double sum = 0;
    long double magnitude = 0;
    for (const double value : values) {
        sum += value;
        magnitude += std::isinf(value) ? 0 : std::abs(value);
    }
    // Sums of doubles this large may overflow.
    if (magnitude > (op == POOL_VARIANCE ? 1e150 : 1e308))
        return {0, kInf};
    const auto count = static_cast<long double>(values.size());
    if (op != POOL_VARIANCE)
        return op == POOL_SUM ? Expected{sum, 2e-6 * magnitude} : Expected{sum / count, 2e-6 * magnitude / count};
    long double squares = 0;
    for (const double value : values)
        squares += (value - sum / count) * (value - sum / count);
    const bool constant = std::ranges::all_of(values, [&](double value) { return value == values[0]; });
    return constant && std::isfinite(values[0]) ? Expected{0} : Expected{squares / count, 2e-6 * squares / count};
}

Expected statisticOf(const Group& group, PoolOp op, const PoolParams& params)
{
    const std::vector<double>& values = group.values;
    if (op == POOL_COUNT)
        return {static_cast<long double>(values.size())};
    if (values.empty())
        return {op == POOL_SUM ? 0 : (op == POOL_ARGMAX || op == POOL_ARGMIN ? -1 : params.emptyValue)};
    const auto extreme =
        op == POOL_MAX || op == POOL_ARGMAX ? std::ranges::max_element(values) : std::ranges::min_element(values);
    if (op == POOL_MAX || op == POOL_MIN)
        return {*extreme};
    if (op == POOL_ARGMAX || op == POOL_ARGMIN)
        return {static_cast<long double>(group.indices[extreme - values.begin()])};
    return op == POOL_MEDIAN ? Expected{medianOf(values, params.rule)} : momentOf(values, op);
}

} // namespace

int depthOf(PoolOp op, int depth, const PoolParams& params)
{
    if (op == POOL_COUNT || op == POOL_ARGMAX || op == POOL_ARGMIN)
        return CV_32S;
    if (params.depth >= 0)
        return params.depth;
    if (op == POOL_MAX || op == POOL_MIN || op == POOL_MEDIAN)
        return depth;
    return depth == CV_64F || (op == POOL_SUM && !isFloating(depth)) ? CV_64F : CV_32F;
}

Grouped bySegment(const cv::Mat& src, const cv::Mat& labels, int numSegments, const PoolParams& params,
                  const cv::Mat& mask)
{
    const size_t channels = src.channels();
    const std::vector<double> samples = samplesOf(src);
    const std::vector<double> ids = samplesOf(labels);
    const std::vector<double> marks = mask.empty() ? std::vector<double>(ids.size(), 1) : samplesOf(mask);
    Grouped grouped{std::vector<Group>(numSegments * channels), src.depth(), params};
    for (size_t i = 0; i < samples.size(); ++i) {
        const double id = ids[i / channels];
        if (id < 0 || id >= numSegments || id == params.ignoreLabel || marks[i / channels] == 0 ||
            std::isnan(samples[i]) || samples[i] == params.noData)
            continue;
        Group& group = grouped.groups[static_cast<size_t>(id) * channels + i % channels];
        group.values.push_back(samples[i]);
        group.indices.push_back(static_cast<int>(i / channels));
    }
    return grouped;
}

cv::Mat cellsOf(const cv::Mat& coords, cv::Size gridSize, const PoolParams& params)
{
    const std::vector<double> samples = samplesOf(coords);
    std::vector<double> cells;
    for (size_t i = 0; i < samples.size(); i += coords.channels()) {
        const double x = std::floor((samples[i] - params.origin.x) / params.cellSize.width);
        const double y = std::floor((samples[i + 1] - params.origin.y) / params.cellSize.height);
        cells.push_back(x >= 0 && x < gridSize.width && y >= 0 && y < gridSize.height ? y * gridSize.width + x : -1);
    }
    return fromSamples(cells, coords.size(), CV_32S);
}

Grouped byCell(const cv::Mat& values, const cv::Mat& coords, cv::Size gridSize, const PoolParams& params,
               const cv::Mat& mask)
{
    const cv::Mat cells = cellsOf(coords, gridSize, params);
    Grouped grouped{{}, values.depth(), params};
    for (int plane = 0; plane < values.rows; ++plane) {
        const int map = plane % coords.rows;
        grouped.append(
            bySegment(values.row(plane), cells.row(map), gridSize.area(), params, mask.empty() ? mask : mask.row(map)));
    }
    return grouped;
}

cv::Mat resampled(const cv::Mat& image, cv::Size size, FeatureSampling sampling)
{
    const cv::Mat source = converted(image, CV_64F);
    const auto place = [&](int pixel, int from, int to) {
        const double centre = (pixel + 0.5) * to / from;
        return sampling == SAMPLE_NEAREST ? std::floor(centre) : std::clamp(centre - 0.5, 0.0, to - 1.0);
    };
    std::vector<double> samples;
    for (int i = 0; i < size.area(); ++i) {
        const double x = place(i % size.width, size.width, image.cols);
        const double y = place(i / size.width, size.height, image.rows);
        for (int c = 0; c < image.channels(); ++c) {
            double sum = 0;
            for (auto row = static_cast<int>(y); row <= std::ceil(y); ++row)
                for (auto col = static_cast<int>(x); col <= std::ceil(x); ++col)
                    sum += source.ptr<double>(row, col)[c] * (1 - std::abs(x - col)) * (1 - std::abs(y - row));
            samples.push_back(sum);
        }
    }
    return fromSamples(samples, size, CV_64FC(image.channels()));
}

testing::AssertionResult pools(const cv::Mat& actual, const Grouped& grouped, PoolOp op)
{
    const int depth = depthOf(op, grouped.depth, grouped.params);
    const auto count = static_cast<int>(grouped.groups.size());
    if (actual.depth() != depth || actual.total() * actual.channels() != grouped.groups.size())
        return testing::AssertionFailure()
               << "op " << op << " gave " << actual.size << " " << cv::typeToString(actual.type());

    std::vector<double> values;
    std::vector<double> tolerances;
    for (const Group& group : grouped.groups) {
        const Expected expected = statisticOf(group, op, grouped.params);
        const size_t addends = op == POOL_SUM ? group.values.size() : 1;
        values.push_back(std::isnan(expected.value) && !isFloating(depth) ? 0 : static_cast<double>(expected.value));
        // A result may also be rounded the other way.
        const double rounding = expected.tolerance > 0 ? (isFloating(depth) ? 2e-45 : 1) : 0;
        tolerances.push_back(static_cast<double>(expected.tolerance) + rounding +
                             grouped.sampleError * static_cast<double>(addends));
    }
    const std::vector<double> got = samplesOf(actual.clone().reshape(1, {1, count}));
    const std::vector<double> wanted = samplesOf(fromSamples(values, {count, 1}, depth));
    for (int i = 0; i < count; ++i)
        if (got[i] != wanted[i] && !(std::isnan(got[i]) && std::isnan(wanted[i])) && tolerances[i] != kInf &&
            !(std::abs(got[i] - wanted[i]) <= tolerances[i]))
            return testing::AssertionFailure()
                   << "op " << op << ", result " << i << " of " << grouped.groups[i].values.size() << " samples is "
                   << got[i] << ", not " << wanted[i];
    return testing::AssertionSuccess();
}

cv::Mat segmentUnpool(const cv::Mat& table, const cv::Mat& labels)
{
    const cv::Mat rows = converted(table, CV_64F);
    const double nothing = isFloating(table.depth()) ? kNaN : 0;
    std::vector<double> samples;
    for (const double id : samplesOf(labels))
        for (int c = 0; c < table.cols; ++c)
            samples.push_back(id >= 0 && id < table.rows ? rows.at<double>(static_cast<int>(id), c) : nothing);
    return fromSamples(samples, labels.size(), CV_MAKETYPE(table.depth(), table.cols));
}

} // namespace reference
