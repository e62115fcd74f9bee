// Pools points that are ordered by segment. Every sum is made in an order that the groups alone decide.

#include "channel_groups.cuh"
#include "teams.cuh"
#include "tile.cuh"

namespace cv::imgstats::gpu {
namespace {

constexpr int kThreads = Teams::kThreads;
#ifndef GMINB
#define GMINB 4
#endif
constexpr int kMostBlocksForLongSegments = 1024;

// Planes are interleaved first, a slice at a time, unless they are too few to fill half a sector.
constexpr int kFewestInterleavedChannels = 4;
constexpr int64_t kInterleavedBytes = 128 << 20;

//! One slice of a job.
struct Reduction {
    Samples samples;
    Slice read; //!< Where `samples` has the slice.
    Slice slice;
    Teams teams;
    const uint32_t* order; //!< Null if the samples are already in order.
    void* chunkPartials;
    bool writesPlanes;
};

template <class V, int kBatch, int kChannels, bool kResamples>
__device__ __forceinline__ void read(const Samples& samples, const uint8_t* start, const uint32_t (&items)[kBatch],
                                     V (&values)[kBatch][kChannels])
{
    if constexpr (kResamples) {
#pragma unroll
        for (int i = 0; i < kBatch; ++i) {
            const Resampling::Corners corners = samples.resampling.cornersOf(items[i]);
            V around[4][kChannels] = {};
            read<V, 4, kChannels, false>(samples, start, corners.items, around);
#pragma unroll
            for (int c = 0; c < kChannels; ++c)
                values[i][c] = corners.mix(around[0][c], around[1][c], around[2][c], around[3][c]);
        }
    } else {
        const uint8_t* addresses[kBatch];
#pragma unroll
        for (int i = 0; i < kBatch; ++i)
            addresses[i] = start + samples.layout.items.offsetOf(items[i]);
        loadGroups(samples, addresses, values);
    }
}

//! Adds a thread's points. Each step already loads the next step's points, since the samples wait for them.
template <class Partial, int kChannels, bool kResamples>
__device__ __forceinline__ void gather(const Reduction& job, const Work& work, int row, int channel,
                                       Partial (&partials)[kChannels])
{
    using V = typename Partial::Value;
    constexpr int kBatch = kResamples ? 1 : (kChannels == 1 ? 8 : 4);
    if (row >= work.count)
        return;
    const uint8_t* start = job.samples.layout.startOf(job.read.firstMap + work.map, job.read.firstChannel + channel);
    const uint32_t mapStart = *job.teams.startsOf(work.map);
    const uint32_t gapStart = mapStart + work.firstChunk * job.teams.chunkLength;
    const uint32_t gap = work.chunks * job.teams.chunkLength;
    const auto itemsFrom = [&](uint32_t first, uint32_t (&items)[kBatch]) {
#pragma unroll
        for (int i = 0; i < kBatch; ++i) {
            uint32_t position = work.begin + ::min(first + i * work.rows, work.count - 1);
            position += position >= gapStart ? gap : 0;
            items[i] = job.order != nullptr ? job.order[position] : position - mapStart;
        }
    };

    uint32_t next[kBatch];
    itemsFrom(row, next);
#pragma unroll 1
    for (uint32_t first = row; first < work.count; first += kBatch * work.rows) {
        uint32_t items[kBatch];
        memcpy(items, next, sizeof items);
        itemsFrom(first + kBatch * work.rows, next);
        V values[kBatch][kChannels] = {};
        read<V, kBatch, kChannels, kResamples>(job.samples, start, items, values);
#pragma unroll
        for (int i = 0; i < kBatch; ++i) {
            if (first + i * work.rows >= work.count)
                break;
#pragma unroll
            for (int c = 0; c < kChannels; ++c)
                partials[c].add(values[i][c], items[i]);
        }
    }
}

//! A block's partials, a row for each row of threads. The odd pitch lets lanes read down as well as across.
template <class Partial, int kChannels>
class Board {
public:
    __device__ explicit Board(const Teams& teams) : width_(teams.lanes * kChannels) {}

    __device__ Partial& at(int row, int channel) const
    {
        alignas(16) __shared__ uint8_t storage[(kThreads * kChannels + kThreads) * sizeof(Partial)];
        return reinterpret_cast<Partial*>(storage)[row * (width_ | 1) + channel];
    }

    //! Leaves each team's partials in its first row.
    __device__ __forceinline__ void addUp(Partial (&partials)[kChannels], int rows, int row, int lane, bool exists) const
    {
        const int member = row % rows;
        for (int distance = 1;; distance *= 2) {
            // A row is written once, when it has taken in all that it is to.
            if (exists && (distance >= rows ? member == 0 : (member & (2 * distance - 1)) == distance)) {
#pragma unroll
                for (int c = 0; c < kChannels; ++c)
                    at(row, lane * kChannels + c) = partials[c];
            }
            __syncthreads();
            if (distance >= rows)
                return;
            if (exists && (member & (2 * distance - 1)) == 0 && member + distance < rows) {
#pragma unroll
                for (int c = 0; c < kChannels; ++c)
                    partials[c].merge(at(row + distance, lane * kChannels + c));
            }
        }
    }

private:
    int width_;
};

template <class Partial, int kChannels, bool kResamples>
__global__ void __launch_bounds__(kThreads, GMINB)
    reduceKernel(const __grid_constant__ Reduction job, const __grid_constant__ Results results, bool secondPass)
{
    const Teams& teams = job.teams;
    const Board<Partial, kChannels> board(teams);
    const int row = teams.byLanes.divide(threadIdx.x);
    const int lane = threadIdx.x - row * teams.lanes;
    const int slabStart = blockIdx.x % teams.slabs * teams.lanes * kChannels;
    const int width = ::min(teams.lanes * kChannels, job.slice.channels - slabStart);
    const bool exists = row < teams.rows && lane * kChannels < width;
    const auto chunkPartial = [&](const Work& work, uint32_t chunk, int channel) -> Partial& {
        return static_cast<Partial*>(job.chunkPartials)[(size_t{work.map} * teams.chunksPerMap + chunk) * job.slice.channels +
                                                        slabStart + channel];
    };
    releaseSuccessor();
    awaitPredecessor();

    const uint32_t tasks = secondPass ? *teams.longCount : gridDim.x / teams.slabs;
    for (uint32_t task = blockIdx.x / teams.slabs; task < tasks; task += gridDim.x / teams.slabs) {
        const Work work = secondPass ? teams.secondPass(task) : teams.firstPass(task, row, slabStart == 0 && lane == 0);
        if (work.kind == Work::kNone)
            return;
        Partial partials[kChannels];
        if (exists)
            gather<Partial, kChannels, kResamples>(job, work, row % work.rows, slabStart + lane * kChannels, partials);
#pragma unroll 2
        for (uint32_t chunk = row; exists && chunk < work.chunks; chunk += work.rows) {
#pragma unroll
            for (int c = 0; c < kChannels; ++c)
                partials[c].merge(chunkPartial(work, work.firstChunk + chunk, ::min(lane * kChannels + c, width - 1)));
        }
        board.addUp(partials, work.rows, row, lane, exists && row < work.teams * work.rows);

        // Neighbouring threads write neighbouring results, and each keeps either its segment or its channel.
        const int fastest = job.writesPlanes ? work.teams : width;
        const int slowest = job.writesPlanes ? width : work.teams;
        const int fast = threadIdx.x % fastest;
        const int step = kThreads / fastest;
#pragma unroll 1
        for (int slow = threadIdx.x / fastest; slow < slowest && threadIdx.x < step * fastest; slow += step) {
            const int team = job.writesPlanes ? fast : slow;
            const int channel = job.writesPlanes ? slow : fast;
            // The second pass overwrites what the first reports of a long segment.
            const Partial partial = board.at(team * work.rows, channel);
            if (work.kind == Work::kChunk)
                chunkPartial(work, work.first, channel) = partial;
            else
                results.put(job.slice.firstMap + work.map, work.first + team, job.slice.firstChannel + slabStart + channel,
                            partial);
        }
        if (secondPass)
            __syncthreads();
    }
}

struct Kernel {
    void (*function)(Reduction, Results, bool);
    int groupChannels;
    size_t partialBytes;
};

template <class Partial, int kChannels, bool kResamples = false>
constexpr Kernel kKernelOf{reduceKernel<Partial, kChannels, kResamples>, kChannels, sizeof(Partial)};

Kernel kernelFor(Gathered gathered, int groupChannels, bool resamples)
{
    Kernel kernel{};
    dispatchPartial(gathered, [&](auto tag) {
        using Partial = typename decltype(tag)::Type;
        // A Summary leaves no registers for a group of channels.
        if constexpr (std::is_same_v<Partial, Summary<double>>)
            kernel = kKernelOf<Partial, 1>;
        else if constexpr (std::is_same_v<Partial, Summary<float>>)
            kernel = resamples ? kKernelOf<Partial, 1, true> : kKernelOf<Partial, 1>;
        else if (resamples)
            kernel = kKernelOf<Partial, 4, true>;
        else
            GroupSizes::dispatch(groupChannels, [&](auto size) { kernel = kKernelOf<Partial, decltype(size)::value>; });
    });
    return kernel;
}

bool interleavesFirst(const PoolJob& job)
{
    return isInWholePlanes(job.samples.layout) && job.samples.channels >= kFewestInterleavedChannels &&
           job.gathered != Gathered::kWideSummary;
}

bool reportsPoints(const Results& results)
{
    return std::any_of(results.wanted, results.wanted + results.count,
                       [](const Result& result) { return result.op == POOL_ARGMAX || result.op == POOL_ARGMIN; });
}

} // namespace

bool readsThroughOrder(const PoolJob& job)
{
    return !interleavesFirst(job) || job.samples.resampling.given() || reportsPoints(job.results);
}

void poolGroups(Workspace& workspace, const PoolJob& wanted, const Groups& groups)
{
    PoolJob job = wanted;
    const bool copies = interleavesFirst(job);
    const bool resamples = job.samples.resampling.given();
    if (resamples && !copies)
        job.gathered = Gathered::kSummary;
    const Samples samples = job.gatheredSamples();
    const Kernel kernel = kernelFor(job.gathered, copies ? 4 : groupSizeFor(samples.layout), resamples);
    const bool throughOrder = readsThroughOrder(job);

    const uint64_t items = samples.layout.items.size(0);
    const int width = copies ? interleavingWidth(samples.channels) : 1;
    std::vector<Reduction> rounds;
    size_t copyLength = 0;
    size_t partialBytes = 0;
    int64_t longSegments = 0;
    forEachSlice({groups.firstMap, groups.maps, 0, samples.channels},
                 copies ? kInterleavedBytes / 128 * knob("IB", 128) / sizeof(float) / items : INT64_MAX, width, [&](Slice slice) {
                     Reduction round{samples, slice, slice, Teams(job.labeller, slice.maps, slice.channels, kernel.groupChannels),
                                     throughOrder ? groups.order : nullptr, nullptr,
                                     !job.results.wanted[0].layout.isInterleaved()};
                     round.teams.starts = groups.starts + (slice.firstMap - groups.firstMap) * (job.labeller.segments + size_t{1});
                     if (copies) {
                         const int padded = ceilDiv(slice.channels, width) * width;
                         round.samples = {Layout::packed(nullptr, CV_32F, slice.maps, items, padded), padded,
                                          missing<double>(), false, samples.resampling};
                         round.read = {};
                         copyLength = std::max(copyLength, slice.maps * items * padded);
                     }
                     partialBytes = std::max(partialBytes, kernel.partialBytes * slice.maps * round.teams.chunksPerMap * slice.channels);
                     longSegments = std::max(longSegments, round.teams.mostLongSegments(slice.maps));
                     rounds.push_back(round);
                 });

    auto* copy = workspace.allocate<float>(copyLength);
    auto* chunkPartials = workspace.allocate<uint8_t>(partialBytes);
    auto* list = workspace.allocate<uint2>(longSegments);
    auto* listLengths = workspace.allocateZeros<uint32_t>(rounds.size());
    bool chained = false;
    for (Reduction& round : rounds) {
        Teams& teams = round.teams;
        teams.longSegments = list;
        teams.longCount = listLengths++;
        round.chunkPartials = chunkPartials;
        if (copies) {
            round.samples.layout.data = reinterpret_cast<uint8_t*>(copy);
            interleave(workspace, samples, round.slice, throughOrder ? nullptr : &groups, copy, chained);
        }
        enqueue(workspace, copies ? Start::kEarly : Start::kInOrder, kernel.function,
                {int64_t{teams.tasksPerMap} * round.slice.maps * teams.slabs, kThreads}, round, job.results, false);
        if (teams.hasLongSegments())
            launchChained(workspace, kernel.function,
                          {std::min<int64_t>(teams.mostLongSegments(round.slice.maps), kMostBlocksForLongSegments) * teams.slabs,
                           kThreads},
                          round, job.results, true);
        chained = true;
    }
}

} // namespace cv::imgstats::gpu
