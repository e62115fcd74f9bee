// Works out the segment of each point, and orders the points by it.

#include "accumulators.cuh"
#include "line_cache.cuh"
#include "primitives.hpp"

namespace cv::imgstats::gpu {
namespace {

constexpr int kThreads = 256;
constexpr int kPointsPerThread = 8;

//! A thread's points, kThreads apart, in one of the maps from `firstMap` on.
class Batch {
public:
    static Extent extent(const Labeller& labeller, int maps)
    {
        return {int64_t{maps} * blocksPerMap(labeller), kThreads};
    }

    __device__ Batch(const Labeller& labeller, int firstMap)
        : labeller_(labeller), map_(blockIdx.x / blocksPerMap(labeller)),
          first_(int64_t{blockIdx.x % blocksPerMap(labeller)} * kThreads * kPointsPerThread + threadIdx.x)
    {
        labeller.load(firstMap + map_, first_, kThreads, labels);
    }

    __device__ bool has(int i) const { return first_ + i * kThreads < labeller_.points; }
    __device__ uint32_t point(int i) const { return first_ + i * kThreads; }
    __device__ int64_t index(int i) const { return int64_t{map_} * labeller_.points + first_ + i * kThreads; }

    __device__ int group(int i) const
    {
        return map_ * (labeller_.segments + 1) + (labels[i] >= 0 ? labels[i] : labeller_.segments);
    }

    int labels[kPointsPerThread] = {};

private:
    IMGSTATS_HOST_DEVICE static uint32_t blocksPerMap(const Labeller& labeller)
    {
        return static_cast<uint32_t>(ceilDiv<int64_t>(labeller.points, kThreads * kPointsPerThread));
    }

    const Labeller& labeller_;
    int map_;
    int64_t first_;
};

__global__ void __launch_bounds__(kThreads) resolveKernel(const __grid_constant__ Labeller labeller, int* labels)
{
    const Batch batch(labeller, 0);
#pragma unroll
    for (int i = 0; i < kPointsPerThread; ++i)
        if (batch.has(i))
            labels[batch.index(i)] = batch.labels[i];
}

//! Counts each group, and gives each point a rank in its own. The first lane of a run of equal labels acts for all.
__global__ void __launch_bounds__(kThreads, 4)
    rankKernel(const __grid_constant__ Labeller labeller, int firstMap, uint32_t* sizes, uint32_t* ranks)
{
    __shared__ LineCache<uint32_t, 1> counts;
    releaseSuccessor();
    counts.clear();
    const Batch batch(labeller, firstMap);
    __syncthreads();
    awaitPredecessor();

    const int lane = laneInWarp();
    uint32_t own[kPointsPerThread] = {};
    int slots[kPointsPerThread];
    int leaders[kPointsPerThread];
#pragma unroll
    for (int i = 0; i < kPointsPerThread; ++i) {
        const int group = batch.has(i) ? batch.group(i) : -1;
        const uint32_t firsts = __ballot_sync(kAllLanes, __shfl_up_sync(kAllLanes, group, 1) != group || lane == 0);
        leaders[i] = lane - __clz(firsts << (31 - lane));
        slots[i] = -1;
        if (leaders[i] == lane && group >= 0) {
            const int length = __ffs(static_cast<int>((firsts >> 1 | 1U << 31) >> lane));
            slots[i] = counts.claim(group, {static_cast<uint32_t>(i), length >= kShortestCoherentRun});
            own[i] = slots[i] >= 0 ? atomicAdd(&counts[slots[i]], length) : atomicAdd(sizes + group, length);
        }
    }
    __syncthreads();
    counts.forEachUsed([&](uint32_t& count, int64_t group) { count = atomicAdd(sizes + group, count); });
    __syncthreads();
#pragma unroll
    for (int i = 0; i < kPointsPerThread; ++i) {
        const uint32_t first = __shfl_sync(kAllLanes, own[i] + (slots[i] >= 0 ? counts[slots[i]] : 0), leaders[i]);
        if (batch.has(i))
            ranks[batch.index(i)] = first + lane - leaders[i];
    }
}

//! Takes the ranks from `positions`.
__global__ void __launch_bounds__(kThreads) placeKernel(const __grid_constant__ Labeller labeller, Groups groups)
{
    releaseSuccessor();
    const Batch batch(labeller, groups.firstMap);
    awaitPredecessor();
    uint32_t positions[kPointsPerThread];
#pragma unroll
    for (int i = 0; i < kPointsPerThread; ++i)
        positions[i] = groups.starts[batch.group(i)] + (batch.has(i) ? groups.positions[batch.index(i)] : 0);
#pragma unroll
    for (int i = 0; i < kPointsPerThread; ++i) {
        if (batch.has(i) && groups.order != nullptr)
            groups.order[positions[i]] = batch.point(i);
        else if (batch.has(i))
            groups.positions[batch.index(i)] = positions[i];
    }
}

__global__ void __launch_bounds__(kThreads)
    keyKernel(const __grid_constant__ Labeller labeller, uint32_t* keys, uint32_t* points)
{
    const Batch batch(labeller, 0);
#pragma unroll
    for (int i = 0; i < kPointsPerThread; ++i) {
        if (batch.has(i)) {
            keys[batch.index(i)] = batch.group(i);
            points[batch.index(i)] = batch.point(i);
        }
    }
}

__global__ void __launch_bounds__(kThreads)
    indexKernel(const uint32_t* keys, const uint32_t* points, uint32_t pointsPerMap, uint32_t groupCount, Groups groups)
{
    const auto i = static_cast<uint32_t>(threadInGrid());
    const uint32_t count = pointsPerMap * groups.maps;
    if (i <= groupCount)
        groups.starts[i] = lowerBound(keys, count, i);
    if (i < count) {
        groups.order[i] = points[i];
        groups.positions[i - i % pointsPerMap + points[i]] = i;
    }
}

} // namespace

void resolve(const Workspace& workspace, const Labeller& labeller, int* labels)
{
    launch(workspace, resolveKernel, Batch::extent(labeller, labeller.maps), labeller, labels);
}

Labeller asPlainLabels(Workspace& workspace, const Labeller& labeller, const Layout& other)
{
    const auto& own = labeller.source.items;
    const bool isDirect =
        !labeller.hasGrid() || (labeller.source.depth == CV_32S && labeller.x.isUnit() && labeller.y.isUnit());
    if (isDirect && labeller.mask.data == nullptr &&
        (!own.hasGaps() || !other.items.hasGaps() || own.size() == other.items.size()))
        return labeller;
    int* labels = workspace.allocate<int>(size_t{labeller.points} * labeller.maps);
    resolve(workspace, labeller, labels);
    return labeller.resolvedAs(labels);
}

Groups groupQuickly(Workspace& workspace, const Labeller& labeller, int firstMap, int maps, bool makesOrder)
{
    const size_t points = size_t{labeller.points} * maps;
    const size_t starts = (labeller.segments + size_t{1}) * maps + 1;
    Groups groups{firstMap, maps, nullptr, makesOrder ? workspace.allocate<uint32_t>(points) : nullptr,
                  workspace.allocate<uint32_t>(points)};
    groups.starts = emptyAccumulators<uint32_t>(workspace, static_cast<int64_t>(starts));
    launchChained(workspace, rankKernel, Batch::extent(labeller, maps), labeller, firstMap, groups.starts,
                  groups.positions);
    sumBefore(workspace, groups.starts, starts);
    launchChained(workspace, placeKernel, Batch::extent(labeller, maps), labeller, groups);
    return groups;
}

void groupStably(Workspace& workspace, const Labeller& labeller, const Groups& groups)
{
    const uint32_t count = labeller.points * groups.maps;
    const uint32_t groupCount = (labeller.segments + 1U) * groups.maps;
    auto keys = Sortable<uint32_t>::allocate(workspace, count);
    auto points = Sortable<uint32_t>::allocate(workspace, count);
    launch(workspace, keyKernel, Batch::extent(labeller, groups.maps), labeller, keys.current, points.current);
    sortPairs(workspace, keys, points, count, bitsFor(groupCount - 1));
    launch(workspace, indexKernel, covering(std::max(count, groupCount + 1), kThreads), keys.current, points.current,
           labeller.points, groupCount, groups);
}

} // namespace cv::imgstats::gpu
