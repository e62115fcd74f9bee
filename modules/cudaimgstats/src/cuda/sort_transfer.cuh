#pragma once

// Brings a block's keys to its sorter, and takes them and their cargo to their places. Each move has a loop for evenly
// spaced elements, in a few instructions, and one for any.
//
// A source gives the index of a slot in the input by `indexOf(slot)`. If `evenIn(array, count)` has data, the
// slot's element is at `offsetOf(slot)` in that.

#include <cuda_pipeline.h>

#include "block_sorter.cuh"
#include "sort.hpp"

namespace cv::imgstats::gpu {

//! What a kernel reads and writes.
template <class Key>
struct Transfer {
    KeyCodec<Key> codec;
    Cargo keys;
    int words;
    Cargo cargo[Sorting::kMostWords];

    __device__ Key keyAt(uint32_t index) const { return codec.encode(codec.load(keys.from.at(index))); }
};

//! The outputs have every `stride`-th of the first `kept` of each row.
struct Selection {
    uint32_t kept;
    Divisor stride;
    uint32_t outputLength;
    bool isAll;

    static Selection of(uint32_t length, uint32_t kept, uint32_t stride = 1)
    {
        kept = kept > 0 ? kept : length;
        return {kept, Divisor(stride), ceilDiv(kept, stride), kept == length && stride == 1};
    }
};

//! Where the ranks of a block go: they follow on from `offset` in `firstRow`.
struct Destination {
    const Selection& selection;
    uint32_t firstRow;
    uint32_t offset;
    RowDivisor rows;
};

//! Starts a copy to shared memory. Waiting for the pipeline and a barrier complete it.
template <class Source, class Bits>
__device__ __forceinline__ void stage(const Source& source, uint32_t count, const Sequence& array,
                                      const KeyCodec<Bits>& codec, Bits* staged)
{
    const Sequence::Even even = codec.bytes == sizeof(Bits) ? source.evenIn(array, count) : Sequence::Even{};
    if (even.data != nullptr) {
#pragma unroll 1
        for (uint32_t slot = firstOfBatch(); slot < count; slot += kSortBatch * blockDim.x) {
            uint32_t offsets[kSortBatch];
#pragma unroll
            for (int i = 0; i < kSortBatch; ++i)
                offsets[i] = source.offsetOf(::min(slot + i * kWarpSize, count - 1));
#pragma unroll
            for (int i = 0; i < kSortBatch; ++i)
                if (slot + i * kWarpSize < count)
                    __pipeline_memcpy_async(staged + slot + i * kWarpSize, even.at(offsets[i]), sizeof(Bits));
        }
        __pipeline_commit();
        return;
    }
#pragma unroll 1
    for (uint32_t first = threadIdx.x; first < count; first += kSortBatch * blockDim.x) {
        const uint8_t* addresses[kSortBatch];
#pragma unroll
        for (int i = 0; i < kSortBatch; ++i)
            addresses[i] = array.at(source.indexOf(::min(first + i * blockDim.x, count - 1)));
        Bits bits[kSortBatch] = {};
        codec.loadAll(addresses, bits);
#pragma unroll
        for (int i = 0; i < kSortBatch; ++i)
            if (first + i * blockDim.x < count)
                staged[first + i * blockDim.x] = bits[i];
    }
}

template <class Key, class Source>
class BlockTransfer {
public:
    __device__ BlockTransfer(const Transfer<Key>& transfer, const Source& source, BlockSorter<Key>& sorter,
                             uint32_t count)
        : transfer_(transfer), source_(source), sorter_(sorter), count_(count)
    {}

    __device__ __forceinline__ void sort(RowDivisor rows, Interval<Key> range)
    {
        stage(source_, count_, transfer_.keys.from, transfer_.codec, sorter_.stagedBits());
        __pipeline_wait_prior(0);
        losesBits_ = sorter_.sort(transfer_.codec, count_, rows, range);
    }

    //! `firstIndex` is that of offset 0 in its row.
    __device__ __forceinline__ void deliver(const Destination& destination, uint32_t firstIndex) const
    {
        const KeyCodec<uint32_t> word;
        const uint32_t* words = sorter_.spareWords();
#pragma unroll 1
        for (int i = 0; i < ::max(transfer_.words, 1); ++i) {
            const Cargo& cargo = transfer_.cargo[i];
            if (i > 0)
                __syncthreads();
            // Reading it by rank from global memory would take a sector for each word.
            if (cargo.from.given())
                stage(source_, count_, cargo.from, word, sorter_.spareWords());
            if (i == 0 && transfer_.keys.to.given())
                deliverKeys(destination);
            if (cargo.from.given()) {
                __pipeline_wait_prior(0);
                __syncthreads();
                put(destination, cargo.to, word, [&](uint32_t rank) { return words[sorter_[rank].slot()]; });
            } else if (cargo.to.given()) {
                put(destination, cargo.to, word, [&](uint32_t rank) {
                    return firstIndex + source_.offsetOf(sorter_[rank].slot()) -
                           destination.rows.rowOf(rank) * destination.rows.length;
                });
            }
        }
    }

private:
    template <class Bits, class BitsAt>
    __device__ __forceinline__ void put(const Destination& destination, const Sequence& array,
                                        const KeyCodec<Bits>& codec, BitsAt bitsAt) const
    {
        const Selection& selection = destination.selection;
        const uint32_t first = destination.firstRow * selection.outputLength + destination.offset;
        const Sequence::Even even =
            selection.isAll && codec.bytes == sizeof(Bits) ? array.evenFrom(first, count_) : Sequence::Even{};
        if (even.data != nullptr) {
#pragma unroll 1
            for (uint32_t rank = firstOfBatch(); rank < count_; rank += kSortBatch * blockDim.x) {
                Bits bits[kSortBatch];
#pragma unroll
                for (int i = 0; i < kSortBatch; ++i)
                    bits[i] = bitsAt(::min(rank + i * kWarpSize, count_ - 1));
#pragma unroll
                for (int i = 0; i < kSortBatch; ++i)
                    if (rank + i * kWarpSize < count_)
                        __stwb(reinterpret_cast<Bits*>(even.at(rank + i * kWarpSize)), bits[i]);
            }
            return;
        }
#pragma unroll 1
        for (uint32_t rank = threadIdx.x; rank < count_; rank += blockDim.x) {
            const uint32_t row = destination.rows.rowOf(rank);
            const uint32_t inRow = destination.offset + rank - row * destination.rows.length;
            const uint32_t place = selection.stride.divide(inRow);
            if (inRow < selection.kept && place * static_cast<uint32_t>(selection.stride.value()) == inRow)
                codec.store(array.at((destination.firstRow + row) * selection.outputLength + place), bitsAt(rank));
        }
    }

    __device__ __forceinline__ void deliverKeys(const Destination& destination) const
    {
        const Cargo& keys = transfer_.keys;
        if (losesBits_) {
            const KeyCodec<Key>& codec = transfer_.codec;
            return put(destination, keys.to, codec, [&](uint32_t rank) {
                const auto entry = sorter_[rank];
                return codec.isShared(entry.key()) ? codec.load(keys.from.at(source_.indexOf(entry.slot())))
                                                   : codec.decode(entry.key());
            });
        }
        transfer_.codec.specialise([&](const KeyCodec<Key>& codec) {
            put(destination, keys.to, codec, [&](uint32_t rank) { return codec.decode(sorter_[rank].key()); });
        });
    }

    const Transfer<Key>& transfer_;
    const Source& source_;
    BlockSorter<Key>& sorter_;
    uint32_t count_;
    bool losesBits_ = false;
};

} // namespace cv::imgstats::gpu
