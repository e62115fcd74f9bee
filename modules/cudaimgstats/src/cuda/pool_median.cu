// Medians of segments, from a copy of each channel in the order of the groups. A thread sorts a tiny segment, a warp
// selects by digits in a short one, and warps share the pieces of a long one and meet after each digit.

#include <cooperative_groups.h>

#include "clear.cuh"
#include "opencv2/imgstats/detail/quantile.hpp"
#include "opencv2/imgstats/detail/sorting_network.hpp"
#include "pool.hpp"
#include "radix_search.cuh"

namespace cv::imgstats::gpu {
namespace {

using radix::Search;

constexpr int kThreads = 256;
constexpr int kWarps = kThreads / kWarpSize;
constexpr int kDigitBits = 8;
constexpr int kBins = 1 << kDigitBits;
constexpr int kChannelsPerThread = 8;
constexpr int64_t kSamplesPerRound = 1 << 25;

template <class T>
constexpr int kLongestTiny = sizeof(T) == 8 ? 16 : 32;

//! Enough to outweigh the picking of a digit.
constexpr uint32_t kShortestPiece = 1024;
constexpr uint32_t kLongestPiece = 8192;

template <class T>
struct LongSegment {
    uint32_t entry;
    Search<T> search;
    uint32_t counts[kBins + 1];
};

struct Piece {
    uint32_t longSegment;
    uint32_t skipped;
};

struct ListLengths {
    uint32_t shortSegments;
    uint32_t longSegments;
    uint32_t pieces;
};

//! Some channels. An entry is one of them in one group.
template <class T>
struct Round {
    struct Stretch {
        const T* samples;
        uint32_t count;
    };

    Groups groups;
    int firstChannel;
    int channels;
    uint32_t positions;
    Divisor groupCount;
    Divisor groupsPerMap;
    uint32_t pieceLength;
    QuantileRule rule;
    Holder<T> noData;

    T* copy;
    ListLengths* lengths;
    uint32_t* shortSegments;
    LongSegment<T>* longSegments;
    Piece* pieces;

    __device__ Stretch stretchOf(uint32_t entry) const
    {
        const uint32_t channel = groupCount.divide(entry);
        const uint32_t* start = groups.starts + (entry - channel * groupCount.value());
        return {copy + size_t{channel} * positions + start[0], start[1] - start[0]};
    }

    __device__ bool isLeftOut(uint32_t entry) const
    {
        return entry + 1 == groupsPerMap.divide(entry + 1) * groupsPerMap.value();
    }

    __device__ bool isValid(T sample) const
    {
        const Holder<T> value = widen(sample);
        return !isMissing(value) && value != noData;
    }

    __device__ Position middleOf(uint32_t valid) const { return Position::of(0.5, ::max(valid, 1U), rule); }

    __device__ void put(const Results& results, uint32_t entry, uint32_t valid, Key<T> lower, Key<T> upper) const
    {
        const uint32_t channel = groupCount.divide(entry);
        const uint32_t group = entry - channel * groupCount.value();
        const uint32_t map = groupsPerMap.divide(group);
        const double value = interpolate(widen(fromKey<T>(lower)), widen(fromKey<T>(upper)), middleOf(valid).fraction);
        results.put(groups.firstMap + map, group - map * groupsPerMap.value(), firstChannel + channel,
                    SegmentMedian{value, valid == 0});
    }
};

//! Copied is T, or float if samples are mixed.
template <class T, class Copied>
__global__ void __launch_bounds__(kThreads)
    copyKernel(const __grid_constant__ Samples samples, const __grid_constant__ Round<Copied> round, Divisor points)
{
    releaseSuccessor();
    const auto position = static_cast<uint32_t>(threadInGrid());
    awaitPredecessor();
    if (position >= round.positions)
        return;
    const uint32_t map = round.groups.firstMap + points.divide(position);
    const uint32_t point = round.groups.order[position];
    const int first = blockIdx.y * kChannelsPerThread;
    Holder<T> values[kChannelsPerThread] = {};
#pragma unroll
    for (int c = 0; c < kChannelsPerThread && first + c < round.channels; ++c)
        values[c] = samples.at<T, Holder<T>>(samples.layout.startOf(map, round.firstChannel + first + c), point);
#pragma unroll
    for (int c = 0; c < kChannelsPerThread && first + c < round.channels; ++c)
        round.copy[size_t{round.positions} * (first + c) + position] = narrow<Copied>(values[c]);
}

template <class T>
__device__ void list(const Round<T>& round, uint32_t entry, uint32_t count)
{
    if (count <= round.pieceLength) {
        round.shortSegments[atomicAdd(&round.lengths->shortSegments, 1)] = entry;
        return;
    }
    const uint32_t place = atomicAdd(&round.lengths->longSegments, 1);
    round.longSegments[place].entry = entry;
    round.longSegments[place].search = {0, kKeyBits<T>, 0, 0, 0, {}};
    Piece* piece = round.pieces + atomicAdd(&round.lengths->pieces, ceilDiv(count, round.pieceLength));
    for (uint32_t skipped = 0; skipped < count; skipped += round.pieceLength)
        *piece++ = {place, skipped};
}

//! Finishes the tiny segments, and lists the others.
template <class T>
__global__ void __launch_bounds__(kThreads)
    tinyKernel(const __grid_constant__ Round<T> round, const __grid_constant__ Results results)
{
    constexpr int kLength = kLongestTiny<T>;
    const auto entry = static_cast<uint32_t>(threadInGrid());
    awaitPredecessor();
    if (entry >= round.groupCount.value() * round.channels || round.isLeftOut(entry))
        return;
    const auto [samples, count] = round.stretchOf(entry);
    if (count > kLength)
        return list(round, entry, count);

    Key<T> keys[kLength];
    uint32_t valid = 0;
#pragma unroll
    for (int i = 0; i < kLength; ++i) {
        const T sample = i < count ? samples[i] : T{};
        const bool counts = i < count && round.isValid(sample);
        keys[i] = counts ? toKey(sample) : ~Key<T>{0};
        valid += counts ? 1 : 0;
    }
    sortByNetwork<kLength>(keys, [](Key<T>& low, Key<T>& high, int /*position*/) {
        const Key<T> least = ::min(low, high);
        high = ::max(low, high);
        low = least;
    });
    const uint32_t rank = round.middleOf(valid).rank;
    Key<T> lower = keys[0];
    Key<T> upper = keys[1];
#pragma unroll
    for (int i = 1; i <= kLength / 2; ++i) {
        lower = i == rank ? keys[i] : lower;
        upper = i == rank ? keys[i + 1] : upper;
    }
    round.put(results, entry, valid, lower, upper);
}

//! A warp, with a search and a histogram in shared memory.
template <class T>
class Selector {
public:
    __device__ Selector(const Round<T>& round, const Results& results) : round_(round), results_(results) {}

    __device__ void finishShort(uint32_t entry) const
    {
        const auto stretch = round_.stretchOf(entry);
        for (begin({0, kKeyBits<T>, 0, 0, 0, {}}); search().unknownBits > 0; __syncwarp()) {
            count(stretch);
            pick(entry, true);
        }
    }

    __device__ void countPiece(Piece piece) const
    {
        LongSegment<T>& segment = round_.longSegments[piece.longSegment];
        const Search<T>& shared = segment.search;
        if (shared.unknownBits == 0)
            return;
        const auto whole = round_.stretchOf(segment.entry);
        begin({shared.start, shared.unknownBits, 0, 0, 0, {}});
        count({whole.samples + piece.skipped, ::min(whole.count - piece.skipped, round_.pieceLength)});
        for (int bin = laneInWarp(); bin < kBins; bin += kWarpSize)
            if (counts()[bin] != 0)
                atomicAdd(segment.counts + bin, counts()[bin]);
        if (laneInWarp() == 0)
            search().findings.mergeInto(segment.search.findings);
    }

    //! Leaves the counts cleared.
    __device__ void pickInLong(LongSegment<T>& segment) const
    {
        begin(segment.search);
        for (int bin = laneInWarp(); bin < kBins; bin += kWarpSize)
            counts()[bin] = atomicExch(segment.counts + bin, 0);
        __syncwarp();
        pick(segment.entry, false);
        if (laneInWarp() == 0)
            segment.search = search();
    }

private:
    __device__ static Search<T>& search()
    {
        __shared__ Search<T> searches[kWarps];
        return searches[warpInBlock()];
    }

    __device__ static uint32_t* counts()
    {
        __shared__ uint32_t all[kWarps][kBins + 1];
        return all[warpInBlock()];
    }

    __device__ static void begin(const Search<T>& from)
    {
        __syncwarp();
        if (laneInWarp() == 0)
            search() = from;
        __syncwarp();
    }

    __device__ void count(Round<T>::Stretch stretch) const
    {
        constexpr int kBatch = sizeof(T) == 8 ? 4 : 8;
        for (int bin = laneInWarp(); bin < kBins; bin += kWarpSize)
            counts()[bin] = 0;
        __syncwarp();
        const auto forEachKey = [&](auto visit) {
#pragma unroll 1
            for (uint32_t first = laneInWarp(); first < stretch.count; first += kBatch * kWarpSize) {
                T samples[kBatch];
#pragma unroll
                for (int i = 0; i < kBatch; ++i)
                    samples[i] = stretch.samples[::min(first + i * kWarpSize, stretch.count - 1)];
#pragma unroll
                for (int i = 0; i < kBatch; ++i)
                    visit(toKey(samples[i]), first + i * kWarpSize < stretch.count && round_.isValid(samples[i]));
            }
        };
        radix::countDigits(forEachKey, 1, kDigitBits, search(), counts());
        __syncwarp();
    }

    __device__ void pick(uint32_t entry, bool hasWholeSegment) const
    {
        radix::pickDigit(
            counts(), kDigitBits, hasWholeSegment, search(),
            [&](uint32_t valid) { return round_.middleOf(valid).rank; },
            [&](const Search<T>& found, Key<T> next) { round_.put(results_, entry, found.valid, found.start, next); });
    }

    const Round<T>& round_;
    const Results& results_;
};

template <class T>
__global__ void __launch_bounds__(kThreads, fittingBlocks(kThreads, 5))
    selectKernel(const __grid_constant__ Round<T> round, const __grid_constant__ Results results)
{
    const Selector<T> selector(round, results);
    const ListLengths lengths = *round.lengths;
    const auto byWarps = [](uint32_t count, auto visit) {
#pragma unroll 1
        for (uint32_t i = warpInBlock() * gridDim.x + blockIdx.x; i < count; i += gridDim.x * kWarps)
            visit(i);
    };
    byWarps(lengths.shortSegments, [&](uint32_t i) { selector.finishShort(round.shortSegments[i]); });
    if (lengths.longSegments == 0)
        return;
    byWarps(lengths.longSegments, [&](uint32_t i) {
        for (int bin = laneInWarp(); bin < kBins; bin += kWarpSize)
            round.longSegments[i].counts[bin] = 0;
    });
#pragma unroll 1
    for (int known = 0; known < kKeyBits<T>; known += kDigitBits) {
        cooperative_groups::this_grid().sync();
        byWarps(lengths.pieces, [&](uint32_t i) { selector.countPiece(round.pieces[i]); });
        cooperative_groups::this_grid().sync();
        byWarps(lengths.longSegments, [&](uint32_t i) { selector.pickInLong(round.longSegments[i]); });
    }
}

template <class T, class Copied>
void takeMedians(Workspace& workspace, const PoolJob& job, const Groups& groups, int firstChannel, int channels)
{
    // Integers cannot mark what is missing, so the copy keeps it, unless it is mixed first.
    Samples samples = job.samples;
    const double noData =
        samples.resampling.given() ? missing<double>() : std::exchange(samples.noData, missing<double>());
    const Labeller& labeller = job.labeller;
    const uint32_t positions = labeller.points * groups.maps;
    const int64_t groupsPerMap = labeller.segments + int64_t{1};
    const int64_t count = int64_t{positions} * channels;
    const int64_t resident = residentBlocks(workspace, selectKernel<Copied>, kThreads);
    const auto pieceLength =
        static_cast<uint32_t>(std::clamp<int64_t>(count / (resident * kWarps) * 3 / 2, kShortestPiece, kLongestPiece));
    const int64_t mostLong = count / pieceLength;
    const Round<Copied> round{groups,
                              firstChannel,
                              channels,
                              positions,
                              Divisor(groupsPerMap * groups.maps),
                              Divisor(groupsPerMap),
                              pieceLength,
                              job.rule,
                              static_cast<Holder<Copied>>(noData),
                              workspace.allocate<Copied>(count),
                              emptyAccumulators<ListLengths>(workspace, 1),
                              workspace.allocate<uint32_t>(count / kLongestTiny<Copied>),
                              workspace.allocate<LongSegment<Copied>>(mostLong),
                              workspace.allocate<Piece>(2 * mostLong)};
    launchChained(workspace, copyKernel<T, Copied>,
                  {ceilDiv<int64_t>(positions, kThreads), kThreads, 0, ceilDiv(channels, kChannelsPerThread)}, samples,
                  round, Divisor(std::max(labeller.points, 1U)));
    launchChained(workspace, tinyKernel<Copied>, covering(groupsPerMap * groups.maps * channels, kThreads), round,
                  job.medians);
    const int64_t blocks = std::min(resident, count / kLongestTiny<Copied>);
    enqueue(workspace, Start::kTogether, selectKernel<Copied>, {blocks, kThreads}, round, job.medians);
}

} // namespace

void poolMedians(Workspace& workspace, const PoolJob& job, const Groups& groups)
{
    const Labeller& labeller = job.labeller;
    const int64_t perChannel = std::max<int64_t>(labeller.points, labeller.segments + int64_t{1}) * groups.maps;
    const int64_t perRound = std::clamp<int64_t>(kSamplesPerRound / perChannel, 1, UINT16_MAX);
    for (int64_t first = 0; first < job.samples.channels; first += perRound) {
        Workspace round(workspace.stream());
        AllDepths::dispatch(job.samples.layout.depth, [&]<class T>(Tag<T>) {
            (job.samples.resampling.given()
                 ? takeMedians<T, Holder<T>>
                 : takeMedians<T, T>)(round, job, groups, static_cast<int>(first),
                                      static_cast<int>(std::min(perRound, job.samples.channels - first)));
        });
    }
}

} // namespace cv::imgstats::gpu
