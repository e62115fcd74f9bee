// Pools by label. A thread gathers a run of one label in registers, a warp joins the runs that end together, and only
// then does an atomic reach the table.

#include <cub/util_ptx.cuh>

#include "accumulators.cuh"
#include "strips.cuh"

namespace cv::imgstats::gpu {
namespace {

#ifndef X_SR
#define X_SR 8
#endif
#ifndef X_SW
#define X_SW 1
#endif
constexpr int kThreads = 256;
constexpr int kRowsInFlight = X_SR;

//! The lanes of a warp that hold the same channel of neighbouring pixels.
class ChannelLanes {
public:
    __device__ explicit ChannelLanes(int channels) : channels_(channels)
    {
        for (int lane = laneInWarp() + channels; lane < kWarpSize; lane += channels)
            later_ |= 1U << lane;
    }

    //! Merges each stretch of neighbours with one label into its first lane, and tells whether this lane is one.
    template <class Partial>
    __device__ bool join(int label, Partial& partial) const
    {
        if (channels_ >= kWarpSize)
            return true;
        const int lane = laneInWarp();
        const bool first = __shfl_up_sync(kAllLanes, label, channels_) != label || lane < channels_;
        const unsigned laterFirsts = __ballot_sync(kAllLanes, first) & later_;
        const int end = laterFirsts != 0 ? __ffs(static_cast<int>(laterFirsts)) - 1 : kWarpSize;
        for (int distance = channels_; __any_sync(kAllLanes, label >= 0 && lane + distance < end); distance *= 2) {
            const Partial other = cub::ShuffleDown<kWarpSize>(partial, distance, kWarpSize - 1, kAllLanes);
            if (lane + distance < end)
                partial.merge(other);
        }
        return first;
    }

private:
    int channels_;
    unsigned later_ = 0;
};

template <class Op, class Label>
__global__ void __launch_bounds__(kThreads)
    poolKernel(View<const typename Op::Sample> src, View<const Label> labels, Strips strips, int segments,
               Accumulators<typename Op::Partial> table)
{
    releaseSuccessor();
    const StripCursor at = strips.cursor();
    const ChannelLanes lanes(strips.channels);
    typename Op::Partial run{};
    int runLabel = -1;

    const auto flush = [&](bool ends) {
        const int label = ends && isWithin(runLabel, segments) ? runLabel : -1;
        auto joined = run;
        awaitPredecessor();
        if (lanes.join(label, joined) && label >= 0 && !joined.empty())
            table.merge(int64_t{label} * strips.channels + at.channel, joined);
    };

    for (int first = 0; first < strips.height; first += kRowsInFlight) {
        typename Op::Sample samples[kRowsInFlight];
        int rowLabels[kRowsInFlight];
#pragma unroll
        for (int i = 0; i < kRowsInFlight; ++i) {
            const bool inside = first + i < at.rows;
            samples[i] = inside ? src.row(at.top + first + i)[at.sample] : typename Op::Sample{};
            rowLabels[i] = inside ? labels.row(at.top + first + i)[at.pixel] : -1;
        }
        runLabel = first == 0 ? rowLabels[0] : runLabel;
#pragma unroll
        for (int i = 0; i < kRowsInFlight; ++i) {
            const bool ends = rowLabels[i] != runLabel;
            if (__any_sync(kAllLanes, ends)) {
                flush(ends);
                run = ends ? typename Op::Partial{} : run;
                runLabel = rowLabels[i];
            }
            run.merge(Op::of(samples[i]));
        }
    }
    flush(true);
}

template <class Op>
__global__ void __launch_bounds__(kThreads) finishKernel(Accumulators<typename Op::Partial> table, View<typename Op::Result> dst)
{
    const int64_t i = threadInGrid();
    auto* result = dst.row(i / dst.cols) + i % dst.cols;
    awaitPredecessor();
    if (i < dst.rows * dst.cols)
        *result = Op::finish(table.read(i));
}

template <class Op, class Label>
void pool(Workspace& workspace, const Plane& src, const Plane& labels, const Plane& table)
{
    // The fewer the strips, the fewer runs are cut short, so there are only as many as fill the device.
    constexpr auto kKernel = poolKernel<Op, Label>;
    const Strips strips(src, X_SW * oneWave<kKernel, kThreads>(workspace, src.pixels() * src.channels()).blocks * kThreads, kRowsInFlight);
    const auto accumulators = emptyAccumulators<typename Op::Partial>(workspace, table.pixels());
    launchChained(workspace, kKernel, covering(strips.threads(), kThreads), src.view<const typename Op::Sample>(),
                  labels.view<const Label>(), strips, table.rows, accumulators);
    launchChained(workspace, finishKernel<Op>, covering(table.pixels(), kThreads), accumulators,
                  table.view<typename Op::Result>());
}

} // namespace

void poolSegments(Workspace& workspace, const Plane& src, const Plane& labels, const Plane& table, PoolOp op)
{
    dispatchPool(op, src.depth(), [&](auto pooling) {
        LabelDepths::dispatch(labels.depth(), [&](auto label) {
            pool<typename decltype(pooling)::Type, typename decltype(label)::Type>(workspace, src, labels, table);
        });
    });
}

} // namespace cv::imgstats::gpu
