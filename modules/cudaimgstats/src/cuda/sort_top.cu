// The k best elements lie in the k groups that have the best of their own. So one pass finds the best of each group,
// and the winning groups are split and played off again until they hold few enough elements to sort, whatever the data.

#include "block_select.cuh"
#include "sort.hpp"
#include "sort_bins.cuh"

namespace cv::imgstats::gpu {
namespace {

constexpr int kThreads = 256;
constexpr int kBatch = 8;
constexpr int kMostPlacingThreads = 1024;
constexpr uint32_t kMostPlaced = 4096;

//! `Rank` is a Key, or wider where a masked element needs one past the last.
template <class Key, class Rank>
struct Contest {
    TopJob job;
    KeyCodec<Key> codec;
    int groupBits;
    const uint32_t* winners; //!< For each row its k best groups, in their order. Null while all elements take part.

    //! How many parts of 2^bits elements a row has left.
    uint32_t partsOf(int bits) const
    {
        return winners == nullptr ? ceilDiv(job.length, 1U << bits) : job.k << (groupBits - bits);
    }

    //! The place of such a part among all that the row had.
    __device__ uint32_t indexOf(uint32_t row, uint32_t part, int bits = 0) const
    {
        const int shift = groupBits - bits;
        return winners == nullptr ? part
                                  : winners[row * job.k + (part >> shift)] << shift | (part & ((1U << shift) - 1));
    }

    //! Those past the threshold need no care, since they lose to all others anyway. An index past `last` repeats that.
    template <int kCount>
    __device__ __forceinline__ void rank(uint32_t row, uint32_t first, uint32_t stride, uint32_t last,
                                         Rank (&ranks)[kCount]) const
    {
        uint32_t indices[kCount];
#pragma unroll
        for (int i = 0; i < kCount; ++i)
            indices[i] = ::min(first + i * stride, last);
        const uint32_t start = row * job.length;
        const Sequence::Even even = job.src.evenFrom(start + indices[0], indices[kCount - 1] - indices[0] + 1);
        const uint8_t* addresses[kCount];
        if (even.data != nullptr) {
#pragma unroll
            for (int i = 0; i < kCount; ++i)
                addresses[i] = even.at(indices[i] - indices[0]);
        } else {
#pragma unroll
            for (int i = 0; i < kCount; ++i)
                addresses[i] = job.src.at(start + indices[i]);
        }
        Key bits[kCount] = {};
        codec.loadAll(addresses, bits);
        codec.specialise([&](const KeyCodec<Key>& known) {
#pragma unroll
            for (int i = 0; i < kCount; ++i)
                ranks[i] = known.encode(bits[i]);
        });
        if (job.mask.given()) {
#pragma unroll
            for (int i = 0; i < kCount; ++i)
                ranks[i] = *job.mask.at(start + indices[i]) != 0 ? ranks[i] : ~Rank{0};
        }
    }

    __device__ Rank rankOf(uint32_t row, uint32_t index) const
    {
        Rank own[1];
        rank(row, index, 0, job.length - 1, own);
        return index < job.length ? own[0] : ~Rank{0};
    }
};

//! One round. Each part has 2^bits elements, and 2^laneBits lanes to find its best.
template <class Rank>
struct Heat {
    Divisor perRow;
    int bits;
    int laneBits;
    uint32_t selectingThreads; //!< 0 if the bests are to be sorted instead.
    Rank* bests;

    IMGSTATS_HOST_DEVICE size_t pitch() const
    {
        return selectingThreads > 0 ? selectingThreads * kSelectedPerThread : perRow.value();
    }
};

template <class Key, class Rank>
__global__ void __launch_bounds__(kThreads)
    bestKernel(const __grid_constant__ Contest<Key, Rank> contest, const Heat<Rank> heat)
{
    releaseSuccessor();
    const int laneBits = heat.laneBits;
    const uint32_t parts = contest.job.rows * heat.perRow.value();
    const auto amongAll = static_cast<uint32_t>(::min(threadInGrid() >> laneBits, int64_t{parts} - 1));
    const uint32_t row = heat.perRow.divide(amongAll);
    const uint32_t part = amongAll - row * heat.perRow.value();
    const uint32_t lane = threadIdx.x & ((1U << laneBits) - 1);
    awaitPredecessor();
    const uint32_t first = contest.indexOf(row, part, heat.bits) << heat.bits;
    const uint32_t last = ::min(first + (1U << heat.bits), contest.job.length) - 1;
    Rank best = ~Rank{0};
#pragma unroll 1
    for (uint32_t next = first + lane; next <= last; next += kBatch << laneBits) {
        Rank ranks[kBatch];
        contest.rank(row, next, 1U << laneBits, last, ranks);
#pragma unroll
        for (const Rank rank : ranks)
            best = ::min(best, rank);
    }
    for (int distance = 1; distance < 1 << laneBits; distance *= 2)
        best = ::min(best, __shfl_xor_sync(kAllLanes, best, distance));
    if (lane == 0 && threadInGrid() >> laneBits < parts)
        heat.bests[row * heat.pitch() +
                   (heat.selectingThreads > 0 ? placeForSelection(part, heat.selectingThreads) : part)] = best;
}

//! A block for each row.
template <class Key, class Rank, int kSelecting>
__global__ void __launch_bounds__(kSelecting)
    winnerKernel(const __grid_constant__ Contest<Key, Rank> contest, const Heat<Rank> heat, uint32_t* winners)
{
    releaseSuccessor();
    awaitPredecessor();
    const uint32_t row = blockIdx.x;
    BlockSelect<Rank, kSelecting>(heat.bests + row * heat.pitch(), heat.perRow.value())
        .forEachLowest(contest.job.k, [&](uint32_t place, uint32_t part) {
            winners[row * contest.job.k + place] = contest.indexOf(row, part, heat.bits);
        });
}

template <class Key, class Rank>
__global__ void __launch_bounds__(kThreads)
    candidateKernel(const __grid_constant__ Contest<Key, Rank> contest, Divisor perRow, Rank* ranks)
{
    releaseSuccessor();
    const auto i = static_cast<uint32_t>(threadInGrid());
    const uint32_t row = perRow.divide(i);
    awaitPredecessor();
    if (row >= contest.job.rows)
        return;
    ranks[i] = contest.rankOf(row, contest.indexOf(row, i - row * perRow.value()));
}

//! Each block holds all candidates of a row, and 2^laneBits lanes count those that come before one.
template <class Key, class Rank>
__global__ void __launch_bounds__(kMostPlacingThreads)
    placeKernel(const __grid_constant__ Contest<Key, Rank> contest, uint32_t candidates, int laneBits)
{
    extern __shared__ uint4 memory[];
    auto* ranks = reinterpret_cast<Rank*>(memory);
    const TopJob& job = contest.job;
    const uint32_t row = blockIdx.x;
    const auto admits = [&](uint32_t index, Rank rank) {
        return index < job.length && job.admits(static_cast<Key>(rank), row * job.length + index);
    };
    awaitPredecessor();
    uint32_t admitted = 0;
#pragma unroll 1
    for (uint32_t i = threadIdx.x; i - threadIdx.x < candidates; i += blockDim.x) {
        const uint32_t index = i < candidates ? contest.indexOf(row, i) : job.length;
        const Rank rank = contest.rankOf(row, index);
        if (i < candidates)
            ranks[i] = rank;
        admitted += __syncthreads_count(admits(index, rank));
    }

    const uint32_t lane = threadIdx.x & ((1U << laneBits) - 1);
    const uint32_t own = (blockIdx.y * blockDim.x + threadIdx.x) >> laneBits;
    const Rank rank = ranks[::min(own, candidates - 1)];
    uint32_t place = 0;
#pragma unroll 8
    for (uint32_t other = lane; other < candidates; other += 1U << laneBits)
        increaseIf(comesFirst(ranks[other], other, rank, own), place);
    for (int distance = 1; distance < 1 << laneBits; distance *= 2)
        place += __shfl_xor_sync(kAllLanes, place, distance);
    if (lane != 0 || own >= candidates || place >= job.k)
        return;
    job.put(contest.codec, row, place, place < admitted ? static_cast<int>(contest.indexOf(row, own)) : -1);
    if (place == 0 && job.counts.given())
        job.putCount(row, ::min(admitted, job.k));
}

//! `order` has the `kept` best candidates of each row.
template <class Key, class Rank>
__global__ void __launch_bounds__(kThreads)
    reportKernel(const __grid_constant__ Contest<Key, Rank> contest, const uint32_t* order, uint32_t kept)
{
    const TopJob& job = contest.job;
    const auto row = static_cast<uint32_t>(threadInGrid()) / job.k;
    const auto rank = static_cast<uint32_t>(threadInGrid()) % job.k;
    awaitPredecessor();
    if (row >= job.rows)
        return;
    const auto indexAt = [&](uint32_t place) {
        const uint32_t index = place < kept ? contest.indexOf(row, order[row * kept + place]) : job.length;
        const uint32_t element = row * job.length + index;
        return index < job.length && job.admits(contest.codec.encode(contest.codec.load(job.src.at(element))), element)
                   ? static_cast<int>(index)
                   : -1;
    };
    const int index = indexAt(rank);
    job.put(contest.codec, row, rank, index);
    if (job.counts.given() && (index >= 0 ? indexAt(rank + 1) < 0 : rank == 0))
        job.putCount(row, index >= 0 ? rank + 1 : 0);
}

//! The indices of the `kept` lowest of each row.
template <class Rank>
uint32_t* lowest(Workspace& workspace, Rank* ranks, uint32_t rows, uint32_t length, uint32_t kept)
{
    auto* order = workspace.allocate<uint32_t>(size_t{rows} * kept);
    Sorting sorting{{{sizeof(Rank)}, rows, length, {ranks, sizeof(Rank)}, {}, {order, sizeof(uint32_t)}}};
    sorting.kept = kept;
    sortRows(workspace, sorting, Start::kEarly);
    return order;
}

//! Leaves the k best parts of 2^bits elements as the groups. Only a first round may fall to the sorts.
template <class Key, class Rank>
void playRound(Workspace& workspace, Contest<Key, Rank>& contest, int bits)
{
    const TopJob& job = contest.job;
    const uint32_t perRow = contest.partsOf(bits);
    Heat<Rank> heat{Divisor(perRow), bits, std::clamp(bits - 4, std::clamp(bits - 3, 0, 3), 5), 0, nullptr};
    void (*select)(Contest<Key, Rank>, Heat<Rank>, uint32_t*) = nullptr;
    // A sort takes several short rows in each block.
    constexpr uint32_t kShortestRowToFillABlock = 1024;
    if (perRow >= kShortestRowToFillABlock || job.rows <= static_cast<uint32_t>(workspace.device().multiprocessors))
        SelectingThreads::tryDispatch(ceilDiv<int>(perRow, kSelectedPerThread), [&](auto threads) {
            heat.selectingThreads = threads;
            select = winnerKernel<Key, Rank, decltype(threads)::value>;
        });
    Carver scratch(workspace, {sizeof(Rank) * job.rows * heat.pitch(), sizeof(uint32_t) * job.rows * job.k});
    heat.bests = scratch.next<Rank>();
    auto* winners = scratch.next<uint32_t>();
    enqueue(workspace, contest.winners == nullptr ? Start::kInOrder : Start::kEarly, bestKernel<Key, Rank>,
            covering(int64_t{job.rows} * perRow << heat.laneBits, kThreads), contest, heat);
    if (select != nullptr) {
        launchChained(workspace, select, {job.rows, static_cast<int>(heat.selectingThreads)}, contest, heat, winners);
    } else {
        const Sequence byMerit(lowest(workspace, heat.bests, job.rows, perRow, job.k), sizeof(uint32_t));
        // In the order of the input, so that ties go to the lowest index.
        sortRows(workspace, {{{sizeof(uint32_t)}, job.rows, job.k, byMerit, {winners, sizeof(uint32_t)}, {}}},
                 Start::kEarly);
    }
    contest.groupBits = bits;
    contest.winners = winners;
}

template <class Key, class Rank>
void narrowDown(Workspace& workspace, Contest<Key, Rank>& contest)
{
    // A sort of fewer takes less than the launches that would shorten it.
    constexpr int64_t kFewestToSelectFrom = 1 << 17;
    const TopJob& job = contest.job;
    // As many groups as candidates.
    int bits = 0;
    while (uint64_t{job.k} << (2 * bits + 1) < job.length)
        ++bits;
    if (1 << bits < kBatch || int64_t{job.rows} * job.length < kFewestToSelectFrom)
        return;
    const bool selectsInBlocks = job.k <= kLongestSelection / 4;
    const auto coarseEnough = [&](int least) {
        while (selectsInBlocks && contest.partsOf(least) > kLongestSelection)
            ++least;
        return least;
    };
    playRound(workspace, contest, coarseEnough(bits));
    while (selectsInBlocks && contest.partsOf(0) > kMostPlaced)
        playRound(workspace, contest, coarseEnough(0));
}

//! Comparing all pairs is the quickest for few candidates. Returns false if they are too many, or fewer than k.
template <class Key, class Rank>
bool placeByPairs(const Workspace& workspace, const Contest<Key, Rank>& contest, Start start)
{
    constexpr int64_t kPairsInALaunch = 1 << 25;
    const TopJob& job = contest.job;
    const uint32_t candidates = contest.partsOf(0);
    const int64_t all = int64_t{job.rows} * candidates;
    // A shorter row spares little, since it still takes a block.
    const int64_t charged = std::max<int64_t>(candidates, 128);
    if (candidates < job.k || candidates > kMostPlaced || job.rows * charged * charged > kPairsInALaunch)
        return false;
    int laneBits = 0;
    while (1 << laneBits < kWarpSize &&
           all << (laneBits + 1) <= workspace.device().multiprocessors * kMostPlacingThreads)
        ++laneBits;
    const auto warps = static_cast<int>(ceilDiv(candidates << laneBits, kWarpSize));
    const int threads = std::min(warps * kWarpSize, kMostPlacingThreads);
    enqueue(workspace, start, placeKernel<Key, Rank>,
            {job.rows, threads, sizeof(Rank) * candidates, ceilDiv(warps * kWarpSize, threads)}, contest, candidates,
            laneBits);
    return true;
}

template <class Key, class Rank>
void findTop(Workspace& workspace, const TopJob& job, const KeyCodec<Key>& codec)
{
    Contest<Key, Rank> contest{job, codec, 0, nullptr};
    narrowDown(workspace, contest);
    const Start start = contest.winners != nullptr ? Start::kEarly : Start::kInOrder;
    if (placeByPairs(workspace, contest, start))
        return;
    const uint32_t candidates = contest.partsOf(0);
    const uint32_t kept = std::min(job.k, candidates);
    const uint32_t* order = nullptr;
    if (candidates > 0) {
        auto* ranks = workspace.allocate<Rank>(size_t{job.rows} * candidates);
        enqueue(workspace, start, candidateKernel<Key, Rank>, covering(int64_t{job.rows} * candidates, kThreads),
                contest, Divisor(candidates), ranks);
        order = lowest(workspace, ranks, job.rows, candidates, kept);
    }
    enqueue(workspace, candidates > 0 ? Start::kEarly : Start::kInOrder, reportKernel<Key, Rank>,
            covering(int64_t{job.rows} * job.k, kThreads), contest, order, kept);
}

} // namespace

void findTop(Workspace& workspace, const TopJob& job)
{
    job.order.dispatch([&](auto codec) {
        using Key = decltype(codec.top);
        const bool needsRoom = job.mask.given() && job.worstKey == ~Key{0};
        (needsRoom ? findTop<Key, uint64_t> : findTop<Key, Key>)(workspace, job, codec);
    });
}

} // namespace cv::imgstats::gpu
