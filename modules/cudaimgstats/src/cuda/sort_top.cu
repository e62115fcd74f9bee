// The k best elements lie in the k groups that have the best of their own. So one pass finds the best of each group,
// and two sorts of about sqrt(k * length) keys find first those groups and then the elements, whatever the data.

#include "launch.cuh"
#include "sort.hpp"

namespace cv::imgstats::gpu {
namespace {

constexpr int kThreads = 256;
constexpr int kBatch = 8;

//! `Rank` is a Key, or wider where a masked element needs one past the last.
template <class Key, class Rank>
struct Contest {
    TopJob job;
    KeyCodec<Key> codec;
    int groupBits;
    uint32_t groupsPerRow;
    Divisor byGroupsPerRow;
    const uint32_t* winners; //!< For each row its k best groups, in their order. Null if each group is one element.

    //! Those past the threshold need no care, since they lose to all others anyway. An index past the row repeats its
    //! last.
    template <int kCount>
    __device__ __forceinline__ void rank(uint32_t row, uint32_t first, uint32_t stride, Rank (&ranks)[kCount]) const
    {
        uint32_t indices[kCount];
#pragma unroll
        for (int i = 0; i < kCount; ++i)
            indices[i] = ::min(first + i * stride, job.length - 1);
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

    __device__ uint32_t indexOf(uint32_t row, uint32_t candidate) const
    {
        return winners == nullptr ? candidate
                                  : winners[row * job.k + (candidate >> groupBits)] << groupBits |
                                        (candidate & ((1U << groupBits) - 1));
    }
};

//! A group of at least kBatch has 2^laneBits lanes.
template <class Key, class Rank>
__global__ void __launch_bounds__(kThreads)
    bestKernel(const __grid_constant__ Contest<Key, Rank> contest, int laneBits, Rank* bests)
{
    releaseSuccessor();
    const uint32_t groups = contest.job.rows * contest.groupsPerRow;
    const auto group = static_cast<uint32_t>(::min(threadInGrid() >> laneBits, int64_t{groups} - 1));
    const uint32_t row = contest.byGroupsPerRow.divide(group);
    const uint32_t lane = threadIdx.x & ((1U << laneBits) - 1);
    const uint32_t first = (group - row * contest.groupsPerRow) << contest.groupBits;
    Rank best = ~Rank{0};
#pragma unroll 1
    for (uint32_t done = lane; done < 1U << contest.groupBits; done += kBatch << laneBits) {
        Rank ranks[kBatch];
        contest.rank(row, first + done, 1U << laneBits, ranks);
#pragma unroll
        for (const Rank rank : ranks)
            best = ::min(best, rank);
    }
    for (int distance = 1; distance < 1 << laneBits; distance *= 2)
        best = ::min(best, __shfl_xor_sync(kAllLanes, best, distance));
    if (lane == 0 && threadInGrid() >> laneBits < groups)
        bests[group] = best;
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
    Rank rank[1];
    const uint32_t index = contest.indexOf(row, i - row * perRow.value());
    contest.rank(row, index, 0, rank);
    ranks[i] = index < contest.job.length ? rank[0] : ~Rank{0};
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

template <class Key, class Rank>
void findWinners(Workspace& workspace, Contest<Key, Rank>& contest)
{
    const TopJob& job = contest.job;
    const int64_t groups = int64_t{job.rows} * contest.groupsPerRow;
    const int laneBits = std::clamp(contest.groupBits - 4, std::min(contest.groupBits - 3, 3), 5);
    auto* bests = workspace.allocate<Rank>(groups);
    auto* winners = workspace.allocate<uint32_t>(size_t{job.rows} * job.k);
    launch(workspace, bestKernel<Key, Rank>, covering(groups << laneBits, kThreads), contest, laneBits, bests);
    const Sequence byMerit(lowest(workspace, bests, job.rows, contest.groupsPerRow, job.k), sizeof(uint32_t));
    // In the order of the input, so that ties go to the lowest index.
    sortRows(workspace, {{{sizeof(uint32_t)}, job.rows, job.k, byMerit, {winners, sizeof(uint32_t)}, {}}},
             Start::kEarly);
    contest.winners = winners;
}

template <class Key, class Rank>
void findTop(Workspace& workspace, const TopJob& job, const KeyCodec<Key>& codec)
{
    int groupBits = 0;
    while (uint64_t{job.k} << (2 * groupBits + 1) < job.length)
        ++groupBits;
    // A sort of fewer takes less than the launches that would shorten it.
    constexpr int64_t kFewestToSelectFrom = 1 << 17;
    if (1 << groupBits < kBatch || int64_t{job.rows} * job.length < kFewestToSelectFrom)
        groupBits = 0;
    const uint32_t groupsPerRow = ceilDiv(job.length, 1U << groupBits);
    Contest<Key, Rank> contest{job, codec, groupBits, groupsPerRow, Divisor(std::max(groupsPerRow, 1U)), nullptr};
    if (groupBits > 0)
        findWinners(workspace, contest);

    const uint32_t candidates = groupBits > 0 ? job.k << groupBits : job.length;
    const uint32_t kept = std::min(job.k, candidates);
    const uint32_t* order = nullptr;
    if (candidates > 0) {
        auto* ranks = workspace.allocate<Rank>(size_t{job.rows} * candidates);
        enqueue(workspace, groupBits > 0 ? Start::kEarly : Start::kInOrder, candidateKernel<Key, Rank>,
                covering(int64_t{job.rows} * candidates, kThreads), contest, Divisor(candidates), ranks);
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
