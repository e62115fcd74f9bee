#include "column_kernels.hpp"

#include <algorithm>
#include <climits>
#include <optional>

namespace cv::imgstats::gpu {
namespace {

//! The network serves the commonest request alone: a median with no options, of few frames.
bool suitsNetwork(const Request& request, const StackArrays& arrays)
{
    const StackParams& params = request.params;
    const Plane& first = arrays.frames[0];
    const auto isNarrow = [](const Plane& frame) { return frame.end() - frame.data < kNetworkSpan; };
    return request.quantiles.size() == 1 && request.quantiles[0] == 0.5 && params.rule == QUANTILE_LINEAR &&
           std::isnan(params.noData) && params.minValid == 1 && arrays.masks.empty() && arrays.count.empty() &&
           arrays.index.empty() && arrays.results[0].depth() == first.depth() &&
           NetworkDepths::contains(first.depth()) &&
           static_cast<int>(arrays.frames.size()) <= mostNetworkFrames(first.depth()) &&
           std::ranges::all_of(arrays.frames, isNarrow);
}

//! A short axis with wide planes across it is a stack of frames.
std::optional<StackArrays> asShortStack(const AxisJob& job)
{
    constexpr uint64_t kNarrowestFrame = 64;
    const Columns& columns = job.columns;
    const Operand& samples = columns.samples;
    const uint64_t width = adjacentColumns(columns);
    const uint64_t height = columns.count / width;
    const Sink result = Sink::of(job.results[0]);
    if (int64_t{columns.length} > mostNetworkFrames(columns.depth) || samples.along.levels() > 1 ||
        samples.across.levels() > 2 || width < kNarrowestFrame || std::max(width, height) > INT_MAX ||
        (result.step != 0 && result.columnsPerRow.value() != width) || columns.masks.given() || !job.count.empty() ||
        !job.index.empty())
        return std::nullopt;

    const auto planeAt = [&](uint8_t* data, int depth, size_t step) {
        const Plane packed =
            Plane{{static_cast<int>(height), static_cast<int>(width), depth}, data, 0, {}}.packedAt(data);
        return Plane{packed, data, step != 0 ? step : packed.step, {}};
    };
    StackArrays arrays;
    arrays.results = {planeAt(result.data, result.depth, result.step)};
    for (uint32_t k = 0; k < columns.length; ++k) {
        Plane frame = planeAt(samples.base + samples.along.offsetOf(k), columns.depth, 0);
        frame.step = height > 1 ? samples.across.stride(1) : frame.step;
        arrays.frames.push_back(frame);
    }
    return arrays;
}

} // namespace

void ColumnKernels::compute(const Request& request, const StackArrays& arrays)
{
    if (suitsNetwork(request, arrays))
        medianByNetwork(workspace_, arrays.frames, nullptr, arrays.results[0]);
    else
        computeStack(*this, request, arrays);
}

void ColumnKernels::compute(const Request& request, const AxisJob& job)
{
    if (const auto stack = asShortStack(job); stack && suitsNetwork(request, *stack))
        medianByNetwork(workspace_, stack->frames, nullptr, stack->results[0]);
    else
        forEachQuantileBatch(request, job, [&](const Quantiles& batch) { run(job.columns, batch); });
}

void ColumnKernels::compute(const Request& request, const StackArrays& arrays, const Columns& columns)
{
    if (!columns.masks.given() && suitsNetwork(request, arrays))
        medianByNetwork(workspace_, arrays.frames, columns.filled, arrays.results[0]);
    else
        forEachQuantileBatch(request, arrays, [&](const Quantiles& batch) { run(columns, batch); });
}

void ColumnKernels::run(const Columns& columns, const Quantiles& quantiles)
{
    if (columns.length < kSortedRun)
        bySorting(workspace_, columns, quantiles);
    else if (fitsRegisters(columns, quantiles))
        inRegisters(workspace_, columns, quantiles);
    else if (fitsBitPlanes(workspace_.device(), columns))
        byBitPlanes(workspace_, columns, quantiles);
    else
        byRadixPasses(workspace_, columns, quantiles);
}

} // namespace cv::imgstats::gpu
