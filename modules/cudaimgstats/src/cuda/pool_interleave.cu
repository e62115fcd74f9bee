#include "tile.cuh"

namespace cv::imgstats::gpu {
namespace {

constexpr int kTilesPerBlock = 4;

template <int kWidth>
__global__ void __launch_bounds__(Tiling::kThreads, fittingBlocks(Tiling::kThreads, 5))
    interleaveKernel(const __grid_constant__ Samples samples, const __grid_constant__ Tiling tiling, Groups groups,
                     float4* dst)
{
    using Shape = Tile<kWidth>;
    constexpr int kLanes = kWidth / 4;
    __shared__ float values[kWidth][Shape::kPitch];
    __shared__ uint32_t items[kTilesPerBlock * Shape::kLength];
    releaseSuccessor();
    const Shape tile(tiling);
    const int slot = threadIdx.x % kLanes * 4;
    const auto rowLength = static_cast<uint32_t>(tiling.bundlesPerMap.value() * kLanes);
    float4* own = dst + int64_t{tile.mapInSlice} * tiling.items * rowLength + (tile.channelInSlice + slot) / 4;

    const auto findItems = [&] {
        const uint32_t mapStart = (tile.map - groups.firstMap) * tiling.items;
#pragma unroll
        for (int i = 0; i < kTilesPerBlock * Shape::kLength; i += Shape::kThreads) {
            const uint32_t item = tile.first + ::min(i + threadIdx.x, tile.length - 1);
            items[i + threadIdx.x] =
                groups.positions != nullptr ? __ldg(groups.positions + mapStart + item) - mapStart : item;
        }
    };
    const auto write = [&](int done) {
        awaitPredecessor();
#pragma unroll
        for (int i = 0; i < Shape::kLength; i += Shape::kThreads / kLanes)
            if (const int point = i + threadIdx.x / kLanes; done + point < tile.length)
                own[uint64_t{items[done + point]} * rowLength] = {values[slot][point], values[slot + 1][point],
                                                                  values[slot + 2][point], values[slot + 3][point]};
    };
    tile.forEach(samples, values, findItems, [](float sample) { return sample; }, write);
}

} // namespace

int interleavingWidth(int channels)
{
    // The widest that pads by a quarter at most.
    int width = TileWidths::kLargest;
    while (width > kNarrowestTile && ceilDiv(channels, width) * int64_t{width} > channels + channels / 4)
        width /= 2;
    return width;
}

void interleave(const Workspace& workspace, const Samples& samples, Slice slice, const Groups* groups, float* dst)
{
    TileWidths::dispatch(interleavingWidth(samples.channels), [&](auto width) {
        const Tiling tiling(slice, samples.layout.items.size(), decltype(width)::value, kTilesPerBlock);
        launchChained(workspace, interleaveKernel<decltype(width)::value>, tiling.extent(), samples, tiling,
                      groups != nullptr ? *groups : Groups{}, reinterpret_cast<float4*>(dst));
    });
}

} // namespace cv::imgstats::gpu
