#pragma once

// A block takes some whole planes in tiles of kWidth channels by kLength items. Memory is walked along the planes, each
// warp taking whole stretches of them, and shared memory turns that into a walk across.

#include "launch.cuh"
#include "opencv2/imgstats/detail/ordered_key.hpp"
#include "pool.hpp"

namespace cv::imgstats::gpu {

using TileWidths = Choices<kNarrowestTile, 16, 32>;

//! How the blocks of a launch are dealt to bundles, which are kWidth channels of one map.
struct Tiling {
    static constexpr int kThreads = 256;
    static constexpr int kItemsPerThread = 16;

    Slice slice;
    uint32_t items;
    int span; //!< The items of a block.
    Divisor bundlesPerMap;
    Divisor blocksPerBundle;

    Tiling(Slice slice, uint32_t items, int width, int tilesPerBlock)
        : slice(slice), items(items), span(tilesPerBlock * kThreads * kItemsPerThread / width),
          bundlesPerMap(ceilDiv(slice.channels, width)), blocksPerBundle(ceilDiv<int64_t>(items, span))
    {}

    int64_t bundles() const { return slice.maps * static_cast<int64_t>(bundlesPerMap.value()); }
    Extent extent() const { return {bundles() * static_cast<int64_t>(blocksPerBundle.value()), kThreads}; }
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
        : bundle(tiling.blocksPerBundle.divide(blockIdx.x)),
          first((blockIdx.x - bundle * static_cast<uint32_t>(tiling.blocksPerBundle.value())) * tiling.span),
          length(static_cast<int>(::min(tiling.items - first, tiling.span))),
          mapInSlice(tiling.bundlesPerMap.divide(bundle)),
          channelInSlice((bundle - mapInSlice * static_cast<uint32_t>(tiling.bundlesPerMap.value())) * kWidth),
          map(tiling.slice.firstMap + mapInSlice), firstChannel_(tiling.slice.firstChannel + channelInSlice),
          slots_(tiling.slice.channels - channelInSlice)
    {}

    __device__ bool has(unsigned slot) const { return slot < slots_; }
    __device__ uint32_t channelOf(unsigned slot) const { return firstChannel_ + ::min(slot, slots_ - 1); }

    __device__ static unsigned slotAlong(int stretch) { return firstAlong() / kLength + stretch; }
    __device__ static unsigned positionAlong(int i) { return firstAlong() % kLength + i * kWarpSize; }
    __device__ static unsigned slotAcross() { return threadIdx.x % kWidth; }
    __device__ static unsigned positionAcross(int i) { return threadIdx.x / kWidth + i * (kThreads / kWidth); }

    /** For each of the block's tiles, puts `convert(sample)` in shared memory and calls `use(its first item in the
    block)`, with the next tile's loads in flight. `prepare()` comes before all that. */
    template <class Stored, class Prepare, class Convert, class Use>
    __device__ __forceinline__ void forEach(const Samples& samples, Stored (&shared)[kWidth][kPitch], Prepare prepare,
                                            Convert convert, Use use) const
    {
        const uint8_t* starts[kStretches];
#pragma unroll
        for (int s = 0; s < kStretches; ++s) {
            starts[s] = samples.layout.startOf(map, channelOf(slotAlong(s))) +
                        (int64_t{first} + positionAlong(0)) * samples.layout.items.step();
            // Otherwise the compiler works out each address afresh, under its load's condition.
            asm("" : "+l"(starts[s]));
        }
        prepare();
        float values[kItemsPerThread] = {};
#pragma unroll 1
        for (int done = -kLength; done < length; done += kLength) {
            if (done >= 0) {
                if (samples.needsPreparing()) {
#pragma unroll
                    for (float& value : values)
                        value = samples.prepared(value);
                }
#pragma unroll
                for (int i = 0; i < kItemsPerThread; ++i)
                    shared[slotAlong(i / kItemsPerStretch)][positionAlong(i % kItemsPerStretch)] = convert(values[i]);
                __syncthreads();
            }
            load(samples.layout.depth, starts, done + kLength, values);
            if (done >= 0) {
                use(done);
                __syncthreads();
            }
        }
    }

    const uint32_t bundle;
    const uint32_t first;
    const int length;
    const uint32_t mapInSlice;
    const uint32_t channelInSlice;
    const uint32_t map;

private:
    __device__ static unsigned firstAlong() { return warpInBlock() * kWarpSize * kItemsPerThread + laneInWarp(); }

    //! Samples are read once, so they are marked to leave the cache first. Values with no sample mean nothing.
    __device__ __forceinline__ void load(int depth, const uint8_t* const (&starts)[kStretches], int done,
                                         float (&values)[kItemsPerThread]) const
    {
        const int left = length - done - static_cast<int>(positionAlong(0));
        DepthsHeldBy<float>::tryDispatch(depth, [&]<class T>(Tag<T>) {
            uint32_t loaded[kItemsPerThread];
#pragma unroll
            for (int i = 0; i < kItemsPerThread; ++i) {
                const int offset = i % kItemsPerStretch * kWarpSize;
                loaded[i] = std::bit_cast<uint32_t>(values[i]);
                if (offset < left)
                    loaded[i] =
                        __ldcs(reinterpret_cast<const BitsOf<T>*>(starts[i / kItemsPerStretch]) + done + offset);
            }
#pragma unroll
            for (int i = 0; i < kItemsPerThread; ++i)
                values[i] = widen(std::bit_cast<T>(static_cast<BitsOf<T>>(loaded[i])));
        });
    }

    uint32_t firstChannel_;
    uint32_t slots_;
};

//! Calls `visit(slice)` for parts of `whole` that hold at most `most` channels in all their maps, or else `granule`.
template <class Visit>
void forEachSlice(Slice whole, int64_t most, int granule, const Visit& visit)
{
    const int64_t padded = int64_t{ceilDiv(whole.channels, granule)} * granule;
    const int64_t channels = std::clamp<int64_t>(most / granule * granule, granule, padded);
    // A launch may count maps along y.
    const int64_t maps = std::clamp<int64_t>(most / padded, 1, UINT16_MAX);
    for (int64_t map = 0; map < whole.maps; map += maps)
        for (int64_t channel = 0; channel < whole.channels; channel += channels)
            visit(Slice{static_cast<int>(whole.firstMap + map), static_cast<int>(std::min(maps, whole.maps - map)),
                        static_cast<int>(channel), static_cast<int>(std::min(channels, whole.channels - channel))});
}

} // namespace cv::imgstats::gpu
