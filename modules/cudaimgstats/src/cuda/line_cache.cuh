#pragma once

#include "launch.cuh"

namespace cv::imgstats::gpu {

constexpr int kShortestCoherentRun = 4;

struct Request {
    uint32_t turn;   //!< Counts those of the warp.
    bool isCoherent; //!< Whether keys come in long runs, so that the lines are few and each deserves a slot at once.
};

/** Room in shared memory for the lines of a table that a block uses most. The L2 cache takes the atomics on one line
one at a time, so a busy line would hold up the whole device. A slot goes to the first line that asks for it twice in a
row. */
template <class Word, int kWordsPerKey>
class LineCache {
public:
    static constexpr int kLineBytes = 128;
    static constexpr uint32_t kLines = 128;
    static constexpr uint32_t kKeysPerLine = kLineBytes / (sizeof(Word) * kWordsPerKey);
    static constexpr uint32_t kWordsPerLine = kKeysPerLine * kWordsPerKey;

    //! The block must synchronise afterwards.
    __device__ void clear()
    {
        for (uint32_t i = threadIdx.x; i < kLines; i += blockDim.x)
            lines_[i] = 0;
        for (uint32_t i = threadIdx.x; i < sizeof words_ / sizeof(uint4); i += blockDim.x)
            reinterpret_cast<uint4*>(words_)[i] = {};
    }

    //! Where the key's words start, or -1 if it has no room.
    __device__ int claim(uint32_t key, Request when)
    {
        // Neighbouring lines never collide, and those a power of two apart seldom.
        const uint32_t line = key / kKeysPerLine;
        const uint32_t slot = (line + line / kLines * 37) % kLines;
        // A later request replaces an earlier one, and none replaces an owner.
        const uint32_t request = ((when.turn + 1) << 21 | warpInBlock() << 16 | (line / kLines & kNameBits)) & ~kOwned;
        uint32_t holder = atomicMax(lines_ + slot, request);
        const bool isSecond = holder != 0 && holder != request && ((holder ^ request) & kNameBits) == 0;
        if (holder < kOwned && (when.isCoherent || isSecond)) {
            // One try: a loop would keep the compiler from seeing that the warp stays together.
            const uint32_t expected = ::max(holder, request);
            holder = atomicCAS(lines_ + slot, expected, kOwned | line);
            holder = holder == expected ? kOwned | line : holder;
        }
        return holder == (kOwned | line) ? static_cast<int>(slot * kWordsPerLine + key % kKeysPerLine * kWordsPerKey)
                                         : -1;
    }

    __device__ Word& operator[](int place) { return words_[place]; }

    //! By the whole block. Calls `visit(word, its index in the table)` for each word that is not 0.
    template <class Visit>
    __device__ __forceinline__ void forEachUsed(Visit visit)
    {
        // Each warp has a share of the slots, and visits only the taken ones.
        const uint32_t warps = blockDim.x / kWarpSize;
        const uint32_t ownSlot = laneInWarp() * warps + warpInBlock();
        const uint32_t ownLine = ownSlot < kLines ? lines_[ownSlot] : 0;
#pragma unroll 2
        for (uint32_t taken = __ballot_sync(kAllLanes, ownLine >= kOwned); taken != 0; taken &= taken - 1) {
            const int owner = __ffs(static_cast<int>(taken)) - 1;
            const uint32_t line = __shfl_sync(kAllLanes, ownLine, owner) - kOwned;
            Word* words = words_ + (owner * warps + warpInBlock()) * kWordsPerLine;
            if (laneInWarp() < kWordsPerLine && words[laneInWarp()] != 0)
                visit(words[laneInWarp()], int64_t{line} * kWordsPerLine + laneInWarp());
        }
    }

private:
    static constexpr uint32_t kOwned = 1U << 31;
    static constexpr uint32_t kNameBits = 0xFFFF;

    alignas(sizeof(uint4)) Word words_[kLines * kWordsPerLine];
    uint32_t lines_[kLines]; //!< The owner of each slot, or else the latest request for it.
};

} // namespace cv::imgstats::gpu
