#pragma once

// SLIC as steps that each visit every pixel, in any order. A module supplies the loop, the pooling and a prefix sum.
//
// After the iterations a cluster may lie in pieces. It keeps its largest, and each other piece joins a neighbour.

#include <utility>

#include "opencv2/imgstats/detail/segment_box.hpp"
#include "opencv2/imgstats/detail/slic_rules.hpp"

namespace cv::imgstats::detail {

//! A step with kRaces changes memory that other pixels change too. The device uses atomics there, and the host one
//! thread.
template <class Integer>
IMGSTATS_HOST_DEVICE Integer lowerTo(Integer* place, Integer value)
{
#ifdef __CUDA_ARCH__
    return atomicMin(place, value);
#else
    return std::exchange(*place, std::min(*place, value));
#endif
}

IMGSTATS_HOST_DEVICE void increase(int* place, int value)
{
#ifdef __CUDA_ARCH__
    atomicAdd(place, value);
#else
    *place += value;
#endif
}

//! The lowest cost wins, and among equals the lowest pixel.
using Bid = unsigned long long;
constexpr Bid kNoBid = ~Bid{0};

IMGSTATS_HOST_DEVICE Bid bidOf(uint32_t cost, int pixel)
{
    return Bid{cost} << 32 | static_cast<uint32_t>(pixel);
}

//! A piece goes by its first pixel, its root.
struct SlicState {
    //! Bounds the walk to the start of a run, on which both modules' speed depends.
    static constexpr int kLongestRun = 16;

    SlicGrid grid;
    SlicPixel* pixels;
    SlicCentre* centres;
    int* clusters;
    int* parents;
    int* sizes;        //!< Of pieces.
    Bid* links;        //!< For each piece, the piece that it would join.
    Bid* largest;      //!< For each cluster.
    uint32_t* numbers; //!< For each cluster and one more: whether it has a piece, and then how many before it have.

    IMGSTATS_HOST_DEVICE int keptPieceOf(int cluster) const { return static_cast<int>(largest[cluster]); }
    IMGSTATS_HOST_DEVICE bool isKept(int root) const { return keptPieceOf(clusters[root]) == root; }

    IMGSTATS_HOST_DEVICE int runStart(int i, int x) const
    {
        int start = i;
        while (start > i - x % kLongestRun && clusters[start - 1] == clusters[i])
            --start;
        return start;
    }

    //! Halves the path as it goes. A parent only ever falls, so a stale one is still an ancestor.
    IMGSTATS_HOST_DEVICE int rootOf(int i) const
    {
        for (int parent = parents[i]; parent != i; parent = parents[i]) {
            const int above = parents[parent];
            if (above != parent)
                lowerTo(parents + i, above);
            i = above;
        }
        return i;
    }

    IMGSTATS_HOST_DEVICE void unite(int a, int b) const
    {
        for (a = rootOf(a), b = rootOf(b); a != b; a = rootOf(a), b = rootOf(b)) {
            const int later = greater(a, b);
            b = lesser(a, b);
            // If another thread has given it a parent meanwhile, that one is united instead.
            a = lowerTo(parents + later, b);
            if (a == later)
                return;
        }
    }
};

template <class T>
struct Seed {
    static constexpr bool kRaces = false;
    View<const T> src;
    int channels;

    IMGSTATS_HOST_DEVICE void operator()(const SlicState& state, int i, int x, int y) const
    {
        state.pixels[i] = slicPixelOf(src.row(y) + int64_t{x} * channels, channels, x, y);
        state.clusters[i] = state.grid.rowOf(y) * state.grid.across + state.grid.columnOf(x);
    }
};

struct Assign {
    static constexpr bool kRaces = false;

    IMGSTATS_HOST_DEVICE void operator()(const SlicState& state, int i, int /*x*/, int /*y*/) const
    {
        const SlicPixel pixel = state.pixels[i];
        state.clusters[i] = state.grid.nearest(pixel, state.centres);
    }
};

struct StartRuns {
    static constexpr bool kRaces = false;

    IMGSTATS_HOST_DEVICE void operator()(const SlicState& state, int i, int x, int /*y*/) const
    {
        state.parents[i] = state.runStart(i, x);
        state.sizes[i] = 0;
        if (i < state.grid.clusters()) {
            state.largest[i] = kNoBid;
            state.numbers[i] = 0;
        }
        if (i == 0)
            state.numbers[state.grid.clusters()] = 0;
    }
};

struct JoinRuns {
    static constexpr bool kRaces = true;

    IMGSTATS_HOST_DEVICE void operator()(const SlicState& state, int i, int x, int y) const
    {
        const int above = i - state.grid.width;
        const auto same = [&](int other) { return state.clusters[other] == state.clusters[i]; };
        const bool left = x > 0 && same(i - 1);
        if (left && x % SlicState::kLongestRun == 0)
            state.unite(i, i - 1);
        if (y > 0 && same(above) && !(left && same(above - 1)))
            state.unite(i, above);
    }
};

struct MeasurePieces {
    static constexpr bool kRaces = true;

    IMGSTATS_HOST_DEVICE void operator()(const SlicState& state, int i, int x, int /*y*/) const
    {
        const int root = state.rootOf(i);
        if (root != state.parents[i])
            lowerTo(state.parents + i, root);
        if (x + 1 == state.grid.width || (x + 1) % SlicState::kLongestRun == 0 ||
            state.clusters[i + 1] != state.clusters[i])
            increase(state.sizes + root, i - state.runStart(i, x) + 1);
    }
};

struct KeepLargest {
    static constexpr bool kRaces = true;

    IMGSTATS_HOST_DEVICE void operator()(const SlicState& state, int i, int /*x*/, int /*y*/) const
    {
        if (state.parents[i] != i)
            return;
        lowerTo(state.largest + state.clusters[i], bidOf(~static_cast<uint32_t>(state.sizes[i]), i));
        state.links[i] = kNoBid;
        state.numbers[state.clusters[i]] = 1;
    }
};

/** A piece prefers the kept neighbour that is closest in colour. If it has none, it takes the neighbour that is closest
to one fixed kept pixel, so that links never form a ring. */
struct LinkPieces {
    static constexpr bool kRaces = true;

    IMGSTATS_HOST_DEVICE void operator()(const SlicState& state, int i, int x, int y) const
    {
        constexpr uint32_t kPastAnyFloat = 0x80000000;
        const int root = state.parents[i];
        if (state.isKept(root))
            return;
        const SlicGrid& grid = state.grid;
        const SlicPixel anchor = state.pixels[state.keptPieceOf(state.clusters[0])];
        Bid best = kNoBid;
        for (int side = 0; side < 4; ++side) {
            const int nextX = x + (side == 0 ? -1 : (side == 1 ? 1 : 0));
            const int nextY = y + (side == 2 ? -1 : (side == 3 ? 1 : 0));
            const bool inside = isWithin(nextX, grid.width) && isWithin(nextY, grid.height);
            const int other = inside ? state.parents[nextY * grid.width + nextX] : root;
            if (other == root)
                continue;
            const float colour = state.centres[state.clusters[other]].distanceTo(state.pixels[i], 0);
            const uint32_t cost = state.isKept(other) ? std::bit_cast<uint32_t>(lesser(kHighest<float>, colour))
                                                      : kPastAnyFloat + std::abs(nextX - anchor.values[3]) +
                                                            std::abs(nextY - anchor.values[4]);
            best = lesser(best, bidOf(cost, other));
        }
        if (best != kNoBid)
            lowerTo(state.links + root, best);
    }
};

struct Number {
    static constexpr bool kRaces = false;
    View<int> labels;
    int* count;

    IMGSTATS_HOST_DEVICE void operator()(const SlicState& state, int i, int x, int y) const
    {
        int root = state.parents[i];
        while (!state.isKept(root))
            root = static_cast<int>(state.links[root]);
        labels.row(y)[x] = static_cast<int>(state.numbers[state.clusters[root]]);
        if (i == 0 && count != nullptr)
            *count = static_cast<int>(state.numbers[state.grid.clusters()]);
    }
};

//! `machine` has allocate<T>(count), visit(state, step), pool(job) and sumBefore(numbers, count).
template <class Call, class Machine>
void runSlic(Call& call, Machine& machine, InputArray image, OutputArray labels, int maxSegments,
             const SlicParams& params, OutputArray count)
{
    const Plane src = call.input(image, "src");
    const SlicGrid grid = checkSlic(call, src, maxSegments, params);
    const Number number{call.output(labels, "labels", {src.rows, src.cols, CV_32SC1}).template view<int>(),
                        countOutput(call, count)};
    const size_t pixels = grid.pixels();
    const size_t clusters = grid.clusters();
    const SlicState state{grid,
                          machine.template allocate<SlicPixel>(pixels),
                          machine.template allocate<SlicCentre>(clusters),
                          machine.template allocate<int>(pixels),
                          machine.template allocate<int>(pixels),
                          machine.template allocate<int>(pixels),
                          machine.template allocate<Bid>(pixels),
                          machine.template allocate<Bid>(clusters),
                          machine.template allocate<uint32_t>(clusters + 1)};
    SlicDepths::dispatch(src.depth(),
                         [&]<class T>(Tag<T>) { machine.visit(state, Seed<T>{src.view<const T>(), src.channels()}); });
    const PoolJob centring = centringJob(grid, state.pixels, state.clusters, state.centres);
    for (int i = 0; i < params.iterations; ++i) {
        machine.pool(centring);
        machine.visit(state, Assign{});
    }
    machine.visit(state, StartRuns{});
    machine.visit(state, JoinRuns{});
    machine.visit(state, MeasurePieces{});
    machine.visit(state, KeepLargest{});
    machine.visit(state, LinkPieces{});
    machine.sumBefore(state.numbers, clusters + 1);
    machine.visit(state, number);
    call.finish();
}

} // namespace cv::imgstats::detail
