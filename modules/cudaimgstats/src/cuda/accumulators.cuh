#pragma once

// Tables of pooling partials in device memory, merged into by atomics.

#include "launch.cuh"
#include "pool.hpp"

namespace cv::imgstats::gpu {

template <class Partial>
struct Accumulators;

template <class Rank>
struct Accumulators<Peak<Rank>> {
    static constexpr size_t kBytesEach = sizeof(Rank);

    Rank* ranks;

    Accumulators(Workspace& workspace, int64_t count) : ranks(workspace.allocate<Rank>(count)) {}

    __device__ void merge(int64_t i, Peak<Rank> peak) const { atomicMax(ranks + i, peak.rank); }
    __device__ Peak<Rank> read(int64_t i) const { return {ranks[i]}; }
    __device__ void clear(int64_t i) const { ranks[i] = 0; }
};

//! Two arrays, so that the atomics of neighbouring lanes fill whole sectors.
template <>
struct Accumulators<Total> {
    static constexpr size_t kBytesEach = sizeof(double) + sizeof(uint32_t);

    double* sums;
    uint32_t* counts;

    Accumulators(Workspace& workspace, int64_t count)
        : sums(workspace.allocate<double>(count)), counts(workspace.allocate<uint32_t>(count))
    {
    }

    __device__ void merge(int64_t i, Total total) const
    {
        atomicAdd(sums + i, total.sum);
        atomicAdd(counts + i, total.count);
    }

    __device__ Total read(int64_t i) const { return {sums[i], counts[i]}; }

    __device__ void clear(int64_t i) const
    {
        sums[i] = 0;
        counts[i] = 0;
    }
};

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
    const Accumulators<Partial> accumulators(workspace, count);
    launch(workspace, clearKernel<Partial>, oneWave<clearKernel<Partial>, kThreads>(workspace, count), accumulators, count);
    return accumulators;
}

} // namespace cv::imgstats::gpu
