#pragma once

// A bucket of a long row is a run in each of the row's sorted tiles. Taken tile after tile, equal keys stay in their
// order.

#include "sort_pieces.cuh"

namespace cv::imgstats::gpu {

//! How rows are cut into tiles, and the tiles into runs.
struct Tiles {
    //! So that the sums of a bucket fit one word.
    static constexpr int kLengthBits = 26;
    static constexpr uint32_t kMostPerRow = 4095;

    uint32_t rowLength;
    uint32_t length;
    uint32_t perRow;
    uint32_t buckets;
    uint16_t* cuts; //!< For each tile, where each bucket starts and the last ends.

    __device__ uint32_t firstOf(uint32_t row, uint32_t tile) const { return row * rowLength + tile * length; }
    __device__ uint16_t* cutsOf(uint32_t row, uint32_t tile) const
    {
        return cuts + (size_t{row} * perRow + tile) * (buckets + 1);
    }
};

template <class Key>
class Runs {
public:
    static size_t sharedBytes(uint32_t capacity, uint32_t tiles)
    {
        return capacity / kWarpSize * sizeof(Word) + tiles * sizeof(uint32_t);
    }

    __device__ Runs(const Transfer<Key>& transfer, const Tiles& tiles, void* memory, uint32_t capacity)
        : transfer_(transfer), tiles_(tiles), row_(blockIdx.x / tiles.buckets), capacity_(capacity),
          words_(static_cast<Word*>(memory)), shifts_(reinterpret_cast<uint32_t*>(words_ + capacity / kWarpSize))
    {}

    __device__ __forceinline__ Piece locate(const Bound<Key>& low, const Bound<Key>& high)
    {
        constexpr int kBits = Tiles::kLengthBits;
        constexpr uint32_t kMask = (1U << kBits) - 1;
        if (threadIdx.x < capacity_ / kWarpSize)
            words_[threadIdx.x].starts = 0;
        uint64_t sums = 0;
#pragma unroll 1
        for (uint32_t tile = threadIdx.x; tile - threadIdx.x < tiles_.perRow; tile += blockDim.x) {
            const uint32_t first = tiles_.firstOf(row_, tile);
            uint32_t begin = first;
            uint32_t end = first;
            if (tile < tiles_.perRow) {
                const uint16_t* cuts = tiles_.cutsOf(row_, tile) + (blockIdx.x - row_ * tiles_.buckets);
                begin += cuts[0];
                end += cuts[1];
            }
            __syncthreads();
            if (low.exists)
                begin = cut(begin, end, low);
            if (high.exists)
                end = cut(begin, end, high);
            const Prefix<uint64_t> prefix =
                sumAcrossBlock(uint64_t{end > begin} << 2 * kBits | uint64_t{begin - first} << kBits | (end - begin));
            const uint32_t slot = (sums + prefix.before) & kMask;
            if (end > begin && slot < capacity_) {
                shifts_[(sums + prefix.before) >> 2 * kBits] = begin - slot;
                atomicOr(&words_[slot / kWarpSize].starts, 1U << slot % kWarpSize);
            }
            sums += prefix.total;
        }
        countRuns();
        return {static_cast<uint32_t>(sums) & kMask, static_cast<uint32_t>(sums >> kBits) & kMask};
    }

    //! The tiles lie in scratch memory, which has no gaps.
    __device__ static Sequence::Even evenIn(const Sequence& array, uint32_t count) { return array.evenFrom(0, count); }
    __device__ uint32_t offsetOf(uint32_t slot) const { return indexOf(slot); }

    __device__ uint32_t indexOf(uint32_t slot) const
    {
        const Word word = words_[slot / kWarpSize];
        return slot + shifts_[word.lastRunBefore + __popc(word.starts << (~slot % kWarpSize))];
    }

private:
    //! Of 32 slots.
    struct alignas(8) Word {
        uint32_t starts; //!< A bit for each slot that starts a run.
        int lastRunBefore;
    };

    //! The first index in a run that is past the bound.
    __device__ uint32_t cut(uint32_t begin, uint32_t end, const Bound<Key>& bound) const
    {
#pragma unroll 1
        while (begin < end) {
            const uint32_t middle = begin + (end - begin) / 2;
            if (bound.follows(transfer_.keyAt(middle), middle))
                begin = middle + 1;
            else
                end = middle;
        }
        return begin;
    }

    __device__ __forceinline__ void countRuns()
    {
        const bool hasWord = threadIdx.x < capacity_ / kWarpSize;
        __syncthreads();
        const uint32_t before = sumAcrossBlock<uint32_t>(hasWord ? __popc(words_[threadIdx.x].starts) : 0).before;
        if (hasWord)
            words_[threadIdx.x].lastRunBefore = static_cast<int>(before) - 1;
        __syncthreads();
    }

    const Transfer<Key>& transfer_;
    const Tiles& tiles_;
    uint32_t row_;
    uint32_t capacity_;
    Word* words_;
    uint32_t* shifts_;
};

} // namespace cv::imgstats::gpu
