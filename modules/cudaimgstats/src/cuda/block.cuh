#pragma once

// What the threads of a block work out together.

#include <cub/block/block_reduce.cuh>
#include <cub/warp/warp_scan.cuh>

#include "launch.cuh"

namespace cv::imgstats::gpu {

//! The result is valid in the first thread. Once in a kernel, or with a barrier between.
template <int kThreads, class Partial>
__device__ Partial mergeAcrossBlock(const Partial& own)
{
    using Reduce = cub::BlockReduce<Partial, kThreads>;
    __shared__ typename Reduce::TempStorage storage;
    return Reduce(storage).Reduce(own, [](Partial merged, const Partial& other) {
        merged.merge(other);
        return merged;
    });
}

//! Likewise, of `count` partials that lie `spacing` apart.
template <int kThreads, class Partial>
__device__ Partial mergeByBlock(const Partial* partials, int count, int spacing = 1)
{
    Partial own;
#pragma unroll 4
    for (int i = static_cast<int>(threadIdx.x); i < count; i += kThreads)
        own.merge(partials[int64_t{i} * spacing]);
    return mergeAcrossBlock<kThreads>(own);
}

//! Where this thread's consecutive items begin and end. An odd number keeps the threads in different banks.
__device__ inline uint2 shareOfThread(uint32_t items)
{
    const uint32_t share = ceilDiv(items, blockDim.x) | 1;
    const uint32_t begin = ::min(threadIdx.x * share, items);
    return {begin, ::min(begin + share, items)};
}

template <class T>
struct Prefix {
    T before;
    T total;
};

//! For a block of any number of whole warps. It must synchronise before the next call.
template <class T>
__device__ __forceinline__ Prefix<T> sumAcrossBlock(T own)
{
    __shared__ T ofWarps[kWarpSize];
    typename cub::WarpScan<T>::TempStorage unused;
    T through = 0;
    cub::WarpScan<T>(unused).InclusiveSum(own, through);
    if (laneInWarp() == kWarpSize - 1)
        ofWarps[warpInBlock()] = through;
    __syncthreads();
    const T ofWarp = laneInWarp() < blockDim.x / kWarpSize ? ofWarps[laneInWarp()] : 0;
    T throughWarp = 0;
    cub::WarpScan<T>(unused).InclusiveSum(ofWarp, throughWarp);
    return {__shfl_sync(kAllLanes, throughWarp - ofWarp, warpInBlock()) + through - own,
            __shfl_sync(kAllLanes, throughWarp, kWarpSize - 1)};
}

} // namespace cv::imgstats::gpu
