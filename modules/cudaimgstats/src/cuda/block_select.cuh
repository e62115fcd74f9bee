#pragma once

// A block finds the lowest of some keys, which it holds in registers, by radix selection.

#include "lanes.cuh"
#include "radix_search.cuh"

namespace cv::imgstats::gpu {

class BlockSelect {
public:
    static constexpr int kMostThreads = 1024;
    static constexpr int kPerThread = 16;
    static constexpr uint32_t kLongest = kMostThreads * kPerThread;

    static int threadsFor(uint32_t length) { return static_cast<int>(ceilDiv(length, kPerWarp)) * kWarpSize; }

    //! Writes the indices of the `wanted` lowest keys, in ascending order of index. Ties go to the lower index.
    template <class Key>
    __device__ static void listLowest(const Key* from, uint32_t length, uint32_t wanted, uint32_t* indices)
    {
        // The padding comes last, and so loses every tie.
        const uint32_t first = warpInBlock() * kPerWarp + laneInWarp();
        Key keys[kPerThread];
#pragma unroll
        for (int i = 0; i < kPerThread; ++i)
            keys[i] = first + i * kWarpSize < length ? from[first + i * kWarpSize] : ~Key{0};
        const radix::Search<Key> last = find(keys, wanted - 1);

        // Counts of lower keys in the low half of a word, and of equal ones in the high half.
        __shared__ uint32_t ofWarps[kWarpSize];
        uint32_t own = 0;
#pragma unroll
        for (const Key key : keys)
            own += key < last.start ? 1 : (key == last.start ? 1 << 16 : 0);
        own = Lanes<kWarpSize>::sum(own);
        if (laneInWarp() == 0)
            ofWarps[warpInBlock()] = own;
        __syncthreads();
        const uint32_t before = Lanes<kWarpSize>::sum(laneInWarp() < warpInBlock() ? ofWarps[laneInWarp()] : 0);

        const uint32_t lanesBefore = (1U << laneInWarp()) - 1;
        uint32_t equals = before >> 16;
        uint32_t place = (before & 0xFFFF) + ::min(equals, last.rank + 1);
#pragma unroll
        for (int i = 0; i < kPerThread; ++i) {
            if (!__any_sync(kAllLanes, keys[i] <= last.start))
                continue;
            const uint32_t ties = __ballot_sync(kAllLanes, keys[i] == last.start);
            const bool wins =
                keys[i] < last.start || (keys[i] == last.start && equals + __popc(ties & lanesBefore) <= last.rank);
            const uint32_t winners = __ballot_sync(kAllLanes, wins);
            if (wins)
                indices[place + __popc(winners & lanesBefore)] = first + i * kWarpSize;
            equals += __popc(ties);
            place += __popc(winners);
        }
    }

private:
    static constexpr uint32_t kPerWarp = kWarpSize * kPerThread;

    template <class Key>
    __device__ static radix::Search<Key> find(const Key (&keys)[kPerThread], uint32_t rank)
    {
        constexpr int kLongDigitBits = 11;
        constexpr int kShortDigitBits = 8;
        __shared__ uint32_t counts[(1 << kLongDigitBits) + 1];
        __shared__ radix::Search<Key> search;
        // One warp picks the digit, which only pays for long digits where it spares many a pass.
        const int digitBits = blockDim.x > kMostThreads / 4 ? kLongDigitBits : kShortDigitBits;
        const auto forEachKey = [&](auto visit) {
#pragma unroll
            for (const Key key : keys)
                visit(key, true);
        };
        if (threadIdx.x == 0)
            search = {0, kKeyBits<Key>, 0, 0, 0, {}};
#pragma unroll 1
        do {
            for (uint32_t bin = threadIdx.x; bin < 1U << digitBits; bin += blockDim.x)
                counts[bin] = 0;
            __syncthreads();
            radix::countDigits(forEachKey, 1, digitBits, search, counts);
            __syncthreads();
            if (warpInBlock() == 0)
                radix::pickDigit(
                    counts, digitBits, false, search, [rank](uint32_t /*valid*/) { return rank; },
                    [](const radix::Search<Key>& /*found*/, Key /*next*/) {});
            __syncthreads();
        } while (search.unknownBits > 0);
        return search;
    }
};

} // namespace cv::imgstats::gpu
