#pragma once

// Sorts a block's keys stably, as one row or several of equal length. Each key is counted into a bin, and then ranked
// among the few others there.

#include "block.cuh"
#include "opencv2/imgstats/detail/sort_key.hpp"
#include "sort_bins.cuh"

namespace cv::imgstats::gpu {

template <class Key>
class BlockSorter {
public:
    static constexpr int kMostPerThread = sizeof(Key) == 4 ? 16 : 12;

    struct alignas(sizeof(Key) == 4 ? 8 : 4) Entry {
        uint32_t binAndSlot;
        uint32_t keyWords[sizeof(Key) / 4];

        __device__ Key key() const
        {
            return std::bit_cast<Key>(*reinterpret_cast<const std::array<uint32_t, sizeof(Key) / 4>*>(keyWords));
        }
        __device__ uint32_t slot() const { return binAndSlot & 0xFFFF; }

        __device__ static Entry of(Key key, uint32_t binAndSlot)
        {
            Entry entry{binAndSlot, {}};
            memcpy(entry.keyWords, &key, sizeof key);
            return entry;
        }

        //! Within a bin.
        __device__ bool precedes(const Entry& other) const
        {
            return comesFirst(key(), binAndSlot, other.key(), other.binAndSlot);
        }
    };

    static constexpr size_t kBytesPerSlot = sizeof(Entry) + sizeof(uint32_t) + sizeof(uint16_t);
    static constexpr size_t kSpareBytes = 16;

    __host__ __device__ static size_t bytesFor(uint32_t capacity) { return capacity * kBytesPerSlot + kSpareBytes; }

    //! `capacity` is a multiple of 32.
    __device__ BlockSorter(void* memory, uint32_t capacity)
        : capacity_(capacity), entries_(static_cast<Entry*>(memory)),
          counters_(reinterpret_cast<uint32_t*>(entries_ + capacity)),
          order_(reinterpret_cast<uint16_t*>(counters_ + capacity + kSpareBytes / 4))
    {}

    //! Where the bits of the keys are put for a sort.
    __device__ Key* stagedBits() const { return reinterpret_cast<Key*>(entries_); }

    //! `range` holds the keys of a single row, or is empty. Returns whether the codec loses the bits of any. Ends with
    //! a barrier.
    __device__ __forceinline__ bool sort(const KeyCodec<Key>& codec, uint32_t count, RowDivisor rows,
                                         Interval<Key> range)
    {
        const Key* bits = stagedBits();
        Key keys[kMostPerThread] = {};
        uint32_t places[kMostPerThread];
        bool losesBits = false;
        clearCounters(count);
        codec.specialise([&](const KeyCodec<Key>& known) {
            forEachBatch(count, [&](int first, uint32_t slot) {
#pragma unroll
                for (int i = 0; i < kSortBatch; ++i) {
                    const Key own = bits[::min(slot + i * kWarpSize, count - 1)];
                    losesBits |= known.loses(own);
                    keys[first + i] = known.encode(own);
                }
            });
        });

        if (range.lo == range.hi) {
            losesBits = __syncthreads_or(losesBits) != 0;
            keepOrder(range.lo, count);
            return losesBits;
        }

        const EvenBins<Key> even(range, count);
        uint32_t bins = even.total();
        const bool triesEven = !range.empty() && range.hi - range.lo > count / 4;
        if (!triesEven || __syncthreads_or(countInto(even, count, keys, places) > kMostInEvenBin) != 0) {
            if (triesEven)
                clearCounters(count);
            const SampledBins<Key> sampled(stagedBits() + capacity_, order_, count, rows);
            sampled.shape([&](uint32_t slot) { return codec.encode(bits[slot]); });
            __syncthreads();
            countInto(sampled, count, keys, places);
            bins = sampled.total();
        }
        losesBits = __syncthreads_or(losesBits) != 0;
        turnCountsIntoStarts(bins / 2 + 1);

        forEachBatch(count, [&](int first, uint32_t slot) {
#pragma unroll
            for (int i = 0; i < kSortBatch; ++i) {
                const uint32_t place = places[first + i];
                const uint32_t position = startOf(place >> 16) + (place & 0xFFFF);
                if (slot + i * kWarpSize < count)
                    entries_[position] = Entry::of(keys[first + i], __byte_perm(slot + i * kWarpSize, place, 0x7610));
            }
        });
        __syncthreads();
        rankWithinBins(count);
        __syncthreads();
        return losesBits;
    }

    __device__ Entry operator[](uint32_t rank) const { return entries_[order_[rank]]; }

    //! A word for each slot, free after the sort.
    __device__ uint32_t* spareWords() const { return counters_; }

private:
    static constexpr uint32_t kMostInEvenBin = 24;
    //! Repeats of a key that the sample missed share a bin. They are compared so many at a time.
    static constexpr int kCrowd = 8;

    //! Calls `visit(index of the batch's first item, its slot)`. Unrolled, so that items can stay in registers.
    template <class Visit>
    __device__ __forceinline__ static void forEachBatch(uint32_t count, Visit visit)
    {
#pragma unroll
        for (int first = 0; first < kMostPerThread; first += kSortBatch)
            if (const uint32_t slot = first * blockDim.x + firstOfBatch(); slot < count)
                visit(first, slot);
    }

    //! Ends with a barrier.
    __device__ __forceinline__ void clearCounters(uint32_t count)
    {
#pragma unroll 1
        for (uint32_t i = threadIdx.x; i <= count / 4; i += blockDim.x)
            reinterpret_cast<uint4*>(counters_)[i] = {};
        __syncthreads();
    }

    //! A place is a bin, above the number that came to it earlier. Returns the highest such number. Two counters share
    //! a word.
    template <class Bins>
    __device__ __forceinline__ uint32_t countInto(const Bins& bins, uint32_t count, const Key* keys, uint32_t* places)
    {
        uint32_t most = 0;
        // Places left unset would stay alive through a second count, and spill.
#pragma unroll
        for (int i = 0; i < kMostPerThread; ++i)
            places[i] = 0;
        forEachBatch(count, [&](int first, uint32_t slot) {
            uint32_t slots[kSortBatch];
#pragma unroll
            for (int i = 0; i < kSortBatch; ++i)
                slots[i] = ::min(slot + i * kWarpSize, count - 1);
            bins.find(keys + first, slots, places + first);
#pragma unroll
            for (int i = 0; i < kSortBatch; ++i) {
                uint32_t& place = places[first + i];
                const uint32_t one = __funnelshift_l(0, slot + i * kWarpSize < count ? 1 : 0, place * 16);
                const uint32_t before = __funnelshift_r(atomicAdd(counters_ + place / 2, one), 0, place * 16);
                most = ::max(most, before & 0xFFFF);
                place = __byte_perm(before, place, 0x5410);
            }
        });
        return most;
    }

    //! Ends with a barrier.
    __device__ __forceinline__ void keepOrder(Key key, uint32_t count)
    {
#pragma unroll 1
        for (uint32_t slot = threadIdx.x; slot < count; slot += blockDim.x) {
            entries_[slot] = Entry::of(key, slot);
            order_[slot] = static_cast<uint16_t>(slot);
        }
        __syncthreads();
    }

    __device__ uint32_t startOf(uint32_t bin) const { return reinterpret_cast<const uint16_t*>(counters_)[bin]; }

    __device__ __forceinline__ void turnCountsIntoStarts(uint32_t words)
    {
        const auto [begin, end] = shareOfThread(words);
        uint32_t pairs = 0;
#pragma unroll 4
        for (uint32_t i = begin; i < end; ++i)
            pairs += counters_[i];
        uint32_t start = sumAcrossBlock(pairs * 0x10001 >> 16).before;
#pragma unroll 4
        for (uint32_t i = begin; i < end; ++i) {
            const uint32_t pair = counters_[i];
            counters_[i] = start * 0x10001 + (pair << 16);
            start += pair * 0x10001 >> 16;
        }
        __syncthreads();
    }

    __device__ __forceinline__ void rankWithinBins(uint32_t count)
    {
#pragma unroll 1
        for (uint32_t position = threadIdx.x; position < count; position += blockDim.x) {
            const Entry own = entries_[position];
            uint32_t rank = startOf(own.binAndSlot >> 16);
            const Entry* other = entries_ + rank;
            const Entry* end = entries_ + startOf((own.binAndSlot >> 16) + 1);
#pragma unroll 1
            for (; other + kCrowd < end; other += kCrowd) {
#pragma unroll
                for (int i = 0; i < kCrowd; ++i)
                    increaseIf(other[i].precedes(own), rank);
            }
#pragma unroll 1
            do {
                const Entry first = other[0];
                const Entry second = other[1];
                other += 2;
                increaseIf(first.precedes(own), rank);
                increaseIf((other <= end) & second.precedes(own), rank);
            } while (other < end);
            order_[rank] = static_cast<uint16_t>(position);
        }
    }

    uint32_t capacity_;
    Entry* entries_;
    uint32_t* counters_;
    uint16_t* order_;
};

} // namespace cv::imgstats::gpu
