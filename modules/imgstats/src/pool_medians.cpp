// The points of a map are ordered by segment once. Each channel is then laid out in that order, and each segment
// sorted.

#include <numeric>

#include "buffer.hpp"
#include "opencv2/imgstats/detail/quantile.hpp"
#include "pool_batches.hpp"
#include "pool_loops.hpp"
#include "spans.hpp"
#include "word_sort.hpp"

namespace cv::imgstats::detail {
namespace {

template <class V>
SegmentMedian medianOf(V* begin, V* end, QuantileRule rule)
{
    const auto valid = static_cast<size_t>(std::remove_if(begin, end, isMissing<V>) - begin);
    if (valid == 0)
        return {};
    sortWords(begin, valid);
    const Position position = Position::of(0.5, static_cast<uint32_t>(valid), rule);
    return {interpolate(begin[position.rank], begin[position.rank + (position.needsNext() ? 1 : 0)], position.fraction),
            false};
}

template <class V>
void takeMedians(const PoolJob& job, uint32_t map)
{
    const Labeller& labeller = job.labeller;
    const uint32_t points = labeller.points;
    // Those that are left out come first. After the second pass, each group has its end here.
    std::vector<uint32_t> bounds(labeller.segments + size_t{1});
    const auto places = makeBuffer<uint32_t>(points);
    forEachBatch(labeller, map, 0, points, [&](uint32_t /*first*/, int count, const int* labels) {
        forEachLabelRun(labels, count, [&](int label, int begin, int end) { bounds[label + 1] += end - begin; });
    });
    std::exclusive_scan(bounds.begin(), bounds.end(), bounds.begin(), 0U);
    forEachBatch(labeller, map, 0, points, [&](uint32_t first, int count, const int* labels) {
        forEachLabelRun(labels, count, [&](int label, int begin, int end) {
            std::iota(&places[first] + begin, &places[first] + end, bounds[label + 1]);
            bounds[label + 1] += end - begin;
        });
    });

    const auto grouped = makeBuffer<V>(points);
    const int64_t segmentsPerTask = ceilDiv<int64_t>(kItemsPerTask / 4, points / labeller.segments + int64_t{1});
    for (int channel = 0; channel < job.samples.channels; ++channel) {
        forEachTask(1, points, kItemsPerTask, [&](const Task& task) {
            V room[kBatchPoints * ChannelBlock::kMostPlanes];
            task.forEachSpan(kBatchPoints, [&](int64_t /*y*/, int64_t begin, int64_t end) {
                const auto [values, step] = loadSamples(job.samples, {map, channel, 1}, static_cast<uint32_t>(begin),
                                                        static_cast<int>(end - begin), room);
                for (int64_t i = begin; i < end; ++i)
                    grouped[places[i]] = values[(i - begin) * step];
            });
        });
        forEachTask(1, labeller.segments, segmentsPerTask, [&](const Task& task) {
            for (auto segment = static_cast<uint32_t>(task.first); segment < task.last; ++segment)
                job.medians.put(
                    map, segment, channel,
                    medianOf(grouped.get() + bounds[segment], grouped.get() + bounds[segment + 1], job.rule));
        });
    }
}

} // namespace

void poolMedians(const PoolJob& job)
{
    const auto takeOne =
        DepthsHeldBy<float>::contains(job.samples.layout.depth) ? takeMedians<float> : takeMedians<double>;
    // A map that is worth several tasks gets all the threads by itself.
    const int64_t maps = job.labeller.maps;
    forEachTask(1, maps, job.labeller.points > kItemsPerTask ? maps : 1, [&](const Task& task) {
        for (auto map = static_cast<uint32_t>(task.first); map < task.last; ++map)
            takeOne(job, map);
    });
}

} // namespace cv::imgstats::detail
