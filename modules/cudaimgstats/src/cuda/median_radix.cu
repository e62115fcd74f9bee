// Quantiles of long columns, by a pass for each digit. Where there are columns enough to fill the device, a block makes
// all passes over its own, and finds them in the L2 cache again. Otherwise blocks share a column, and each pass is a
// launch.

#include "radix_search.cuh"

namespace cv::imgstats::gpu::radix {
namespace {

// A block counts neighbouring columns together, to read whole sectors. Many of them leave room for short digits only.
constexpr int kLongDigitBits = 11;
constexpr int kShortDigitBits = 8;
constexpr int kMostColumnsWithLongDigits = 4;

constexpr int kBlocksPerMultiprocessor = 2;
constexpr int kFewestSamplesPerThread = 16;

// Bounds the searches that are kept for an index.
constexpr int64_t kMostGroups = 1 << 15;

template <class T>
struct Passes {
    int count;
    int digitBits;
    int searchCount;
    //! The searches before each pass and after the last, and each pass's counts. Blocks that make all passes use the
    //! last alone.
    Search<T>* searches;
    uint32_t* counts;

    __device__ Digit digitOf(int pass) const
    {
        const int unknown = kKeyBits<T> - pass * digitBits;
        return {::max(unknown - digitBits, 0), ::min(digitBits, unknown)};
    }

    __device__ Search<T>* searchesBefore(int pass) const { return searches + int64_t{count - pass} * searchCount; }
    __device__ uint32_t* countsOf(int pass, int search) const
    {
        return counts + ((int64_t{pass} * searchCount + search) << digitBits);
    }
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
    __device__ void count(const Columns& columns, Digit digit) const
    {
        forEachCount([](uint32_t& count, int /*i*/) { count = 0; });
        __syncthreads();
        countDigits<T, kAccess>(columns, share_, digit, search(share_.place), counts(share_.place));
        __syncthreads();
    }

    __device__ void pick(Digit digit, const Quantiles& quantiles) const
    {
        for (int place = warpInBlock(); place < share_.width; place += kThreads / kWarpSize)
            pickDigit(counts(place), digit, quantiles, share_.quantile, share_.firstColumn + place, search(place));
        __syncthreads();
    }

private:
    const Share& share_;
    int digitBits_;
};

//! Makes passes `first` up to `end`. Given less than all, it leaves the picking of a digit to the next launch.
template <class T, Access kAccess>
__global__ void __launch_bounds__(kThreads, kBlocksPerMultiprocessor)
    passKernel(const __grid_constant__ Columns columns, const __grid_constant__ Quantiles quantiles, Division division,
               Passes<T> passes, int first, int end)
{
    releaseSuccessor();
    const Share share(columns, division);
    const Table<T> table(share, passes.digitBits);
    const bool alone = passes.counts == nullptr;
    const bool keepsSearch = threadIdx.x < share.width;
    const int kept = share.firstSearch + threadIdx.x;

    if (first > 0)
        awaitPredecessor();
    if (keepsSearch)
        table.search(threadIdx.x) = first > 0 ? passes.searchesBefore(first - 1)[kept] : Search<T>{};
    if (first > 0) {
        table.forEachCount([&](uint32_t& count, int i) { count = passes.countsOf(first - 1, share.firstSearch)[i]; });
        __syncthreads();
        table.pick(passes.digitOf(first - 1), quantiles);
    }

#pragma unroll 1
    for (int pass = first; pass < end; ++pass) {
        table.template count<kAccess>(columns, passes.digitOf(pass));
        if (alone)
            table.pick(passes.digitOf(pass), quantiles);
    }

    awaitPredecessor();
    if (!alone && first < end)
        table.forEachCount([&](uint32_t count, int i) {
            if (count != 0)
                atomicAdd(passes.countsOf(first, share.firstSearch) + i, count);
        });
    if (keepsSearch && passes.searches != nullptr) {
        const Search<T> search = table.search(threadIdx.x);
        Search<T>& handedOn = passes.searchesBefore(alone ? end : first)[kept];
        if (share.isFirstChunk) {
            handedOn.prefix = search.prefix;
            handedOn.rank = search.rank;
            handedOn.valid = search.valid;
        }
        if (!alone && search.notAbove != 0)
            atomicMax(&handedOn.notAbove, search.notAbove);
    }
}

__global__ void __launch_bounds__(kThreads) clearKernel(uint32_t* words, int64_t count)
{
    releaseSuccessor();
    for (int64_t i = threadInGrid(); i < count; i += threadsInGrid())
        words[i] = 0;
}

//! Lowers each index from kNoIndex to the first sample with the key that was found.
template <class T>
__global__ void __launch_bounds__(kThreads) locateKernel(const __grid_constant__ Columns columns, Division division,
                                                         const Search<T>* searches, Sink index, uint32_t minValid)
{
    const Share share(columns, division);
    awaitPredecessor();
    const Search<T> search = searches[share.firstSearch + share.place];
    uint32_t first = kNoIndex;
    share.forEachKey<T, Access::kAny>(columns, [&](uint32_t k, Key<T> key, bool valid) {
        first = valid && key == search.prefix ? ::min(first, k) : first;
    });
    uint32_t& shared = index.at<uint32_t>(share.firstColumn + share.place);
    if (search.valid >= minValid && first < const_cast<volatile uint32_t&>(shared))
        atomicMin(&shared, first);
}

template <class T>
void selectInBatch(Workspace& workspace, const Columns& columns, const Quantiles& quantiles, Division division)
{
    const int64_t granule = kThreads / division.groupWidth * kFewestSamplesPerThread;
    const int groupBlocks = division.groups * quantiles.count;
    const int64_t wantedChunks =
        std::max(kBlocksPerMultiprocessor * workspace.device().multiprocessors / groupBlocks, 1);
    division.chunkLength = static_cast<uint32_t>(
        std::min<int64_t>(ceilDiv(ceilDiv<int64_t>(columns.length, wantedChunks), granule) * granule, columns.length));
    const int64_t chunks = ceilDiv<int64_t>(columns.length, division.chunkLength);

    Passes<T> passes{};
    passes.count =
        ceilDiv(kKeyBits<T>, division.groupWidth <= kMostColumnsWithLongDigits ? kLongDigitBits : kShortDigitBits);
    passes.digitBits = ceilDiv(kKeyBits<T>, passes.count);
    passes.searchCount = division.columnCount * quantiles.count;
    const auto kernel = columns.isPlain() ? passKernel<T, Access::kPlain> : passKernel<T, Access::kAny>;
    const auto extentOf = [&](int64_t blocks) {
        return Extent{blocks, kThreads, sizeof(uint32_t) * ((1 << passes.digitBits) + 1) * division.groupWidth};
    };

    if (chunks == 1) {
        passes.searches = quantiles.index.given() ? workspace.allocate<Search<T>>(passes.searchCount) : nullptr;
        launch(workspace, kernel, extentOf(groupBlocks), columns, quantiles, division, passes, 0, passes.count);
    } else {
        const int64_t searchWords =
            int64_t{passes.count + 1} * passes.searchCount * (sizeof(Search<T>) / sizeof(uint32_t));
        const int64_t words = searchWords + (int64_t{passes.count} * passes.searchCount << passes.digitBits);
        auto* scratch = workspace.allocate<uint32_t>(words);
        passes.searches = reinterpret_cast<Search<T>*>(scratch);
        passes.counts = scratch + searchWords;
        launch(workspace, clearKernel, oneWave<clearKernel, kThreads>(workspace, words), scratch, words);
        for (int pass = 0; pass <= passes.count; ++pass)
            launchChained(workspace, kernel, extentOf(groupBlocks * (pass < passes.count ? chunks : 1)), columns,
                          quantiles, division, passes, pass, std::min(pass + 1, passes.count));
    }
    if (quantiles.index.given())
        launchChained(workspace, locateKernel<T>, {groupBlocks * chunks, kThreads}, columns, division, passes.searches,
                      quantiles.index, quantiles.minValid);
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
        AllDepths::dispatch(columns.depth, [&](auto depth) {
            radix::selectInBatch<typename decltype(depth)::Type>(workspace, columns, quantiles, division);
        });
    }
}
