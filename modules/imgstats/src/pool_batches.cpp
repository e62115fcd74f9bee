#include "pool_batches.hpp"

#include <utility>

namespace cv::imgstats::detail {
namespace {

constexpr int kBatchesAhead = 2;

//! Null if a gap lies among these items.
const uint8_t* evenItems(const Layout& layout, uint32_t map, int channel, uint32_t first, int count)
{
    const uint8_t* start = layout.at(map, first, channel);
    return layout.at(map, first + count - 1, channel) - start == (count - 1) * layout.items.step() ? start : nullptr;
}

//! Calls `visit(address, done, count)` for stretches of evenly spaced items.
template <class Visit>
void forEachEven(const Layout& layout, uint32_t map, int channel, uint32_t first, int count, const Visit& visit)
{
    for (int done = 0; done < count;) {
        const uint32_t item = first + done;
        const uint32_t toGap = layout.items.hasGaps() ? layout.items.size() - item % layout.items.size() : count;
        const auto length = static_cast<int>(std::min<uint32_t>(count - done, toGap));
        visit(layout.at(map, item, channel), done, length);
        done += length;
    }
}

//! Calls `visit(step)`, with a constant if it is a common one.
template <class Visit>
void withStep(int64_t step, const Visit& visit)
{
    if (step == 1)
        visit(std::integral_constant<int, 1>{});
    else if (step == 2)
        visit(std::integral_constant<int, 2>{});
    else
        visit(step);
}

template <class T>
void findSegments(const Labeller labeller, const T* from, int count, int* labels)
{
    withStep(labeller.source.items.step() / static_cast<int64_t>(sizeof(T)), [&](auto step) {
        if (labeller.hasGrid()) {
            IMGSTATS_EACH_LANE
            for (int i = 0; i < count; ++i)
                labels[i] = labeller.cellAt(labeller.x.cellOf(from[i * step]), labeller.y.cellOf(from[i * step + 1]));
            return;
        }
        if constexpr (std::is_integral_v<T>) {
            IMGSTATS_EACH_LANE
            for (int i = 0; i < count; ++i)
                labels[i] = either<int>(labeller.keeps(from[i * step]), from[i * step], -1);
        }
    });
}

template <class T, class V>
void copyPrepared(const Samples& samples, const T* from, int64_t step, int count, V* to)
{
    const auto hole = static_cast<V>(samples.noData);
    const V sign = samples.negates ? -1 : 1;
    withStep(step, [&](auto known) {
        IMGSTATS_EACH_LANE
        for (int i = 0; i < count; ++i) {
            const auto sample = static_cast<V>(widen(from[i * known]));
            to[i] = sample == hole ? missing<V>() : sign * sample;
        }
    });
}

template <class T, class V>
void stageInterleaved(const Samples& samples, ChannelBlock block, uint32_t first, int count, V* to)
{
    const int64_t step = samples.layout.items.step() / static_cast<int64_t>(sizeof(T));
    forEachEven(samples.layout, block.map, block.first, first, count,
                [&](const uint8_t* address, int done, int length) {
                    const auto* from = reinterpret_cast<const T*>(address);
                    if (block.count > 1 && step == block.count)
                        prefetch(address, kBatchesAhead * length * step * sizeof(T), length * step * sizeof(T));
                    if (block.count == 1 || step == block.count)
                        return copyPrepared(samples, from, block.count == 1 ? step : 1, length * block.count,
                                            to + done * block.count);
                    for (int i = 0; i < length; ++i)
                        copyPrepared(samples, from + i * step, 1, block.count, to + (done + i) * block.count);
                });
}

template <int kPlanes, class V>
void interleave(const V (*planes)[kBatchPoints], int count, V* to)
{
    IMGSTATS_EACH_LANE
    for (int i = 0; i < count; ++i)
        for (int c = 0; c < kPlanes; ++c)
            to[i * kPlanes + c] = planes[c][i];
}

//! Returns the step, which is the count of planes rounded up.
template <class T, class V>
int stagePlanes(const Samples& samples, ChannelBlock block, uint32_t first, int count, V* to)
{
    alignas(kWidestVectorBytes) V planes[ChannelBlock::kMostPlanes][kBatchPoints];
    for (int c = 0; c < block.count; ++c) {
        prefetch(samples.layout.at(block.map, first, block.first + c), count * sizeof(T), count * sizeof(T));
        vectorised([&] { stageInterleaved<T>(samples, {block.map, block.first + c, 1}, first, count, planes[c]); });
    }
    int step = 0;
    Choices<4, 8, ChannelBlock::kMostPlanes>::dispatch(block.count, [&](auto padded) {
        step = padded;
        for (int c = block.count; c < step; ++c)
            std::fill_n(planes[c], count, 0);
        vectorised([&] { interleave<padded>(planes, count, to); });
    });
    return step;
}

//! Neighbouring pixels mostly have the same corners, so those are read once for all of them.
template <class T>
void stageResampled(const Samples& samples, ChannelBlock block, uint32_t first, int count, const int* labels, float* to)
{
    constexpr int kLanes = ChannelBlock::kMostPlanes;
    const uint8_t* planes[kLanes];
    for (int c = 0; c < kLanes; ++c)
        planes[c] = samples.layout.startOf(block.map, block.first + std::min(c, block.count - 1));
    float around[4][kLanes] = {};
    uint32_t known[4] = {~0U, ~0U, ~0U, ~0U};
    for (int i = 0; i < count; ++i) {
        if (labels != nullptr && labels[i] < 0)
            continue;
        const Resampling::Corners corners =
            samples.resampling.cornersOf(first + i, samples.patchAt(block.map, first + i));
        for (int corner = 0; corner < 4; ++corner) {
            if (std::exchange(known[corner], corners.items[corner]) == corners.items[corner])
                continue;
            const int64_t offset = samples.layout.items.offsetOf(corners.items[corner]);
            T read[kLanes];
            for (int c = 0; c < kLanes; ++c)
                read[c] = *reinterpret_cast<const T*>(planes[c] + offset);
            copyPrepared(samples, read, 1, kLanes, around[corner]);
        }
        IMGSTATS_EACH_LANE
        for (int c = 0; c < kLanes; ++c)
            to[i * kLanes + c] = corners.mix(around[0][c], around[1][c], around[2][c], around[3][c]);
    }
}

} // namespace

void loadLabels(const Labeller& labeller, uint32_t map, uint32_t first, int count, int* labels)
{
    Depths<int32_t, uint16_t, uint8_t, float, double>::dispatch(labeller.source.depth, [&]<class T>(Tag<T>) {
        forEachEven(labeller.source, map, 0, first, count, [&](const uint8_t* address, int done, int length) {
            const size_t bytes = length * labeller.source.items.step();
            prefetch(address, kBatchesAhead * bytes, bytes);
            vectorised([&] { findSegments(labeller, reinterpret_cast<const T*>(address), length, labels + done); });
        });
    });
    if (labeller.mask.data == nullptr)
        return;
    forEachEven(labeller.mask, map, 0, first, count, [&](const uint8_t* marks, int done, int length) {
        vectorised([marks, length, to = labels + done, step = labeller.mask.items.step()] {
            withStep(step, [&](auto known) {
                IMGSTATS_EACH_LANE
                for (int i = 0; i < length; ++i)
                    to[i] = either(marks[i * known] != 0, to[i], -1);
            });
        });
    });
}

template <class V>
SampleBatch<V> loadSamples(const Samples& samples, ChannelBlock block, uint32_t first, int count, V* room,
                           bool mustCopy, const int* labels)
{
    const Layout& layout = samples.layout;
    const bool isInterleaved = layout.isInterleaved() || block.count == 1;
    if (!mustCopy && isInterleaved && layout.depth == kDepthOf<V> && !samples.needsPreparing() &&
        !samples.resampling.given()) {
        if (const uint8_t* start = evenItems(layout, block.map, block.first, first, count))
            return {reinterpret_cast<const V*>(start), layout.items.step() / sizeof(V)};
    }
    size_t step = block.count;
    DepthsHeldBy<V>::dispatch(layout.depth, [&]<class T>(Tag<T>) {
        if constexpr (std::is_same_v<V, float>) {
            if (samples.resampling.given()) {
                step = ChannelBlock::kMostPlanes;
                return vectorised([&] { stageResampled<T>(samples, block, first, count, labels, room); });
            }
        }
        if (isInterleaved)
            vectorised([&] { stageInterleaved<T>(samples, block, first, count, room); });
        else
            step = stagePlanes<T>(samples, block, first, count, room);
    });
    return {room, step};
}

template SampleBatch<float> loadSamples(const Samples&, ChannelBlock, uint32_t, int, float*, bool, const int*);
template SampleBatch<double> loadSamples(const Samples&, ChannelBlock, uint32_t, int, double*, bool, const int*);

} // namespace cv::imgstats::detail
