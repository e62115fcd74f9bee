#include "tile.cuh"

namespace cv::imgstats::gpu {
namespace {

template <int kWidth>
__global__ void __launch_bounds__(Tiling::kThreads)
    interleaveKernel(const __grid_constant__ Samples samples, Tiling tiling, Groups groups, float4* dst)
{
    using Shape = Tile<kWidth>;
    constexpr int kLanes = kWidth / 4;
    __shared__ float values[kWidth][Shape::kPitch];
    releaseSuccessor();
    const Shape tile(tiling);
    tile.load(samples, values, [] {}, [](float sample) { return sample; });
    __syncthreads();

    awaitPredecessor();
    constexpr int kRows = Shape::kItemsPerThread / 4;
    const auto pointOf = [](int i) { return threadIdx.x / kLanes + i * (Shape::kThreads / kLanes); };
    const int64_t mapStart = int64_t{tile.map - groups.firstMap} * tiling.items;
    uint32_t items[kRows];
#pragma unroll
    for (int i = 0; i < kRows; ++i) {
        const uint32_t item = tile.first + ::min(pointOf(i), tile.length - 1);
        items[i] = groups.positions != nullptr ? groups.positions[mapStart + item] - mapStart : item;
    }
    const int slot = threadIdx.x % kLanes * 4;
    const int64_t rowLength = tiling.bundlesPerMap * kLanes;
    float4* own = dst + int64_t{tile.mapInSlice} * tiling.items * rowLength + (tile.channelInSlice + slot) / 4;
#pragma unroll
    for (int i = 0; i < kRows; ++i)
        if (const int point = pointOf(i); point < tile.length)
            own[items[i] * rowLength] = {values[slot][point], values[slot + 1][point], values[slot + 2][point],
                                         values[slot + 3][point]};
}

} // namespace

int interleavingWidth(int channels)
{
    // The widest that pads by a quarter at most.
    int width = knob("IW", TileWidths::kLargest);
    while (width > TileWidths::kValues[0] && ceilDiv(channels, width) * int64_t{width} > channels + channels / 4)
        width /= 2;
    return width;
}

void interleave(const Workspace& workspace, const Samples& samples, Slice slice, const Groups* groups, float* dst,
                bool chained)
{
    TileWidths::dispatch(interleavingWidth(samples.channels), [&](auto width) {
        const Tiling tiling(slice, samples.layout.items.size(0), decltype(width)::value);
        enqueue(workspace, chained ? Start::kEarly : Start::kInOrder, interleaveKernel<decltype(width)::value>,
                tiling.extent(), samples, tiling, groups != nullptr ? *groups : Groups{}, reinterpret_cast<float4*>(dst));
    });
}

} // namespace cv::imgstats::gpu
