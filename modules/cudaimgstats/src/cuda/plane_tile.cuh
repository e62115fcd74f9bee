#pragma once

// A tile of columns as bit planes in shared memory, and how a block fills it.

#include "bit_planes.cuh"
#include "launch.cuh"
#include "median.hpp"

namespace cv::imgstats::gpu {

//! How wide a thread's loads are. The wide kinds need aligned memory and plain access.
enum class Loads : uint8_t {
    kSamples,
    kRuns,   //!< Four neighbouring 32-bit samples of one column.
    kColumns //!< A word of 8- or 16-bit samples of neighbouring columns.
};

/** A slice is the planes of 32 samples of a column, and which of them are valid. The full slices interleave, so that
neighbouring threads read neighbouring memory. What is left over makes one more slice, of the column's last 32 samples.
No load then needs a test for the end of the column. */
struct TileShape {
    uint32_t length;
    int fullSlices;
    int slices;
    int width; //!< In columns.
    //! In words. Both are an odd number of 16-byte vectors, which spreads vector accesses over all banks.
    int sliceLength;
    int rowLength;
    Loads loads;
    bool columnsFirst;    //!< Whether neighbouring threads load neighbouring columns, or neighbouring slices.
    SmallDivisor fastest; //!< How many of those there are.
    int tasks;            //!< How many loads of 32 items fill the tile.
    int prefetchLead;     //!< In columns; 0 for none.

    size_t bytes() const { return sizeof(uint32_t) * slices * rowLength; }
    __device__ int offsetOf(int slice, int place) const { return slice * rowLength + place * sliceLength; }

    __device__ uint32_t run() const { return loads == Loads::kRuns ? 4 : 1; }
    __device__ uint32_t firstOf(int slice) const { return slice < fullSlices ? slice * run() : length - 32; }
    __device__ uint32_t strideOf(int slice) const { return slice < fullSlices ? fullSlices : 1; }

    __device__ uint32_t sampleAt(int slice, uint32_t bit) const
    {
        return firstOf(slice) + (bit & ~(run() - 1)) * strideOf(slice) + (bit & (run() - 1));
    }

    //! The samples of a slice that no other slice has.
    __device__ uint32_t ownBits(int slice) const { return slice < fullSlices ? ~0U : ~0U << (32 - length % 32); }
};

template <int kBits>
__device__ __forceinline__ void storeSlice(uint32_t* planes, uint32_t present, const Encoding& encoding,
                                           uint32_t* slice)
{
    slice[kBits] = present & toKeyPlanes<kBits>(planes, encoding);
#pragma unroll
    for (int b = 0; b < kBits; b += 4)
        *reinterpret_cast<uint4*>(slice + b) = {planes[b], planes[b + 1], planes[b + 2], planes[b + 3]};
}

//! Fills one slice of a column, or with Loads::kColumns of each of a word's columns.
template <class Bits, Access kAccess>
__device__ __forceinline__ void loadSlice(const Columns& columns, const Encoding& encoding, const TileShape& shape,
                                          int64_t index, int slice, uint32_t* dst)
{
    constexpr int kBits = kKeyBits<Bits>;
    constexpr bool kPlain = kAccess == Access::kPlain;
    const uint32_t first = shape.firstOf(slice);
    const uint32_t stride = shape.strideOf(slice);
    const Column<kAccess> column(columns, index);
    uint32_t present = shape.ownBits(slice) & column.unmasked(first, stride, 32);
    if (columns.filled != nullptr)
        present &= lowestBits(countBelow(*columns.filled, first, stride));

    if constexpr (kPlain && kBits < 32) {
        if (shape.loads == Loads::kColumns) {
            uint32_t words[32];
            column.samples.template load<uint32_t>(first, stride, 32, words);
            transposeBits<32>(words);
#pragma unroll
            for (int i = 0; i < 32 / kBits; ++i)
                storeSlice<kBits>(words + i * kBits, present, encoding, dst + i * shape.sliceLength);
            return;
        }
    }

    Key<Bits> samples[32];
    if (kPlain && kBits == 32 && shape.loads == Loads::kRuns) {
        uint4 runs[8];
        column.samples.template load<uint4>(first, 4 * stride, 8, runs);
        memcpy(samples, runs, sizeof runs);
    } else {
        column.samples.template load<Bits>(first, stride, 32, samples);
    }
    uint32_t planes[kBits];
    toPlanes(samples, planes);
    storeSlice<kBits>(planes, present, encoding, dst);
}

//! Columns past the last are left as they are.
template <class Bits, Access kAccess>
__device__ __forceinline__ void loadTile(const Columns& columns, const Encoding& encoding, const TileShape& shape,
                                         int64_t firstColumn, int width, uint32_t* tile)
{
    const uint32_t columnsPerLoad = sizeof(Bits) < 4 && shape.loads == Loads::kColumns ? 4 / sizeof(Bits) : 1;
#pragma unroll 1
    for (uint32_t task = threadIdx.x; task < shape.tasks; task += blockDim.x) {
        const uint32_t slow = shape.fastest.divide(task);
        const uint32_t fast = task - slow * shape.fastest.value;
        const int slice = shape.columnsFirst ? slow : fast;
        const int place = shape.columnsFirst ? fast * columnsPerLoad : slow;
        if (place < width)
            loadSlice<Bits, kAccess>(columns, encoding, shape, firstColumn + place, slice,
                                     tile + shape.offsetOf(slice, place));
    }
}

//! Asks the L2 cache for a tile of contiguous columns.
template <class Bits>
__device__ __forceinline__ void prefetchTile(const Columns& columns, const TileShape& shape, int64_t firstColumn)
{
    constexpr uint32_t kPerLine = 128 / sizeof(Bits);
    constexpr uint32_t kLanes = 8;
    if (firstColumn + shape.width > columns.count)
        return;
#pragma unroll 1
    for (uint32_t place = threadIdx.x / kLanes; place < shape.width; place += blockDim.x / kLanes) {
        const Track<Access::kPlain> track(columns.samples, firstColumn + place);
#pragma unroll 1
        for (uint32_t k = threadIdx.x % kLanes * kPerLine; k < shape.length; k += kLanes * kPerLine)
            asm volatile("prefetch.global.L2 [%0];" ::"l"(track.at<const Bits>(k)));
    }
}

} // namespace cv::imgstats::gpu
