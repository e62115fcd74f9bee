#pragma once

// Partials as words that atomics merge. Zero words are an empty partial, and change nothing when merged.

#include "clear.cuh"
#include "opencv2/imgstats/detail/ordered_key.hpp"
#include "pool.hpp"

namespace cv::imgstats::gpu {

template <class Partial>
struct Accumulator;

template <>
struct Accumulator<Peak> {
    using Word = uint32_t;
    static constexpr int kWords = 1;

    //! Only a NaN has the key 0, and that is what it turns back into.
    __device__ static void encode(const Peak& peak, Word* words)
    {
        *words = isMissing(peak.high) ? 0 : toKey(peak.high);
    }
    __device__ static Peak decode(const Word* words) { return {fromKey<float>(*words)}; }
    __device__ static void merge(Word* into, Word word, int /*field*/) { atomicMax(into, word); }
};

//! The count is a double too, so that one instruction adds both and they share a sector.
template <>
struct Accumulator<Total> {
    using Word = double;
    static constexpr int kWords = 2;

    __device__ static void encode(const Total& total, Word* words)
    {
        words[0] = total.sum;
        words[1] = total.count;
    }

    __device__ static Total decode(const Word* words) { return {words[0], static_cast<uint32_t>(words[1])}; }
    __device__ static void merge(Word* into, Word word, int /*field*/) { atomicAdd(into, word); }
};

template <>
struct Accumulator<Box> {
    using Word = unsigned long long;
    static constexpr int kWords = 7;
    static constexpr int kSums = 3;

    __device__ static void encode(const Box& box, Word* words)
    {
        const Word all[kWords] = {box.sumX, box.sumY, box.area, box.sides[0], box.sides[1], box.sides[2], box.sides[3]};
#pragma unroll
        for (int i = 0; i < kWords; ++i)
            words[i] = all[i];
    }

    __device__ static Box decode(const Word* words)
    {
        const auto low = [&](int i) { return static_cast<uint32_t>(words[i]); };
        return {words[0], words[1], low(2), {low(3), low(4), low(5), low(6)}};
    }

    __device__ static void merge(Word* into, Word word, int field)
    {
        if (field < kSums)
            atomicAdd(into, word);
        else
            atomicMax(into, word);
    }
};

//! The rest of the L2 cache is for the samples that stream past the accumulators.
inline int64_t cachedAccumulatorBytes(const Workspace& workspace)
{
    return static_cast<int64_t>(workspace.device().l2Bytes * 7 / 10);
}

} // namespace cv::imgstats::gpu
