#pragma once

// From the arguments of a pooling call to what its loops or kernels take. `Call` is a HostCall or a DeviceCall.

#include <array>
#include <string>
#include <vector>

#include "opencv2/imgstats/detail/membership.hpp"

namespace cv::imgstats::detail {

//! How the array with a value for each segment or cell is made, and how it is seen.
struct TableShape {
    std::vector<int> sizes;
    int channels = 1;
    std::string roles;
    std::vector<int> rowsAs; //!< If its rows stand for several axes.

    Layout layoutOf(const Checker& check, const Tensor& table) const
    {
        return detail::layoutOf(check, rowsAs.empty() ? table : withRowsAs(table, rowsAs), roles);
    }
};

//! The array with a value for each point, and its table.
struct Pairing {
    Samples samples;
    TableShape table;
};

inline Pairing pairWithLabels(const Checker& check, const Membership& by, const Tensor& src)
{
    const Labeller& labeller = by.labeller;
    const Size size(by.sizes.back(), by.sizes[by.sizes.size() - 2]);
    require(check, !src.empty(), src, "not be empty");
    Pairing pairing;
    Samples& samples = pairing.samples;
    if (src.dims() == 4) {
        requireDepth<DepthsHeldBy<float>>(check, src);
        if (src.element().channels() != 1 || src.sizes[0] != labeller.maps ||
            std::max({int64_t{src.sizes[2]} * src.sizes[3], int64_t{src.sizes[2]} * size.height,
                      int64_t{src.sizes[3]} * size.width}) > INT_MAX)
            require(check, false, src,
                    format("be %d x C x h x w, of one channel, with h w, h H and w W below 2^31", labeller.maps));
        samples.layout = layoutOf(check, src, "mcii");
        samples.channels = src.sizes[1];
        if (size != Size(src.sizes[3], src.sizes[2]))
            samples.resampling = {Scale::of(size.width, src.sizes[3]), Scale::of(size.height, src.sizes[2]),
                                  Divisor(size.width), by.params.sampling};
    } else {
        if (src.sizes != by.sizes)
            require(check, false, src, "have the size of labels, " + describe(size) + ", or four dimensions");
        samples.layout = layoutOf(check, src, src.dims() == 2 ? "ii" : "mii");
        samples.channels = src.element().channels();
    }
    if (src.dims() == 2)
        pairing.table = {{labeller.segments, samples.channels}, 1, "ic", {}};
    else
        pairing.table = {{labeller.maps, labeller.segments, samples.channels}, 1, "mic", {}};
    return pairing;
}

inline Pairing pairWithCloud(const Checker& check, const Membership& by, const Tensor& values)
{
    const int64_t points = by.labeller.points;
    const bool isMatrix = values.dims() == 2;
    const int64_t elements = values.empty() || !isMatrix ? 0 : int64_t{values.sizes[0]} * values.sizes[1];
    const bool inRows = isMatrix && elements != points && values.sizes[0] == points && values.element().channels() == 1;
    const int channels = inRows ? values.sizes[1] : values.element().channels();
    if (values.dims() > 2 || (elements != points && !inRows) || channels > CV_CN_MAX)
        require(check, false, values,
                format("have an element, or a row of at most %d, for each of the %lld points of coords", CV_CN_MAX,
                       static_cast<long long>(points)));
    Pairing pairing{{}, {{by.gridSize.height, by.gridSize.width}, channels, "ii", {}}};
    pairing.samples.layout = layoutOf(check, values, inRows ? "ic" : "ii");
    pairing.samples.channels = channels;
    return pairing;
}

inline Pairing pairWithPlanes(const Checker& check, const Membership& by, const Tensor& values)
{
    const Labeller& labeller = by.labeller;
    const Size grid = by.gridSize;
    const int planes = values.dims() == 2 ? std::max(values.sizes[0], 1) : 1;
    const int64_t points = values.empty() ? 0 : values.sizes.back();
    require(check, values.element().channels() == 1, values, "have one channel, since coords are rows of points");
    if (values.dims() > 2 || points != labeller.points || planes % labeller.maps != 0)
        require(check, false, values,
                format("have the %u columns of coords, and a multiple of its %d rows", labeller.points, labeller.maps));
    if (int64_t{planes} * grid.height > INT_MAX)
        check.reject({"gridSize"}, "have fewer than 2^31 rows in all planes together", describe(grid));

    const int sharing = planes / labeller.maps;
    Pairing pairing{{}, {{planes * grid.height, grid.width}, 1, "cmii", {sharing, labeller.maps, grid.height}}};
    pairing.samples.layout =
        layoutOf(check, values.empty() ? values : withRowsAs(values, {sharing, labeller.maps}), "cmi");
    pairing.samples.channels = sharing;
    return pairing;
}

inline Pairing pairWithTensor(const Checker& check, const Membership& by, const Tensor& values)
{
    const auto broadcasts = [&](int axis) { return by.sizes[axis] == 1 || by.sizes[axis] == values.sizes[axis]; };
    if (values.dims() != 3 || values.element().channels() != 1 || values.sizes[2] != by.sizes[2] || !broadcasts(0) ||
        !broadcasts(1) || int64_t{values.sizes[0]} * values.sizes[1] > INT_MAX)
        require(check, false, values,
                format("be B x C x N of one channel, to which the %d x %d x %d coords broadcast", by.sizes[0],
                       by.sizes[1], by.sizes[2]));
    const std::string roles{by.sizes[0] > 1 ? 'm' : 'c', by.sizes[1] > 1 ? 'm' : 'c', 'i', 'i'};
    Pairing pairing{{}, {{values.sizes[0], values.sizes[1], by.gridSize.height, by.gridSize.width}, 1, roles, {}}};
    pairing.samples.layout = layoutOf(check, values, roles);
    pairing.samples.channels = values.sizes[0] * values.sizes[1] / by.labeller.maps;
    return pairing;
}

inline Pairing pairWith(const Checker& check, const Membership& by, const Tensor& src)
{
    requireDepth<AllDepths>(check, src);
    if (by.form == Form::kLabels)
        return pairWithLabels(check, by, src);
    // One row of points serves interleaved values too.
    if (by.isCloud() || (by.form == Form::kPlanes && by.labeller.maps == 1 && src.element().channels() > 1))
        return pairWithCloud(check, by, src);
    return by.form == Form::kPlanes ? pairWithPlanes(check, by, src) : pairWithTensor(check, by, src);
}

inline uint64_t bitsIn(int depth, double value)
{
    uint64_t bits = 0;
    AllDepths::dispatch(depth, [&]<class T>(Tag<T>) {
        const auto sample = narrow<T>(value);
        memcpy(&bits, &sample, sizeof sample);
    });
    return bits;
}

inline int resultDepth(PoolOp op, int depth, const PoolParams& params)
{
    if (op >= POOL_COUNT)
        return CV_32S;
    if (params.depth != -1)
        return params.depth;
    if (op <= POOL_MEDIAN || depth == CV_64F)
        return depth;
    return op == POOL_SUM && depth != CV_32F && depth != CV_16F ? CV_64F : CV_32F;
}

inline Gathered gatheredFor(const Results& results, int depth)
{
    const auto all = [&](auto test) { return std::all_of(results.wanted, results.wanted + results.count, test); };
    const PoolOp first = results.wanted[0].op;
    if (results.count == 0)
        return Gathered::kNothing;
    if (!DepthsHeldBy<float>::contains(depth))
        return Gathered::kWideSummary;
    if (results.count == 1 && (first == POOL_MAX || first == POOL_MIN))
        return Gathered::kPeak;
    return all([](const Result& result) {
        return result.op == POOL_SUM || result.op == POOL_MEAN || result.op == POOL_COUNT;
    })
               ? Gathered::kTotal
               : Gathered::kSummary;
}

inline const _OutputArray* givenOutput(const _OutputArray& array)
{
    return array.needed() ? &array : nullptr;
}

template <class Array>
Array* givenOutput(Array* array)
{
    return array;
}

//! Checks all, and only then creates the outputs. `highestLabel` is as for settleSegments.
template <class Call, class Dst, class Array, class HighestLabel>
PoolJob describePool(Call& call, Membership by, const Tensor& src, Dst& dst, PoolOp op,
                     const PoolOutputsOf<Array>& outputs, const HighestLabel& highestLabel)
{
    const std::array<std::pair<const Array&, const char*>, Results::kMost> optional{
        {{outputs.max, "outputs.max"},
         {outputs.min, "outputs.min"},
         {outputs.median, "outputs.median"},
         {outputs.sum, "outputs.sum"},
         {outputs.mean, "outputs.mean"},
         {outputs.variance, "outputs.variance"},
         {outputs.count, "outputs.count"},
         {outputs.argmax, "outputs.argmax"},
         {outputs.argmin, "outputs.argmin"}}};
    const auto wants = [&](PoolOp which) { return which == op || givenOutput(optional[which].first) != nullptr; };
    call.require(op >= POOL_MAX && op <= POOL_ARGMIN, "op", "be a PoolOp", op);
    if (wants(POOL_MEDIAN) || wants(POOL_COUNT) || wants(POOL_ARGMAX) || wants(POOL_ARGMIN))
        require(call, by.labeller.points <= INT_MAX, src,
                "have fewer than 2^31 points in a map for a count, an index or a median");
    settleSegments(call, by.labeller, highestLabel);
    const Pairing pairing = pairWith(call, by, src);
    const int depth = src.element().depth();
    checkNoData(call, by.params.noData, depth);

    PoolJob job{by.labeller,
                pairing.samples,
                Gathered::kNothing,
                {},
                {},
                by.params.rule,
                by.sizes.empty() ? 0 : by.sizes.back()};
    job.samples.hasNoData = !std::isnan(by.params.noData);
    if (job.samples.hasNoData)
        job.samples.noData = roundedTo(depth, by.params.noData);
    const auto add = [&](PoolOp which, auto& array, const char* name) {
        const int stored = resultDepth(which, depth, by.params);
        const Tensor table =
            call.tensorOutput(array, {name}, pairing.table.sizes, CV_MAKETYPE(stored, pairing.table.channels));
        Results& results = which == POOL_MEDIAN ? job.medians : job.results;
        results.wanted[results.count++] = {which, pairing.table.layoutOf(call, table),
                                           bitsIn(stored, by.params.emptyValue)};
    };
    add(op, dst, by.form == Form::kLabels ? "table" : "dst");
    for (int which = 0; which < Results::kMost; ++which)
        if (auto* array = givenOutput(optional[which].first))
            add(static_cast<PoolOp>(which), *array, optional[which].second);
    job.gathered = gatheredFor(job.results, depth);
    return job;
}

} // namespace cv::imgstats::detail
