#include "accumulators.cuh"
#include "reducer.cuh"
#include "tile.cuh"

namespace cv::imgstats::gpu {
namespace {

constexpr int kThreads = Teams::kThreads;
constexpr int kBlocksPerMultiprocessor = 4;

// Planes are interleaved first, a slice at a time, unless they are too few to fill half a sector.
constexpr int kFewestInterleavedChannels = 4;
constexpr int64_t kInterleavedBytes = 128 << 20;

//! Lists the long segments, and reports them as empty for now.
template <class Reducer>
__global__ void __launch_bounds__(kThreads, kBlocksPerMultiprocessor)
    shortKernel(const __grid_constant__ Reduction job, const __grid_constant__ Results results)
{
    const Teams& teams = job.teams;
    releaseSuccessor();
    Reducer reducer(job);
    const uint32_t map = blockIdx.y;
    const uint32_t team = teams.rowsPerTeam.divide(reducer.row);
    const uint32_t member = reducer.row - team * teams.rowsPerTeam.value;
    const uint8_t* samples = reducer.samplesOf(map);
    const uint32_t* starts = teams.startsOf(map);
    uint32_t first = reducer.task * teams.turns * teams.perBlock.value;
    const uint32_t end = ::min(first + teams.turns * teams.perBlock.value, teams.segments);
    awaitPredecessor();

    const uint32_t mapStart = starts[0];
#pragma unroll 1
    for (; first < end; first += teams.perBlock.value) {
        const uint32_t count = ::min(end - first, teams.perBlock.value);
        const bool takesPart = reducer.exists() && team < count;
        Stretch stretch;
        if (takesPart) {
            stretch.begin = starts[first + team];
            stretch.count = starts[first + team + 1] - stretch.begin;
        }
        if (stretch.count > teams.longestShort) {
            stretch.count = 0;
            if (member == 0 && reducer.leadsRow())
                teams.longSegments[atomicAdd(teams.longCount, 1)] = {map, first + team};
        }
        reducer.gather(samples, map, mapStart, stretch, member, teams.rowsPerTeam.value);
        __syncthreads();
        reducer.addUp(member, teams.rowsPerTeam.value, takesPart);
        reducer.put(results, map, first, count);
    }
}

//! Sums up the chunks of long segments, or, launched again, finishes those segments.
template <class Reducer>
__global__ void __launch_bounds__(kThreads, kBlocksPerMultiprocessor)
    longKernel(const __grid_constant__ Reduction job, const __grid_constant__ Results results, bool finishes)
{
    const Teams& teams = job.teams;
    releaseSuccessor();
    Reducer reducer(job);
    awaitPredecessor();
    const uint32_t listed = *teams.longCount;
    const uint32_t tasks = finishes || listed == 0 ? listed : teams.chunksPerMap() * job.slice.maps;
#pragma unroll 1
    for (uint32_t task = reducer.task; task < tasks; task += teams.slabs.divide(gridDim.x)) {
        const uint2 place =
            finishes ? teams.longSegments[task] : uint2{task / teams.chunksPerMap(), task % teams.chunksPerMap()};
        Stretch stretch = finishes ? teams.longSegment(place.x, place.y) : teams.chunk(place.x, place.y);
        if (!finishes && stretch.count == 0)
            continue;
        stretch.count = reducer.exists() ? stretch.count : 0;
        reducer.gather(reducer.samplesOf(place.x), place.x, *teams.startsOf(place.x), stretch, reducer.row, teams.rows);
        reducer.mergeChunks(place.x, stretch);
        __syncthreads();
        reducer.addUp(reducer.row, teams.rows, reducer.exists());
        if (finishes)
            reducer.put(results, place.x, place.y, 1);
        else
            reducer.putChunk(place.x, place.y);
    }
}

struct Kernel {
    void (*forShort)(Reduction, Results);
    void (*forLong)(Reduction, Results, bool);
    int groupChannels;
    size_t partialBytes;
};

template <class Partial, int kChannels, bool kResamples = false>
constexpr Kernel kKernelOf{shortKernel<Reducer<Partial, kChannels, kResamples>>,
                           longKernel<Reducer<Partial, kChannels, kResamples>>, kChannels, sizeof(Partial)};

Kernel kernelFor(Gathered gathered, int groupChannels, bool resamples)
{
    Kernel kernel{};
    dispatchPartial(gathered, [&]<class Partial>(Tag<Partial>) {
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

bool reportsPoints(const Results& results)
{
    return std::any_of(results.wanted, results.wanted + results.count,
                       [](const Result& result) { return result.op == POOL_ARGMAX || result.op == POOL_ARGMIN; });
}

} // namespace

bool interleavesFirst(const PoolJob& job)
{
    return isInWholePlanes(job.samples.layout) && job.samples.channels >= kFewestInterleavedChannels &&
           job.gathered != Gathered::kWideSummary;
}

bool readsThroughOrder(const PoolJob& job)
{
    return !interleavesFirst(job) || job.samples.resampling.given() || reportsPoints(job.results);
}

void poolGroups(Workspace& workspace, PoolJob job, const Groups& groups, bool followsKernel)
{
    const bool copies = interleavesFirst(job);
    const bool resamples = job.samples.resampling.given();
    if (resamples && !copies)
        job.gathered = Gathered::kSummary;
    const Samples samples = job.gatheredSamples();
    const Kernel kernel = kernelFor(job.gathered, copies ? 4 : groupSizeFor(samples.layout), resamples);
    const bool throughOrder = readsThroughOrder(job);

    const uint64_t items = samples.layout.items.size();
    const int width = copies ? interleavingWidth(samples.channels) : 1;
    std::vector<Reduction> rounds;
    size_t copyLength = 0;
    size_t partialBytes = 0;
    int64_t longSegments = 0;
    forEachSlice({groups.firstMap, groups.maps, 0, samples.channels},
                 copies ? kInterleavedBytes / sizeof(float) / items : INT64_MAX, width, [&](Slice slice) {
                     Reduction round{samples,
                                     slice,
                                     slice,
                                     Teams(job.labeller, slice.maps, slice.channels, kernel.groupChannels),
                                     throughOrder ? groups.order : nullptr,
                                     nullptr,
                                     !job.results.wanted[0].layout.isInterleaved()};
                     round.teams.starts =
                         groups.starts + (slice.firstMap - groups.firstMap) * (job.labeller.segments + size_t{1});
                     if (copies) {
                         const int padded = ceilDiv(slice.channels, width) * width;
                         round.samples = {Layout::packed(nullptr, CV_32F, slice.maps, items, padded),
                                          padded,
                                          missing<double>(),
                                          false,
                                          false,
                                          samples.resampling,
                                          samples.patches};
                         round.read = {};
                         copyLength = std::max(copyLength, slice.maps * items * padded);
                     }
                     partialBytes = std::max(partialBytes, kernel.partialBytes * slice.maps *
                                                               round.teams.chunksPerMap() * round.teams.chunkPitch);
                     longSegments = std::max(longSegments, round.teams.mostLongSegments(slice.maps));
                     rounds.push_back(round);
                 });

    auto* copy = workspace.allocate<float>(copyLength);
    auto* chunkPartials = workspace.allocate<uint8_t>(partialBytes);
    auto* list = workspace.allocate<uint2>(longSegments);
    // The copy reads the positions at once, so they must be there.
    auto* listLengths = emptyAccumulators<uint32_t>(workspace, static_cast<int64_t>(rounds.size()),
                                                    copies || !followsKernel ? Start::kInOrder : Start::kEarly);
    const int64_t resident = kBlocksPerMultiprocessor * workspace.device().multiprocessors;
    for (Reduction& round : rounds) {
        Teams& teams = round.teams;
        teams.longSegments = list;
        teams.longCount = listLengths++;
        round.chunkPartials = chunkPartials;
        if (copies) {
            round.samples.layout.data = reinterpret_cast<uint8_t*>(copy);
            interleave(workspace, samples, round.slice, throughOrder ? nullptr : &groups, copy);
        }
        const auto slabs = static_cast<int64_t>(teams.slabs.value());
        const int maps = round.slice.maps;
        launchChained(workspace, kernel.forShort,
                      {ceilDiv<int64_t>(teams.segments, teams.turns * teams.perBlock.value) * slabs, kThreads, 0, maps},
                      round, job.results);
        if (teams.mostLongSegments(maps) == 0)
            continue;
        const auto extentFor = [&](int64_t tasks) {
            return Extent{std::min(tasks, std::max<int64_t>(resident / slabs, 1)) * slabs, kThreads};
        };
        launchChained(workspace, kernel.forLong, extentFor(int64_t{teams.chunksPerMap()} * maps), round, job.results,
                      false);
        launchChained(workspace, kernel.forLong, extentFor(teams.mostLongSegments(maps)), round, job.results, true);
    }
}

} // namespace cv::imgstats::gpu
