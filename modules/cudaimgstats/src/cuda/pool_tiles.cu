// The maximum of planes that share their labels. Their accumulators are interleaved, so the atomics of a warp fill
// whole sectors instead of touching 32. Each round takes as many planes as fit the L2 cache.

#include "accumulators.cuh"
#include "tile.cuh"

namespace cv::imgstats::gpu {
namespace {

constexpr int kThreads = Tiling::kThreads;
constexpr int kItemsPerThread = Tiling::kItemsPerThread;
using Atomics = Accumulator<Peak>;
constexpr int kScatteredTiles = 4;

//! Neighbouring segments are often crowded together, so rows that are shorter than a cache line are moved apart.
template <int kWidth>
__device__ int rowOf(int segment, int segments)
{
    constexpr int kSide = 64;
    constexpr int kSquare = kSide * kSide;
    if (kWidth == kWarpSize || !isWithin(segment, segments & -kSquare))
        return segment;
    return (segment & -kSquare) | (segment & (kSide - 1)) * kSide | (segment / kSide & (kSide - 1));
}

//! A condition in C++ would become a branch round each atomic.
__device__ void mergeUnlessEmpty(uint32_t* into, uint32_t rank)
{
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; @p red.global.max.u32 [%0], %1; }" ::"l"(into), "r"(rank));
}

/** The segments of a block's points. A crowded segment's atomics would queue up in the L2 cache, so one of its points
in a tile acts as the deputy of the others. */
template <int kWidth>
struct Points {
    static constexpr int kLength = Tile<kWidth>::kLength;
    static constexpr int kCount = kLength * kScatteredTiles;
    static constexpr int kPerThread = kCount / kThreads;

    int segments[kCount];
    int deputies[kCount];
    uint32_t tilesWithDeputies;

    __device__ __forceinline__ void find(const Labeller& labeller, uint32_t map, uint32_t first)
    {
        int own[kPerThread] = {};
        labeller.load(map, int64_t{first} + threadIdx.x, kThreads, own);
        const auto pointOf = [](int i) { return static_cast<int>(threadIdx.x) + i * kThreads; };
        const auto slotOf = [&](int i) {
            return pointOf(i) / kLength * kLength + __umulhi(own[i] * 0x9E3779B1U, kLength);
        };
        if (threadIdx.x == 0)
            tilesWithDeputies = 0;
#pragma unroll
        for (int i = 0; i < kPerThread; ++i) {
            own[i] = rowOf<kWidth>(own[i], labeller.segments);
            segments[pointOf(i)] = own[i];
            atomicExch(deputies + slotOf(i), pointOf(i));
        }
        __syncthreads();
        int found[kPerThread];
#pragma unroll
        for (int i = 0; i < kPerThread; ++i) {
            const int last = deputies[slotOf(i)];
            found[i] = own[i] >= 0 && segments[last] == own[i] && last != pointOf(i) ? last % kLength : -1;
            if (__any_sync(kAllLanes, found[i] >= 0) && laneInWarp() == 0)
                atomicOr(&tilesWithDeputies, 1U << pointOf(i) / kLength);
        }
        __syncthreads();
#pragma unroll
        for (int i = 0; i < kPerThread; ++i)
            deputies[pointOf(i)] = found[i];
    }
};

template <int kWidth>
__global__ void __launch_bounds__(kThreads, fittingBlocks(kThreads, kWidth == kNarrowestTile ? 4 : 5))
    scatterKernel(const __grid_constant__ Samples samples, const __grid_constant__ Labeller labeller,
                  const __grid_constant__ Tiling tiling, uint32_t* tables)
{
    using Shape = Tile<kWidth>;
    __shared__ uint32_t ranks[kWidth][Shape::kPitch];
    __shared__ Points<kWidth> points;
    releaseSuccessor();
    const Shape tile(tiling);
    uint32_t* own = ranks[Shape::slotAcross()];
    auto* ofSlot = reinterpret_cast<uint32_t (*)[kWidth]>(tables + int64_t{tile.bundle} * labeller.segments * kWidth +
                                                          Shape::slotAcross());

    const auto rankOf = [](float sample) {
        uint32_t rank = 0;
        Atomics::encode({sample}, &rank);
        return rank;
    };
    const auto scatter = [&](int done) {
        if ((points.tilesWithDeputies & 1U << done / Shape::kLength) != 0) {
#pragma unroll 4
            for (int i = 0; i < kItemsPerThread; ++i) {
                const int point = Shape::positionAcross(i);
                if (const int deputy = points.deputies[done + point]; deputy >= 0) {
                    atomicMax(own + deputy, own[point]);
                    own[point] = 0;
                }
            }
            __syncthreads();
        }
        awaitPredecessor();
        if (!tile.has(Shape::slotAcross()))
            return;
#pragma unroll
        for (int i = 0; i < kItemsPerThread; ++i) {
            const int segment = points.segments[done + Shape::positionAcross(i)];
            const uint32_t rank = own[Shape::positionAcross(i)];
            mergeUnlessEmpty(ofSlot[segment], segment >= 0 ? rank : 0);
        }
    };
    tile.forEach(samples, ranks, [&] { points.find(labeller, tile.map, tile.first); }, rankOf, scatter);
}

//! Turns accumulators into planes, and leaves them cleared for the next round.
template <int kWidth>
__global__ void __launch_bounds__(kThreads)
    finishKernel(uint32_t* tables, const __grid_constant__ Tiling tiling, const __grid_constant__ Result result)
{
    using Shape = Tile<kWidth>;
    __shared__ uint32_t ranks[kWidth][Shape::kPitch];
    releaseSuccessor();
    const Shape tile(tiling);
    uint32_t* own = tables + int64_t{tile.bundle} * tiling.items * kWidth + Shape::slotAcross();

    awaitPredecessor();
    // An exchange is one trip to the L2 cache, where a load and a store are two.
    uint32_t taken[kItemsPerThread] = {};
#pragma unroll
    for (int i = 0; i < kItemsPerThread; ++i)
        if (Shape::positionAcross(i) < tile.length)
            taken[i] = atomicExch(
                own + int64_t{rowOf<kWidth>(tile.first + Shape::positionAcross(i), tiling.items)} * kWidth, 0);
#pragma unroll
    for (int i = 0; i < kItemsPerThread; ++i)
        ranks[Shape::slotAcross()][Shape::positionAcross(i)] = taken[i];
    __syncthreads();

    uint8_t* planes[Shape::kStretches];
#pragma unroll
    for (int s = 0; s < Shape::kStretches; ++s)
        planes[s] = result.layout.startOf(tile.map, tile.channelOf(Shape::slotAlong(s)));
    AllDepths::tryDispatch(result.layout.depth, [&]<class T>(Tag<T>) {
#pragma unroll 1
        for (int i = 0; i < Shape::kItemsPerStretch && Shape::positionAlong(i) < tile.length; ++i) {
            const int64_t offset = result.layout.items.offsetOf(tile.first + Shape::positionAlong(i));
#pragma unroll
            for (int s = 0; s < Shape::kStretches; ++s)
                Atomics::decode(&ranks[Shape::slotAlong(s)][Shape::positionAlong(i)])
                    .report(result.op, [&](float value, bool isEmpty) {
                        if (tile.has(Shape::slotAlong(s)))
                            __stcs(reinterpret_cast<BitsOf<T>*>(planes[s] + offset),
                                   std::bit_cast<BitsOf<T>>(result.convert<T>(value, isEmpty)));
                    });
        }
    });
}

} // namespace

void poolInTiles(Workspace& workspace, const PoolJob& job)
{
    const Labeller& labeller = job.labeller;
    const Samples samples = job.gatheredSamples();
    const int64_t cachedPlanes = cachedAccumulatorBytes(workspace) / sizeof(uint32_t) / labeller.segments;
    int widest = TileWidths::kLargest;
    while (widest > kNarrowestTile && cachedPlanes < widest)
        widest /= 2;

    TileWidths::dispatch(std::min(widest, samples.channels), [&](auto width) {
        constexpr int kWidth = decltype(width)::value;
        uint32_t* tables = nullptr;
        forEachSlice({0, labeller.maps, 0, samples.channels}, cachedPlanes, kWidth, [&](Slice slice) {
            const Tiling points(slice, labeller.points, kWidth, kScatteredTiles);
            const Tiling segments(slice, labeller.segments, kWidth, 1);
            if (tables == nullptr)
                tables = emptyAccumulators<uint32_t>(workspace, segments.bundles() * kWidth * labeller.segments);
            launchChained(workspace, scatterKernel<kWidth>, points.extent(), samples, labeller, points, tables);
            launchChained(workspace, finishKernel<kWidth>, segments.extent(), tables, segments, job.results.wanted[0]);
        });
    });
}

} // namespace cv::imgstats::gpu
