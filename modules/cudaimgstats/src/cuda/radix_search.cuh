#pragma once

// The steps of radix selection: count the next digit of the samples that still match, then pick the digit of the rank.

#include <cub/warp/warp_scan.cuh>

#include "launch.cuh"
#include "opencv2/imgstats/detail/ordered_key.hpp"

namespace cv::imgstats::gpu::radix {

//! As atomics take it.
template <class T>
using AtomicKey = std::conditional_t<sizeof(T) == 8, unsigned long long, uint32_t>;

//! Doubles take six passes unless the bits that all matching keys share are skipped.
template <class T>
constexpr bool kSkipsCommonBits = sizeof(T) == 8;

//! What a pass learns besides its counts. All zeros is what no sample tells.
template <class T>
struct Findings {
    AtomicKey<T> notAbove; //!< The inverse of the least key past those that match.
    AtomicKey<T> ones;     //!< The bits that are set in some matching key.
    AtomicKey<T> zeros;    //!< The bits that are clear in some.

    __device__ void mergeInto(Findings& shared) const
    {
        if (notAbove != 0)
            atomicMax(&shared.notAbove, notAbove);
        if (kSkipsCommonBits<T> && (ones | zeros) != 0) {
            atomicOr(&shared.ones, ones);
            atomicOr(&shared.zeros, zeros);
        }
    }
};

//! For one quantile of one column. The keys that match are those which differ from `start` in its unknown low bits
//! only.
template <class T>
struct Search {
    Key<T> start;
    int unknownBits;
    uint32_t rank; //!< Among the keys that match.
    uint32_t valid;
    uint32_t listed; //!< If not 0, so few keys match that the next pass lists them instead of counting.
    Findings<T> findings;

    __device__ Key<T> span() const { return unknownBits > 0 ? kTopKey<T> >> (kKeyBits<T> - unknownBits) : 0; }
    __device__ int shiftOf(int digitBits) const { return ::max(unknownBits - digitBits, 0); }
    __device__ uint32_t binsOf(int digitBits) const { return 1U << ::min(unknownBits, digitBits); }
};

//! Keys in the room of the smallest histogram, after a count of them.
struct KeyList {
    static constexpr uint32_t kLongest = 127;

    uint32_t* words;

    __device__ void append(uint64_t key) const { memcpy(words + 1 + 2 * atomicAdd(words, 1U), &key, sizeof key); }
    __device__ uint64_t operator[](uint32_t i) const { return uint64_t{words[2 + 2 * i]} << 32 | words[1 + 2 * i]; }
};

/** `forEachKey(visit)` calls `visit(key, valid)`, and lanes that are `width` apart have the same search. `counts` has
one more bin, which takes all other samples since that is cheaper than a branch. */
template <class T, class ForEachKey>
__device__ void countDigits(ForEachKey forEachKey, int width, int digitBits, Search<T>& search, uint32_t* counts)
{
    const Key<T> start = search.start;
    const Key<T> span = search.span();
    const int shift = search.shiftOf(digitBits);
    const uint32_t bins = search.binsOf(digitBits);
    const bool lists = kSkipsCommonBits<T> && search.listed > 0;
    Key<T> above = ~Key<T>{0};
    Findings<T> own{};
    if (search.unknownBits > 0)
        forEachKey([&](Key<T> key, bool valid) {
            // Keys below the start wrap round, and so lose to any above the span.
            const Key<T> offset = key - start;
            const Key<T> bin = valid ? offset >> shift : ~Key<T>{0};
            const bool matches = bin < bins;
            if (!lists)
                atomicAdd(counts + static_cast<uint32_t>(::min(bin, Key<T>{bins})), 1U);
            else if (matches)
                KeyList{counts}.append(key);
            // Only a search that may end in any pass needs the whole key.
            above = ::min(above, kSkipsCommonBits<T> ? (valid ? offset - span - 1 : bin) : bin - bins);
            own.ones |= kSkipsCommonBits<T> && matches ? key : 0;
            own.zeros |= kSkipsCommonBits<T> && matches ? ~key : 0;
        });
    if ((kSkipsCommonBits<T> || shift == 0) && above < ~(start + span))
        own.notAbove = ~(start + span + 1 + above);

    for (int distance = width; distance < kWarpSize; distance *= 2) {
        own.notAbove = ::max(own.notAbove, __shfl_down_sync(kAllLanes, own.notAbove, distance));
        if constexpr (kSkipsCommonBits<T>) {
            own.ones |= __shfl_down_sync(kAllLanes, own.ones, distance);
            own.zeros |= __shfl_down_sync(kAllLanes, own.zeros, distance);
        }
    }
    if (laneInWarp() < width)
        own.mergeInto(search.findings);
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

//! By a whole warp. Ranks the listed keys, and ends the search as pickDigit does.
template <class T, class Finish>
__device__ void pickListed(KeyList keys, Search<T>& search, Finish finish)
{
    __syncwarp();
    for (uint32_t i = laneInWarp(); i < search.listed; i += kWarpSize) {
        const uint64_t own = keys[i];
        uint32_t rank = 0;
        for (uint32_t j = 0; j < search.listed; ++j)
            rank += keys[j] < own || (keys[j] == own && j < i) ? 1 : 0;
        if (rank == search.rank)
            search.start = own;
        if (rank == search.rank + 1)
            search.findings.notAbove = ~own;
    }
    __syncwarp();
    if (laneInWarp() == 0) {
        search.unknownBits = 0;
        finish(search, ~search.findings.notAbove);
    }
}

/** By a whole warp. Extends the search for the key of rank `rankAmong(valid)` by a digit or more. Once it is known,
calls `finish(search, next key)`. */
template <class T, class RankAmong, class Finish>
__device__ void pickDigit(uint32_t* counts, int digitBits, bool hasWholeColumn, Search<T>& shared, RankAmong rankAmong,
                          Finish finish)
{
    Search<T> search = shared;
    if (search.unknownBits == 0)
        return;
    if (kSkipsCommonBits<T> && search.listed > 0)
        return pickListed({counts}, shared, finish);
    if (laneInWarp() == 0)
        counts[search.binsOf(digitBits)] = 0;
    __syncwarp();
    const Histogram histogram(counts, 1U << digitBits);
    if (search.unknownBits == kKeyBits<T>) {
        search.valid = histogram.total();
        search.rank = rankAmong(::max(search.valid, 1U));
    }
    const Findings<T> findings = search.findings;
    const int shift = search.shiftOf(digitBits);
    const int differingBits = kSkipsCommonBits<T> ? 64 - __clzll(findings.ones & findings.zeros) : kKeyBits<T>;
    const bool hasNext = search.rank + 1 < histogram.total();
    Key<T> next = ~findings.notAbove;
    if (search.valid == 0) {
        search.unknownBits = 0;
    } else if (differingBits <= shift) {
        search.unknownBits = differingBits;
        search.start = findings.ones & ~search.span();
        next = hasNext ? search.start : next;
    } else {
        if (shift == 0 && hasNext)
            next = search.start + histogram.find(search.rank + 1).bin;
        const Histogram::Place place = histogram.find(search.rank);
        search.start += Key<T>{place.bin} << shift;
        search.rank = place.rank;
        search.unknownBits = shift;
        if (kSkipsCommonBits<T> && hasWholeColumn && counts[place.bin] <= KeyList::kLongest)
            search.listed = counts[place.bin];
    }
    search.findings = {};
    __syncwarp();
    if (laneInWarp() != 0)
        return;
    shared = search;
    if (search.unknownBits == 0)
        finish(search, next);
}

} // namespace cv::imgstats::gpu::radix
