#pragma once

#include "launch.cuh"

namespace cv::imgstats::gpu {

//! Splits a warp into teams of kSize evenly spaced lanes. All teams of a warp must reduce together.
template <int kSize>
struct Lanes {
    static constexpr int kTeams = kWarpSize / kSize;

    __device__ static int team() { return laneInWarp() % kTeams; }
    __device__ static int member() { return laneInWarp() / kTeams; }

    template <class V, class Combine>
    __device__ __forceinline__ static V reduce(V value, Combine combine)
    {
#pragma unroll
        for (int distance = kTeams; distance < kWarpSize; distance *= 2)
            value = combine(value, __shfl_xor_sync(kAllLanes, value, distance));
        return value;
    }

    template <class V>
    __device__ __forceinline__ static V least(V value)
    {
        return reduce(value, [](V a, V b) { return ::min(a, b); });
    }

    __device__ __forceinline__ static uint32_t sum(uint32_t value)
    {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
        if (kTeams == 1)
            return __reduce_add_sync(kAllLanes, value);
#endif
        return reduce(value, [](uint32_t a, uint32_t b) { return a + b; });
    }

    //! A sum of 16 bits, in the upper half. The lower may hold another team's, so that two share one instruction.
    __device__ __forceinline__ static uint32_t upperSum(uint32_t value)
    {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
        if (kTeams == 2)
            return __reduce_add_sync(kAllLanes, value * (1 + 0xFFFF * team())) * (0x10000 - 0xFFFF * team());
#endif
        return sum(value) << 16;
    }
};

} // namespace cv::imgstats::gpu
