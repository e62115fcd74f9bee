#pragma once

// From the arguments of a call on frames to what its loops or kernels take. `Call` is a HostCall or a DeviceCall.

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "opencv2/imgstats/detail/moments.hpp"
#include "opencv2/imgstats/detail/robust.hpp"
#include "opencv2/imgstats/detail/stack_checks.hpp"

namespace cv::imgstats::detail {

//! All have the size of a frame. An optional one that is not wanted is an empty vector.
struct StackArrays {
    std::vector<Plane> frames, masks, weights;
    std::vector<Plane> results, count, index, stdDev, rejected;

    auto inputs() { return std::array{&frames, &masks, &weights}; }
    auto outputs() { return std::array{&results, &count, &index, &stdDev, &rejected}; }
};

inline void checkStack(const Checker& check, const StackArrays& arrays, const Request& request)
{
    const size_t count = arrays.frames.size();
    if (count == 0)
        check.reject({"frames"}, "hold at least one frame", "empty");
    const bool sorts = request.statistic == Statistic::kMedianDeviation || request.statistic == Statistic::kClippedMean;
    if (sorts && count > kMostRobustFrames)
        check.reject({"frames"}, "be at most " + std::to_string(kMostRobustFrames) + " long", std::to_string(count));
    const auto requireOneEach = [&](size_t given, const char* name) {
        if (given != 0 && given != count)
            check.reject({name}, "be empty or as long as frames, " + std::to_string(count),
                         std::to_string(given) + " long");
    };
    requireOneEach(arrays.masks.size(), "masks");
    requireOneEach(arrays.weights.size(), "weights");
    requireOneEach(request.params.frameWeights.size(), "params.frameWeights");

    const Plane& first = arrays.frames[0];
    checkFrame(check, first, request);
    for (const Plane& frame : arrays.frames)
        check.requireShapeOf(first, frame);
    for (const Plane& mask : arrays.masks)
        checkMask(check, mask, first);
    for (const Plane& weights : arrays.weights) {
        check.require(weights.type == CV_32FC1 || weights.type == CV_32FC(first.channels()), weights,
                      "be CV_32F, with one channel or as many as the frames");
        check.requireSizeOf(first, weights);
        check.requireShapeOf(arrays.weights[0], weights);
    }
}

template <class Call>
void createStackOutputs(Call& call, const Shape& frame, const Request& request, OutputArray dst,
                        const StackOutputs& outputs, StackArrays& arrays)
{
    const auto withDepth = [&](int depth) {
        return Shape{frame.rows, frame.cols, CV_MAKETYPE(depth, frame.channels())};
    };
    const auto ifWanted = [&](OutputArray array, const char* name, const Shape& shape) {
        return array.needed() ? std::vector{call.output(array, name, shape)} : std::vector<Plane>();
    };
    const Shape result{frame.rows, frame.cols, request.resultType(frame.type)};
    arrays.results = request.intoVector ? call.outputs(dst, "dst", std::vector(request.resultCount(), result))
                                        : std::vector{call.output(dst, "dst", result)};
    arrays.count = ifWanted(outputs.count, "outputs.count", withDepth(CV_32S));
    arrays.index = ifWanted(outputs.index, "outputs.index", withDepth(CV_32S));
    arrays.stdDev = ifWanted(outputs.stdDev, "outputs.stdDev", result);
    if (outputs.rejected.needed())
        arrays.rejected =
            call.outputs(outputs.rejected, "outputs.rejected", std::vector(arrays.frames.size(), withDepth(CV_8U)));
}

template <class Call>
StackArrays takeStackInputs(Call& call, const Request& request, InputArrayOfArrays frames, InputArrayOfArrays masks,
                            InputArrayOfArrays weights, const StackOutputs& outputs)
{
    checkRequest(call, request);
    checkOutputsExist(call, request, outputs);
    StackArrays arrays;
    arrays.frames = call.inputs(frames, "frames");
    arrays.masks = call.inputs(masks, "masks");
    arrays.weights = call.inputs(weights, "weights");
    checkStack(call, arrays, request);
    return arrays;
}

//! Rows of this shape, still without an address. A row of one channel serves all the channels of its pixels.
inline Operand rowLayout(const Shape& frame, int channels)
{
    Operand operand;
    operand.across.enclose(channels, frame.channels() == 1 ? 0 : static_cast<int64_t>(frame.sampleBytes()));
    operand.across.enclose(frame.cols, static_cast<int64_t>(frame.pixelBytes()));
    return operand;
}

//! `keep(items)` returns the address of a copy of a vector that the loops or kernels can read.
template <class Keep>
Operand operandOf(const std::vector<Plane>& planes, int channels, Keep& keep)
{
    if (planes.empty())
        return {};
    const Plane& first = planes[0];
    std::vector<uint8_t*> frames;
    std::vector<size_t> steps;
    for (const Plane& plane : planes) {
        frames.push_back(plane.data);
        steps.push_back(plane.rows > 1 ? plane.step : 0);
    }
    Operand operand = rowLayout(first, channels);
    if (std::adjacent_find(steps.begin(), steps.end(), std::not_equal_to<>()) != steps.end()) {
        operand.frames = keep(frames);
        operand.steps = keep(steps);
        operand.columnsPerRow = Divisor(static_cast<uint64_t>(first.cols) * channels);
        return operand;
    }

    operand.across.enclose(first.rows, static_cast<int64_t>(first.step));
    const auto distance = [](uint8_t* from, uint8_t* to) {
        return reinterpret_cast<intptr_t>(to) - reinterpret_cast<intptr_t>(from);
    };
    const int64_t spacing = distance(frames[0], frames[frames.size() > 1 ? 1 : 0]);
    const auto breaksPattern = [&](uint8_t* a, uint8_t* b) { return distance(a, b) != spacing; };
    if (std::adjacent_find(frames.begin(), frames.end(), breaksPattern) != frames.end()) {
        operand.frames = keep(frames);
        for (const uint8_t* frame : frames)
            operand.frameAddressBits |= reinterpret_cast<uintptr_t>(frame);
    } else {
        // Evenly spaced frames, such as the slices of one buffer, need no table.
        operand.base = first.data;
        operand.along.enclose(frames.size(), spacing);
    }
    return operand;
}

//! Without their operands.
inline Columns columnsOf(int64_t count, uint32_t length, int depth, const StackParams& params)
{
    Columns columns;
    columns.count = count;
    columns.length = length;
    columns.depth = depth;
    columns.hasNoData = !std::isnan(params.noData);
    columns.noData = columns.hasNoData ? roundedTo(depth, params.noData) : 0;
    return columns;
}

template <class Keep>
Columns columnsOf(const StackArrays& arrays, const StackParams& params, Keep& keep)
{
    const Plane& first = arrays.frames[0];
    Columns columns = columnsOf(first.pixels() * first.channels(), arrays.frames.size(), first.depth(), params);
    columns.samples = operandOf(arrays.frames, first.channels(), keep);
    columns.masks = operandOf(arrays.masks, first.channels(), keep);
    columns.weights = operandOf(arrays.weights, first.channels(), keep);
    columns.frameWeights = params.frameWeights.empty() ? nullptr : keep(params.frameWeights);
    return columns;
}

//! Of an optional output.
template <class Array>
Sink sinkOf(const std::vector<Array>& arrays)
{
    return arrays.empty() ? Sink() : Sink::of(arrays[0]);
}

//! Calls `run(quantiles)` for as many at a time as a kernel's arguments hold.
template <class Arrays, class Run>
void forEachQuantileBatch(const Request& request, const Arrays& arrays, const Run& run)
{
    for (size_t done = 0; done < request.quantiles.size();) {
        Quantiles batch;
        batch.rule = request.params.rule;
        batch.minValid = request.params.minValid;
        batch.validCount = sinkOf(arrays.count);
        batch.index = sinkOf(arrays.index);
        for (; batch.count < Quantiles::kMost && done < request.quantiles.size(); ++batch.count, ++done) {
            batch.q[batch.count] = request.quantiles[done];
            batch.results[batch.count] = Sink::of(arrays.results[done]);
        }
        run(batch);
    }
}

/** Computes the request with a module's `engine`, which has `operator()(vector)` as `keep` above, `allocate(bytes)`,
and `run(columns, x)` for x a Quantiles, MedianDeviation, Clipping or Moments. */
template <class Engine>
void computeStack(Engine& engine, const Request& request, const StackArrays& arrays)
{
    const StackParams& params = request.params;
    const Columns columns = columnsOf(arrays, params, engine);
    const auto minValid = static_cast<uint32_t>(params.minValid);
    if (request.statistic == Statistic::kQuantiles)
        return forEachQuantileBatch(request, arrays, [&](const Quantiles& batch) { engine.run(columns, batch); });
    if (request.statistic == Statistic::kMedianDeviation)
        return engine.run(columns, MedianDeviation{minValid, sinkOf(arrays.count), sinkOf(arrays.results)});

    void* keptEnds = nullptr;
    if (request.statistic == Statistic::kClippedMean) {
        keptEnds = engine.allocate(2 * columns.count * std::max<size_t>(arrays.frames[0].sampleBytes(), 4));
        engine.run(columns, Clipping{params.sigmaLow, params.sigmaHigh, params.maxIterations, params.center,
                                     params.scale, keptEnds});
    }
    engine.run(columns, Moments{minValid, sinkOf(arrays.count), sinkOf(arrays.results), sinkOf(arrays.stdDev), keptEnds,
                                operandOf(arrays.rejected, arrays.frames[0].channels(), engine)});
}

} // namespace cv::imgstats::detail
