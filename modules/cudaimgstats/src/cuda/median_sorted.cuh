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
using LongestRuns = Choices<4, 8, 16, kRun>;

template <int kLongest>
using RunCapacities =
    std::conditional_t<(kLongest > 8), Choices<kLongest * 5 / 8, kLongest * 3 / 4, kLongest>, Choices<kLongest>>;

template <int kLongest>
constexpr int kBatch = std::min(kLongest, 8);

//! A column of a tile whose rows hold one rank of each column.
template <class V>
struct TileColumn {
    V* top;
    int pitch;

    __device__ V& operator[](unsigned rank) const { return top[rank * pitch]; }
};

//! With a spare row after each run, which puts the same rank of different runs in different banks.
template <class V>
struct PaddedColumn {
    TileColumn<V> rows;

    __device__ V& operator[](unsigned rank) const { return rows[rank + rank / kRun]; }
    __device__ TileColumn<V> runAt(unsigned first) const { return {&(*this)[first], rows.pitch}; }
};

template <int kCapacity, class V>
__device__ __forceinline__ void sortRun(TileColumn<V> run)
{
    V values[kCapacity];
#pragma unroll
    for (int i = 0; i < kCapacity; ++i)
        values[i] = run[i];
    sortByNetwork<kCapacity>(values, [](V& low, V& high, int /*position*/) {
        // Doubles have no minimum instruction, and one comparison serves both ends.
        const bool ordered = low < high;
        const V smaller = sizeof(V) == 8 ? (ordered ? low : high) : lesser(low, high);
        high = sizeof(V) == 8 ? (ordered ? high : low) : greater(low, high);
        low = smaller;
    });
#pragma unroll
    for (int i = 0; i < kCapacity; ++i)
        run[i] = values[i];
}

//! Produces ranks `first` on of the merge of two sorted stretches, each `width` long unless `total` cuts it short.
template <class V>
__device__ void mergeRuns(PaddedColumn<V> column, int first, int width, int total)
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
        column.runAt(first)[i] = merged[i];
    __syncthreads();
}

//! Fills a run's `slots`, with the highest value where there is no valid sample, and returns the number of valid ones.
template <Access kAccess, int kLoads, class V>
__device__ int loadRun(const Columns& columns, int64_t index, uint32_t first, int slots, TileColumn<V> run)
{
    int count = 0;
    const uint32_t end = index < columns.count ? ::min(columns.filledLength(), first + kRun) : 0;
    const Column<kAccess> column(columns, index);
    DepthsOfWide<V>::tryDispatch(columns.depth, [&]<class T>(Tag<T>) {
        column.template forEach<T, kLoads>(first, 1, end, [&](uint32_t k, T sample, bool valid) {
            run[k - first] = valid ? widen(sample) : kHighest<V>;
            count += valid ? 1 : 0;
        });
    });
#pragma unroll 1
    for (int slot = ceilDiv(countBelow(end, first, 1), kLoads) * kLoads; slot < slots; ++slot)
        run[slot] = kHighest<V>;
    return count;
}

template <class V>
__device__ V* sharedTile()
{
    extern __shared__ double tile[];
    return reinterpret_cast<V*>(tile);
}

//! A thread for each column of at most kLongest samples.
template <class V, int kLongest, Access kAccess, class Statistic>
__global__ void __launch_bounds__(kShortThreads)
    sortKernel(const __grid_constant__ Columns columns, const __grid_constant__ Statistic statistic, int capacity)
{
    if (threadInGrid() >= columns.count)
        return;
    const TileColumn<V> column{sharedTile<V>() + threadIdx.x, kShortThreads};
    const int valid = loadRun<kAccess, kBatch<kLongest>>(columns, threadInGrid(), 0, capacity, column);
    RunCapacities<kLongest>::tryDispatch(capacity, [&](auto size) { sortRun<decltype(size)::value>(column); });
    statistic.putFromSorted(threadInGrid(), column, valid);
    if constexpr (std::is_same_v<Statistic, Quantiles> && kAccess == Access::kAny)
        statistic.putIndexFromSorted(columns, threadInGrid(), column, valid);
}

//! A thread for each run of `width` columns.
template <class V, Access kAccess, class Statistic>
__global__ void __launch_bounds__(kMostThreads)
    mergeKernel(const __grid_constant__ Columns columns, const __grid_constant__ Statistic statistic, int width)
{
    const int total = static_cast<int>(blockDim.x) / width * kRun;
    const int place = static_cast<int>(threadIdx.x) % width;
    const int first = static_cast<int>(threadIdx.x) / width * kRun;
    const int64_t index = int64_t{blockIdx.x} * width + place;
    const PaddedColumn<V> column{{sharedTile<V>() + place, width}};
    auto* valid = reinterpret_cast<uint32_t*>(sharedTile<V>() + blockDim.x * (kRun + 1)) + place;
    if (first == 0)
        *valid = 0;
    __syncthreads();

    atomicAdd(valid, loadRun<kAccess, kBatch<kRun>>(columns, index, first, kRun, column.runAt(first)));
    sortRun<kRun>(column.runAt(first));
    __syncthreads();
    for (int sorted = kRun; sorted < total; sorted *= 2)
        mergeRuns(column, first, sorted, total);

    if (first == 0 && index < columns.count)
        statistic.putFromSorted(index, column, *valid);
}

template <class V, Access kAccess, class Statistic>
void sortShortColumns(const Workspace& workspace, const Columns& columns, const Statistic& statistic)
{
    LongestRuns::dispatch(columns.length, [&](auto longest) {
        constexpr int kLongest = decltype(longest)::value;
        int capacity = 0;
        RunCapacities<kLongest>::dispatch(columns.length, [&](int size) { capacity = size; });
        Extent extent = covering(columns.count, kShortThreads);
        extent.sharedBytes = sizeof(V) * ceilDiv(capacity, kBatch<kLongest>) * kBatch<kLongest> * kShortThreads;
        launch(workspace, sortKernel<V, kLongest, kAccess, Statistic>, extent, columns, statistic, capacity);
    });
}

template <class V, Access kAccess, class Statistic>
void sortLongColumns(const Workspace& workspace, const Columns& columns, const Statistic& statistic)
{
    const int runs = static_cast<int>(ceilDiv<uint32_t>(columns.length, kRun));
    const size_t bytesPerColumn = sizeof(V) * runs * (kRun + 1) + sizeof(uint32_t);
    int width = kWarpSize;
    while (width * runs > kMostThreads || width * bytesPerColumn > workspace.device().sharedBytesPerBlock)
        width /= 2;
    launch(workspace, mergeKernel<V, kAccess, Statistic>,
           {ceilDiv(columns.count, width), width * runs, width * bytesPerColumn}, columns, statistic, width);
}

//! For the robust statistics, whose own arithmetic outweighs what plain access would save.
template <class Statistic>
void sortAnyColumns(const Workspace& workspace, const Columns& columns, const Statistic& statistic)
{
    dispatchWide(columns.depth, [&]<class V>(Tag<V>) {
        if (columns.length <= kRun)
            sortShortColumns<V, Access::kAny>(workspace, columns, statistic);
        else
            sortLongColumns<V, Access::kAny>(workspace, columns, statistic);
    });
}

} // namespace cv::imgstats::gpu::sorted
