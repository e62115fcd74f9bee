#pragma once

// Tables of pooling partials in device memory, merged into by atomics. `take` reads a partial and clears it with an
// exchange, which is one trip to the L2 cache where a load and a store are two.

#include "launch.cuh"
#include "pool.hpp"

namespace cv::imgstats::gpu {

template <class Partial>
struct Accumulators;

template <class Rank>
struct Accumulators<Peak<Rank>> {
    static constexpr size_t kBytesEach = sizeof(Rank);

    Rank* ranks;

    static Accumulators allocate(Workspace& workspace, int64_t count) { return {workspace.allocate<Rank>(count)}; }

    __device__ Accumulators from(int64_t first) const { return {ranks + first}; }
    __device__ void merge(int64_t i, Peak<Rank> peak) const { atomicMax(ranks + i, peak.rank); }
    __device__ Peak<Rank> take(int64_t i) const { return {atomicExch(ranks + i, 0)}; }
    __device__ void clear(int64_t i) const { ranks[i] = 0; }
};

//! Two arrays, so that the atomics of neighbouring lanes fill whole sectors.
template <>
struct Accumulators<Total> {
    static constexpr size_t kBytesEach = sizeof(double) + sizeof(uint32_t);

    double* sums;
    uint32_t* counts;

    static Accumulators allocate(Workspace& workspace, int64_t count)
    {
        return {workspace.allocate<double>(count), workspace.allocate<uint32_t>(count)};
    }

    __device__ Accumulators from(int64_t first) const { return {sums + first, counts + first}; }

    __device__ void merge(int64_t i, Total total) const
    {
        atomicAdd(sums + i, total.sum);
        atomicAdd(counts + i, total.count);
    }

    __device__ Total take(int64_t i) const
    {
        return {bitCast<double>(atomicExch(reinterpret_cast<unsigned long long*>(sums + i), 0)),
                atomicExch(counts + i, 0)};
    }

    __device__ void clear(int64_t i) const
    {
        sums[i] = 0;
        counts[i] = 0;
    }
};

template <class Rank>
__device__ Peak<Rank> shuffleDown(Peak<Rank> peak, int distance)
{
    return {__shfl_down_sync(kAllLanes, peak.rank, distance)};
}

__device__ inline Total shuffleDown(Total total, int distance)
{
    return {__shfl_down_sync(kAllLanes, total.sum, distance), __shfl_down_sync(kAllLanes, total.count, distance)};
}

template <class Partial>
__global__ void clearKernel(Accumulators<Partial> accumulators, int64_t count)
{
    releaseSuccessor();
    for (int64_t i = threadInGrid(); i < count; i += threadsInGrid())
        accumulators.clear(i);
}

//! Cleared by a kernel rather than a memset, so that the next kernel can be chained to it.
template <class Partial>
Accumulators<Partial> emptyAccumulators(Workspace& workspace, int64_t count)
{
    constexpr int kThreads = 256;
    const auto accumulators = Accumulators<Partial>::allocate(workspace, count);
    launch(workspace, clearKernel<Partial>, oneWave<clearKernel<Partial>, kThreads>(workspace, count), accumulators,
           count);
    return accumulators;
}

} // namespace cv::imgstats::gpu
