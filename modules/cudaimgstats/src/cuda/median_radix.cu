// The median of a tall stack, by radix selection. A lane stands for a column, and the warps of a block share its
// frames.

#include "frame_table.cuh"
#include "median.hpp"
#include "opencv2/imgstats/detail/median_rules.hpp"
#include "opencv2/imgstats/detail/ordered_key.hpp"

namespace cv::imgstats::gpu {
namespace {

constexpr int kWarps = 8;
constexpr int kThreads = kWarps * kWarpSize;
constexpr int kDigitBits = 8;
constexpr int kDigits = 1 << kDigitBits;
constexpr int kDigitsPerWarp = kDigits / kWarps;

// Kernel arguments are limited to 4 KB before CUDA 12.1.
constexpr int kFramesPerUpload = 248;

__global__ void uploadKernel(const __grid_constant__ FrameTable<kFramesPerUpload> table, Frame* dst)
{
    if (threadIdx.x < table.count)
        dst[threadIdx.x] = table.frames[threadIdx.x];
}

const Frame* upload(Workspace& workspace, const std::vector<Plane>& frames)
{
    auto* table = workspace.allocate<Frame>(frames.size());
    for (size_t first = 0; first < frames.size(); first += kFramesPerUpload)
        launch(workspace, uploadKernel, {1, kFramesPerUpload}, tabulate<kFramesPerUpload>(frames, first),
               table + first);
    return table;
}

template <class T>
struct Column {
    const Frame* frames;
    int count;
    uint32_t y;
    int64_t x;

    //! This warp's share of the valid samples.
    template <class Visit>
    __device__ void forEachKey(Visit visit) const
    {
        constexpr int kInFlight = 8;
        for (int first = warpInBlock(); first < count; first += kInFlight * kWarps) {
            T samples[kInFlight];
#pragma unroll
            for (int i = 0; i < kInFlight; ++i)
                samples[i] =
                    *reinterpret_cast<const T*>(frames[::min(first + i * kWarps, count - 1)].at(y, x * sizeof(T)));
#pragma unroll
            for (int i = 0; i < kInFlight; ++i)
                if (first + i * kWarps < count && !isMissing(samples[i]))
                    visit(toKey(samples[i]));
        }
    }
};

//! The upper middle value starts with `prefix`, and is number `rank` among the keys that do.
struct Search {
    uint32_t prefix;
    uint32_t rank;
    uint32_t valid;
};

//! A lane touches only its own bank of each array, so equal samples cost no more than distinct ones.
struct Shared {
    uint32_t counts[kDigits][kWarpSize];
    uint32_t warpTotals[kWarps][kWarpSize];
    Search searches[kWarpSize];
    uint32_t keysBelow[kWarpSize];
};

//! Extends the prefix by the digit that holds the rank, and clears the counts for the next pass.
__device__ Search descend(Shared& shared, Search search, bool firstPass)
{
    const int lane = laneInWarp();
    const int firstDigit = warpInBlock() * kDigitsPerWarp;
    uint32_t counts[kDigitsPerWarp];
    uint32_t own = 0;
#pragma unroll
    for (int i = 0; i < kDigitsPerWarp; ++i) {
        own += counts[i] = shared.counts[firstDigit + i][lane];
        shared.counts[firstDigit + i][lane] = 0;
    }
    shared.warpTotals[warpInBlock()][lane] = own;
    __syncthreads();

    uint32_t before = 0;
    uint32_t total = 0;
    for (int warp = 0; warp < kWarps; ++warp) {
        before += warp < warpInBlock() ? shared.warpTotals[warp][lane] : 0;
        total += shared.warpTotals[warp][lane];
    }
    if (firstPass)
        search = {0, total / 2, total};
    if (search.rank - before < own || (total == 0 && warpInBlock() == 0)) {
        uint32_t digit = firstDigit;
        uint32_t through = before;
#pragma unroll
        for (const uint32_t count : counts) {
            through += count;
            digit += through <= search.rank ? 1 : 0;
            before = through <= search.rank ? through : before;
        }
        shared.searches[lane] = {search.prefix << kDigitBits | digit, search.rank - before, search.valid};
    }
    __syncthreads();
    return shared.searches[lane];
}

template <class T>
__global__ void __launch_bounds__(kThreads)
    medianKernel(const Frame* frames, int count, View<T> dst, uint32_t blocksPerRow)
{
    __shared__ Shared shared;
    const int lane = laneInWarp();
    const int64_t x = int64_t{blockIdx.x % blocksPerRow} * kWarpSize + lane;
    const Column<T> column{frames, x < dst.cols ? count : 0, blockIdx.x / blocksPerRow, x};
    for (int digit = warpInBlock(); digit < kDigits; digit += kWarps)
        shared.counts[digit][lane] = 0;
    if (warpInBlock() == 0)
        shared.keysBelow[lane] = 0;
    __syncthreads();

    // Find the upper middle value, from its top digit down.
    Search search{};
    for (int shift = kKeyBits<T> - kDigitBits; shift >= 0; shift -= kDigitBits) {
        column.forEachKey([&](uint32_t key) {
            const uint32_t digit = (key >> shift) - (search.prefix << kDigitBits);
            if (digit < kDigits)
                atomicAdd(&shared.counts[digit][lane], 1U);
        });
        __syncthreads();
        search = descend(shared, search, shift == kKeyBits<T> - kDigitBits);
    }

    // The lower middle value differs only if the count is even and the upper is the first of its equals.
    const bool differs = search.valid > 0 && search.valid % 2 == 0 && search.rank == 0;
    if (differs) {
        uint32_t below = 0;
        column.forEachKey([&](uint32_t key) { below = key < search.prefix ? ::max(below, key) : below; });
        atomicMax(&shared.keysBelow[lane], below);
    }
    __syncthreads();

    if (warpInBlock() == 0 && x < dst.cols) {
        const T lower = fromKey<T>(differs ? shared.keysBelow[lane] : search.prefix);
        dst.row(column.y)[x] = search.valid > 0 ? midpoint(lower, fromKey<T>(search.prefix)) : missing<T>();
    }
}

} // namespace

void medianByRadix(Workspace& workspace, const std::vector<Plane>& frames, const Plane& dst)
{
    const Frame* table = upload(workspace, frames);
    MedianDepths::dispatch(dst.depth(), [&](auto depth) {
        using T = typename decltype(depth)::Type;
        const auto view = walkedView<T>(frames, dst);
        const int64_t blocksPerRow = ceilDiv(view.cols, kWarpSize);
        launch(workspace, medianKernel<T>, {blocksPerRow * view.rows, kThreads}, table, static_cast<int>(frames.size()),
               view, static_cast<uint32_t>(blocksPerRow));
    });
}

} // namespace cv::imgstats::gpu
