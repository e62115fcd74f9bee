#pragma once

#include "launch.cuh"

namespace cv::imgstats::gpu {

template <int kSlots>
__device__ int slotOf(int key)
{
    static_assert((kSlots & (kSlots - 1)) == 0);
    return static_cast<int>(__umulhi(static_cast<uint32_t>(key) * 0x9E3779B1U, kSlots));
}

/** Slots in shared memory for the first keys that a block meets. Frequent keys come early, so their atomics, which would
queue up in the L2 cache, stay in the block. */
template <int kSlots>
struct KeyCache {
    static constexpr int kFree = -1;

    int keys[kSlots];

    __device__ void clear()
    {
        for (int slot = threadIdx.x; slot < kSlots; slot += blockDim.x)
            keys[slot] = kFree;
    }

    //! -1 if another key has the slot.
    __device__ int claim(int key)
    {
        const int slot = slotOf<kSlots>(key);
        const int holder = atomicCAS(keys + slot, kFree, key);
        return holder == kFree || holder == key ? slot : -1;
    }
};

} // namespace cv::imgstats::gpu
