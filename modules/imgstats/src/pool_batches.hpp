#pragma once

// The labels and the samples of a few points at a time, in the one form that the pooling loops take.

#include "opencv2/imgstats/detail/pool_arrays.hpp"
#include "vectors.hpp"

namespace cv::imgstats::detail {

constexpr int kBatchPoints = 256;

//! -1 for a point that is left out.
void loadLabels(const Labeller& labeller, uint32_t map, uint32_t first, int count, int* labels);

//! Calls `visit(first, count, labels)` for batches of points.
template <class Visit>
void forEachBatch(const Labeller& labeller, int64_t map, int64_t begin, int64_t end, const Visit& visit)
{
    int labels[kBatchPoints];
    for (int64_t first = begin; first < end; first += kBatchPoints) {
        const auto count = static_cast<int>(std::min<int64_t>(kBatchPoints, end - first));
        loadLabels(labeller, static_cast<uint32_t>(map), static_cast<uint32_t>(first), count, labels);
        visit(static_cast<uint32_t>(first), count, labels);
    }
}

//! Calls `visit(label, begin, end)` for each run of one label.
template <class Visit>
void forEachLabelRun(const int* labels, int count, const Visit& visit)
{
    for (int begin = 0, end = 0; begin < count; begin = end) {
        end = begin + 1;
        while (end < count && labels[end] == labels[begin])
            ++end;
        visit(labels[begin], begin, end);
    }
}

//! Some channels of one map.
struct ChannelBlock {
    static constexpr int kMostPlanes = 16;

    uint32_t map;
    int first;
    int count;
};

//! The samples of each point side by side, `step` apart.
template <class V>
struct SampleBatch {
    const V* values;
    size_t step;
};

/** Prepared and resampled. They are copied to `room`, which holds a batch of the block, unless they can be read in
place. Points that `labels` leaves out may be skipped. */
template <class V>
SampleBatch<V> loadSamples(const Samples& samples, ChannelBlock block, uint32_t first, int count, V* room,
                           bool mustCopy = false, const int* labels = nullptr);

} // namespace cv::imgstats::detail
