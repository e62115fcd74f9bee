// A task gathers some channels of some points in a table of its own, and the tables are merged in order. How the work
// is cut depends on its shape alone, so no sum depends on the threads.

#include "pool_loops.hpp"

#include <algorithm>
#include <numeric>

#include "buffer.hpp"
#include "opencv2/imgstats/detail/interval.hpp"
#include "opencv2/imgstats/detail/thinning.hpp"
#include "pool_batches.hpp"
#include "spans.hpp"

namespace cv::imgstats::detail {
namespace {

//! The partials of one segment, for the channels of a block.
template <class Partial, int kCount>
struct Row {
    static constexpr int kLanes = kCount;

    Partial partials[kLanes];

    Partial get(int c) const { return partials[c]; }
    void set(int c, const Partial& partial) { partials[c] = partial; }
};

//! Sums apart from counts, so that a vector holds neighbouring channels.
template <int kCount>
struct Row<Total, kCount> {
    static constexpr int kLanes = kCount;

    double sums[kLanes] = {};
    uint32_t counts[kLanes] = {};

    Total get(int c) const { return {sums[c], counts[c]}; }

    void set(int c, const Total& total)
    {
        sums[c] = total.sum;
        counts[c] = total.count;
    }
};

//! A Summary is too involved for vectors, so spare lanes would cost time.
template <class Partial>
using LanesOf = std::conditional_t<sizeof(Partial) <= sizeof(Total),
                                   Choices<1, 4, 8, ChannelBlock::kMostPlanes, 32, 64>, Choices<1, 2, 3, 4>>;

template <class Row, class V>
void addPoint(Row& row, const V* values, uint32_t point)
{
    const auto add = [&](int c) {
        auto partial = row.get(c);
        partial.add(values[c], point);
        row.set(c, partial);
    };
    IMGSTATS_EACH_LANE
    for (int c = 0; c < Row::kLanes; ++c)
        add(c);
}

template <class Row>
void mergeRows(Row* into, const Row* from, int64_t count)
{
    for (int64_t segment = 0; segment < count; ++segment) {
        const auto merge = [&](int c) {
            auto partial = into[segment].get(c);
            partial.merge(from[segment].get(c));
            into[segment].set(c, partial);
        };
        IMGSTATS_EACH_LANE
        for (int c = 0; c < Row::kLanes; ++c)
            merge(c);
    }
}

template <class Row>
concept CheapToMerge = sizeof(Row) <= sizeof(Total) * Row::kLanes;

template <class Row, class V>
void addBatch(Row* table, const int* labels, SampleBatch<V> batch, uint32_t first, int count)
{
    constexpr int kAhead = 24;
    for (int i = 0; i < count;) {
        const int label = labels[i];
        if (label < 0) {
            ++i;
            continue;
        }
        prefetch(table + std::max(labels[std::min(i + kAhead, count - 1)], 0), 0, sizeof(Row));
        if (i + 1 < count && labels[i + 1] == label) {
            // In registers, for as long as the label lasts. A copy of the table's row stays on the stack.
            Row row = CheapToMerge<Row> ? Row() : table[label];
            do {
                addPoint(row, batch.values + i * batch.step, first + i);
                ++i;
            } while (i < count && labels[i] == label);
            if constexpr (CheapToMerge<Row>)
                mergeRows(table + label, &row, 1);
            else
                table[label] = row;
            continue;
        }
        addPoint(table[label], batch.values + i * batch.step, first + i);
        ++i;
    }
}

template <int kLanes>
void addPatches(Row<Total, kLanes>* table, const int* labels, SampleBatch<float> batch, const Patch* patches, int count)
{
    for (int i = 0; i < count; ++i) {
        if (labels[i] < 0)
            continue;
        auto& row = table[labels[i]];
        IMGSTATS_EACH_LANE
        for (int c = 0; c < kLanes; ++c) {
            Total total = row.get(c);
            total.addTimes(batch.values[i * batch.step + c], patches[i].count);
            row.set(c, total);
        }
    }
}

template <class Row>
Buffer<Row> gatherPoints(const Labeller& labeller, const Samples& samples, ChannelBlock block, int64_t begin,
                         int64_t end)
{
    using V = decltype(Row().get(0))::Value;
    Buffer<Row> table = makeBuffer<Row>(labeller.segments);
    std::uninitialized_fill_n(table.get(), labeller.segments, Row());
    const auto most = static_cast<size_t>(std::min<int64_t>(end - begin, kBatchPoints));
    std::vector<V> room((most + 1) * std::max(Row::kLanes, ChannelBlock::kMostPlanes));
    forEachBatch(labeller, block.map, begin, end, [&](uint32_t first, int count, const int* labels) {
        // Spare lanes read past a point's channels, which for the last points is only safe in the copy.
        const bool readsPastEnd = block.count < Row::kLanes;
        const SampleBatch<V> batch = loadSamples(samples, block, first, count, room.data(), readsPastEnd, labels);
        if constexpr (std::is_same_v<decltype(Row().get(0)), Total> && Row::kLanes <= ChannelBlock::kMostPlanes) {
            if (samples.patches != nullptr) {
                const Patch* patches = samples.patches + int64_t{block.map} * labeller.points + first;
                return vectorised([&] { addPatches(table.get(), labels, batch, patches, count); });
            }
        }
        vectorised([&] { addBatch(table.get(), labels, batch, first, count); });
    });
    return table;
}

constexpr int64_t kReportedTogether = 64;

//! Only the commonest results are worth a loop for each instruction set.
template <class Row, class T = float, class Loops>
void vectorisedIfCommon(const Loops& loops)
{
    if constexpr (std::is_same_v<T, float> && CheapToMerge<Row> && Row::kLanes > 1)
        vectorised(loops);
    else
        loops();
}

template <class T, class Row>
void report(const Result& result, ChannelBlock block, const Row* table, int64_t begin, int64_t end)
{
    T values[kReportedTogether][Row::kLanes];
    const auto count = static_cast<int>(end - begin);
    vectorisedIfCommon<Row, T>([result, count, rows = table + begin, to = values] {
        for (int i = 0; i < count; ++i) {
            const auto put = [&](int c) {
                rows[i].get(c).report(result.op,
                                      [&](auto value, bool isEmpty) { to[i][c] = result.convert<T>(value, isEmpty); });
            };
            IMGSTATS_EACH_LANE
            for (int c = 0; c < Row::kLanes; ++c)
                put(c);
        }
    });
    int64_t offsets[kReportedTogether];
    for (int i = 0; i < count; ++i)
        offsets[i] = result.layout.items.offsetOf(static_cast<uint32_t>(begin + i));
    for (int c = 0; c < block.count; ++c) {
        uint8_t* start = result.layout.startOf(block.map, block.first + c);
        for (int i = 0; i < count; ++i)
            *reinterpret_cast<T*>(start + offsets[i]) = values[i][c];
    }
}

template <class Row>
void poolBlock(const PoolJob& job, const Samples& samples, ChannelBlock block, int64_t parts)
{
    const Labeller& labeller = job.labeller;
    std::vector<Buffer<Row>> tables(parts);
    forEachTask(1, parts, 1, [&](const Task& part) {
        tables[part.first] = gatherPoints<Row>(labeller, samples, block, labeller.points * part.first / parts,
                                               labeller.points * part.last / parts);
    });
    forEachTask(1, labeller.segments, ceilDiv(kItemsPerTask / 8, parts * block.count), [&](const Task& task) {
        task.forEachSpan(kReportedTogether, [&](int64_t /*y*/, int64_t begin, int64_t end) {
            for (int64_t part = 1; part < parts; ++part)
                vectorisedIfCommon<Row>([&] { mergeRows(&tables[0][begin], &tables[part][begin], end - begin); });
            for (int i = 0; i < job.results.count; ++i)
                AllDepths::dispatch(job.results.wanted[i].layout.depth, [&]<class T>(Tag<T>) {
                    report<T>(job.results.wanted[i], block, tables[0].get(), begin, end);
                });
        });
    });
}

template <class Partial>
void gather(const PoolJob& job)
{
    constexpr int64_t kMostTasks = 16;
    // A further table must spare far more than it costs to clear and merge.
    constexpr int64_t kPointsPerSegment = 16;
    const Labeller& labeller = job.labeller;
    const Samples samples = job.gatheredSamples();
    const bool isInterleaved = samples.layout.isInterleaved() && !samples.resampling.given();
    // A wide block reads whole points, but makes a wide table.
    const int blockChannels = std::min(
        {samples.channels, LanesOf<Partial>::kLargest,
         isInterleaved && labeller.points > 4 * int64_t{labeller.segments} ? INT_MAX : ChannelBlock::kMostPlanes});
    const int64_t blocksPerMap = ceilDiv(samples.channels, blockChannels);
    const int64_t blocks = blocksPerMap * labeller.maps;
    const int64_t shortestPart = std::max(kItemsPerTask / blockChannels, kPointsPerSegment * labeller.segments);
    int64_t parts = 1;
    while (parts * blocks < kMostTasks && 2 * parts * shortestPart <= labeller.points)
        parts *= 2;
    const int64_t work = (int64_t{labeller.points} + labeller.segments) * blockChannels;

    forEachTask(1, blocks, parts > 1 ? blocks : ceilDiv(kItemsPerTask, work), [&](const Task& some) {
        for (int64_t i = some.first; i < some.last; ++i) {
            const int first = static_cast<int>(i % blocksPerMap) * blockChannels;
            const ChannelBlock block{static_cast<uint32_t>(i / blocksPerMap), first,
                                     std::min(blockChannels, samples.channels - first)};
            LanesOf<Partial>::dispatch(block.count,
                                       [&](auto lanes) { poolBlock<Row<Partial, lanes>>(job, samples, block, parts); });
        }
    });
}

void gatherAny(const PoolJob& job)
{
    dispatchPartial(job.gathered, [&]<class Partial>(Tag<Partial>) { gather<Partial>(job); });
}

void gatherThinned(PoolJob job)
{
    const Resampling& resampling = job.samples.resampling;
    const int width = resampling.x.from;
    const std::vector<int> labels = resolve(job.labeller);
    const auto kept = makeBuffer<int>(labels.size());
    const auto patches = job.gathered == Gathered::kTotal ? makeBuffer<Patch>(labels.size()) : nullptr;
    const Thinning thinning{width, labels.data(), kept.get(), patches.get()};
    forEachSpan(int64_t{job.labeller.maps} * resampling.y.from, width, kItemsPerTask,
                [&](int64_t row, int64_t begin, int64_t end) {
                    const auto y = static_cast<uint32_t>(row % resampling.y.from);
                    const Scale::Span down = resampling.y.spanOf(y, resampling.sampling);
                    Scale::Span across{};
                    for (auto x = static_cast<uint32_t>(begin); x < end; ++x) {
                        if (x >= across.end)
                            across = resampling.x.spanOf(x, resampling.sampling);
                        thinning.thin(row * width + x, x, y, across, down);
                    }
                });
    job.labeller = job.labeller.resolvedAs(kept.get());
    job.samples.patches = patches.get();
    gatherAny(job);
}

//! kBytes is the size of a sample.
template <size_t kBytes>
void paint(const UnpoolJob& job, uint32_t map, uint32_t first, int count, const int* labels)
{
    const auto copyEach = [&, table = job.table, dst = job.dst](int channel, auto samples) {
        const uint8_t* rows = table.startOf(map, channel);
        uint8_t* points = dst.startOf(map, channel);
        for (int i = 0; i < count; ++i) {
            uint8_t* to = points + dst.items.offsetOf(first + i);
            if (labels[i] >= 0)
                std::memcpy(to, rows + table.items.offsetOf(labels[i]), samples * kBytes);
            else
                for (int c = 0; c < samples; ++c)
                    std::memcpy(to + c * kBytes, &job.filler, kBytes);
        }
    };
    if (!job.table.isInterleaved() || !job.dst.isInterleaved()) {
        for (int c = 0; c < job.channels; ++c)
            copyEach(c, std::integral_constant<int, 1>{});
    } else if (!Choices<1, 2, 3, 4>::tryDispatch(job.channels, [&](auto channels) { copyEach(0, channels); })) {
        copyEach(0, job.channels);
    }
}

} // namespace

std::vector<int> resolve(const Labeller& labeller)
{
    std::vector<int> all(size_t{labeller.points} * labeller.maps);
    forEachSpan(labeller.maps, labeller.points, kItemsPerTask, [&](int64_t map, int64_t begin, int64_t end) {
        loadLabels(labeller, static_cast<uint32_t>(map), static_cast<uint32_t>(begin), static_cast<int>(end - begin),
                   &all[map * labeller.points + begin]);
    });
    return all;
}

int highestLabel(const Labeller& labeller)
{
    Interval<int> range;
    mergeTasks(labeller.maps, labeller.points, kItemsPerTask, range, [&](const Task& task) {
        int highest = -1;
        task.forEachSpan(task.cols, [&](int64_t map, int64_t begin, int64_t end) {
            forEachBatch(labeller, map, begin, end, [&](uint32_t /*first*/, int count, const int* labels) {
                vectorised([&] { highest = std::accumulate(labels, labels + count, highest, greater<int>); });
            });
        });
        return Interval<int>{-1, highest};
    });
    return range.hi;
}

void pool(const PoolJob& job)
{
    if (isWorthThinning(job))
        forEachThinningRound(job, [](const PoolJob& part, int /*firstMap*/) { gatherThinned(part); });
    else
        gatherAny(job);
    if (job.medians.count > 0)
        poolMedians(job);
}

void unpool(const UnpoolJob& job)
{
    AllWidths::tryDispatch(CV_ELEM_SIZE1(job.dst.depth), [&]<class Bits>(Tag<Bits>) {
        forEachSpan(job.labeller.maps, job.labeller.points, ceilDiv<int64_t>(kItemsPerTask, job.channels),
                    [&](int64_t map, int64_t begin, int64_t end) {
                        forEachBatch(job.labeller, map, begin, end, [&](uint32_t first, int count, const int* labels) {
                            paint<sizeof(Bits)>(job, static_cast<uint32_t>(map), first, count, labels);
                        });
                    });
    });
}

} // namespace cv::imgstats::detail
