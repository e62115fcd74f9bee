#pragma once

// A block finds the lowest of some keys, which it holds in registers. Each step spreads the range that is left over a
// bin for each thread, so two steps mostly do, whatever the keys have in common.

#include "block.cuh"
#include "opencv2/imgstats/detail/dispatch.hpp"

namespace cv::imgstats::gpu {

using SelectingThreads = Choices<256, 1024>;
constexpr int kSelectedPerThread = 16;
constexpr uint32_t kLongestSelection = SelectingThreads::kLargest * kSelectedPerThread;

//! Where a key must be stored, so that a warp reads neighbouring words while each thread gets neighbouring keys.
__device__ inline uint32_t placeForSelection(uint32_t index, uint32_t threads)
{
    return index % kSelectedPerThread * threads + index / kSelectedPerThread;
}

template <class Key, int kThreads>
class BlockSelect {
public:
    __device__ BlockSelect(const Key* placed, uint32_t length)
        : first_(threadIdx.x * kSelectedPerThread), count_(length > first_ ? length - first_ : 0)
    {
#pragma unroll
        for (int i = 0; i < kSelectedPerThread; ++i)
            keys_[i] = i < count_ ? placed[placeForSelection(first_ + i, kThreads)] : ~Key{0};
    }

    //! Calls `visit(place, index)` for the `wanted` lowest, with places in the order of indices. Ties go to the lowest.
    template <class Visit>
    __device__ void forEachLowest(uint32_t wanted, Visit visit) const
    {
        const Border border = findBorder(wanted);
        uint32_t below = 0;
        uint32_t within = 0;
#pragma unroll
        for (int i = 0; i < kSelectedPerThread; ++i) {
            below |= keys_[i] < border.low ? 1U << i : 0;
            within |= keys_[i] - border.low <= border.span ? 1U << i : 0;
        }
        const uint32_t before = sumAcrossBlock<uint32_t>(__popc(below) | __popc(within) << 16).before;
        uint32_t withinSoFar = before >> 16;
        uint32_t place = (before & 0xFFFF) + ::min(withinSoFar, border.wanted);
        for (uint32_t left = below | (withinSoFar < border.wanted ? within : 0); left != 0; left &= left - 1) {
            const int i = __ffs(static_cast<int>(left)) - 1;
            if ((below >> i & 1) != 0 || withinSoFar++ < border.wanted)
                visit(place++, first_ + i);
        }
    }

private:
    //! All lower keys win, and the first `wanted` of those from `low` to `low + span`.
    struct Border {
        Key low;
        Key span;
        uint32_t wanted;
        bool isFinal;
    };

    struct Ends {
        Key low = ~Key{0};
        Key high = 0;

        __device__ void merge(const Ends& other) { *this = {::min(low, other.low), ::max(high, other.high)}; }
    };

    __device__ static int widthOf(uint64_t number) { return 64 - __clzll(static_cast<long long>(number)); }

    //! The padding may be counted, since it comes last and so loses every tie.
    __device__ Border findBorder(uint32_t wanted) const
    {
        __shared__ uint32_t counts[kThreads];
        __shared__ Border shared;
        Ends ends;
#pragma unroll
        for (int i = 0; i < kSelectedPerThread; ++i)
            ends.merge({keys_[i], i < count_ ? keys_[i] : 0});
        ends = mergeAcrossBlock<kThreads>(ends);
        if (threadIdx.x == 0)
            shared = {ends.low, ends.high - ends.low, wanted, ends.high == ends.low};
#pragma unroll 1
        while (true) {
            counts[threadIdx.x] = 0;
            __syncthreads();
            const Border border = shared;
            if (border.isFinal)
                return border;
            const int shift = ::max(widthOf(border.span) - widthOf(kThreads - 1), 0);
#pragma unroll
            for (const Key key : keys_)
                if (key - border.low <= border.span)
                    atomicAdd(counts + ((key - border.low) >> shift), 1U);
            __syncthreads();
            const uint32_t count = counts[threadIdx.x];
            const uint32_t before = sumAcrossBlock(count).before;
            if (before < border.wanted && border.wanted <= before + count) {
                const Key skipped = Key{threadIdx.x} << shift;
                shared = {border.low + skipped, ::min((Key{1} << shift) - 1, border.span - skipped),
                          border.wanted - before, shift == 0 || border.wanted == before + count};
            }
        }
    }

    uint32_t first_;
    uint32_t count_; //!< From the thread's first key to the end of all.
    Key keys_[kSelectedPerThread];
};

} // namespace cv::imgstats::gpu
