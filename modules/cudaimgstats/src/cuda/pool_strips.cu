// Pools by label. A thread gathers a run of one label in registers, and parks it when the label changes, in case it
// comes back. A warp hands over its parked runs only when one of its threads needs the room.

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

template <class Source, class Tables>
__global__ void __launch_bounds__(kThreads, kBlocksPerMultiprocessor)
    runKernel(const __grid_constant__ typename Source::Input input, const __grid_constant__ Labeller labeller,
              const __grid_constant__ Strips strips, const __grid_constant__ Tables tables)
{
    struct Run {
        int label = -1;
        typename Source::Partial partials[Source::kChannels];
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
    const auto handOver = [&](Run& run, int rowsDone) {
        const Request when{turn, rowsDone >= kShortestCoherentRun * (turn + 1)};
        ++turn;
        awaitPredecessor();
        collector.collect(labeller.keeps(run.label) ? run.label * strips.groupsPerPixel + at.groupInPixel : -1,
                          run.partials, strips.groupsPerPixel, when, table);
        run.label = -1;
    };
    for (int first = 0; first < strips.height; first += Source::kRows) {
        int labels[Source::kRows] = {};
        loadLabels(labeller, labelColumn, at.rows - first, labels);
        source.load(at.rows - first);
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
        walker(workspace, samples, labeller, Strips(labeller, samples.layout, samples.channels, kSize, job.width),
               job.results);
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
