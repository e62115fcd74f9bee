// Medians of segments, by two stable sorts: of all samples by value, and of those by segment.

#include "opencv2/imgstats/detail/quantile.hpp"
#include "primitives.hpp"
#include "tile.cuh"

namespace cv::imgstats::gpu {
namespace {

constexpr int kThreads = 256;

// Channels are sorted together up to this many samples, which is enough to fill the device.
constexpr int64_t kSamplesPerRound = 1 << 22;

//! A thread's item in a slice that has `length` for each channel of each map.
struct Place {
    uint32_t column;
    uint32_t item;
    uint32_t map;
    uint32_t channel;

    __device__ Place(Slice slice, uint32_t length)
        : column(threadInGrid() / length), item(threadInGrid() % length), map(slice.firstMap + column / slice.channels),
          channel(slice.firstChannel + column % slice.channels)
    {}
};

//! Sorted is T, or float if samples are mixed. What is missing joins the points that are left out, in a last group.
template <class T, class Sorted>
__global__ void __launch_bounds__(kThreads)
    keyKernel(const __grid_constant__ Samples samples, const __grid_constant__ Labeller labeller, Slice slice,
              uint32_t count, Key<Sorted>* keys, uint32_t* groups)
{
    if (threadInGrid() >= count)
        return;
    const Place at(slice, labeller.points);
    const auto sample = samples.at<T, Holder<T>>(samples.layout.startOf(at.map, at.channel), at.item);
    const int label = labeller.at(at.map, at.item);
    keys[threadInGrid()] = toKey(narrow<Sorted>(sample));
    groups[threadInGrid()] = label >= 0 && !isMissing(sample) ? at.column * labeller.segments + label
                                                              : slice.maps * slice.channels * labeller.segments;
}

__global__ void __launch_bounds__(kThreads) numberKernel(uint32_t* numbers, uint32_t count)
{
    if (threadInGrid() < count)
        numbers[threadInGrid()] = threadInGrid();
}

template <class Sorted>
__global__ void __launch_bounds__(kThreads)
    pickKernel(const Key<Sorted>* keys, const uint32_t* groups, const uint32_t* ranks, uint32_t count, Slice slice,
               uint32_t segments, QuantileRule rule, const __grid_constant__ Results results)
{
    if (threadInGrid() >= int64_t{segments} * slice.maps * slice.channels)
        return;
    const Place at(slice, segments);
    const uint32_t begin = lowerBound(groups, count, threadInGrid());
    const uint32_t size = lowerBound(groups, count, threadInGrid() + 1) - begin;
    SegmentMedian median;
    if (size > 0) {
        const Position position = Position::of(0.5, size, rule);
        const auto valueOf = [&](uint32_t rank) { return widen(fromKey<Sorted>(keys[ranks[begin + rank]])); };
        median = {interpolate(valueOf(position.rank), valueOf(position.rank + (position.needsNext() ? 1 : 0)),
                              position.fraction),
                  false};
    }
    results.put(at.map, at.item, at.channel, median);
}

template <class T, class Sorted>
void poolSlice(Workspace& workspace, const PoolJob& job, Slice slice)
{
    const Labeller& labeller = job.labeller;
    const uint32_t columns = slice.maps * slice.channels;
    const uint32_t count = labeller.points * columns;
    const uint32_t groupCount = labeller.segments * columns;
    auto keys = Sortable<Key<Sorted>>::allocate(workspace, count);
    auto groups = Sortable<uint32_t>::allocate(workspace, count);
    launch(workspace, keyKernel<T, Sorted>, covering(count, kThreads), job.samples, labeller, slice, count,
           keys.current, groups.current);
    sortPairs(workspace, keys, groups, count, kKeyBits<Sorted>);

    Sortable<uint32_t> ranks{reinterpret_cast<uint32_t*>(keys.spare), workspace.allocate<uint32_t>(count)};
    launch(workspace, numberKernel, covering(count, kThreads), ranks.current, count);
    sortPairs(workspace, groups, ranks, count, bitsFor(groupCount));
    launch(workspace, pickKernel<Sorted>, covering(groupCount, kThreads), keys.current, groups.current, ranks.current,
           count, slice, labeller.segments, job.rule, job.medians);
}

} // namespace

void poolMedians(Workspace& workspace, const PoolJob& job)
{
    const Labeller& labeller = job.labeller;
    const int64_t columns = kSamplesPerRound / std::max<int64_t>(labeller.points, labeller.segments);
    forEachSlice({0, labeller.maps, 0, job.samples.channels}, columns, 1, [&](Slice slice) {
        Workspace round(workspace.stream());
        AllDepths::dispatch(job.samples.layout.depth, [&](auto tag) {
            using T = typename decltype(tag)::Type;
            (job.samples.resampling.given() ? poolSlice<T, Holder<T>> : poolSlice<T, T>)(round, job, slice);
        });
    });
}

} // namespace cv::imgstats::gpu
