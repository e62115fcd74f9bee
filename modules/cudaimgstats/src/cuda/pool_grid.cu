// Pools by coordinates. Planes that share their coordinates form a bundle, whose accumulators are interleaved: the
// atomics of a warp then fill whole sectors instead of touching 32. Each round takes as many bundles as fit the L2 cache.

#include <cstdlib>

#include "accumulators.cuh"

namespace cv::imgstats::gpu {
namespace {

constexpr int kThreads = 256;
constexpr int kItemsPerThread = 16;
constexpr int kTileItems = kThreads * kItemsPerThread;

using BundleWidths = Choices<1, 8, 32>;

//! Which planes a round covers.
struct Round {
    int planes;
    int coordRows;
    int firstBundle;

    __device__ int coordRowOf(int bundle) const { return (firstBundle + bundle) % coordRows; }

    //! -1 past the last plane.
    template <int kWidth>
    __device__ int planeOf(int bundle, int slot) const
    {
        const int64_t plane = (int64_t{(firstBundle + bundle) / coordRows} * kWidth + slot) * coordRows + coordRowOf(bundle);
        return plane < planes ? static_cast<int>(plane) : -1;
    }
};

//! A block's items: kWidth planes by kLength points or cells. Memory is walked along them and atomics run across.
template <int kWidth>
struct Tile {
    static constexpr int kLength = kTileItems / kWidth;
    // The padding spreads a warp's accesses across planes over all banks.
    static constexpr int kPitch = kLength + kWarpSize / kWidth;

    struct Item {
        int slot;
        int position;
    };

    __device__ static Item along(int i)
    {
        const unsigned item = i * kThreads + threadIdx.x;
        return {static_cast<int>(item / kLength), static_cast<int>(item % kLength)};
    }

    __device__ static Item across(int i)
    {
        const unsigned item = i * kThreads + threadIdx.x;
        return {static_cast<int>(item % kWidth), static_cast<int>(item / kWidth)};
    }
};

template <class Op, int kWidth>
__global__ void __launch_bounds__(kThreads)
    scatterKernel(View<const typename Op::Sample> values, View<const int> coords, Grid grid, Round round,
                  uint32_t tilesPerBundle, Accumulators<typename Op::Partial> accumulators)
{
    using Layout = Tile<kWidth>;
    __shared__ typename Op::Sample samples[kWidth][Layout::kPitch];
    __shared__ int cells[Layout::kLength];
    releaseSuccessor();
    const auto bundle = static_cast<int>(blockIdx.x / tilesPerBundle);
    const int64_t first = int64_t{blockIdx.x % tilesPerBundle} * Layout::kLength;
    const auto length = static_cast<int>(::min(values.cols - first, int64_t{Layout::kLength}));

    // Inputs are read once, so they are marked to leave the cache before the accumulators do.
    const int* points = coords.row(round.coordRowOf(bundle)) + 2 * first;
    for (unsigned i = threadIdx.x; i < Layout::kLength; i += kThreads)
        cells[i] = i < length ? grid.cellOf({__ldcs(points + 2 * i), __ldcs(points + 2 * i + 1)}) : -1;
    using Bits = UnsignedOfSize<sizeof(typename Op::Sample)>;
    Bits loaded[kItemsPerThread];
#pragma unroll
    for (int i = 0; i < kItemsPerThread; ++i) {
        const auto [slot, position] = Layout::along(i);
        const int plane = round.planeOf<kWidth>(bundle, slot);
        loaded[i] = plane >= 0 && position < length ? __ldcs(reinterpret_cast<const Bits*>(values.row(plane)) + first + position) : 0;
    }
#pragma unroll
    for (int i = 0; i < kItemsPerThread; ++i)
        samples[Layout::along(i).slot][Layout::along(i).position] = bitCast<typename Op::Sample>(loaded[i]);
    __syncthreads();

    awaitPredecessor();
    if (round.planeOf<kWidth>(bundle, Layout::across(0).slot) < 0)
        return;
#pragma unroll
    for (int i = 0; i < kItemsPerThread; ++i) {
        const auto [slot, position] = Layout::across(i);
        const auto partial = Op::of(samples[slot][position]);
        if (cells[position] >= 0 && !partial.empty())
            accumulators.merge((int64_t{bundle} * grid.cells() + cells[position]) * kWidth + slot, partial);
    }
}

//! Turns accumulators into planes, and leaves them cleared for the next round.
template <class Op, int kWidth>
__global__ void __launch_bounds__(kThreads)
    finishKernel(Accumulators<typename Op::Partial> accumulators, Grid grid, Round round, uint32_t tilesPerBundle,
                 View<typename Op::Result> dst)
{
    using Layout = Tile<kWidth>;
    __shared__ typename Op::Result results[kWidth][Layout::kPitch];
    releaseSuccessor();
    const auto bundle = static_cast<int>(blockIdx.x / tilesPerBundle);
    const auto first = static_cast<int>(blockIdx.x % tilesPerBundle * Layout::kLength);
    const int length = ::min(grid.cells() - first, Layout::kLength);
    const int64_t firstItem = (int64_t{bundle} * grid.cells() + first) * kWidth + threadIdx.x;

    awaitPredecessor();
    typename Op::Partial partials[kItemsPerThread];
#pragma unroll
    for (int i = 0; i < kItemsPerThread; ++i)
        partials[i] = Layout::across(i).position < length ? accumulators.read(firstItem + i * kThreads) : typename Op::Partial{};
#pragma unroll
    for (int i = 0; i < kItemsPerThread; ++i) {
        const auto [slot, position] = Layout::across(i);
        if (!partials[i].empty())
            accumulators.clear(firstItem + i * kThreads);
        results[slot][position] = Op::finish(partials[i]);
    }
    __syncthreads();

    using Bits = UnsignedOfSize<sizeof(typename Op::Result)>;
#pragma unroll
    for (int i = 0; i < kItemsPerThread; ++i) {
        const auto [slot, position] = Layout::along(i);
        const int plane = round.planeOf<kWidth>(bundle, slot);
        const unsigned cell = first + position;
        if (plane >= 0 && position < length)
            __stcs(reinterpret_cast<Bits*>(dst.row(int64_t{plane} * grid.height + cell / grid.width)) + cell % grid.width,
                   bitCast<Bits>(results[slot][position]));
    }
}

template <class Op, int kWidth>
void pool(Workspace& workspace, const Plane& values, const Plane& coords, const Plane& dst, Grid grid, Round round,
          int64_t cachedItems)
{
    const int bundles = ceilDiv(round.planes / round.coordRows, kWidth) * round.coordRows;
    const int64_t itemsPerBundle = int64_t{grid.cells()} * kWidth;
    const auto bundlesPerRound = static_cast<int>(std::clamp<int64_t>(cachedItems / itemsPerBundle, 1, bundles));
    const auto pointTiles = static_cast<uint32_t>(ceilDiv<int64_t>(values.empty() ? 0 : values.cols, Tile<kWidth>::kLength));
    const auto cellTiles = static_cast<uint32_t>(ceilDiv<int64_t>(grid.cells(), Tile<kWidth>::kLength));

    const auto accumulators = emptyAccumulators<typename Op::Partial>(workspace, bundlesPerRound * itemsPerBundle);
    for (; round.firstBundle < bundles; round.firstBundle += bundlesPerRound) {
        const int64_t count = std::min(bundlesPerRound, bundles - round.firstBundle);
        if (pointTiles > 0)
            launchChained(workspace, scatterKernel<Op, kWidth>, {count * pointTiles, kThreads},
                          values.view<const typename Op::Sample>(), coords.view<const int>(), grid, round, pointTiles,
                          accumulators);
        launchChained(workspace, finishKernel<Op, kWidth>, {count * cellTiles, kThreads}, accumulators, grid, round,
                      cellTiles, dst.view<typename Op::Result>());
    }
}

} // namespace

void poolGrid(Workspace& workspace, const Plane& values, const Plane& coords, const Plane& dst, Grid grid, PoolOp op)
{
    const Round round{dst.rows / grid.height, coords.empty() ? 1 : coords.rows, 0};
    dispatchPool(op, values.depth(), [&](auto pooling) {
        using Op = typename decltype(pooling)::Type;
        const auto cachedItems = static_cast<int64_t>(workspace.device().l2Bytes * (getenv("X_L2") ? atoi(getenv("X_L2")) : 70) / 100 / Accumulators<typename Op::Partial>::kBytesEach);
        int width = std::min(round.planes / round.coordRows, BundleWidths::kLargest);
        if (cachedItems < int64_t{grid.cells()} * BundleWidths::kLargest)
            width = std::min(width, 8);
        BundleWidths::dispatch(width, [&](auto bundleWidth) {
            pool<Op, decltype(bundleWidth)::value>(workspace, values, coords, dst, grid, round, cachedItems);
        });
    });
}

} // namespace cv::imgstats::gpu
