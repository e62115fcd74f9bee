#pragma once

// Selection in a tile of bit planes: a team of lanes narrows a column's candidates a bit at a time, by population
// counts.

#include "lanes.cuh"
#include "plane_tile.cuh"

namespace cv::imgstats::gpu {

//! The samples that a quantile lies between.
struct Choice {
    uint32_t valid;
    uint32_t lower;
    uint32_t upper;
    double fraction;
};

//! Each of kSize lanes has up to kWords slices of the column, kSize apart.
template <int kSize, int kWords, int kBits>
class Team {
public:
    __device__ Team(const uint32_t* tile, const TileShape& shape, int place, bool exists)
        : tile_(tile), shape_(shape), member_(Lanes<kSize>::member()), exists_(exists)
    {
        // A slice that is not there reads another instead, and has no valid sample.
#pragma unroll
        for (int w = 0; w < kWords; ++w)
            offsets_[w] = shape.offsetOf(::min(sliceOf(w), shape.slices - 1), exists ? place : 0);
    }

    //! With kFindsFirst, the lower sample is the first of its equals. All teams of a warp must call this together.
    template <bool kFindsFirst>
    __device__ __forceinline__ Choice choose(const Quantiles& quantiles, int i) const
    {
        Search search = everything();
        const Position position = quantiles.positionOf(i, ::max(search.size, 1U));
        Choice choice{search.size, 0, 0, position.fraction};
        search.rank = position.rank;

        // Once for the rank, and again for the next where that is needed and has another value.
        bool wanted = true;
#pragma unroll 1
        for (bool forLower = true;; forLower = false) {
            const Search next = narrow(search);
            const uint32_t found = kFindsFirst ? firstOf(search) : anyOf(search);
            choice.lower = forLower ? found : choice.lower;
            choice.upper = wanted ? found : choice.upper;
            wanted = forLower && position.needsNext() && search.rank + 1 == search.size;
            if (!__any_sync(kAllLanes, wanted))
                return choice;
            search = next;
            search.size = wanted ? next.size : 0;
        }
    }

private:
    static constexpr int kStep = kWords <= 4 ? 4 : (kWords <= 8 ? 2 : 1);

    //! Candidates that still agree this far into a double are likely to be ties.
    static constexpr int kFirstTieBit = 48;

    struct alignas(4 * kStep) Planes {
        uint32_t bits[kStep];
    };

    //! Candidates that agree from `bit` up, and the rank that is sought among them.
    struct Search {
        uint32_t words[kWords];
        uint32_t size;
        uint32_t rank;
        int bit;
    };

    __device__ int sliceOf(int w) const { return w * kSize + member_; }

    __device__ Search everything() const
    {
        Search search{{}, 0, 0, kBits};
#pragma unroll
        for (int w = 0; w < kWords; ++w) {
            search.words[w] = tile_[offsets_[w] + kBits] & (exists_ && sliceOf(w) < shape_.slices ? ~0U : 0U);
            search.size += __popc(search.words[w]);
        }
        search.size = sum(search.size);
        return search;
    }

    //! Leaves the samples that have the value of the rank. Returns the search for the next rank, from where the two
    //! parted.
    __device__ __forceinline__ Search narrow(Search& search) const
    {
        Search next = search;
#pragma unroll 1
        while (__any_sync(kAllLanes, search.bit > 0 && search.size > 1)) {
            if (search.rank + 1 < search.size)
                next = search;
            // A team that has run out of bits goes over its last again, which changes nothing.
            search.bit = ::max(search.bit - kStep, 0);
            const uint32_t sizeBefore = search.size;
            Planes planes[kWords];
#pragma unroll
            for (int w = 0; w < kWords; ++w)
                planes[w] = *reinterpret_cast<const Planes*>(tile_ + offsets_[w] + search.bit);
#pragma unroll
            for (int b = kStep - 1; b >= 0; --b) {
                uint32_t zeros = 0;
#pragma unroll
                for (int w = 0; w < kWords; ++w)
                    zeros += __popc(search.words[w] & ~planes[w].bits[b]);
                zeros = sum(zeros);
                const int amongZeros = static_cast<int>(search.rank - zeros) >> 31;
#pragma unroll
                for (int w = 0; w < kWords; ++w)
                    search.words[w] &= planes[w].bits[b] ^ amongZeros;
                search.size = blend(zeros, search.size - zeros, amongZeros);
                search.rank = ::min(search.rank, search.rank - zeros);
            }
            if (kBits == 64 && __all_sync(kAllLanes, search.size == sizeBefore && search.bit <= kFirstTieBit))
                skipCommonBits(search);
        }
        ++next.rank;
        return next;
    }

    //! Compares the candidates with one of them, which is several times cheaper than counting.
    __device__ __forceinline__ void skipCommonBits(Search& search) const
    {
        uint32_t model = kNoIndex;
#pragma unroll
        for (int w = 0; w < kWords; ++w)
            model = search.words[w] != 0 ? offsets_[w] * 32 + __clz(search.words[w]) : model;
        model = least(model);
        model = model != kNoIndex ? model : 0;

        constexpr int kSkip = 4;
#pragma unroll 1
        for (;;) {
            const int bit = ::max(search.bit - 1, 0) / kSkip * kSkip;
            const auto spread = [&](uint32_t plane) { return static_cast<int>(plane << model % 32) >> 31; };
            const uint4 own = *reinterpret_cast<const uint4*>(tile_ + model / 32 + bit);
            uint32_t differing = 0;
#pragma unroll
            for (int w = 0; w < kWords; ++w) {
                const uint4 all = *reinterpret_cast<const uint4*>(tile_ + offsets_[w] + bit);
                differing |= search.words[w] & ((all.x ^ spread(own.x)) | (all.y ^ spread(own.y)) |
                                                (all.z ^ spread(own.z)) | (all.w ^ spread(own.w)));
            }
            if (__any_sync(kAllLanes, differing != 0))
                return;
            search.bit = bit;
            if (__all_sync(kAllLanes, bit == 0 || search.size <= 1))
                return;
        }
    }

    __device__ uint32_t sampleIn(int w, uint32_t word) const
    {
        return word != 0 ? shape_.sampleAt(sliceOf(w), __ffs(static_cast<int>(word)) - 1) : kNoIndex;
    }

    __device__ uint32_t firstOf(const Search& search) const
    {
        uint32_t first = kNoIndex;
#pragma unroll
        for (int w = 0; w < kWords; ++w)
            first = ::min(first, sampleIn(w, search.words[w]));
        return least(first);
    }

    __device__ uint32_t anyOf(const Search& search) const
    {
        int chosen = 0;
        uint32_t word = search.words[0];
#pragma unroll
        for (int w = 1; w < kWords; ++w) {
            chosen = search.words[w] != 0 ? w : chosen;
            word = search.words[w] != 0 ? search.words[w] : word;
        }
        return least(sampleIn(chosen, word));
    }

    __device__ static uint32_t least(uint32_t value) { return Lanes<kSize>::least(value); }
    __device__ static uint32_t sum(uint32_t value) { return Lanes<kSize>::sum(value); }

    const uint32_t* tile_;
    const TileShape& shape_;
    int offsets_[kWords];
    int member_;
    bool exists_;
};

} // namespace cv::imgstats::gpu
