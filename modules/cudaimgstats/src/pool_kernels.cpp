#include "pool_kernels.hpp"

#include <opencv2/core/cuda_stream_accessor.hpp>

#include "opencv2/cudaimgstats/range.hpp"
#include "opencv2/imgstats/detail/thinning.hpp"

namespace cv::imgstats::gpu {
namespace {

// Grouping costs about two atomics a point. From this many channels on, summing by atomics costs more, unless labels
// are coherent, which the host cannot know.
constexpr int kFewestGroupedPlanes = 8;
constexpr int kFewestGroupedChannels = 9;

enum class Strategy : uint8_t { kStrips, kTiles, kGroups };

Strategy strategyFor(const Device& device, const PoolJob& job, bool planned)
{
    const Samples& samples = job.samples;
    const bool peak = job.gathered == Gathered::kPeak;
    if ((!peak && (planned || job.gathered != Gathered::kTotal)) || samples.resampling.given() ||
        job.labeller.points == 0)
        return Strategy::kGroups;

    // Atomics that miss the L2 cache are slow, and so is clearing a table that large.
    const auto isCached = [&](int channels) {
        return sizeof(Peak) * job.labeller.segments * channels <= device.l2Bytes;
    };
    const bool interleaved = samples.layout.isInterleaved();
    const bool wide = samples.channels >= (interleaved ? kFewestGroupedChannels : kFewestGroupedPlanes);
    const bool isSparse = job.labeller.points <= 2 * int64_t{job.labeller.segments};
    const bool fitsKeys = int64_t{job.labeller.segments} * (interleaved ? samples.channels : 1) <= INT_MAX;
    const bool inPlanes = isInWholePlanes(samples.layout);
    // A tile that is half empty costs as much as a full one, and small tables leave its atomics nothing to save.
    constexpr int kMostCellsOfSmallTable = 1 << 12;
    const bool wastesTiles = 2 * samples.channels <= kNarrowestTile && job.labeller.segments <= kMostCellsOfSmallTable;
    if (peak && inPlanes && isCached(kNarrowestTile) && !wastesTiles)
        return Strategy::kTiles;
    if (isSparse && fitsKeys && accumulatesInResult(job))
        return Strategy::kStrips;
    if (peak && inPlanes && wide && isSparse)
        return Strategy::kTiles;
    // Groups are made once for all channels, while each has a table of its own.
    const bool sharesGroups = wide || (!peak && isSparse && samples.channels > 1);
    const bool suitsAtomics = peak ? isCached(samples.channels) : !wide && isCached(sizeof(Total) / sizeof(Peak));
    return !fitsKeys || (sharesGroups && !suitsAtomics) ? Strategy::kGroups : Strategy::kStrips;
}

//! Calls `use(workspace, groups)` in rounds of maps, whose positions and groups 31 bits can count.
template <class Use>
void withGroups(Workspace& workspace, const Labeller& labeller, const Groups* planned, bool needsOrder, const Use& use)
{
    constexpr int64_t kMostPerRound = 1 << 26;
    if (planned != nullptr)
        return use(workspace, *planned);
    const int64_t perRound =
        std::max<int64_t>(kMostPerRound / std::max<int64_t>(labeller.points, labeller.segments + 1), 1);
    for (int64_t first = 0; first < labeller.maps; first += perRound) {
        Workspace round(workspace.stream());
        const auto maps = static_cast<int>(std::min(perRound, labeller.maps - first));
        use(round, groupQuickly(round, labeller, static_cast<int>(first), maps, needsOrder));
    }
}

void poolByGroups(Workspace& workspace, const PoolJob& job, const Groups* planned)
{
    withGroups(workspace, job.labeller, planned, readsThroughOrder(job),
               [&](Workspace& round, const Groups& groups) { poolGroups(round, job, groups, planned == nullptr); });
}

void poolThinned(const Workspace& workspace, const PoolJob& whole, const Groups* planned)
{
    forEachThinningRound(whole, [&](const PoolJob& part, int firstMap) {
        Workspace round(workspace.stream());
        const PoolJob job = thinned(round, part);
        const Groups kept = planned != nullptr ? thinned(round, *planned, firstMap, job.labeller) : Groups{};
        poolByGroups(round, job, planned != nullptr ? &kept : nullptr);
    });
}

} // namespace

void pool(Workspace& workspace, const PoolJob& job, const Groups* planned)
{
    if (job.medians.count > 0)
        withGroups(workspace, job.labeller, planned, true,
                   [&](Workspace& round, const Groups& groups) { poolMedians(round, job, groups); });
    if (job.gathered == Gathered::kNothing)
        return;
    const Strategy strategy = strategyFor(workspace.device(), job, planned != nullptr);
    if (strategy == Strategy::kStrips)
        poolInStrips(workspace, job);
    else if (strategy == Strategy::kTiles)
        poolInTiles(workspace, job);
    else if (isWorthThinning(job) && (job.gathered == Gathered::kPeak || interleavesFirst(job)))
        poolThinned(workspace, job, planned);
    else
        poolByGroups(workspace, job, planned);
}

std::function<int(const Labeller&)> highestLabelIn(DeviceCall& call)
{
    return [&call](const Labeller& labeller) {
        constexpr int kWidth = 1 << 20;
        call.requireWaitable("it infers the number of segments");
        Workspace workspace(call.stream());
        const auto count = static_cast<int64_t>(labeller.points) * labeller.maps;
        const auto cols = static_cast<int>(std::min<int64_t>(count, kWidth));
        const auto rows = static_cast<int>(ceilDiv(count, cols));
        // The padding is 0, which infers one segment as no label at all does.
        int* labels = workspace.allocateZeros<int>(size_t{1} * rows * cols);
        resolve(workspace, labeller, labels);
        auto stream = cv::cuda::StreamAccessor::wrapStream(call.stream());
        double highest = 0;
        cv::cuda::nanMinMax(cv::cuda::GpuMat(rows, cols, CV_32S, labels), nullptr, &highest, stream);
        return static_cast<int>(highest);
    };
}

} // namespace cv::imgstats::gpu
