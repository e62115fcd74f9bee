// Pools by label. A thread gathers a run of one label in registers, and parks it when the label changes. A warp joins
// its neighbouring parked runs when one of its threads needs the room, and only then does an atomic reach the table.

#include "accumulators.cuh"
#include "strips.cuh"

namespace cv::imgstats::gpu {
namespace {

constexpr int kThreads = 128;
template <int kChannels>
constexpr int kRowsInFlight = kChannels == 1 ? 8 : 4;

template <class Partial, int kChannels>
struct Run {
    int label = -1;
    Partial partials[kChannels] = {};
};

//! The lanes of a warp that hold the same channels of neighbouring pixels.
class Neighbours {
public:
    __device__ explicit Neighbours(int spacing) : spacing_(spacing)
    {
        for (int lane = laneInWarp() + spacing; lane < kWarpSize; lane += spacing)
            later_ |= 1U << lane;
    }

    //! Merges each stretch of runs with one label into its first lane, and tells whether this lane is one.
    template <class Run>
    __device__ bool join(Run& run) const
    {
        if (spacing_ >= kWarpSize)
            return true;
        const int lane = laneInWarp();
        const bool first = __shfl_up_sync(kAllLanes, run.label, spacing_) != run.label || lane < spacing_;
        const unsigned laterFirsts = __ballot_sync(kAllLanes, first) & later_;
        const int end = laterFirsts != 0 ? __ffs(static_cast<int>(laterFirsts)) - 1 : kWarpSize;
        for (int distance = spacing_; __any_sync(kAllLanes, run.label >= 0 && lane + distance < end); distance *= 2) {
#pragma unroll
            for (auto& partial : run.partials) {
                const auto other = shuffleDown(partial, distance);
                if (lane + distance < end)
                    partial.merge(other);
            }
        }
        return first;
    }

private:
    int spacing_;
    unsigned later_ = 0;
};

template <class Op, int kChannels>
__global__ void __launch_bounds__(kThreads)
    poolKernel(View<const ChannelGroup<typename Op::Sample, kChannels>> src, LabelMap labelMap, Strips strips,
               int segments, Accumulators<typename Op::Partial> table)
{
    using Group = ChannelGroup<typename Op::Sample, kChannels>;
    constexpr int kRows = kRowsInFlight<kChannels>;
    releaseSuccessor();
    const StripCursor at = strips.cursor();
    const Neighbours neighbours(strips.groupsPerPixel);
    Run<typename Op::Partial, kChannels> current;
    Run<typename Op::Partial, kChannels> parked;

    const auto flush = [&](auto& run) {
        awaitPredecessor();
        if (neighbours.join(run) && isWithin(run.label, segments)) {
            const int64_t first = (int64_t{run.label} * strips.groupsPerPixel + at.groupInPixel) * kChannels;
#pragma unroll
            for (int c = 0; c < kChannels; ++c)
                table.merge(first + c, run.partials[c]);
        }
        run.label = -1;
    };

    Descent column(src, at.top, at.group);
    for (int first = 0; first < strips.height; first += kRows) {
        Group groups[kRows] = {};
        int labels[kRows];
#pragma unroll
        for (int i = 0; i < kRows; ++i) {
            const Group& group = column.next();
            if (first + i < at.rows)
                groups[i] = group;
        }
        labelMap.load(at, first, labels);
#pragma unroll
        for (int i = 0; i < kRows; ++i) {
            const bool ends = labels[i] != current.label;
            if (__any_sync(kAllLanes, ends && parked.label >= 0))
                flush(parked);
            if (ends) {
                parked = current;
                current = {labels[i]};
            }
#pragma unroll
            for (int c = 0; c < kChannels; ++c)
                current.partials[c].merge(Op::of(groups[i].samples[c]));
        }
    }
    flush(parked);
    flush(current);
}

template <class Op>
__global__ void __launch_bounds__(kThreads)
    finishKernel(Accumulators<typename Op::Partial> table, View<typename Op::Result> dst)
{
    const int64_t i = threadInGrid();
    auto* result = dst.row(i / dst.cols) + i % dst.cols;
    awaitPredecessor();
    if (i < dst.rows * dst.cols)
        *result = Op::finish(table.take(i));
}

template <class Op, int kChannels>
void pool(Workspace& workspace, const Plane& src, const Plane& labels, const Plane& table)
{
    // The fewer the strips, the fewer runs are cut short, so there are only as many as fill the device.
    constexpr auto kKernel = poolKernel<Op, kChannels>;
    const int64_t resident = oneWave<kKernel, kThreads>(workspace, src.pixels() * src.channels()).blocks * kThreads;
    const Strips strips(src, kChannels, resident, kRowsInFlight<kChannels>);
    const auto accumulators = emptyAccumulators<typename Op::Partial>(workspace, table.pixels());
    launchChained(workspace, kKernel, covering(strips.threads(), kThreads),
                  src.view<const ChannelGroup<typename Op::Sample, kChannels>>(), LabelMap(labels), strips, table.rows,
                  accumulators);
    launchChained(workspace, finishKernel<Op>, covering(table.pixels(), kThreads), accumulators,
                  table.view<typename Op::Result>());
}

} // namespace

void poolSegments(Workspace& workspace, const Plane& src, const Plane& labels, const Plane& table, PoolOp op)
{
    dispatchPool(op, src.depth(), [&](auto pooling) {
        GroupSizes::dispatch(groupSizeFor(src), [&](auto size) {
            pool<typename decltype(pooling)::Type, decltype(size)::value>(workspace, src, labels, table);
        });
    });
}

} // namespace cv::imgstats::gpu
