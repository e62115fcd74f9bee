#pragma once

// A block's part of some whole planes: kWidth channels by kLength items. Memory is walked along the planes, each warp
// taking whole stretches of them, and shared memory turns that into a walk across.

#include "launch.cuh"
#include "opencv2/imgstats/detail/ordered_key.hpp"
#include "pool.hpp"

namespace cv::imgstats::gpu {

//! A narrower row of floats would not fill a sector.
using TileWidths = Choices<8, 16, 32>;

//! How the blocks of a launch are dealt to bundles, which are kWidth channels of one map.
struct Tiling {
    static constexpr int kThreads = 256;
    static constexpr int kItemsPerThread = 16;

    Slice slice;
    uint32_t items;
    uint32_t bundlesPerMap;
    uint32_t tilesPerBundle;

    Tiling(Slice slice, uint32_t items, int width)
        : slice(slice), items(items), bundlesPerMap(ceilDiv(slice.channels, width)),
          tilesPerBundle(ceilDiv<int64_t>(items, kThreads * kItemsPerThread / width))
    {}

    Extent extent() const { return {int64_t{slice.maps} * bundlesPerMap * tilesPerBundle, kThreads}; }
};

template <int kWidth>
class Tile {
public:
    static constexpr int kThreads = Tiling::kThreads;
    static constexpr int kItemsPerThread = Tiling::kItemsPerThread;
    static constexpr int kLength = kThreads * kItemsPerThread / kWidth;
    // The padding spreads a warp's accesses across planes over all banks.
    static constexpr int kPitch = kLength + kWarpSize / kWidth;
    static constexpr int kItemsPerStretch = std::min(kItemsPerThread, kLength / kWarpSize);
    static constexpr int kStretches = kItemsPerThread / kItemsPerStretch;

    __device__ explicit Tile(const Tiling& tiling)
        : bundle(blockIdx.x / tiling.tilesPerBundle), first(blockIdx.x % tiling.tilesPerBundle * kLength),
          length(static_cast<int>(::min(tiling.items - first, uint32_t{kLength}))),
          mapInSlice(bundle / tiling.bundlesPerMap), channelInSlice(bundle % tiling.bundlesPerMap * kWidth),
          map(tiling.slice.firstMap + mapInSlice), firstChannel_(tiling.slice.firstChannel + channelInSlice),
          slots_(tiling.slice.channels - channelInSlice)
    {}

    __device__ bool has(unsigned slot) const { return slot < slots_; }
    __device__ uint32_t channelOf(unsigned slot) const { return firstChannel_ + ::min(slot, slots_ - 1); }

    __device__ static unsigned slotAlong(int stretch) { return firstAlong() / kLength + stretch; }
    __device__ static unsigned positionAlong(int i) { return firstAlong() % kLength + i * kWarpSize; }
    __device__ static unsigned slotAcross() { return threadIdx.x % kWidth; }
    __device__ static unsigned positionAcross(int i) { return threadIdx.x / kWidth + i * (kThreads / kWidth); }

    /** Loads the tile, calls `meanwhile()`, and puts `convert(sample)` in shared memory. Inputs are read once, so they are
    marked to leave the cache first. */
    template <class Stored, class Meanwhile, class Convert>
    __device__ __forceinline__ void load(const Samples& samples, Stored (&shared)[kWidth][kPitch], Meanwhile meanwhile,
                                         Convert convert) const
    {
        float values[kItemsPerThread] = {};
        const uint8_t* starts[kStretches];
#pragma unroll
        for (int s = 0; s < kStretches; ++s)
            starts[s] = samples.layout.startOf(map, channelOf(slotAlong(s)));
        DepthsHeldBy<float>::tryDispatch(samples.layout.depth, [&](auto tag) {
            using T = typename decltype(tag)::Type;
            BitsOf<T> loaded[kItemsPerThread] = {};
#pragma unroll
            for (int s = 0; s < kStretches; ++s) {
                const auto* stretch = reinterpret_cast<const BitsOf<T>*>(starts[s]) + first + positionAlong(0);
                // Otherwise the compiler works out each address afresh, under its load's condition.
                asm("" : "+l"(stretch));
#pragma unroll
                for (int i = 0; i < kItemsPerStretch; ++i)
                    if (has(slotAlong(s)) && positionAlong(i) < length)
                        loaded[s * kItemsPerStretch + i] = __ldcs(stretch + i * kWarpSize);
            }
#pragma unroll
            for (int i = 0; i < kItemsPerThread; ++i)
                values[i] = widen(bitCast<T>(loaded[i]));
        });
        meanwhile();
        if (samples.needsPreparing()) {
#pragma unroll
            for (float& value : values)
                value = samples.prepared(value);
        }
#pragma unroll
        for (int i = 0; i < kItemsPerThread; ++i)
            shared[slotAlong(i / kItemsPerStretch)][positionAlong(i % kItemsPerStretch)] = convert(values[i]);
    }

    const uint32_t bundle;
    const uint32_t first;
    const int length;
    const uint32_t mapInSlice;
    const uint32_t channelInSlice;
    const uint32_t map;

private:
    __device__ static unsigned firstAlong() { return warpInBlock() * kWarpSize * kItemsPerThread + laneInWarp(); }

    uint32_t firstChannel_;
    uint32_t slots_;
};

//! Calls `visit(slice)` for parts of `whole` that hold at most `most` channels in all their maps, or else `granule`.
template <class Visit>
void forEachSlice(Slice whole, int64_t most, int granule, const Visit& visit)
{
    const int64_t padded = int64_t{ceilDiv(whole.channels, granule)} * granule;
    const int64_t channels = std::clamp<int64_t>(most / granule * granule, granule, padded);
    const int64_t maps = std::max<int64_t>(most / padded, 1);
    for (int64_t map = 0; map < whole.maps; map += maps)
        for (int64_t channel = 0; channel < whole.channels; channel += channels)
            visit(Slice{static_cast<int>(whole.firstMap + map), static_cast<int>(std::min(maps, whole.maps - map)),
                        static_cast<int>(channel), static_cast<int>(std::min(channels, whole.channels - channel))});
}

} // namespace cv::imgstats::gpu
