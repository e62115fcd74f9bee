// Quantiles of long columns, by a pass for each digit. Where there are columns enough to fill the device, a block makes
// all passes over its own. Otherwise blocks share a column, and meet after each pass to add up their counts.

#include <cooperative_groups.h>

#include "median.hpp"
#include "radix_search.cuh"

namespace cv::imgstats::gpu::radix {
namespace {

constexpr int kThreads = 512;

// A block counts neighbouring columns together, to read whole sectors. Many of them leave room for short digits only.
constexpr int kLongDigitBits = 11;
constexpr int kShortDigitBits = 8;
constexpr int kMostColumnsWithLongDigits = 4;

constexpr int kBlocksPerMultiprocessor = 2;
constexpr int kFewestSamplesPerThread = 16;

// Bounds the searches that are kept for an index.
constexpr int64_t kMostGroups = 1 << 15;

//! How a batch of columns is dealt to blocks: a chunk of each of a group of neighbouring columns, for one quantile.
struct Division {
    int64_t firstColumn;
    int columnCount;
    int groupWidth;
    int groups;
    int quantiles;
    uint32_t chunkLength;
};

//! A block's part of a Division, and a thread's part of that.
struct Share {
    int quantile;
    int64_t firstColumn;
    int width;
    int firstSearch;
    bool isFirstChunk;
    int place;
    uint32_t begin;
    uint32_t stride;
    uint32_t end;

    __device__ Share(const Columns& columns, const Division& division)
    {
        // Blocks that read the same or neighbouring memory run together.
        quantile = blockIdx.x % division.quantiles;
        const int skipped = blockIdx.x / division.quantiles % division.groups * division.groupWidth;
        const uint32_t chunkStart = blockIdx.x / division.quantiles / division.groups * division.chunkLength;
        firstColumn = division.firstColumn + skipped;
        width = ::min(division.groupWidth, division.columnCount - skipped);
        firstSearch = quantile * division.columnCount + skipped;
        isFirstChunk = chunkStart == 0;

        const uint32_t length = columns.filledLength();
        const uint32_t inChunk = length > chunkStart ? ::min(length - chunkStart, division.chunkLength) : 0;
        const uint32_t lane = threadIdx.x / width;
        place = threadIdx.x % width;
        stride = kThreads / width;
        begin = chunkStart + lane;
        end = lane < ::min(stride, inChunk) ? chunkStart + inChunk : 0;
    }

    //! Calls `visit(k, key, valid)`.
    template <class T, Access kAccess, class Visit>
    __device__ void forEachKey(const Columns& columns, Visit visit) const
    {
        Column<kAccess>(columns, firstColumn + place)
            .template forEach<T, sizeof(T) == 8 ? 8 : 16>(begin, stride, end, [&](uint32_t k, T sample, bool valid) {
                visit(k, toKey(withoutNegativeZero(sample)), valid);
            });
    }
};

template <class T>
struct Passes {
    int count;
    int digitBits;
    int searchCount;
    //! For each pass and search, where blocks share columns.
    Findings<T>* findings;
    uint32_t* counts;
    //! The finished searches, if an index is wanted.
    Search<T>* searches;
};

//! A block's searches and their histograms. The odd pitch puts the same digit of neighbouring columns in different
//! banks.
template <class T>
class Table {
public:
    __device__ Table(const Share& share, int digitBits) : share_(share), digitBits_(digitBits) {}

    __device__ Search<T>& search(int place) const
    {
        __shared__ Search<T> searches[kWarpSize];
        return searches[place];
    }

    __device__ uint32_t* counts(int place) const
    {
        extern __shared__ uint32_t all[];
        return all + place * ((1 << digitBits_) + 1);
    }

    //! Calls `visit(count, its index among the block's in global memory)`.
    template <class Visit>
    __device__ void forEachCount(Visit visit) const
    {
#pragma unroll 4
        for (int i = threadIdx.x; i < share_.width << digitBits_; i += kThreads)
            visit(counts(i >> digitBits_)[i & ((1 << digitBits_) - 1)], i);
    }

    template <Access kAccess>
    __device__ void count(const Columns& columns) const
    {
        forEachCount([](uint32_t& count, int /*i*/) { count = 0; });
        __syncthreads();
        const auto forEachKey = [&](auto visit) {
            share_.forEachKey<T, kAccess>(columns, [&](uint32_t /*k*/, Key<T> key, bool valid) { visit(key, valid); });
        };
        countDigits(forEachKey, share_.width, digitBits_, search(share_.place), counts(share_.place));
        __syncthreads();
    }

    //! Replaces the block's counts and findings with those of all blocks that have its columns.
    __device__ void addUp(const Passes<T>& passes, int pass) const
    {
        const int64_t first = int64_t{pass} * passes.searchCount + share_.firstSearch;
        uint32_t* totals = passes.counts + (first << digitBits_);
        Findings<T>& findings = passes.findings[first + share_.place];
        forEachCount([&](uint32_t count, int i) {
            if (count != 0)
                atomicAdd(totals + i, count);
        });
        if (threadIdx.x < share_.width)
            search(share_.place).findings.mergeInto(findings);
        cooperative_groups::this_grid().sync();
        if (threadIdx.x < share_.width)
            search(share_.place).findings = findings;
        forEachCount([&](uint32_t& count, int i) { count = __ldcg(totals + i); });
        __syncthreads();
    }

    __device__ void pick(const Quantiles& quantiles, bool alone, Search<T>* finished) const
    {
        const auto rankAmong = [&](uint32_t valid) { return quantiles.positionOf(share_.quantile, valid).rank; };
        for (int place = warpInBlock(); place < share_.width; place += kThreads / kWarpSize)
            pickDigit(counts(place), digitBits_, alone, search(place), rankAmong,
                      [&](const Search<T>& found, Key<T> next) {
                          if (!share_.isFirstChunk)
                              return;
                          put(quantiles, share_.firstColumn + place, found, next);
                          if (finished != nullptr)
                              finished[share_.firstSearch + place] = found;
                      });
        __syncthreads();
    }

private:
    __device__ void put(const Quantiles& quantiles, int64_t column, const Search<T>& found, Key<T> next) const
    {
        const double fraction = quantiles.positionOf(share_.quantile, ::max(found.valid, 1U)).fraction;
        const double value = interpolate(widen(fromKey<T>(found.start)), widen(fromKey<T>(next)), fraction);
        quantiles.results[share_.quantile].put(column, found.valid >= quantiles.minValid ? value : missing<double>());
        quantiles.validCount.putInteger(column, found.valid);
        quantiles.index.putInteger(column, kNoIndex);
    }

    const Share& share_;
    int digitBits_;
};

template <class T, Access kAccess>
__global__ void __launch_bounds__(kThreads, kBlocksPerMultiprocessor)
    passKernel(const __grid_constant__ Columns columns, const __grid_constant__ Quantiles quantiles, Division division,
               Passes<T> passes)
{
    const Share share(columns, division);
    const Table<T> table(share, passes.digitBits);
    const bool alone = passes.counts == nullptr;
    if (threadIdx.x < share.width)
        table.search(share.place) = {0, kKeyBits<T>, 0, 0, 0, {}};

    // The totals are cleared while the first pass counts.
    cooperative_groups::grid_group::arrival_token cleared{};
    if (!alone) {
        const int64_t searches = int64_t{passes.count} * passes.searchCount;
        for (int64_t i = threadInGrid(); i < searches << passes.digitBits; i += threadsInGrid()) {
            passes.counts[i] = 0;
            if (i < searches)
                passes.findings[i] = {};
        }
        cleared = cooperative_groups::this_grid().barrier_arrive();
    }

#pragma unroll 1
    for (int pass = 0; pass < passes.count; ++pass) {
        table.template count<kAccess>(columns);
        if (!alone && pass == 0)
            cooperative_groups::this_grid().barrier_wait(decltype(cleared){cleared});
        if (!alone)
            table.addUp(passes, pass);
        table.pick(quantiles, alone, passes.searches);
        if (kSkipsCommonBits<T> && alone && __syncthreads_and(table.search(share.place).unknownBits == 0) != 0)
            return;
    }
}

//! Lowers each index from kNoIndex to the first sample with the key that was found.
template <class T>
__global__ void __launch_bounds__(kThreads) locateKernel(const __grid_constant__ Columns columns, Division division,
                                                         const Search<T>* searches, Sink index, uint32_t minValid)
{
    const Share share(columns, division);
    const Search<T> search = searches[share.firstSearch + share.place];
    uint32_t first = kNoIndex;
    share.forEachKey<T, Access::kAny>(columns, [&](uint32_t k, Key<T> key, bool valid) {
        first = valid && key == search.start ? ::min(first, k) : first;
    });
    uint32_t& shared = index.at<uint32_t>(share.firstColumn + share.place);
    if (search.valid >= minValid && first < const_cast<volatile uint32_t&>(shared))
        atomicMin(&shared, first);
}

template <class T>
void selectInBatch(Workspace& workspace, const Columns& columns, const Quantiles& quantiles, Division division)
{
    Passes<T> passes{};
    passes.count =
        ceilDiv(kKeyBits<T>, division.groupWidth <= kMostColumnsWithLongDigits ? kLongDigitBits : kShortDigitBits);
    passes.digitBits = ceilDiv(kKeyBits<T>, passes.count);
    passes.searchCount = division.columnCount * quantiles.count;
    passes.searches = quantiles.index.given() ? workspace.allocate<Search<T>>(passes.searchCount) : nullptr;
    const auto kernel = columns.isPlain() ? passKernel<T, Access::kPlain> : passKernel<T, Access::kAny>;
    const size_t sharedBytes = sizeof(uint32_t) * ((1 << passes.digitBits) + 1) * division.groupWidth;

    const int64_t granule = kThreads / division.groupWidth * kFewestSamplesPerThread;
    const int groupBlocks = division.groups * quantiles.count;
    const int64_t wantedChunks = std::max(residentBlocks(workspace, kernel, kThreads, sharedBytes) / groupBlocks, 1);
    division.chunkLength = static_cast<uint32_t>(
        std::min<int64_t>(ceilDiv(ceilDiv<int64_t>(columns.length, wantedChunks), granule) * granule, columns.length));
    const int64_t blocks = groupBlocks * ceilDiv<int64_t>(columns.length, division.chunkLength);

    if (blocks > groupBlocks) {
        const int64_t searches = int64_t{passes.count} * passes.searchCount;
        passes.findings = workspace.allocate<Findings<T>>(searches);
        passes.counts = workspace.allocate<uint32_t>(searches << passes.digitBits);
    }
    enqueue(workspace, blocks > groupBlocks ? Start::kTogether : Start::kInOrder, kernel,
            {blocks, kThreads, sharedBytes}, columns, quantiles, division, passes);
    if (quantiles.index.given())
        launch(workspace, locateKernel<T>, {blocks, kThreads}, columns, division, passes.searches, quantiles.index,
               quantiles.minValid);
}

} // namespace
} // namespace cv::imgstats::gpu::radix

void cv::imgstats::gpu::byRadixPasses(Workspace& workspace, const Columns& columns, const Quantiles& quantiles)
{
    radix::Division division{};
    division.groupWidth = static_cast<int>(std::min<uint64_t>(adjacentColumns(columns), kWarpSize));
    division.quantiles = quantiles.count;
    for (; division.firstColumn < columns.count; division.firstColumn += division.columnCount) {
        division.columnCount =
            static_cast<int>(std::min(columns.count - division.firstColumn, radix::kMostGroups * division.groupWidth));
        division.groups = ceilDiv(division.columnCount, division.groupWidth);
        AllDepths::dispatch(columns.depth,
                            [&]<class T>(Tag<T>) { radix::selectInBatch<T>(workspace, columns, quantiles, division); });
    }
}
