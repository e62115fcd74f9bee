#include "pool_loops.hpp"

#include <algorithm>
#include <numeric>

#include "opencv2/imgstats/detail/quantile.hpp"
#include "spans.hpp"

namespace cv::imgstats::detail {
namespace {

//! As many interleaved channels as fill a cache line.
constexpr int kChannelsPerTask = 16;

//! Calls `visit(map, first channel, channel count)` from any thread.
template <class Visit>
void forEachChannelBlock(const PoolJob& job, int blockChannels, const Visit& visit)
{
    const int channels = job.samples.channels;
    forEachSpan(job.labeller.maps, ceilDiv(channels, blockChannels), 1, [&](int64_t map, int64_t begin, int64_t end) {
        for (auto first = static_cast<int>(begin * blockChannels); begin < end; ++begin, first += blockChannels)
            visit(static_cast<uint32_t>(map), first, std::min(blockChannels, channels - first));
    });
}

template <class Partial, class T>
void gather(const PoolJob& job, const int* allLabels)
{
    const Samples samples = job.gatheredSamples();
    const uint32_t points = job.labeller.points;
    const int blockChannels = samples.layout.isInterleaved() ? kChannelsPerTask : 1;
    forEachChannelBlock(job, blockChannels, [&](uint32_t map, int first, size_t count) {
        const int* labels = allLabels + size_t{map} * points;
        const uint8_t* start = samples.layout.startOf(map, first);
        std::vector<Partial> partials(job.labeller.segments * count);
        for (uint32_t i = 0; i < points; ++i)
            for (size_t c = 0; labels[i] >= 0 && c < count; ++c)
                partials[labels[i] * count + c].add(samples.at<T, typename Partial::Value>(start + c * sizeof(T), i),
                                                    i);
        for (int segment = 0; segment < job.labeller.segments; ++segment)
            for (size_t c = 0; c < count; ++c)
                job.results.put(map, segment, first + c, partials[segment * count + c]);
    });
}

template <class V>
SegmentMedian medianOf(V* begin, V* end, QuantileRule rule)
{
    if (begin == end)
        return {};
    const Position position = Position::of(0.5, end - begin, rule);
    V* lower = begin + position.rank;
    std::nth_element(begin, lower, end);
    return {interpolate(*lower, position.needsNext() ? *std::min_element(lower + 1, end) : *lower, position.fraction),
            false};
}

template <class V, class T>
void takeMedians(const PoolJob& job, const int* allLabels)
{
    const uint32_t points = job.labeller.points;
    forEachChannelBlock(job, 1, [&](uint32_t map, int channel, int /*count*/) {
        const int* labels = allLabels + size_t{map} * points;
        std::vector<uint32_t> starts(job.labeller.segments + 1);
        for (uint32_t i = 0; i < points; ++i)
            starts[labels[i] + 1] += labels[i] >= 0 ? 1 : 0;
        std::partial_sum(starts.begin(), starts.end(), starts.begin());

        std::vector<uint32_t> ends = starts;
        std::vector<V> grouped(starts.back());
        const uint8_t* start = job.samples.layout.startOf(map, channel);
        for (uint32_t i = 0; i < points; ++i)
            if (const V sample = job.samples.at<T, V>(start, i); labels[i] >= 0 && !isMissing(sample))
                grouped[ends[labels[i]]++] = sample;
        for (int segment = 0; segment < job.labeller.segments; ++segment)
            job.medians.put(map, segment, channel,
                            medianOf(grouped.data() + starts[segment], grouped.data() + ends[segment], job.rule));
    });
}

} // namespace

std::vector<int> resolve(const Labeller& labeller)
{
    constexpr int kBatch = 16;
    std::vector<int> labels(size_t{labeller.points} * labeller.maps);
    forEachSpan(labeller.maps, labeller.points, kItemsPerTask, [&](int64_t map, int64_t begin, int64_t end) {
        for (int64_t i = begin; i < end; i += kBatch) {
            int batch[kBatch] = {};
            labeller.load(map, i, 1, batch);
            std::copy_n(batch, std::min<int64_t>(kBatch, end - i), &labels[map * labeller.points + i]);
        }
    });
    return labels;
}

int highestLabel(const Labeller& labeller)
{
    const std::vector<int> labels = resolve(labeller);
    return *std::max_element(labels.begin(), labels.end());
}

void pool(const PoolJob& job, const int* labels)
{
    const int depth = job.samples.layout.depth;
    dispatchPartial(job.gathered, [&](auto partial) {
        using Partial = typename decltype(partial)::Type;
        DepthsHeldBy<typename Partial::Value>::dispatch(
            depth, [&](auto tag) { gather<Partial, typename decltype(tag)::Type>(job, labels); });
    });
    if (job.medians.count > 0)
        AllDepths::dispatch(depth, [&](auto tag) {
            using T = typename decltype(tag)::Type;
            takeMedians<Holder<T>, T>(job, labels);
        });
}

void unpool(const UnpoolJob& job)
{
    const Labeller& labeller = job.labeller;
    AllDepths::dispatch(job.dst.depth, [&](auto tag) {
        constexpr size_t kBytes = sizeof(typename decltype(tag)::Type);
        forEachSpan(labeller.maps, labeller.points, kItemsPerTask, [&](int64_t map, int64_t begin, int64_t end) {
            for (int64_t i = begin; i < end; ++i) {
                const int label = labeller.at(map, i);
                for (int c = 0; c < job.channels; ++c)
                    std::memcpy(job.dst.at(map, i, c),
                                label >= 0 ? static_cast<const void*>(job.table.at(map, label, c)) : &job.filler,
                                kBytes);
            }
        });
    });
}

} // namespace cv::imgstats::detail
