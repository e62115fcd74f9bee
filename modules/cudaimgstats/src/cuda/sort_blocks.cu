// Rows that fit a block are sorted in one launch. A longer row takes two: blocks sort its tiles and cut them at
// splitters, and then each bucket is gathered from the tiles and sorted again. The splitters are a sample, sorted in
// the same way. Many rows of a few buckets each skip the tiles.

#include "primitives.hpp"
#include "sort_runs.cuh"
#include "sort_sieve.cuh"

namespace cv::imgstats::gpu {
namespace {

constexpr int kMostThreads = 1024;

__device__ uint8_t* blockMemory()
{
    extern __shared__ uint4 memory[];
    return reinterpret_cast<uint8_t*>(memory);
}

template <class Key>
struct Pass {
    Transfer<Key> transfer;
    Selection selection;
    Samples samples;
    uint32_t capacity;
    uint32_t rows;
    uint32_t rowsPerBlock; //!< 0 if blocks take tiles.
    Tiles tiles;
    Splitters splitters;
};

template <class Key>
__device__ __forceinline__ void cutTile(const Pass<Key>& pass, const BlockSorter<Key>& sorter, uint32_t row,
                                        uint32_t tile, uint32_t count)
{
    const Tiles& tiles = pass.tiles;
#pragma unroll 1
    for (uint32_t bucket = threadIdx.x; bucket <= tiles.buckets; bucket += blockDim.x) {
        const uint32_t splitter = row * tiles.buckets + ::min(bucket, tiles.buckets - 1);
        const Key key = pass.splitters.keyAt(pass.transfer.codec, splitter);
        const int slot = static_cast<int>(pass.splitters.indexInRow(splitter) - tile * tiles.length);
        const auto isBelow = [&](uint32_t rank) {
            const auto entry = sorter[rank];
            return comesFirst(entry.key(), entry.slot(), key, ::max(slot, 0));
        };
        // Steps of a power of two would keep all lanes in one bank.
        uint32_t below = 0;
#pragma unroll 1
        for (uint32_t left = count; left > 1; left -= left / 2)
            below += isBelow(below + left / 2) ? left / 2 : 0;
        below += isBelow(below) ? 1 : 0;
        tiles.cutsOf(row, tile)[bucket] =
            static_cast<uint16_t>(bucket == 0 ? 0 : (bucket == tiles.buckets ? count : below));
    }
}

//! Sorts whole rows, or a tile. Tiles are sorted while their splitters are, whose first launch waits for the input.
template <class Key>
__global__ void __launch_bounds__(kMostThreads) stretchKernel(const __grid_constant__ Pass<Key> pass)
{
    const Tiles& tiles = pass.tiles;
    const bool takesRows = pass.rowsPerBlock > 0;
    if (takesRows)
        awaitPredecessor();
    releaseSuccessor();
    const uint32_t row = takesRows ? blockIdx.x * pass.rowsPerBlock : blockIdx.x / tiles.perRow;
    const uint32_t tile = takesRows ? 0 : blockIdx.x % tiles.perRow;
    const uint32_t offset = tile * tiles.length;
    const uint32_t count = takesRows ? ::min(pass.rowsPerBlock, pass.rows - row) * tiles.rowLength
                                     : ::min(tiles.length, tiles.rowLength - offset);
    const RowDivisor rows(takesRows ? tiles.rowLength : count);

    BlockSorter<Key> sorter(blockMemory(), pass.capacity);
    const Stretch source(pass.samples, tiles.firstOf(row, tile));
    BlockTransfer<Key, Stretch> transfer(pass.transfer, source, sorter, count);
    transfer.sort(rows, {});
    transfer.deliver({pass.selection, row, offset, rows}, offset);
    if (!takesRows) {
        awaitPredecessor();
        cutTile(pass, sorter, row, tile, count);
    }
}

template <class Key, class Bucket>
__device__ __forceinline__ void sortBucket(const Pass<Key>& pass, Bucket bucket)
{
    releaseSuccessor();
    BlockSorter<Key> sorter(blockMemory(), pass.capacity);
    const Pieces<Key> pieces(pass.transfer, pass.capacity);
    const uint32_t row = blockIdx.x / pass.tiles.buckets;
    const uint32_t inRow = blockIdx.x - row * pass.tiles.buckets;
    awaitPredecessor();
    Interval<Key> range;
    if (inRow > 0 && inRow + 1 < pass.tiles.buckets)
        range = {pass.splitters.keyAt(pass.transfer.codec, blockIdx.x),
                 pass.splitters.keyAt(pass.transfer.codec, blockIdx.x + 1)};
    do {
        const auto [count, before] = pieces.findIn(bucket);
        if (before >= pass.selection.kept)
            return;
        if (count == 0)
            continue;
        BlockTransfer<Key, Bucket> transfer(pass.transfer, bucket, sorter, count);
        transfer.sort(RowDivisor(count), range);
        transfer.deliver({pass.selection, row, before, RowDivisor(count)}, 0);
    } while (pieces.advance());
}

template <class Key>
__global__ void __launch_bounds__(kMostThreads) runsKernel(const __grid_constant__ Pass<Key> pass)
{
    sortBucket(pass, Runs<Key>(pass.transfer, pass.tiles, blockMemory() + BlockSorter<Key>::bytesFor(pass.capacity),
                               pass.capacity));
}

template <class Key>
__global__ void __launch_bounds__(kMostThreads) sieveKernel(const __grid_constant__ Pass<Key> pass)
{
    sortBucket(pass,
               Sieve<Key>(pass.transfer, pass.splitters, pass.tiles.buckets, reinterpret_cast<Key*>(blockMemory()),
                          blockMemory() + BlockSorter<Key>::bytesFor(pass.capacity), pass.capacity));
}

template <class Key>
class Planner {
public:
    using Sorter = BlockSorter<Key>;

    explicit Planner(const Device& device) : device_(device) {}

    int64_t longestRow(int threads) const
    {
        const int64_t capacity = capacityWithRuns(threads);
        return std::min(capacity * std::min<int64_t>(capacity / 4, Tiles::kMostPerRow),
                        (int64_t{1} << Tiles::kLengthBits) - 1);
    }

    void sort(Workspace& workspace, Pass<Key> pass, Start start) const
    {
        const uint32_t length = pass.tiles.rowLength;
        constexpr uint32_t kLongestLoneRow = 6144;
        constexpr uint32_t kMostSievedTiles = 3;
        static_assert(kMostSievedTiles * kMostThreads * Sorter::kMostPerThread <= Sieve<Key>::kLongestRow);
        const uint32_t tiles = ceilDiv(length, capacityOf(kMostThreads));
        const bool fillsDevice = 2 * uint64_t{pass.rows} * tiles >= static_cast<uint32_t>(device_.multiprocessors);
        if (tiles == 1 && (fillsDevice || length <= kLongestLoneRow))
            sortWholeRows(workspace, pass, start);
        else if (tiles <= kMostSievedTiles && fillsDevice && pass.samples.count == 0)
            sortSieved(workspace, pass, start);
        else
            sortTiles(workspace, pass, start);
    }

private:
    //! With as many such blocks on a multiprocessor as its registers allow. `extraBytes` go with every 32 slots.
    uint32_t capacityOf(int threads, size_t extraBytes = 0) const
    {
        constexpr size_t kOverhead = 1024 + kStaticSharedBytes;
        const size_t bytes =
            (device_.sharedBytesPerBlock + kOverhead) * threads / kMostThreads - kOverhead - Sorter::kSpareBytes;
        const size_t perWarp = kWarpSize * Sorter::kBytesPerSlot + extraBytes;
        return std::min<uint32_t>(bytes / perWarp * kWarpSize, threads * Sorter::kMostPerThread);
    }

    //! With room for a run in every fourth slot.
    uint32_t capacityWithRuns(int threads) const
    {
        return capacityOf(threads, Runs<Key>::sharedBytes(kWarpSize, kWarpSize / 4));
    }

    //! What a block gets if all run at once, beside one that sorts the splitters.
    int64_t shareOf(const Pass<Key>& pass, int threads) const
    {
        return ceilDiv(int64_t{pass.rows} * pass.tiles.rowLength,
                       std::max(device_.multiprocessors - 1, 1) * (kMostThreads / threads));
    }

    void sortWholeRows(const Workspace& workspace, Pass<Key> pass, Start start) const
    {
        const uint32_t length = pass.tiles.rowLength;
        int threads = 256;
        // Where the device has room, more threads finish a row sooner.
        while (threads < kMostThreads && (capacityOf(threads) < length || (length > threads * uint32_t{kSortBatch} &&
                                                                           shareOf(pass, 2 * threads) <= length)))
            threads *= 2;
        pass.rowsPerBlock = std::max<uint32_t>(
            std::min<int64_t>(capacityOf(threads), std::max<int64_t>(shareOf(pass, threads), 2 * threads)) / length, 1);
        pass.capacity = ceilDiv(pass.rowsPerBlock * length, kWarpSize) * kWarpSize;
        enqueue(workspace, start, stretchKernel<Key>,
                {ceilDiv(pass.rows, pass.rowsPerBlock), threads, Sorter::bytesFor(pass.capacity)}, pass);
    }

    //! Takes two arrays from the scratch.
    void drawSplitters(Workspace& workspace, Pass<Key>& pass, uint32_t drawnPerBucket, Carver& scratch,
                       Start start) const
    {
        const Sequence keys(scratch.next<uint8_t>(), pass.transfer.codec.bytes);
        auto* drawn = scratch.next<uint32_t>();
        const uint32_t length = pass.tiles.buckets * drawnPerBucket;
        pass.splitters = {Sample::of(length, pass.tiles.rowLength), keys, drawn};

        Pass<Key> drawing = pass;
        drawing.transfer = {pass.transfer.codec, {pass.transfer.keys.from, keys}, 1, {{{}, {drawn, sizeof(uint32_t)}}}};
        drawing.tiles = {length, 0, 0, 0, nullptr};
        drawing.selection = Selection::of(length, 0, drawnPerBucket);
        CV_Assert(drawing.samples.count < Samples::kMost);
        drawing.samples.nested[drawing.samples.count++] = pass.splitters.sample;
        sort(workspace, drawing, start);
    }

    void sortSieved(Workspace& workspace, Pass<Key> pass, Start start) const
    {
        using Offset = Sieve<Key>::Offset;
        // Each bucket costs a look at the whole row, so they are full, and a large sample keeps them even.
        constexpr int kThreads = kMostThreads / 2;
        constexpr uint32_t kFillPercent = 80;
        constexpr uint32_t kDrawnPerBucket = 128;
        pass.capacity = capacityOf(kThreads, kWarpSize * sizeof(Offset));
        pass.tiles.buckets = ceilDiv(pass.tiles.rowLength, pass.capacity * kFillPercent / 100);
        const size_t splitters = size_t{pass.rows} * pass.tiles.buckets;
        Carver scratch(workspace, {splitters * pass.transfer.codec.bytes, splitters * sizeof(uint32_t)});
        drawSplitters(workspace, pass, kDrawnPerBucket, scratch, start);
        launchChained(workspace, sieveKernel<Key>,
                      {static_cast<int64_t>(splitters), kThreads,
                       Sorter::bytesFor(pass.capacity) + pass.capacity * sizeof(Offset)},
                      pass);
    }

    void sortTiles(Workspace& workspace, Pass<Key> pass, Start start) const
    {
        constexpr int64_t kShortestTile = 1024;
        constexpr int64_t kFillPercent = 70;
        Tiles& tiles = pass.tiles;
        // Larger blocks make longer runs, but leave a multiprocessor nothing to do while they wait for memory.
        const int threads = tiles.rowLength > longestRow(kMostThreads / 2) * 2 / 5 ? kMostThreads : kMostThreads / 2;
        pass.capacity = capacityWithRuns(threads);
        const int64_t share = std::max(shareOf(pass, threads), kShortestTile);
        tiles.perRow = ceilDiv<uint32_t>(tiles.rowLength, std::min<int64_t>(share, pass.capacity));
        tiles.length = ceilDiv(tiles.rowLength, tiles.perRow);
        tiles.perRow = ceilDiv(tiles.rowLength, tiles.length);
        tiles.buckets =
            ceilDiv<uint32_t>(tiles.rowLength, std::min<int64_t>(share, pass.capacity * kFillPercent / 100));
        // The fuller the buckets, the closer to their mean they must be.
        const int64_t percentFull = 100 * share / pass.capacity;
        const uint32_t drawnPerBucket = percentFull < 40 ? 16 : (percentFull < 60 ? 23 : 32);

        const size_t count = size_t{pass.rows} * tiles.rowLength;
        const size_t splitters = size_t{pass.rows} * tiles.buckets;
        const size_t cuts = size_t{pass.rows} * tiles.perRow * (tiles.buckets + 1);
        const size_t keyBytes = pass.transfer.codec.bytes;
        Carver scratch(workspace, {count * keyBytes, count * pass.transfer.words * sizeof(uint32_t),
                                   cuts * sizeof(uint16_t), splitters * keyBytes, splitters * sizeof(uint32_t)});
        const Sequence keys(scratch.next<uint8_t>(), keyBytes);
        auto* words = scratch.next<uint32_t>();
        tiles.cuts = scratch.next<uint16_t>();
        drawSplitters(workspace, pass, drawnPerBucket, scratch, start);

        Pass<Key> first = pass;
        first.selection = Selection::of(tiles.rowLength, 0);
        first.transfer.keys.to = pass.transfer.keys.from = keys;
        for (int word = 0; word < pass.transfer.words; ++word)
            first.transfer.cargo[word].to = pass.transfer.cargo[word].from = {words + word * count, sizeof(uint32_t)};
        first.capacity = ceilDiv(tiles.length, kWarpSize) * kWarpSize;
        launchChained(workspace, stretchKernel<Key>,
                      {int64_t{pass.rows} * tiles.perRow, threads, Sorter::bytesFor(first.capacity)}, first);
        launchChained(workspace, runsKernel<Key>,
                      {static_cast<int64_t>(splitters), threads,
                       Sorter::bytesFor(pass.capacity) + Runs<Key>::sharedBytes(pass.capacity, tiles.perRow)},
                      pass);
    }

    const Device& device_;
};

} // namespace

bool suitsBlocks(const Device& device, const Sorting& sorting)
{
    // By the bytes of a key. A radix sort takes a pass for each, and so catches up sooner on narrow keys. It falls
    // behind where keys must be rewritten for it, and further where it must take rows one by one or fetch cargo
    // afterwards.
    constexpr int64_t kLongest[3][4] = {{1 << 8, 1 << 18, 1 << 21, INT_MAX},
                                        {1 << 12, 1 << 18, 1 << 22, INT_MAX},
                                        {1 << 20, 1 << 21, INT_MAX, INT_MAX}};
    const SortJob& job = sorting;
    const int handicap = job.rows > 1 || sorting.words > 1 ? 2 : (radixTakesAsIs(job.order) ? 0 : 1);
    // One block of CUB's takes this many, and needs only a pass or two for narrow keys.
    constexpr uint32_t kLongestInOneRadixBlock = 4864;
    if (handicap == 0 && job.order.bytes <= 2 && job.length <= kLongestInOneRadixBlock && !job.indices.given())
        return false;
    const int64_t forSpeed = kLongest[handicap][bitsFor(job.order.bytes) - 1];
    const int64_t forRoom = job.order.bytes == 8 ? Planner<uint64_t>(device).longestRow(kMostThreads)
                                                 : Planner<uint32_t>(device).longestRow(kMostThreads);
    return job.length <= std::min(forSpeed, forRoom);
}

void sortInBlocks(Workspace& workspace, const Sorting& sorting, Start start)
{
    sorting.order.dispatch([&](auto codec) {
        using Key = decltype(codec.top);
        Pass<Key> pass{};
        pass.transfer = {codec, {sorting.keys, sorting.sortedKeys}, sorting.words, {}};
        std::copy_n(sorting.cargo, sorting.words, pass.transfer.cargo);
        pass.selection = Selection::of(sorting.length, sorting.kept);
        pass.rows = sorting.rows;
        pass.tiles.rowLength = sorting.length;
        Planner<Key>(workspace.device()).sort(workspace, pass, start);
    });
}

} // namespace cv::imgstats::gpu
