// Pools by coordinates. Planes that share their coordinates form a bundle, whose accumulators are interleaved: the
// atomics of a warp then fill whole sectors instead of touching 32. Each round takes as many bundles as fit the L2
// cache.

#include "accumulators.cuh"

namespace cv::imgstats::gpu {
namespace {

constexpr int kThreads = 256;
constexpr int kItemsPerThread = 16;
constexpr int kTileItems = kThreads * kItemsPerThread;

// The rest of the L2 cache is for the values that stream past the accumulators.
constexpr int kCachePercent = 70;

using BundleWidths = Choices<1, 8, 16, 32>;

// Narrower, a bundle's atomics no longer fill a sector, which costs more than missing the cache.
constexpr int kNarrowestShrunkBundle = 8;

//! Which planes a round covers.
struct Round {
    int planes;
    int coordRows;
    int firstBundle;
    uint32_t tilesPerBundle;
};

/** A block's items: kWidth planes by kLength points or cells. Memory is walked along the planes, each warp taking
whole stretches of them, and the accumulators across. */
template <int kWidth>
class Tile {
public:
    static constexpr int kLength = kTileItems / kWidth;
    // The padding spreads a warp's accesses across planes over all banks.
    static constexpr int kPitch = kLength + kWarpSize / kWidth;
    static constexpr int kItemsPerStretch = std::min(kItemsPerThread, kLength / kWarpSize);
    static constexpr int kStretches = kItemsPerThread / kItemsPerStretch;

    __device__ Tile(Round round, int64_t planeLength)
        : bundle(blockIdx.x / round.tilesPerBundle), first(blockIdx.x % round.tilesPerBundle * kLength),
          length(static_cast<int>(::min(planeLength - first, int64_t{kLength}))),
          coordRow((round.firstBundle + bundle) % round.coordRows), coordRows_(round.coordRows),
          firstSlot_((round.firstBundle + bundle) / round.coordRows * kWidth),
          slots_(round.planes / round.coordRows - firstSlot_)
    {}

    __device__ bool has(unsigned slot) const { return slot < slots_; }
    __device__ unsigned planeOf(unsigned slot) const { return (firstSlot_ + slot) * coordRows_ + coordRow; }

    __device__ static unsigned slotAlong(int stretch) { return firstAlong() / kLength + stretch; }
    __device__ static unsigned positionAlong(int i) { return firstAlong() % kLength + i * kWarpSize; }
    __device__ static unsigned slotAcross() { return threadIdx.x % kWidth; }
    __device__ static unsigned positionAcross(int i) { return threadIdx.x / kWidth + i * (kThreads / kWidth); }

    const unsigned bundle;
    const unsigned first;
    const int length;
    const unsigned coordRow;

private:
    __device__ static unsigned firstAlong() { return warpInBlock() * kWarpSize * kItemsPerThread + laneInWarp(); }

    unsigned coordRows_;
    unsigned firstSlot_;
    unsigned slots_;
};

template <class Op, int kWidth>
__global__ void __launch_bounds__(kThreads)
    scatterKernel(View<const BitsOf<typename Op::Sample>> values, View<const int> coords, Grid grid, Round round,
                  Accumulators<typename Op::Partial> accumulators)
{
    using Layout = Tile<kWidth>;
    using Bits = BitsOf<typename Op::Sample>;
    __shared__ Bits samples[kWidth][Layout::kPitch];
    __shared__ int cells[Layout::kLength];
    releaseSuccessor();
    const Layout tile(round, values.cols);

    // Inputs are read once, so they are marked to leave the cache before the accumulators do.
    Bits loaded[Layout::kStretches][Layout::kItemsPerStretch];
#pragma unroll
    for (int s = 0; s < Layout::kStretches; ++s) {
        const Bits* stretch = values.row(tile.planeOf(Layout::slotAlong(s))) + tile.first + Layout::positionAlong(0);
#pragma unroll
        for (int i = 0; i < Layout::kItemsPerStretch; ++i)
            loaded[s][i] = tile.has(Layout::slotAlong(s)) && Layout::positionAlong(i) < tile.length
                               ? __ldcs(stretch + i * kWarpSize)
                               : 0;
    }
    const int* points = coords.row(tile.coordRow) + 2 * int64_t{tile.first};
    for (unsigned i = threadIdx.x; i < Layout::kLength; i += kThreads)
        cells[i] = i < tile.length ? grid.cellOf({__ldcs(points + 2 * i), __ldcs(points + 2 * i + 1)}) : -1;
#pragma unroll
    for (int s = 0; s < Layout::kStretches; ++s)
#pragma unroll
        for (int i = 0; i < Layout::kItemsPerStretch; ++i)
            samples[Layout::slotAlong(s)][Layout::positionAlong(i)] = loaded[s][i];
    __syncthreads();

    awaitPredecessor();
    if (!tile.has(Layout::slotAcross()))
        return;
    const auto ofSlot = accumulators.from(int64_t{tile.bundle} * grid.cells() * kWidth + Layout::slotAcross());
#pragma unroll
    for (int i = 0; i < kItemsPerThread; ++i) {
        const int cell = cells[Layout::positionAcross(i)];
        const auto partial =
            Op::of(bitCast<typename Op::Sample>(samples[Layout::slotAcross()][Layout::positionAcross(i)]));
        if (cell >= 0)
            ofSlot.merge(int64_t{cell} * kWidth, partial);
    }
}

//! Turns accumulators into planes, and leaves them cleared for the next round.
template <class Op, int kWidth>
__global__ void __launch_bounds__(kThreads) finishKernel(Accumulators<typename Op::Partial> accumulators, Grid grid,
                                                         Round round, View<BitsOf<typename Op::Result>> dst)
{
    using Layout = Tile<kWidth>;
    using Bits = BitsOf<typename Op::Result>;
    __shared__ Bits results[kWidth][Layout::kPitch];
    releaseSuccessor();
    const Layout tile(round, grid.cells());
    const auto own = accumulators.from((int64_t{tile.bundle} * grid.cells() + tile.first) * kWidth + threadIdx.x);

    awaitPredecessor();
    typename Op::Partial partials[kItemsPerThread] = {};
#pragma unroll
    for (int i = 0; i < kItemsPerThread; ++i)
        if (Layout::positionAcross(i) < tile.length)
            partials[i] = own.take(i * kThreads);
#pragma unroll
    for (int i = 0; i < kItemsPerThread; ++i)
        results[Layout::slotAcross()][Layout::positionAcross(i)] = bitCast<Bits>(Op::finish(partials[i]));
    __syncthreads();

#pragma unroll
    for (int i = 0; i < Layout::kItemsPerStretch; ++i) {
        const unsigned cell = tile.first + Layout::positionAlong(i);
        const View<Bits> ofCell{dst.row(cell / grid.width) + cell % grid.width, dst.step * grid.height, 0, 0};
#pragma unroll
        for (int s = 0; s < Layout::kStretches; ++s)
            if (tile.has(Layout::slotAlong(s)) && Layout::positionAlong(i) < tile.length)
                __stcs(ofCell.row(tile.planeOf(Layout::slotAlong(s))),
                       results[Layout::slotAlong(s)][Layout::positionAlong(i)]);
    }
}

template <class Op, int kWidth>
void pool(Workspace& workspace, const Plane& values, const Plane& coords, const Plane& dst, Grid grid, Round round,
          int64_t cachedItems)
{
    const int bundles = ceilDiv(round.planes / round.coordRows, kWidth) * round.coordRows;
    const int64_t itemsPerBundle = int64_t{grid.cells()} * kWidth;
    const auto bundlesPerRound = static_cast<int>(std::clamp<int64_t>(cachedItems / itemsPerBundle, 1, bundles));
    const auto pointTiles =
        static_cast<uint32_t>(ceilDiv<int64_t>(values.empty() ? 0 : values.cols, Tile<kWidth>::kLength));
    const auto cellTiles = static_cast<uint32_t>(ceilDiv<int64_t>(grid.cells(), Tile<kWidth>::kLength));

    const auto accumulators = emptyAccumulators<typename Op::Partial>(workspace, bundlesPerRound * itemsPerBundle);
    for (; round.firstBundle < bundles; round.firstBundle += bundlesPerRound) {
        const int64_t count = std::min(bundlesPerRound, bundles - round.firstBundle);
        round.tilesPerBundle = pointTiles;
        if (pointTiles > 0)
            launchChained(workspace, scatterKernel<Op, kWidth>, {count * pointTiles, kThreads},
                          values.view<const BitsOf<typename Op::Sample>>(), coords.view<const int>(), grid, round,
                          accumulators);
        round.tilesPerBundle = cellTiles;
        launchChained(workspace, finishKernel<Op, kWidth>, {count * cellTiles, kThreads}, accumulators, grid, round,
                      dst.view<BitsOf<typename Op::Result>>());
    }
}

} // namespace

void poolGrid(Workspace& workspace, const Plane& values, const Plane& coords, const Plane& dst, Grid grid, PoolOp op)
{
    const Round round{dst.rows / grid.height, coords.empty() ? 1 : coords.rows, 0, 0};
    dispatchPool(op, values.depth(), [&](auto pooling) {
        using Op = typename decltype(pooling)::Type;
        const auto cachedItems = static_cast<int64_t>(workspace.device().l2Bytes * kCachePercent / 100 /
                                                      Accumulators<typename Op::Partial>::kBytesEach);
        int width = BundleWidths::kLargest;
        while (width > kNarrowestShrunkBundle && cachedItems < int64_t{grid.cells()} * width)
            width /= 2;
        BundleWidths::dispatch(std::min(width, round.planes / round.coordRows), [&](auto bundleWidth) {
            pool<Op, decltype(bundleWidth)::value>(workspace, values, coords, dst, grid, round, cachedItems);
        });
    });
}

} // namespace cv::imgstats::gpu
