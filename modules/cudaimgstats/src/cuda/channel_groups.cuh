#pragma once

// Neighbouring channels that one thread takes together. The more it takes, the fewer threads handle each label.

#include "launch.cuh"
#include "opencv2/imgstats/detail/pool_arrays.hpp"

namespace cv::imgstats::gpu {

//! Moved by one instruction if its size is a power of two.
template <class T, int kCount>
struct alignas(kCount == 3 ? sizeof(T) : sizeof(T) * kCount) ChannelGroup {
    T samples[kCount];
};

using GroupSizes = Choices<1, 3, 4>;

inline int groupSizeFor(const Layout& layout)
{
    if (!layout.isInterleaved())
        return 1;
    const uint32_t channels = layout.channels.size();
    const uintptr_t addressBits =
        reinterpret_cast<uintptr_t>(layout.data) | layout.maps.offsetBits() | layout.items.offsetBits();
    if (channels % 4 == 0 && addressBits % (4 * CV_ELEM_SIZE1(layout.depth)) == 0)
        return 4;
    return channels % 3 == 0 ? 3 : 1;
}

//! A branch on the depth for each batch of loads is cheaper than a kernel for each depth.
template <class V, int kBatch, int kChannels>
__device__ __forceinline__ void loadGroups(const Samples& samples, const uint8_t* const (&addresses)[kBatch],
                                           V (&values)[kBatch][kChannels])
{
    DepthsHeldBy<V>::tryDispatch(samples.layout.depth, [&]<class T>(Tag<T>) {
        using Group = ChannelGroup<T, kChannels>;
        Group groups[kBatch];
#pragma unroll
        for (int i = 0; i < kBatch; ++i) {
            __builtin_assume(__isGlobal(addresses[i]) != 0);
            groups[i] = *reinterpret_cast<const Group*>(addresses[i]);
        }
#pragma unroll
        for (int i = 0; i < kBatch * kChannels; ++i)
            values[i / kChannels][i % kChannels] = widen(groups[i / kChannels].samples[i % kChannels]);
    });
    if (samples.needsPreparing()) {
#pragma unroll
        for (int i = 0; i < kBatch * kChannels; ++i)
            values[i / kChannels][i % kChannels] = samples.prepared(values[i / kChannels][i % kChannels]);
    }
}

} // namespace cv::imgstats::gpu
