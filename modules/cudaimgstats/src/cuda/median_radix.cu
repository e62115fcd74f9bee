// Quantiles of long columns. In each pass the whole device counts the next digit of the samples that still match, and a
// block for each search then picks the digit that holds its rank.

#include <cub/block/block_scan.cuh>

#include "launch.cuh"
#include "median.hpp"

namespace cv::imgstats::gpu {
namespace {

constexpr int kThreads = 256;

// A block counts neighbouring columns together, to read whole sectors. Many of them leave room for short digits only.
constexpr int kLongDigitBits = 11;
constexpr int kShortDigitBits = 8;
constexpr int kMostColumnsWithLongDigits = 4;

// Bounds the scratch memory, and keeps it in the L2 cache.
constexpr int64_t kMostCounts = 4 << 20;

using AnyKey = unsigned long long;

//! For one quantile of one column.
struct Search {
    AnyKey prefix; //!< The digits found so far.
    AnyKey above;  //!< The least key past those that match, in the last pass.
    uint32_t rank; //!< Among the keys that match.
    uint32_t valid;
};

//! A batch of columns, and a pass over them.
struct Pass {
    int64_t firstColumn;
    int columnCount;
    int groupWidth;
    int groups;
    uint32_t chunkLength;
    int digitBits;
    int shift;
    bool first;
    int binsPerSearch;
    Search* searches; //!< Column by column, for each quantile in turn; the counts too.
    uint32_t* counts;
};

//! A thread's part in a pass: some of the samples of one column.
struct Share {
    int place;
    int firstSearch;
    bool exists;
    int64_t column;
    uint32_t begin;
    uint32_t stride;
    uint32_t end;

    __device__ Share(const Columns& columns, const Pass& pass, int quantiles)
    {
        // Blocks that read the same or neighbouring memory run together.
        const unsigned quantile = blockIdx.x % quantiles;
        const unsigned group = blockIdx.x / quantiles % pass.groups;
        const uint32_t chunkStart = blockIdx.x / quantiles / pass.groups * pass.chunkLength;
        const uint32_t length = columns.filledLength();
        const uint32_t inChunk = length > chunkStart ? ::min(length - chunkStart, pass.chunkLength) : 0;
        const uint32_t lane = threadIdx.x / pass.groupWidth;
        place = threadIdx.x % pass.groupWidth;
        firstSearch = quantile * pass.columnCount + group * pass.groupWidth;
        stride = kThreads / pass.groupWidth;
        exists = group * pass.groupWidth + place < pass.columnCount && lane < ::min(stride, inChunk);
        column = pass.firstColumn + group * pass.groupWidth + place;
        begin = chunkStart + lane;
        end = chunkStart + inChunk;
    }

    template <class T, class Visit>
    __device__ void forEachKey(const Columns& columns, Visit visit) const
    {
        Column(columns, column)
            .forEach<T, sizeof(T) == 8 ? 8 : 16>(begin, stride, end, [&](uint32_t k, T sample, bool valid) {
                if (valid)
                    visit(k, toSortKey(sample, false));
            });
    }
};

__global__ void __launch_bounds__(kThreads) startKernel(Pass pass, int searches)
{
    releaseSuccessor();
    if (threadInGrid() < searches)
        pass.searches[threadInGrid()] = {0, ~AnyKey{0}, 0, 0};
    for (int64_t i = threadInGrid(); i < int64_t{searches} * pass.binsPerSearch; i += threadsInGrid())
        pass.counts[i] = 0;
}

template <class T>
__global__ void __launch_bounds__(kThreads)
    countKernel(const __grid_constant__ Columns columns, Pass pass, int quantiles)
{
    extern __shared__ uint32_t counts[];
    releaseSuccessor();
    const uint32_t bins = 1U << pass.digitBits;
    // The extra bin puts the same digit of neighbouring columns in different banks.
    const uint32_t pitch = bins + 1;
    for (uint32_t i = threadIdx.x; i < pitch * pass.groupWidth; i += kThreads)
        counts[i] = 0;
    const Share share(columns, pass, quantiles);
    __syncthreads();
    awaitPredecessor();

    Search* search = pass.searches + share.firstSearch + share.place;
    Key<T> above = ~Key<T>{0};
    if (share.exists) {
        const Key<T> base = static_cast<Key<T>>(search->prefix) << pass.digitBits;
        uint32_t* own = counts + share.place * pitch;
        share.forEachKey<T>(columns, [&](uint32_t /*k*/, Key<T> key) {
            const Key<T> digit = (key >> pass.shift) - base;
            if (digit < bins)
                atomicAdd(own + digit, 1U);
            // Keys below the prefix wrap round, and so lose to any above it.
            above = ::min(above, digit - bins);
        });
        if (pass.shift == 0 && above < ~base - (bins - 1) &&
            base + bins + above < *const_cast<volatile AnyKey*>(&search->above))
            atomicMin(&search->above, AnyKey{base + bins + above});
    }
    __syncthreads();

    for (uint32_t i = threadIdx.x; i < bins * pass.groupWidth; i += kThreads) {
        const uint32_t place = i >> pass.digitBits;
        const uint32_t digit = i & (bins - 1);
        if (const uint32_t count = counts[place * pitch + digit]; count != 0)
            atomicAdd(pass.counts + int64_t{share.firstSearch + place} * pass.binsPerSearch + digit, count);
    }
}

__device__ double valueOf(AnyKey key, int depth)
{
    double value = 0;
    AllDepths::tryDispatch(depth, [&](auto tag) {
        using T = typename decltype(tag)::Type;
        value = widen(fromKey<T>(static_cast<Key<T>>(key)));
    });
    return value;
}

//! A block for each search. Clears the counts for the next pass, and after the last stores the result.
__global__ void __launch_bounds__(kThreads)
    pickKernel(const __grid_constant__ Quantiles quantiles, Pass pass, int depth)
{
    constexpr int kBinsPerThread = (1 << kLongDigitBits) / kThreads;
    using Scan = cub::BlockScan<uint32_t, kThreads, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ Scan::TempStorage storage;
    __shared__ AnyKey ends[2];
    releaseSuccessor();
    const int quantile = blockIdx.x / pass.columnCount;
    const int64_t column = pass.firstColumn + blockIdx.x % pass.columnCount;
    uint32_t* own = pass.counts + int64_t{blockIdx.x} * pass.binsPerSearch + threadIdx.x * kBinsPerThread;
    awaitPredecessor();

    Search search = pass.searches[blockIdx.x];
    struct alignas(16) Counts {
        uint32_t of[kBinsPerThread];
    } counts{};
    if (threadIdx.x * kBinsPerThread < 1U << pass.digitBits) {
        counts = *reinterpret_cast<Counts*>(own);
        *reinterpret_cast<Counts*>(own) = {};
    }
    if (threadIdx.x == 0)
        ends[1] = search.above;
    uint32_t before[kBinsPerThread];
    uint32_t total = 0;
    Scan(storage).ExclusiveSum(counts.of, before, total);
    __syncthreads();

    search.valid = pass.first ? total : search.valid;
    const Position position = quantiles.positionOf(quantile, ::max(search.valid, 1U));
    const uint32_t rank = pass.first ? position.rank : search.rank;
#pragma unroll
    for (int i = 0; i < kBinsPerThread; ++i) {
        const AnyKey prefix = search.prefix << pass.digitBits | (threadIdx.x * kBinsPerThread + i);
        if (rank - before[i] < counts.of[i] && rank >= before[i]) {
            pass.searches[blockIdx.x] = {prefix, search.above, rank - before[i], search.valid};
            ends[0] = prefix;
        }
        if (rank + 1 - before[i] < counts.of[i] && rank + 1 >= before[i])
            ends[1] = prefix;
    }
    __syncthreads();

    if (pass.shift > 0 || threadIdx.x > 0)
        return;
    quantiles.validCount.putInteger(column, search.valid);
    if (search.valid < quantiles.minValid)
        return quantiles.putNone(quantile, column);
    quantiles.results[quantile].put(column,
                                    interpolate(valueOf(ends[0], depth), valueOf(ends[1], depth), position.fraction));
    quantiles.index.putInteger(column, kNoIndex);
}

//! Lowers each index from kNoIndex to the first sample with the key that was found.
template <class T>
__global__ void __launch_bounds__(kThreads)
    locateKernel(const __grid_constant__ Columns columns, Pass pass, Sink index, uint32_t minValid)
{
    const Share share(columns, pass, 1);
    awaitPredecessor();
    if (!share.exists)
        return;
    const Search search = pass.searches[share.firstSearch + share.place];
    uint32_t first = kNoIndex;
    share.forEachKey<T>(columns,
                        [&](uint32_t k, Key<T> key) { first = key == search.prefix ? ::min(first, k) : first; });
    uint32_t& shared = index.at<uint32_t>(share.column);
    if (search.valid >= minValid && first < const_cast<volatile uint32_t&>(shared))
        atomicMin(&shared, first);
}

template <class T>
void select(Workspace& workspace, const Columns& columns, const Quantiles& quantiles)
{
    constexpr int kBlocksPerMultiprocessor = 4;
    constexpr int kFewestSamplesPerThread = 16;

    Pass pass{};
    pass.groupWidth = static_cast<int>(std::min<uint64_t>(adjacentColumns(columns), kWarpSize));
    const int passes =
        ceilDiv(kKeyBits<T>, pass.groupWidth <= kMostColumnsWithLongDigits ? kLongDigitBits : kShortDigitBits);
    const int digitBits = ceilDiv(kKeyBits<T>, passes);
    pass.binsPerSearch = 1 << digitBits;
    const int64_t groupsPerBatch =
        std::max<int64_t>(kMostCounts / pass.binsPerSearch / quantiles.count / pass.groupWidth, 1);
    const int64_t batch = std::min(columns.count, groupsPerBatch * pass.groupWidth);
    pass.searches = workspace.allocate<Search>(batch * quantiles.count);
    pass.counts = workspace.allocate<uint32_t>(batch * quantiles.count * pass.binsPerSearch);

    for (; pass.firstColumn < columns.count; pass.firstColumn += batch) {
        pass.columnCount = static_cast<int>(std::min(batch, columns.count - pass.firstColumn));
        pass.groups = ceilDiv(pass.columnCount, pass.groupWidth);
        const int searches = pass.columnCount * quantiles.count;
        const int64_t granule = kThreads / pass.groupWidth * kFewestSamplesPerThread;
        const int64_t wantedChunks =
            std::max(2 * kBlocksPerMultiprocessor * workspace.device().multiprocessors / pass.groups, 1);
        pass.chunkLength = static_cast<uint32_t>(std::min<int64_t>(
            ceilDiv(ceilDiv<int64_t>(columns.length, wantedChunks), granule) * granule, columns.length));
        const int64_t blocks = pass.groups * ceilDiv<int64_t>(columns.length, pass.chunkLength);

        launch(workspace, startKernel,
               oneWave<startKernel, kThreads>(workspace, int64_t{searches} * pass.binsPerSearch), pass, searches);
        for (int unknown = kKeyBits<T>; unknown > 0; unknown = pass.shift) {
            pass.first = unknown == kKeyBits<T>;
            pass.digitBits = std::min(digitBits, unknown);
            pass.shift = unknown - pass.digitBits;
            const size_t sharedBytes = sizeof(uint32_t) * ((1 << pass.digitBits) + 1) * pass.groupWidth;
            launchChained(workspace, countKernel<T>, {blocks * quantiles.count, kThreads, sharedBytes}, columns, pass,
                          quantiles.count);
            launchChained(workspace, pickKernel, {searches, kThreads}, quantiles, pass, columns.depth);
        }
        if (quantiles.index.given())
            launchChained(workspace, locateKernel<T>, {blocks, kThreads}, columns, pass, quantiles.index,
                          quantiles.minValid);
    }
}

} // namespace

void byRadixPasses(Workspace& workspace, const Columns& columns, const Quantiles& quantiles)
{
    AllDepths::dispatch(columns.depth,
                        [&](auto depth) { select<typename decltype(depth)::Type>(workspace, columns, quantiles); });
}

} // namespace cv::imgstats::gpu
