#pragma once

// The steps of radix selection: count the next digit of the samples that still match, then pick the digit of the rank.

#include <cub/warp/warp_scan.cuh>

#include "launch.cuh"
#include "median.hpp"
#include "opencv2/imgstats/detail/ordered_key.hpp"

namespace cv::imgstats::gpu::radix {

constexpr int kThreads = 512;

//! As atomics take it.
template <class T>
using AtomicKey = std::conditional_t<sizeof(T) == 8, unsigned long long, uint32_t>;

//! For one quantile of one column.
template <class T>
struct Search {
    Key<T> prefix; //!< The digits found so far.
    uint32_t rank; //!< Among the keys that start with them.
    uint32_t valid;
    AtomicKey<T> notAbove; //!< From the last pass: the inverse of the least key past those that match, or 0.
};

//! How a batch of columns is dealt to blocks: a chunk of each of a group of neighbouring columns, for one quantile.
struct Division {
    int64_t firstColumn;
    int columnCount;
    int groupWidth;
    int groups;
    int quantiles;
    uint32_t chunkLength;
};

//! A block's part of a Division, and a thread's part of that.
struct Share {
    int quantile;
    int64_t firstColumn;
    int width;
    int firstSearch;
    bool isFirstChunk;
    int place;
    uint32_t begin;
    uint32_t stride;
    uint32_t end;

    __device__ Share(const Columns& columns, const Division& division)
    {
        // Blocks that read the same or neighbouring memory run together.
        quantile = blockIdx.x % division.quantiles;
        const int skipped = blockIdx.x / division.quantiles % division.groups * division.groupWidth;
        const uint32_t chunkStart = blockIdx.x / division.quantiles / division.groups * division.chunkLength;
        firstColumn = division.firstColumn + skipped;
        width = ::min(division.groupWidth, division.columnCount - skipped);
        firstSearch = quantile * division.columnCount + skipped;
        isFirstChunk = chunkStart == 0;

        const uint32_t length = columns.filledLength();
        const uint32_t inChunk = length > chunkStart ? ::min(length - chunkStart, division.chunkLength) : 0;
        const uint32_t lane = threadIdx.x / width;
        place = threadIdx.x % width;
        stride = kThreads / width;
        begin = chunkStart + lane;
        end = lane < ::min(stride, inChunk) ? chunkStart + inChunk : 0;
    }

    //! Calls `visit(k, key, valid)`.
    template <class T, Access kAccess, class Visit>
    __device__ void forEachKey(const Columns& columns, Visit visit) const
    {
        Column<kAccess>(columns, firstColumn + place)
            .template forEach<T, sizeof(T) == 8 ? 8 : 16>(begin, stride, end, [&](uint32_t k, T sample, bool valid) {
                visit(k, toKey(withoutNegativeZero(sample)), valid);
            });
    }
};

struct Digit {
    int shift;
    int bits;

    __device__ uint32_t bins() const { return 1U << bits; }
};

//! `counts` has one more bin, which takes all other samples since that is cheaper than a branch.
template <class T, Access kAccess>
__device__ void countDigits(const Columns& columns, const Share& share, Digit digit, Search<T>& search,
                            uint32_t* counts)
{
    const uint32_t bins = digit.bins();
    const Key<T> base = search.prefix << digit.bits;
    Key<T> above = ~Key<T>{0};
    share.forEachKey<T, kAccess>(columns, [&](uint32_t /*k*/, Key<T> key, bool valid) {
        // Keys below the prefix wrap round, and so lose to any above it. What is not valid counts as just below.
        const Key<T> bin = valid ? (key >> digit.shift) - base : ~Key<T>{0};
        atomicAdd(counts + static_cast<uint32_t>(::min(bin, Key<T>{bins})), 1U);
        above = ::min(above, bin - bins);
    });
    if (digit.shift == 0 && above < ~base - (bins - 1))
        atomicMax(&search.notAbove, ~(base + bins + above));
}

//! A warp's view of a histogram in shared memory. Each lane sums a stretch of bins.
class Histogram {
public:
    struct Place {
        uint32_t bin;
        uint32_t rank; //!< Within the bin.
    };

    __device__ Histogram(const uint32_t* counts, uint32_t bins) : counts_(counts), perLane_(bins / kWarpSize)
    {
        // Each lane starts elsewhere in its stretch, and so in another bank.
        uint32_t own = 0;
#pragma unroll 8
        for (uint32_t i = 0; i < perLane_; ++i)
            own += counts[laneInWarp() * perLane_ + ((i + laneInWarp()) & (perLane_ - 1))];
        through_ = scan(own);
    }

    __device__ uint32_t total() const { return __shfl_sync(kAllLanes, through_, kWarpSize - 1); }

    //! The rank is below the total.
    __device__ Place find(uint32_t rank) const
    {
        const Place stretch = firstPast(through_, rank);
        Place found{stretch.bin * perLane_, stretch.rank};
        for (bool beyond = true; beyond;) {
            const uint32_t own = laneInWarp() < perLane_ ? counts_[found.bin + laneInWarp()] : 0;
            const Place within = firstPast(scan(own), found.rank);
            beyond = within.bin == kWarpSize;
            found = {found.bin + within.bin, within.rank};
        }
        return found;
    }

private:
    __device__ static uint32_t scan(uint32_t value)
    {
        // Empty, for a whole warp.
        cub::WarpScan<uint32_t>::TempStorage storage;
        cub::WarpScan<uint32_t>(storage).InclusiveSum(value, value);
        return value;
    }

    //! The first lane whose running sum is past the rank, or 32.
    __device__ static Place firstPast(uint32_t through, uint32_t rank)
    {
        const int lane = __popc(__ballot_sync(kAllLanes, through <= rank));
        const uint32_t before = __shfl_sync(kAllLanes, through, ::max(lane - 1, 0));
        return {static_cast<uint32_t>(lane), rank - (lane > 0 ? before : 0)};
    }

    const uint32_t* counts_;
    uint32_t perLane_;
    uint32_t through_;
};

//! By a whole warp. Extends the search by a digit, and after the last one stores the result.
template <class T>
__device__ void pickDigit(const uint32_t* counts, Digit digit, const Quantiles& quantiles, int quantile, int64_t column,
                          Search<T>& shared)
{
    const Histogram histogram(counts, digit.bins());
    Search<T> search = shared;
    const bool first = digit.shift + digit.bits == kKeyBits<T>;
    search.valid = first ? histogram.total() : search.valid;
    const Position position = quantiles.positionOf(quantile, ::max(search.valid, 1U));
    const uint32_t rank = first ? position.rank : search.rank;
    const Key<T> base = search.prefix << digit.bits;
    Key<T> next = ~search.notAbove;
    if (search.valid > 0) {
        const Histogram::Place place = histogram.find(rank);
        search.prefix = base | place.bin;
        search.rank = place.rank;
        if (digit.shift == 0 && rank + 1 < histogram.total())
            next = base | histogram.find(rank + 1).bin;
    }
    __syncwarp();
    if (laneInWarp() != 0)
        return;
    shared = search;
    if (digit.shift > 0)
        return;
    const double value = interpolate(widen(fromKey<T>(search.prefix)), widen(fromKey<T>(next)), position.fraction);
    quantiles.results[quantile].put(column, search.valid >= quantiles.minValid ? value : missing<double>());
    quantiles.validCount.putInteger(column, search.valid);
    quantiles.index.putInteger(column, kNoIndex);
}

} // namespace cv::imgstats::gpu::radix
