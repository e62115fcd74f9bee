#pragma once

// Takes the partials of a block's threads to one of strip_tables.cuh, with as few atomics as it can.

#include "accumulators.cuh"
#include "line_cache.cuh"

namespace cv::imgstats::gpu {

template <class T>
__device__ T shuffle(const T& value, int lane)
{
    uint32_t words[sizeof(T) / 4];
    memcpy(words, &value, sizeof words);
#pragma unroll
    for (uint32_t& word : words)
        word = __shfl_sync(kAllLanes, word, lane);
    T shuffled;
    memcpy(static_cast<void*>(&shuffled), words, sizeof words);
    return shuffled;
}

//! Leaves out the padding.
__device__ inline Total shuffle(const Total& total, int lane)
{
    return {shuffle(total.sum, lane), shuffle(total.count, lane)};
}

//! Lives in shared memory. A key names kChannels neighbouring partials of the table.
template <class Partial, int kChannels, int kThreads>
class Collector {
public:
    using Atomics = Accumulator<Partial>;
    using Word = Atomics::Word;

    //! The block must synchronise afterwards.
    __device__ void clear() { cache_.clear(); }

    //! By a whole warp. A negative key brings nothing. Lanes that are `spacing` apart have neighbouring pixels.
    template <class Table>
    __device__ __forceinline__ void collect(int key, Partial (&partials)[kChannels], int spacing, Request when,
                                            const Table& table)
    {
        // Matching is slowest where all keys differ, and there it gains nothing.
        const bool keysRepeat =
            spacing < kWarpSize && __any_sync(kAllLanes, __shfl_up_sync(kAllLanes, key, spacing) == key && key >= 0 &&
                                                             laneInWarp() >= spacing);
        const bool leads = (!keysRepeat || mergeEquals(key, partials)) && key >= 0;
        const uint32_t leaders = __ballot_sync(kAllLanes, leads);
        when.isCoherent |= __popc(leaders) <= kWarpSize / 2;
        if constexpr (kWords == 1) {
            Word word = 0;
            Atomics::encode(partials[0], &word);
            if (const int slot = leads ? cache_.claim(key, when) : -1; leads)
                merge(slot >= 0 ? ~slot : key, 0, word, table);
        } else {
            spread(leaders, key, partials, when, table);
        }
    }

    //! By the whole block, last of all. Peaks may be drained before that too.
    template <class Table>
    __device__ void drain(const Table& table)
    {
        __syncthreads();
        cache_.forEachUsed([&](Word word, int64_t i) { table.merge(i, word, laneInWarp() % Atomics::kWords); });
    }

private:
    static constexpr uint32_t kWords = kChannels * Atomics::kWords;

    __device__ static uint32_t lanesBefore() { return (1U << laneInWarp()) - 1; }

    //! The target is a key, or the inverse of its place in the cache.
    template <class Table>
    __device__ __forceinline__ void merge(int target, uint32_t wordOfKey, Word word, const Table& table)
    {
        if (word != 0 && target < 0)
            Atomics::merge(&cache_[~target] + wordOfKey, word, wordOfKey % Atomics::kWords);
        else if (word != 0)
            table.merge(int64_t{target} * kWords + wordOfKey, word, wordOfKey % Atomics::kWords);
    }

    template <class Table>
    __device__ __forceinline__ void spread(uint32_t leaders, int key, const Partial (&partials)[kChannels],
                                           Request when, const Table& table)
    {
        int* targets = targets_[warpInBlock()];
        Word* staged = staged_[warpInBlock()];
        if ((leaders >> laneInWarp() & 1) != 0) {
            const int place = __popc(leaders & lanesBefore());
            const int slot = cache_.claim(key, when);
            targets[place] = slot >= 0 ? ~slot : key;
#pragma unroll
            for (int c = 0; c < kChannels; ++c)
                Atomics::encode(partials[c], staged + place * kWords + c * Atomics::kWords);
        }
        __syncwarp();
        // Neighbouring lanes now take neighbouring words, whose atomics share a sector.
#pragma unroll 1
        for (uint32_t i = laneInWarp(); i < __popc(leaders) * kWords; i += kWarpSize)
            merge(targets[i / kWords], i % kWords, staged[i], table);
        __syncwarp();
    }

    //! Merges the lanes of each key into the first, pair by pair, and tells whether this lane is one.
    __device__ __forceinline__ static bool mergeEquals(int key, Partial (&partials)[kChannels])
    {
        const uint32_t equals = __match_any_sync(kAllLanes, key);
        uint32_t later = key >= 0 ? equals & ~1U << laneInWarp() : 0;
#pragma unroll 1
        for (int rank = __popc(equals & lanesBefore()); __any_sync(kAllLanes, later != 0); rank /= 2) {
#pragma unroll
            for (Partial& partial : partials) {
                const Partial other = shuffle(partial, __ffs(static_cast<int>(later)) - 1);
                if (later != 0)
                    partial.merge(other);
            }
            later &= __ballot_sync(kAllLanes, rank % 2 == 0);
        }
        return (equals & lanesBefore()) == 0;
    }

    LineCache<Word, kWords> cache_;
    Word staged_[kThreads / kWarpSize][kWarpSize * kWords];
    int targets_[kThreads / kWarpSize][kWarpSize];
};

} // namespace cv::imgstats::gpu
