#pragma once

// Sorts columns in shared memory. A thread sorts a run of its column in registers; the runs of a long column are then
// merged in pairs, each thread producing the same number of values.

#include "launch.cuh"
#include "median.hpp"
#include "opencv2/imgstats/detail/sorting_network.hpp"

namespace cv::imgstats::gpu::sorted {

constexpr int kRun = kSortedRun;
constexpr int kShortThreads = 128;
constexpr int kMostThreads = 512;

// A short column gets a kernel of its own, since it needs few registers and many threads to keep loads in flight.
constexpr int kShortRun = 8;

template <int kLongest>
using RunCapacities = std::conditional_t<kLongest == kShortRun, Choices<4, kShortRun>, Choices<12, 16, 24, kRun>>;

//! A column of a tile whose rows hold one rank of each column.
template <class V, bool kMerges>
struct TileColumn {
    V* top;
    int pitch;

    __device__ V& operator[](int rank) const
    {
        // Shuffling each run differently puts the same rank of different runs in different banks.
        return top[(kMerges ? rank ^ (rank / kRun % kRun) : rank) * pitch];
    }
};

//! Sorts `count` values from `first` on, and fills up to kCapacity with the highest value.
template <int kCapacity, class V, bool kMerges>
__device__ __forceinline__ void sortRun(TileColumn<V, kMerges> column, int first, int count)
{
    V values[kCapacity];
#pragma unroll
    for (int i = 0; i < kCapacity; ++i)
        values[i] = column[first + i];
#pragma unroll
    for (int i = 0; i < kCapacity; ++i)
        values[i] = i < count ? values[i] : kHighest<V>;
    sortByNetwork<kCapacity>(values, [](V& low, V& high, int /*position*/) {
        const V smaller = lesser(low, high);
        high = greater(low, high);
        low = smaller;
    });
#pragma unroll
    for (int i = 0; i < kCapacity; ++i)
        column[first + i] = values[i];
}

//! Produces ranks `first` on of the merge of two sorted stretches, each `width` long unless `total` cuts it short.
template <class V>
__device__ void mergeRuns(TileColumn<V, true> column, int first, int width, int total)
{
    const int begin = first & ~(2 * width - 1);
    const int middle = ::min(begin + width, total);
    const int end = ::min(middle + width, total);

    // Bisect for how many of the ranks before `first` come from the left.
    int left = ::max(begin, first - (end - middle));
    for (int limit = ::min(first, middle); left < limit;) {
        const int probe = (left + limit) / 2;
        if (column[probe] <= column[middle + first - 1 - probe])
            left = probe + 1;
        else
            limit = probe;
    }
    int right = middle + first - left;

    // A spent stretch offers the highest value, which is right even in a tie.
    V fromLeft = left < middle ? column[left] : kHighest<V>;
    V fromRight = right < end ? column[right] : kHighest<V>;
    V merged[kRun];
#pragma unroll
    for (V& value : merged) {
        const bool takesLeft = fromLeft <= fromRight;
        value = takesLeft ? fromLeft : fromRight;
        const int next = takesLeft ? ++left : ++right;
        const V following = next < (takesLeft ? middle : end) ? column[next] : kHighest<V>;
        fromLeft = takesLeft ? following : fromLeft;
        fromRight = takesLeft ? fromRight : following;
    }
    __syncthreads();
#pragma unroll
    for (int i = 0; i < kRun; ++i)
        column[first + i] = merged[i];
    __syncthreads();
}

//! Copies a run's valid samples to the start of its place in the tile, and returns their number.
template <class V, bool kMerges>
__device__ int loadRun(const Columns& columns, int64_t index, TileColumn<V, kMerges> column, int first)
{
    int count = 0;
    const uint32_t end = index < columns.count ? ::min(columns.filledLength(), static_cast<uint32_t>(first + kRun)) : 0;
    const Column samples(columns, index);
    DepthsOfWide<V>::tryDispatch(columns.depth, [&](auto tag) {
        using T = typename decltype(tag)::Type;
        samples.forEach<T>(first, 1, end, [&](uint32_t /*k*/, T sample, bool valid) {
            if (valid)
                column[first + count++] = widen(sample);
        });
    });
    return count;
}

template <class V>
__device__ V* sharedTile()
{
    extern __shared__ double tile[];
    return reinterpret_cast<V*>(tile);
}

//! A thread for each column of at most kLongest samples.
template <class V, int kLongest, class Statistic>
__global__ void __launch_bounds__(kShortThreads)
    sortKernel(const __grid_constant__ Columns columns, const __grid_constant__ Statistic statistic)
{
    if (threadInGrid() >= columns.count)
        return;
    const TileColumn<V, false> column{sharedTile<V>() + threadIdx.x, kShortThreads};
    const int valid = loadRun(columns, threadInGrid(), column, 0);
    RunCapacities<kLongest>::tryDispatch(columns.length,
                                         [&](auto capacity) { sortRun<decltype(capacity)::value>(column, 0, valid); });
    statistic.template putFromSorted<V>(columns, threadInGrid(), column, valid);
}

//! A thread for each run of `width` columns.
template <class V, class Statistic>
__global__ void __launch_bounds__(kMostThreads)
    mergeKernel(const __grid_constant__ Columns columns, const __grid_constant__ Statistic statistic, int width)
{
    const int total = static_cast<int>(blockDim.x) / width * kRun;
    const int place = static_cast<int>(threadIdx.x) % width;
    const int first = static_cast<int>(threadIdx.x) / width * kRun;
    const int64_t index = int64_t{blockIdx.x} * width + place;
    const TileColumn<V, true> column{sharedTile<V>() + place, width};
    auto* valid = reinterpret_cast<uint32_t*>(sharedTile<V>() + total * width) + place;
    if (first == 0)
        *valid = 0;
    __syncthreads();

    const int count = loadRun(columns, index, column, first);
    atomicAdd(valid, count);
    sortRun<kRun>(column, first, count);
    __syncthreads();
    for (int sorted = kRun; sorted < total; sorted *= 2)
        mergeRuns(column, first, sorted, total);

    if (first == 0 && index < columns.count)
        statistic.template putFromSorted<V>(columns, index, column, *valid);
}

template <class V, class Statistic>
void sortShortColumns(const Workspace& workspace, const Columns& columns, const Statistic& statistic)
{
    Choices<kShortRun, kRun>::dispatch(columns.length, [&](auto longest) {
        constexpr int kLongest = decltype(longest)::value;
        Extent extent = covering(columns.count, kShortThreads);
        RunCapacities<kLongest>::dispatch(
            columns.length, [&](int capacity) { extent.sharedBytes = sizeof(V) * capacity * kShortThreads; });
        launch(workspace, sortKernel<V, kLongest, Statistic>, extent, columns, statistic);
    });
}

template <class Statistic>
void sortAnyColumns(const Workspace& workspace, const Columns& columns, const Statistic& statistic)
{
    dispatchWide(columns.depth, [&](auto tag) {
        using V = typename decltype(tag)::Type;
        if (columns.length <= kRun)
            return sortShortColumns<V>(workspace, columns, statistic);
        const int runs = static_cast<int>(ceilDiv<uint32_t>(columns.length, kRun));
        const size_t bytesPerColumn = sizeof(V) * runs * kRun + sizeof(uint32_t);
        int width = kWarpSize;
        while (width * runs > kMostThreads || width * bytesPerColumn > workspace.device().sharedBytesPerBlock)
            width /= 2;
        launch(workspace, mergeKernel<V, Statistic>,
               {ceilDiv(columns.count, width), width * runs, width * bytesPerColumn}, columns, statistic, width);
    });
}

} // namespace cv::imgstats::gpu::sorted
