#pragma once

// From the arguments of an unpool to what its loops or kernels take. `Call` is a HostCall or a DeviceCall.

#include "opencv2/imgstats/detail/pool_job.hpp"

namespace cv::imgstats::detail {

//! `sizes` and `channels` are those of dst, from which pooling would have made the table.
template <class Call, class Dst>
UnpoolJob describeUnpool(Call& call, const Membership& by, const Tensor& table, Dst& dst, const char* name,
                         const std::vector<int>& sizes, int channels)
{
    const int depth = table.element().depth();
    const Pairing pairing = pairWith(call, by, call.tensorOutput(dst, {name}, sizes, CV_MAKETYPE(depth, channels)));
    return {by.labeller, pairing.table.layoutOf(call, table), pairing.samples.layout, pairing.samples.channels,
            bitsIn(depth, by.params.emptyValue)};
}

template <class Call>
UnpoolJob describeSegmentUnpool(Call& call, InputArray table, InputArray labels, OutputArray dst,
                                const PoolParams& params)
{
    const Plane rows = call.input(table, "table");
    const Tensor map = Tensor::of(call.input(labels, "labels"));
    call.requireNotEmpty(rows);
    call.template requireDepth<AllDepths>(rows);
    call.requireOneChannel(rows);
    if (rows.cols > CV_CN_MAX)
        call.reject(rows, "have at most " + std::to_string(CV_CN_MAX) + " columns, OpenCV's limit on channels");
    const Membership by = byLabels(call, map, {}, rows.rows, params);
    return describeUnpool(call, by, Tensor::of(rows), dst, "dst", map.sizes, rows.cols);
}

template <class Call, class Array, class Dst>
UnpoolJob describeGridUnpool(Call& call, const Array& grid, const Array& coords, Dst& values, Size gridSize,
                             const PoolParams& params)
{
    const Tensor cells = call.tensorInput(grid, "grid");
    const int channels = cells.element().channels();
    const Membership by = byPoints(call, call.tensorInput(coords, "coords"), {}, gridSize, params, channels > 1);
    require(call, !cells.empty(), cells, "not be empty");
    requireDepth<AllDepths>(call, cells);
    const auto requireGrid = [&](bool holds, const char* accepted) {
        if (!holds)
            require(call, false, cells, accepted + (" of gridSize, " + describe(gridSize)));
    };
    const std::vector<int>& sizes = cells.sizes;

    if (by.form == Form::kTensor) {
        const auto broadcasts = [&](int axis) { return by.sizes[axis] == 1 || by.sizes[axis] == sizes[axis]; };
        requireGrid(cells.dims() == 4 && channels == 1 && Size(sizes[3], sizes[2]) == gridSize && broadcasts(0) &&
                        broadcasts(1),
                    "have the B x C planes to which coords broadcast, of one channel and");
        return describeUnpool(call, by, cells, values, "values", {sizes[0], sizes[1], by.sizes[2]}, 1);
    }
    const std::vector<int> points = by.labeller.points > 0 ? by.sizes : std::vector{0, 0};
    if (by.isCloud()) {
        requireGrid(sizes == std::vector{gridSize.height, gridSize.width}, "be one image");
        return by.form == Form::kCloud ? describeUnpool(call, by, cells, values, "values", points, channels)
                                       : describeUnpool(call, by, cells, values, "values", {points[0], channels}, 1);
    }
    requireGrid(cells.dims() == 2 && sizes[1] == gridSize.width &&
                    sizes[0] % (int64_t{gridSize.height} * by.labeller.maps) == 0,
                "have for each row of coords equally many planes");
    return describeUnpool(call, by, cells, values, "values", {sizes[0] / gridSize.height, points[1]}, 1);
}

} // namespace cv::imgstats::detail
