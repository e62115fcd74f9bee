#pragma once

// Ways to deal keys to bins in their order, so that each bin gets few. There are at most twice as many bins as keys.

#include "launch.cuh"
#include "opencv2/imgstats/detail/interval.hpp"

namespace cv::imgstats::gpu {

//! A thread takes so many keys at a time, a warp's width apart.
constexpr int kSortBatch = 4;

__device__ inline uint32_t firstOfBatch()
{
    return warpInBlock() * kWarpSize * kSortBatch + laneInWarp();
}

//! Exact for the slots of a block.
struct RowDivisor {
    uint32_t length;
    uint32_t reciprocal;

    __device__ explicit RowDivisor(uint32_t length) : length(length), reciprocal(INT_MAX / length + 1) {}
    __device__ uint32_t rowOf(uint32_t slot) const { return __umulhi(2 * slot, reciprocal); }
};

template <class Width>
__device__ float ratioOf(uint32_t bins, Width width)
{
    return __fdividef(static_cast<float>(bins), static_cast<float>(width));
}

__device__ inline int bitsOf(uint32_t number)
{
    return 32 - __clz(static_cast<int>(number));
}

//! A product below 2^23, rounded down, without the slow conversion.
template <class Key>
__device__ uint32_t scaled(Key distance, float scale)
{
    return __float_as_uint(__fmaf_rz(static_cast<float>(distance), scale, 0x1p23F)) - __float_as_uint(0x1p23F);
}

template <class Key>
__device__ bool comesFirst(Key key, uint32_t place, Key otherKey, uint32_t otherPlace)
{
    if constexpr (sizeof(Key) == 4)
        return (uint64_t{key} << 32 | place) < (uint64_t{otherKey} << 32 | otherPlace);
    else
        return (key < otherKey) | ((key == otherKey) & (place < otherPlace));
}

//! In one instruction, where the compiler takes two.
__device__ __forceinline__ void increaseIf(bool holds, uint32_t& number)
{
    asm("{ .reg .pred p; setp.ne.u32 p, %1, 0; @p add.u32 %0, %0, 1; }"
        : "+r"(number)
        : "r"(static_cast<uint32_t>(holds)));
}

//! Equal steps, which suit most stretches of keys that are narrow enough.
template <class Key>
class EvenBins {
public:
    __device__ EvenBins(Interval<Key> range, uint32_t count)
        : low_(range.lo), total_(2 * count), scale_(ratioOf(total_ - 1, range.hi - range.lo))
    {}

    __device__ uint32_t total() const { return total_; }

    __device__ __forceinline__ void find(const Key* keys, const uint32_t (& /*slots*/)[kSortBatch],
                                         uint32_t* bins) const
    {
#pragma unroll
        for (int i = 0; i < kSortBatch; ++i)
            bins[i] = scaled(keys[i] - low_, scale_);
    }

private:
    Key low_;
    uint32_t total_;
    float scale_;
};

/** For any keys, in rows of equal length. A sorted sample cuts each row into cells. Cell j has the keys above sample j
- 1, in equal steps, and then those equal to sample j, by their slots. */
template <class Key>
class SampledBins {
public:
    //! `tables` has 4 bytes for each slot, and `scratch` 2.
    __device__ SampledBins(void* tables, void* scratch, uint32_t count, RowDivisor rows)
        : rows_(rows), levels_(levelsFor(rows.length)), cells_(rows.rowOf(count) << levels_),
          firstRoot_(1U << bitsOf(rows.rowOf(count) - 1)), perCell_(levels_ > 0 ? 2 * rows.length >> levels_ : 1),
          perGap_(perCell_ * 3 / 4), steps_(static_cast<Step*>(tables)),
          tree_(reinterpret_cast<Key*>(steps_ + 2 * cells_)), drawn_(static_cast<Key*>(scratch)),
          sorted_(drawn_ + cells_)
    {}

    __device__ uint32_t total() const { return cells_ * perCell_; }

    //! By the whole block, between barriers.
    template <class KeyAt>
    __device__ __forceinline__ void shape(KeyAt keyAt) const
    {
        if (levels_ == 0)
            return;
        const uint32_t samples = (1U << levels_) - 1;
#pragma unroll 1
        for (uint32_t cell = threadIdx.x; cell < cells_; cell += blockDim.x) {
            const uint32_t inRow =
                ((cell & samples) * rows_.length + __umulhi(scramble(cell), rows_.length)) >> levels_;
            const Key key = keyAt((cell >> levels_) * rows_.length + inRow);
            drawn_[cell] = (cell & samples) < samples ? key : ~Key{0};
        }
        __syncthreads();
        sortSamples(samples);
        __syncthreads();
#pragma unroll 1
        for (uint32_t cell = threadIdx.x; cell < cells_; cell += blockDim.x)
            shapeCell(cell, samples);
    }

    __device__ __forceinline__ void find(const Key* keys, const uint32_t (&slots)[kSortBatch], uint32_t* bins) const
    {
        // In bytes. The rows' trees are subtrees of one heap.
        uint32_t nodes[kSortBatch];
#pragma unroll
        for (int i = 0; i < kSortBatch; ++i) {
            bins[i] = rows_.rowOf(slots[i]);
            nodes[i] = (firstRoot_ + bins[i]) * sizeof(Key);
        }
        if (levels_ == 0)
            return;
#pragma unroll 2
        for (int level = 0; level < levels_; ++level) {
#pragma unroll
            for (int i = 0; i < kSortBatch; ++i)
                descend(nodes[i], *reinterpret_cast<const Key*>(reinterpret_cast<const uint8_t*>(tree_) + nodes[i]),
                        keys[i]);
        }
#pragma unroll
        for (int i = 0; i < kSortBatch; ++i) {
            const uint32_t cell = nodes[i] / sizeof(Key) - (firstRoot_ << levels_);
            const bool isEqual = sorted_[cell] == keys[i];
            const Step step = steps_[2 * cell + (isEqual ? 1 : 0)];
            const Key place = isEqual ? Key{slots[i]} : ::max(keys[i], step.origin);
            const uint32_t bin = scaled(place - step.origin, step.scale);
            bins[i] = cell * perCell_ + (isEqual ? perGap_ + bin : ::min(bin, perGap_ - 1));
        }
    }

private:
    struct alignas(2 * sizeof(Key)) Step {
        Key origin;
        float scale;
    };

    struct alignas(16) Quad {
        Key keys[4];
    };

    //! About twice the root of the length in cells, as far as the tables have room. A very short row is one bin.
    __device__ static int levelsFor(uint32_t length)
    {
        const int bits = bitsOf(length);
        const int levels = ::min(bits / 2 + 1, bits - (sizeof(Key) == 4 ? 4 : 5));
        return levels < 2 ? 0 : levels;
    }

    //! The compiler would take twice the instructions.
    __device__ __forceinline__ static void descend(uint32_t& node, Key sample, Key key)
    {
        if constexpr (sizeof(Key) == 4) // NOLINT(bugprone-branch-clone): the instructions differ
            asm("{ .reg .pred p; setp.lt.u32 p, %1, %2; add.u32 %0, %0, %0; @p add.u32 %0, %0, 4; }"
                : "+r"(node)
                : "r"(sample), "r"(key));
        else
            asm("{ .reg .pred p; setp.lt.u64 p, %1, %2; add.u32 %0, %0, %0; @p add.u32 %0, %0, 8; }"
                : "+r"(node)
                : "l"(sample), "l"(key));
    }

    //! Four lanes count the samples that come before one. The last of a row is padding, and comes before none.
    __device__ __forceinline__ void sortSamples(uint32_t samples) const
    {
        constexpr uint32_t kLanes = 4;
#pragma unroll 1
        for (uint32_t next = threadIdx.x / kLanes; next - laneInWarp() / kLanes < cells_; next += blockDim.x / kLanes) {
            const uint32_t cell = ::min(next, cells_ - 1);
            const uint32_t first = cell & ~samples;
            const Key key = drawn_[cell];
            uint32_t rank = 0;
#pragma unroll 2
            for (uint32_t other = first + threadIdx.x % kLanes * 4; other < first + samples; other += kLanes * 4) {
                const Quad quad = *reinterpret_cast<const Quad*>(drawn_ + other);
#pragma unroll
                for (int i = 0; i < 4; ++i)
                    increaseIf(comesFirst(quad.keys[i], other + i, key, cell), rank);
            }
            rank += __shfl_xor_sync(kAllLanes, rank, 1);
            rank += __shfl_xor_sync(kAllLanes, rank, 2);
            if (next < first + samples && threadIdx.x % kLanes == 0) {
                sorted_[first + rank] = key;
                tree_[((firstRoot_ << levels_) + first + rank + 1) >> __ffs(static_cast<int>(rank + 1))] = key;
            }
        }
    }

    __device__ __forceinline__ void shapeCell(uint32_t cell, uint32_t samples) const
    {
        const uint32_t j = cell & samples;
        Key* sorted = sorted_ + cell - j;
        // The outer cells are guessed to be as wide as the two next to them.
        const Key low = j > 0 ? sorted[j - 1] : sorted[0] - ::min(sorted[0], sorted[2] - sorted[0]);
        // No key in the last cell can equal this.
        if (j == samples)
            sorted[j] = low;
        const Key width = j < samples ? sorted[j] - low : low - sorted[j - 3];
        uint32_t end = j + 1;
        const auto repeatsUpTo = [&](uint32_t limit) { return limit <= samples && sorted[limit - 1] == sorted[j]; };
        for (uint32_t step = repeatsUpTo(j + 2) ? (samples + 1) / 2 : 0; step > 0; step /= 2)
            end += repeatsUpTo(end + step) ? step : 0;
        steps_[2 * cell] = {low, ratioOf(perGap_, static_cast<float>(width) + 1)};
        steps_[2 * cell + 1] = {(cell >> levels_) * rows_.length,
                                ratioOf((end - j) * perCell_ - perGap_, rows_.length)};
    }

    RowDivisor rows_;
    int levels_;
    uint32_t cells_;
    uint32_t firstRoot_;
    uint32_t perCell_;
    uint32_t perGap_;
    Step* steps_;
    Key* tree_;
    Key* drawn_;
    Key* sorted_;
};

} // namespace cv::imgstats::gpu
