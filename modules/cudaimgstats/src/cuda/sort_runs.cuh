#pragma once

// A bucket of a long row is a run in each of the row's sorted tiles. Taken tile after tile, equal keys stay in their
// order.

#include "block_sorter.cuh"
#include "opencv2/imgstats/detail/sequence.hpp"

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

/** A block's bucket, in pieces that fit the sorter. As a rule that is one piece, but the splitters were drawn by
chance, and a bucket that turns out too large is cut at further elements. */
template <class Key>
class Bucket {
public:
    static size_t sharedBytes(uint32_t capacity, uint32_t tiles)
    {
        return capacity / kWarpSize * sizeof(Word) + tiles * sizeof(uint32_t);
    }

    __device__ Bucket(const Tiles& tiles, const KeyCodec<Key>& codec, const Sequence& keys, void* memory,
                      uint32_t capacity)
        : row(blockIdx.x / tiles.buckets), tiles_(tiles), codec_(codec), keys_(keys), capacity_(capacity),
          words_(static_cast<Word*>(memory)), shifts_(reinterpret_cast<uint32_t*>(words_ + capacity / kWarpSize))
    {
        if (threadIdx.x == 0)
            bounds() = {};
    }

    //! By the whole block. Finds the next piece, and returns its length and how many of the row come before it.
    __device__ __forceinline__ uint2 findPiece()
    {
        for (;;) {
            const uint2 piece = measure();
            if (piece.x <= capacity_) {
                countRuns();
                return piece;
            }
            __syncthreads();
            if (threadIdx.x == 0) {
                bounds().high = {codec_.encode(codec_.load(keys_.at(bounds().drawn))), bounds().drawn, true};
                ++bounds().draws;
            }
        }
    }

    //! By the whole block. Whether there is another piece.
    __device__ __forceinline__ bool advance()
    {
        if (!bounds().high.exists)
            return false;
        __syncthreads();
        if (threadIdx.x == 0) {
            bounds().low = bounds().high;
            bounds().high = {};
        }
        return true;
    }

    //! The tiles lie in scratch memory, which has no gaps.
    __device__ static bool isDirect() { return true; }
    __device__ static uint32_t first() { return 0; }
    __device__ uint32_t offsetOf(uint32_t slot) const { return indexOf(slot); }

    __device__ uint32_t indexOf(uint32_t slot) const
    {
        const Word word = words_[slot / kWarpSize];
        return slot + shifts_[word.lastRunBefore + __popc(word.starts << (~slot % kWarpSize))];
    }

    const uint32_t row;

private:
    //! Of 32 slots.
    struct alignas(8) Word {
        uint32_t starts; //!< A bit for each slot that starts a run.
        int lastRunBefore;
    };

    //! The last element of a piece.
    struct Bound {
        Key key;
        uint32_t index;
        bool exists;
    };

    struct Bounds {
        Bound low;
        Bound high;
        uint32_t drawn;
        uint32_t draws;
    };

    __device__ static Bounds& bounds()
    {
        __shared__ Bounds bounds;
        return bounds;
    }

    //! The first index in a run that is past the bound.
    __device__ uint32_t cut(uint32_t begin, uint32_t end, const Bound& bound) const
    {
#pragma unroll 1
        while (begin < end) {
            const uint32_t middle = begin + (end - begin) / 2;
            const Key key = codec_.encode(codec_.load(keys_.at(middle)));
            if (key < bound.key || (key == bound.key && middle <= bound.index))
                begin = middle + 1;
            else
                end = middle;
        }
        return begin;
    }

    __device__ __forceinline__ uint2 measure()
    {
        constexpr int kBits = Tiles::kLengthBits;
        constexpr uint32_t kMask = (1U << kBits) - 1;
        if (threadIdx.x < capacity_ / kWarpSize)
            words_[threadIdx.x].starts = 0;
        uint64_t sums = 0;
#pragma unroll 1
        for (uint32_t tile = threadIdx.x; tile - threadIdx.x < tiles_.perRow; tile += blockDim.x) {
            const uint32_t first = tiles_.firstOf(row, tile);
            uint32_t begin = first;
            uint32_t end = first;
            if (tile < tiles_.perRow) {
                const uint16_t* cuts = tiles_.cutsOf(row, tile) + (blockIdx.x - row * tiles_.buckets);
                begin += cuts[0];
                end += cuts[1];
            }
            __syncthreads();
            if (bounds().low.exists)
                begin = cut(begin, end, bounds().low);
            if (bounds().high.exists)
                end = cut(begin, end, bounds().high);
            const Prefix<uint64_t> prefix =
                sumAcrossBlock(uint64_t{end > begin} << 2 * kBits | uint64_t{begin - first} << kBits | (end - begin));
            const uint32_t slot = (sums + prefix.before) & kMask;
            if (end > begin && slot < capacity_) {
                shifts_[(sums + prefix.before) >> 2 * kBits] = begin - slot;
                atomicOr(&words_[slot / kWarpSize].starts, 1U << slot % kWarpSize);
                if (const uint32_t drawn = __umulhi(scramble(bounds().draws), capacity_) - slot; drawn < end - begin)
                    bounds().drawn = begin + drawn;
            }
            sums += prefix.total;
        }
        return {static_cast<uint32_t>(sums) & kMask, static_cast<uint32_t>(sums >> kBits) & kMask};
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

    const Tiles& tiles_;
    const KeyCodec<Key>& codec_;
    const Sequence& keys_;
    uint32_t capacity_;
    Word* words_;
    uint32_t* shifts_;
};

} // namespace cv::imgstats::gpu
