#pragma once

// In a row of only a few buckets, a block finds its own sooner by looking at every key than by waiting for sorted
// tiles.

#include "sort_pieces.cuh"
#include "sort_samples.cuh"

namespace cv::imgstats::gpu {

template <class Key>
class Sieve {
public:
    using Offset = uint16_t;
    static constexpr uint32_t kLongestRow = 1 << 16;

    //! `staged` has room for twice `capacity` keys, and `offsets` for `capacity`.
    __device__ Sieve(const Transfer<Key>& transfer, const Splitters& splitters, uint32_t buckets, Key* staged,
                     void* offsets, uint32_t capacity)
        : transfer_(transfer), splitters_(splitters), buckets_(buckets), first_(blockIdx.x / buckets * length()),
          capacity_(capacity), staged_(staged), offsets_(static_cast<Offset*>(offsets))
    {}

    __device__ __forceinline__ Piece locate(const Bound<Key>& low, const Bound<Key>& high)
    {
        __syncthreads();
        const uint32_t bucket = blockIdx.x % buckets_;
        const Bound<Key> from = low.exists ? low : (bucket > 0 ? startOf(blockIdx.x) : Bound<Key>{});
        const Bound<Key> to =
            high.exists ? high : (bucket + 1 < buckets_ ? startOf(blockIdx.x + 1) : Bound<Key>{~Key{0}, UINT32_MAX});
        const uint32_t most = ::min(2 * capacity_, kMostPerThread * blockDim.x);
        Piece piece{};
#pragma unroll 1
        for (uint32_t start = 0; start < length(); start += most) {
            const uint32_t count = ::min(most, length() - start);
            stage(Consecutive{first_ + start}, count, transfer_.keys.from, transfer_.codec, staged_);
            __pipeline_wait_prior(0);
            __syncthreads();
            const auto [begin, end] = shareOfThread(count);
            const Verdicts verdicts = judge(staged_ + begin, first_ + start + begin, end - begin, from, to);
            const Prefix<uint32_t> prefix =
                sumAcrossBlock<uint32_t>(__popc(verdicts.before) << 16 | __popc(verdicts.inside));
            uint32_t slot = piece.count + (prefix.before & 0xFFFF);
#pragma unroll 1
            for (uint32_t left = verdicts.inside; left != 0 && slot < capacity_; left &= left - 1)
                offsets_[slot++] = static_cast<Offset>(start + begin + __ffs(static_cast<int>(left)) - 1);
            piece = {piece.count + (prefix.total & 0xFFFF), piece.before + (prefix.total >> 16)};
        }
        __syncthreads();
        return piece;
    }

    __device__ Sequence::Even evenIn(const Sequence& array, uint32_t /*count*/) const
    {
        return array.evenFrom(first_, length());
    }
    __device__ uint32_t offsetOf(uint32_t slot) const { return offsets_[slot]; }
    __device__ uint32_t indexOf(uint32_t slot) const { return first_ + offsetOf(slot); }

private:
    static constexpr uint32_t kMostPerThread = 31;

    //! A bit for each of a thread's keys.
    struct Verdicts {
        uint32_t before;
        uint32_t inside;
    };

    __device__ uint32_t length() const { return splitters_.sample.fullLength; }

    __device__ Bound<Key> startOf(uint32_t splitter) const
    {
        return {splitters_.keyAt(transfer_.codec, splitter), first_ + splitters_.indexInRow(splitter), true};
    }

    __device__ __forceinline__ Verdicts judge(const Key* bits, uint32_t firstIndex, uint32_t count,
                                              const Bound<Key>& from, const Bound<Key>& to) const
    {
        uint32_t before = 0;
        uint32_t beforeEnd = 0;
        transfer_.codec.specialise([&](const KeyCodec<Key>& codec) {
#pragma unroll 4
            for (int i = static_cast<int>(count) - 1; i >= 0; --i) {
                const Key key = codec.encode(bits[i]);
                before += before;
                beforeEnd += beforeEnd;
                increaseIf(from.follows(key, firstIndex + i), before);
                increaseIf(to.follows(key, firstIndex + i), beforeEnd);
            }
        });
        return {before, beforeEnd & ~before};
    }

    const Transfer<Key>& transfer_;
    const Splitters& splitters_;
    uint32_t buckets_;
    uint32_t first_;
    uint32_t capacity_;
    Key* staged_;
    Offset* offsets_;
};

} // namespace cv::imgstats::gpu
