#include "opencv2/imgstats/pool.hpp"

#include <algorithm>
#include <vector>

#include "host_call.hpp"
#include "opencv2/imgstats/detail/pool_rules.hpp"
#include "spans.hpp"

namespace cv::imgstats {
namespace detail {
namespace {

//! Fills `rows` rows of dst, from `firstRow` on, with the results of consecutive partials.
template <class Op>
void storeResults(const typename Op::Partial* partials, const Plane& dst, int64_t firstRow, int64_t rows)
{
    const auto results = dst.view<typename Op::Result>();
    for (int64_t y = 0; y < rows; ++y, partials += results.cols)
        std::transform(partials, partials + results.cols, results.row(firstRow + y), Op::finish);
}

template <class Op, class Label>
void poolSegments(View<const typename Op::Sample> src, View<const Label> labels, const Plane& table)
{
    const int64_t channels = table.cols;
    std::vector<typename Op::Partial> partials(table.pixels());
    for (int64_t y = 0; y < labels.rows; ++y) {
        for (int64_t x = 0; x < labels.cols; ++x) {
            const int label = labels.row(y)[x];
            if (!isWithin(label, table.rows))
                continue;
            for (int64_t c = 0; c < channels; ++c)
                partials[label * channels + c].merge(Op::of(src.row(y)[x * channels + c]));
        }
    }
    storeResults<Op>(partials.data(), table, 0, table.rows);
}

template <class T, class Label>
void paintSegments(View<const T> table, View<const Label> labels, View<T> dst)
{
    forEachSpan(labels.rows, labels.cols, kItemsPerTask, [&](int64_t y, int64_t begin, int64_t end) {
        for (int64_t x = begin; x < end; ++x) {
            const int label = labels.row(y)[x];
            const bool known = isWithin(label, static_cast<int>(table.rows));
            for (int64_t c = 0; c < table.cols; ++c)
                dst.row(y)[x * table.cols + c] = known ? table.row(label)[c] : missing<T>();
        }
    });
}

template <class Op>
void poolPlanes(View<const typename Op::Sample> values, View<const GridPoint> coords, Grid grid, const Plane& dst)
{
    parallel_for_(cv::Range(0, dst.rows / grid.height), [&](const cv::Range& planes) {
        std::vector<typename Op::Partial> partials;
        for (int64_t plane = planes.start; plane < planes.end; ++plane) {
            partials.assign(grid.cells(), {});
            if (values.rows > 0 && values.cols > 0) {
                const GridPoint* points = coords.row(plane % coords.rows);
                for (int64_t i = 0; i < values.cols; ++i)
                    if (const int cell = grid.cellOf(points[i]); cell >= 0)
                        partials[cell].merge(Op::of(values.row(plane)[i]));
            }
            storeResults<Op>(partials.data(), dst, plane * grid.height, grid.height);
        }
    });
}

} // namespace
} // namespace detail

void segmentPool(InputArray src, InputArray labels, OutputArray table, int numSegments, PoolOp op)
{
    detail::HostCall call("segmentPool");
    const auto image = call.input(src, "src");
    const auto map = call.input(labels, "labels");
    const auto results = call.output(table, "table", checkSegmentPool(call, image, map, numSegments, op));
    detail::dispatchPool(op, image.depth(), [&](auto pool) {
        using Op = typename decltype(pool)::Type;
        detail::LabelDepths::dispatch(map.depth(), [&](auto label) {
            using Label = typename decltype(label)::Type;
            detail::poolSegments<Op>(image.view<const typename Op::Sample>(), map.view<const Label>(), results);
        });
    });
    call.finish();
}

void segmentUnpool(InputArray table, InputArray labels, OutputArray dst)
{
    detail::HostCall call("segmentUnpool");
    const auto rows = call.input(table, "table");
    const auto map = call.input(labels, "labels");
    const auto painted = call.output(dst, "dst", checkSegmentUnpool(call, rows, map));
    detail::AllDepths::dispatch(rows.depth(), [&](auto depth) {
        using T = typename decltype(depth)::Type;
        detail::LabelDepths::dispatch(map.depth(), [&](auto label) {
            using Label = typename decltype(label)::Type;
            detail::paintSegments(rows.view<const T>(), map.view<const Label>(), painted.view<T>());
        });
    });
    call.finish();
}

void gridPool(InputArray values, InputArray coords, OutputArray dst, Size gridSize, PoolOp op)
{
    detail::HostCall call("gridPool");
    const auto samples = call.input(values, "values");
    const auto points = call.input(coords, "coords");
    const auto planes = call.output(dst, "dst", checkGridPool(call, samples, points, gridSize, op));
    detail::dispatchPool(op, samples.depth(), [&](auto pool) {
        using Op = typename decltype(pool)::Type;
        detail::poolPlanes<Op>(samples.view<const typename Op::Sample>(), points.view<const detail::GridPoint>(),
                               {gridSize.width, gridSize.height}, planes);
    });
    call.finish();
}

} // namespace cv::imgstats
