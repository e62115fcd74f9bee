// The maximum of planes that share their labels. Their accumulators are interleaved, so the atomics of a warp fill whole
// sectors instead of touching 32. Each round takes as many planes as fit the L2 cache.

#include "accumulators.cuh"
#include "key_cache.cuh"
#include "tile.cuh"

namespace cv::imgstats::gpu {
namespace {

constexpr int kThreads = Tiling::kThreads;
constexpr int kItemsPerThread = Tiling::kItemsPerThread;
using Atomics = Accumulator<Peak>;

template <int kWidth>
__global__ void __launch_bounds__(kThreads, 5)
    scatterKernel(const __grid_constant__ Samples samples, const __grid_constant__ Labeller labeller, Tiling tiling,
                  uint32_t* tables)
{
    using Shape = Tile<kWidth>;
    constexpr int kSlots = 2 * Shape::kLength;
    __shared__ uint32_t ranks[kWidth][Shape::kPitch];
    __shared__ int segments[Shape::kLength];
    __shared__ int deputies[kSlots];
    releaseSuccessor();
    const Shape tile(tiling);

    const auto findSegments = [&] {
#pragma unroll 1
        for (int i = threadIdx.x; i < Shape::kLength; i += kThreads) {
            segments[i] = labeller.at(tile.map, int64_t{tile.first} + i);
            atomicExch(deputies + slotOf<kSlots>(segments[i]), i);
        }
    };
    tile.load(samples, ranks, findSegments, [](float sample) {
        uint32_t rank = 0;
        Atomics::encode({sample}, &rank);
        return rank;
    });
    __syncthreads();

    // A crowded segment's atomics would queue up in the L2 cache, so one of its points in the tile acts for the others.
    const auto deputyOf = [&](int point) {
        const int deputy = deputies[slotOf<kSlots>(segments[point])];
        return segments[point] >= 0 && segments[deputy] == segments[point] ? deputy : point;
    };
    bool repeats = false;
    for (int i = threadIdx.x; i < Shape::kLength; i += kThreads)
        repeats |= deputyOf(i) != i;
    uint32_t* own = ranks[Shape::slotAcross()];
    if (__syncthreads_or(repeats) != 0) {
#pragma unroll 4
        for (int i = 0; i < kItemsPerThread; ++i)
            if (const int point = Shape::positionAcross(i), deputy = deputyOf(point); deputy != point) {
                atomicMax(own + deputy, own[point]);
                own[point] = 0;
            }
        __syncthreads();
    }

    awaitPredecessor();
    if (!tile.has(Shape::slotAcross()))
        return;
    uint32_t* ofSlot = tables + int64_t{tile.bundle} * labeller.segments * kWidth + Shape::slotAcross();
#pragma unroll
    for (int i = 0; i < kItemsPerThread; ++i) {
        const int segment = segments[Shape::positionAcross(i)];
        const uint32_t rank = own[Shape::positionAcross(i)];
        if (segment >= 0 && rank != 0)
            Atomics::merge(ofSlot + int64_t{segment} * kWidth, rank, 0);
    }
}

//! Turns accumulators into planes, and leaves them cleared for the next round.
template <int kWidth>
__global__ void __launch_bounds__(kThreads)
    finishKernel(uint32_t* tables, Tiling tiling, const __grid_constant__ Result result)
{
    using Shape = Tile<kWidth>;
    __shared__ uint32_t ranks[kWidth][Shape::kPitch];
    releaseSuccessor();
    const Shape tile(tiling);
    uint32_t* own = tables + (int64_t{tile.bundle} * tiling.items + tile.first) * kWidth + threadIdx.x;

    awaitPredecessor();
    // An exchange is one trip to the L2 cache, where a load and a store are two.
    uint32_t taken[kItemsPerThread] = {};
#pragma unroll
    for (int i = 0; i < kItemsPerThread; ++i)
        if (Shape::positionAcross(i) < tile.length)
            taken[i] = atomicExch(own + i * kThreads, 0);
#pragma unroll
    for (int i = 0; i < kItemsPerThread; ++i)
        ranks[Shape::slotAcross()][Shape::positionAcross(i)] = taken[i];
    __syncthreads();

    uint8_t* planes[Shape::kStretches];
#pragma unroll
    for (int s = 0; s < Shape::kStretches; ++s)
        planes[s] = result.layout.startOf(tile.map, tile.channelOf(Shape::slotAlong(s)));
    AllDepths::tryDispatch(result.layout.depth, [&](auto tag) {
        using T = typename decltype(tag)::Type;
#pragma unroll 1
        for (int i = 0; i < Shape::kItemsPerStretch && Shape::positionAlong(i) < tile.length; ++i) {
            const int64_t offset = result.layout.items.offsetOf(tile.first + Shape::positionAlong(i));
#pragma unroll
            for (int s = 0; s < Shape::kStretches; ++s)
                Atomics::decode(&ranks[Shape::slotAlong(s)][Shape::positionAlong(i)])
                    .report(result.op, [&](float value, bool isEmpty) {
                        if (tile.has(Shape::slotAlong(s)))
                            __stcs(reinterpret_cast<BitsOf<T>*>(planes[s] + offset),
                                   bitCast<BitsOf<T>>(result.convert<T>(value, isEmpty)));
                    });
        }
    });
}

} // namespace

void poolInTiles(Workspace& workspace, const PoolJob& job)
{
    const Labeller& labeller = job.labeller;
    const Samples samples = job.gatheredSamples();
    const int64_t cachedPlanes = cachedAccumulatorBytes(workspace) * knob("TC", 100) / 100 / sizeof(uint32_t) / labeller.segments;
    int widest = TileWidths::kLargest;
    while (widest > TileWidths::kValues[0] && cachedPlanes < widest)
        widest /= 2;

    TileWidths::dispatch(std::min(widest, samples.channels), [&](auto width) {
        constexpr int kWidth = decltype(width)::value;
        uint32_t* tables = nullptr;
        forEachSlice({0, labeller.maps, 0, samples.channels}, cachedPlanes, kWidth, [&](Slice slice) {
            const Tiling points(slice, labeller.points, kWidth);
            const Tiling segments(slice, labeller.segments, kWidth);
            if (tables == nullptr)
                tables = emptyAccumulators<uint32_t>(workspace, int64_t{slice.maps} * segments.bundlesPerMap * kWidth *
                                                                    labeller.segments);
            launchChained(workspace, scatterKernel<kWidth>, points.extent(), samples, labeller, points, tables);
            launchChained(workspace, finishKernel<kWidth>, segments.extent(), tables, segments, job.results.wanted[0]);
        });
    });
}

} // namespace cv::imgstats::gpu
