// Pools by label. A thread gathers a run of one label in registers, and parks it when the label changes, in case it
// comes back. A warp hands over its parked runs only when one of its threads needs the room. Where labels are
// scattered, a maximum first passes over the pixels that cannot raise it.

#include "collector.cuh"
#include "strip_tables.cuh"

namespace cv::imgstats::gpu {
namespace {

constexpr int kThreads = Strips::kThreads;
constexpr int kBlocksPerMultiprocessor = 4;

template <class GatheredPartial, int kGroupChannels>
struct SampleSource {
    using Partial = GatheredPartial;
    using Input = Samples;
    using Output = Results;
    static constexpr int kChannels = kGroupChannels;
    static constexpr int kRows = kChannels == 1 ? 8 : 4;

    __device__ SampleSource(const Samples& samples, const Strips& strips, const StripCursor& at)
        : samples_(samples), column_(strips, at, samples.layout, at.channel)
    {}

    __device__ void load(int left)
    {
        const uint8_t* addresses[kRows];
        column_.next(left, addresses);
        loadGroups(samples_, addresses, values_);
    }

    __device__ void addTo(Partial& partial, int row, int channel) { partial.add(values_[row][channel], 0); }

    /** Empties each row that cannot raise its peaks in the table, and gives it the label before it, so that it ends no
    run. Peaks only rise, so it does no harm to read old ones from the L1 cache. */
    template <class Table, class KeyOf>
    __device__ __forceinline__ void sift(const Table& table, KeyOf keyOf, int labelBefore, int (&labels)[kRows])
    {
        using Words = ChannelGroup<uint32_t, kChannels>;
        Words peaks[kRows];
        __builtin_assume(__isGlobal(table.words) != 0);
#pragma unroll
        for (int i = 0; i < kRows; ++i)
            peaks[i] = reinterpret_cast<const Words*>(table.words)[::max(keyOf(labels[i]), 0)];
#pragma unroll
        for (int i = 0; i < kRows; ++i) {
            bool isBeaten = true;
#pragma unroll
            for (int c = 0; c < kChannels; ++c) {
                // By their bits, since 0 beats -0.
                const float high = table.highOf(peaks[i].samples[c]);
                isBeaten &=
                    (values_[i][c] < high) | (std::bit_cast<uint32_t>(values_[i][c]) == std::bit_cast<uint32_t>(high));
            }
            labelBefore = labels[i] = isBeaten ? labelBefore : labels[i];
#pragma unroll
            for (float& value : values_[i])
                value = isBeaten ? missing<float>() : value;
        }
    }

private:
    const Samples& samples_;
    Descent column_;
    float values_[kRows][kChannels] = {};
};

struct PlaceSource {
    using Partial = Box;
    using Input = int;
    using Output = BoxResults;
    static constexpr int kChannels = 1;
    static constexpr int kRows = 8;

    __device__ PlaceSource(int /*input*/, const Strips& /*strips*/, const StripCursor& at) : x_(at.x), y_(at.top) {}
    __device__ void load(int /*left*/) {}
    __device__ void addTo(Box& box, int /*row*/, int /*channel*/) { box.merge(Box::of(x_, y_++)); }

private:
    uint32_t x_;
    uint32_t y_;
};

//! By the whole block, which gets one answer.
template <int kRows>
__device__ __forceinline__ bool areScattered(const int (&labels)[kRows])
{
    int changes = 0;
#pragma unroll
    for (int i = 1; i < kRows; ++i)
        changes += labels[i] != labels[i - 1] ? 1 : 0;
    return __syncthreads_count(changes >= kRows / 2) >= kThreads / 8;
}

template <class Source, class Tables>
__global__ void __launch_bounds__(kThreads, kBlocksPerMultiprocessor)
    runKernel(const __grid_constant__ typename Source::Input input, const __grid_constant__ Labeller labeller,
              const __grid_constant__ Strips strips, const __grid_constant__ Tables tables)
{
    struct Run {
        int label = -1;
        Source::Partial partials[Source::kChannels];
    };
    __shared__ Collector<typename Source::Partial, Source::kChannels, kThreads> collector;
    releaseSuccessor();
    collector.clear();
    const StripCursor at = strips.cursor();
    const auto table = tables.of(at);
    Source source(input, strips, at);
    Descent labelColumn(strips, at, labeller.source, 0);
    __syncthreads();

    Run current;
    Run parked;
    uint32_t turn = 0;
    const auto keyOf = [&](int label) {
        return labeller.keeps(label) ? label * strips.groupsPerPixel + at.groupInPixel : -1;
    };
    const auto handOver = [&](Run& run, int rowsDone) {
        const Request when{turn, rowsDone >= kShortestCoherentRun * (turn + 1)};
        ++turn;
        awaitPredecessor();
        collector.collect(keyOf(run.label), run.partials, strips.groupsPerPixel, when, table);
        run.label = -1;
    };
    [[maybe_unused]] bool sifts = false;
    for (int first = 0; first < strips.height; first += Source::kRows) {
        int labels[Source::kRows] = {};
        loadLabels(labeller, labelColumn, at.rows - first, labels);
        source.load(at.rows - first);
        if constexpr (std::is_same_v<typename Source::Partial, Peak>) {
            // The first rows have set peaks that few of the others reach.
            if (first == Source::kRows && strips.maySift && areScattered(labels)) {
                sifts = true;
                awaitPredecessor();
                collector.drain(table);
                __syncthreads();
            }
            if (sifts)
                source.sift(table, keyOf, current.label, labels);
        }
#pragma unroll
        for (int i = 0; i < Source::kRows; ++i) {
            const bool ends = labels[i] != current.label;
            if (__any_sync(kAllLanes, ends)) {
                if (__any_sync(kAllLanes, ends && parked.label >= 0 && parked.label != labels[i]))
                    handOver(parked, first + i);
                if (ends) {
                    const Run next = parked.label == labels[i] ? parked : Run{labels[i], {}};
                    parked = current;
                    current = next;
                }
            }
#pragma unroll
            for (int c = 0; c < Source::kChannels; ++c)
                source.addTo(current.partials[c], i, c);
        }
    }
    handOver(parked, INT_MAX);
    handOver(current, INT_MAX);
    collector.drain(table);
}

//! Each round takes as many images as have their tables fit the L2 cache.
template <class Source, class Tables>
void walk(Workspace& workspace, const typename Source::Input& input, const Labeller& labeller, Strips strips,
          const typename Source::Output& output)
{
    using Atomics = Accumulator<typename Source::Partial>;
    const int64_t entriesPerImage = int64_t{labeller.segments} * strips.channelsPerImage();
    const auto images = static_cast<int64_t>(labeller.maps * strips.imagesPerMap.value());
    const int64_t perRound = std::clamp<int64_t>(cachedAccumulatorBytes(workspace) / sizeof(typename Atomics::Word) /
                                                     Atomics::kWords / entriesPerImage,
                                                 1, std::min<int64_t>(images, UINT16_MAX));
    // The fewer the strips, the fewer runs are cut short, so there are only as many as fill the device.
    const int64_t resident = oneWave<runKernel<Source, Tables>, kThreads>(workspace, INT_MAX).blocks;

    Tables tables(entriesPerImage, output);
    for (; strips.firstImage < images; strips.firstImage += perRound) {
        const int64_t count = std::min(perRound, images - strips.firstImage);
        const Entries entries{count * entriesPerImage, Divisor(strips.channelsPerImage()), Divisor(labeller.segments),
                              strips.firstImage + count < images};
        const Extent extent = strips.cut(count, resident, Source::kRows);
        tables.prepare(workspace, entries, strips);
        launchChained(workspace, runKernel<Source, Tables>, extent, input, labeller, strips, tables);
        tables.finish(workspace, entries, strips, output);
    }
}

bool isWorthSifting(const PoolJob& job, int groupChannels)
{
    constexpr int64_t kFewestPointsPerSegment = 32;
    const bool isAligned =
        groupChannels < 4 || !accumulatesInResult(job) || groupSizeFor(job.results.wanted[0].layout) == 4;
    return isAligned && job.labeller.points >= kFewestPointsPerSegment * job.labeller.segments;
}

} // namespace

bool accumulatesInResult(const PoolJob& job)
{
    const Result& result = job.results.wanted[0];
    const auto& rows = result.layout.items;
    const int64_t rowBytes = sizeof(float) * (job.samples.layout.isInterleaved() ? job.samples.channels : 1);
    return job.gathered == Gathered::kPeak && result.layout.depth == CV_32F &&
           isMissing(result.convert<float>(0, true)) && !rows.hasGaps() && rows.step() == rowBytes;
}

void poolInStrips(Workspace& workspace, const PoolJob& job)
{
    const Samples samples = job.gatheredSamples();
    const Labeller labeller = asPlainLabels(workspace, job.labeller, samples.layout);
    GroupSizes::dispatch(groupSizeFor(samples.layout), [&](auto size) {
        constexpr int kSize = decltype(size)::value;
        auto walker = walk<SampleSource<Total, kSize>, ScratchTables<Total>>;
        if (job.gathered == Gathered::kPeak)
            walker = accumulatesInResult(job) ? walk<SampleSource<Peak, kSize>, ResultTables>
                                              : walk<SampleSource<Peak, kSize>, ScratchTables<Peak>>;
        Strips strips(labeller, samples.layout, samples.channels, kSize, job.width);
        strips.maySift = isWorthSifting(job, kSize);
        walker(workspace, samples, labeller, strips, job.results);
    });
}

void measureBoxes(Workspace& workspace, const BoxJob& job)
{
    const Labeller labeller = asPlainLabels(workspace, job.labeller, {});
    Strips strips(labeller, {}, 1, 1, job.width);
    strips.fold(labeller.points, job.width);
    walk<PlaceSource, ScratchTables<Box>>(workspace, 0, labeller, strips, job.results);
}

} // namespace cv::imgstats::gpu
