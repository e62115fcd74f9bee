#pragma once

// What segmentStats and relabel accept, and what the former gathers.

#include <climits>

#include "opencv2/imgstats/detail/aliasing.hpp"
#include "opencv2/imgstats/detail/membership.hpp"

namespace cv::imgstats::detail {

struct BoxResults {
    View<int> stats;
    View<double> centroids;
};

//! A partial of the places of pixels. Its low sides are inverted, so that all four only grow, and zeros are empty.
struct Box {
    uint64_t sumX = 0;
    uint64_t sumY = 0;
    uint32_t area = 0;
    uint32_t sides[4] = {};

    IMGSTATS_HOST_DEVICE static Box of(uint32_t x, uint32_t y) { return {x, y, 1, {~x, ~y, x + 1, y + 1}}; }

    static Box ofRun(uint32_t x, uint32_t y, uint32_t length)
    {
        return {(uint64_t{2} * x + length - 1) * length / 2, uint64_t{y} * length, length, {~x, ~y, x + length, y + 1}};
    }

    IMGSTATS_HOST_DEVICE void merge(const Box& other)
    {
        sumX += other.sumX;
        sumY += other.sumY;
        area += other.area;
        IMGSTATS_UNROLL
        for (int i = 0; i < 4; ++i)
            sides[i] = greater(sides[i], other.sides[i]);
    }

    IMGSTATS_HOST_DEVICE void put(const BoxResults& results, int segment) const
    {
        int* stats = results.stats.row(segment);
        for (int i = 0; i < 2; ++i) {
            const uint32_t low = area > 0 ? ~sides[i] : 0;
            stats[i] = static_cast<int>(low);
            stats[i + 2] = static_cast<int>(sides[i + 2] - low);
            if (results.centroids.data != nullptr)
                results.centroids.row(segment)[i] =
                    area > 0 ? static_cast<double>(i == 0 ? sumX : sumY) / area : missing<double>();
        }
        stats[4] = static_cast<int>(area);
    }
};

inline void checkLabelImage(const Checker& check, const Plane& labels)
{
    checkLabels(check, Tensor::of(labels), 2);
    check.require(labels.pixels() <= INT_MAX, labels, "have fewer than 2^31 pixels");
}

struct BoxJob {
    Labeller labeller;
    int width;
    BoxResults results;
};

//! `Call` is a HostCall or a DeviceCall, and `highestLabel` is as for settleSegments.
template <class Call, class HighestLabel>
BoxJob describeStats(Call& call, InputArray labels, OutputArray stats, OutputArray centroids, int numSegments,
                     const PoolParams& params, InputArray mask, const HighestLabel& highestLabel)
{
    const Plane map = call.input(labels, "labels");
    checkLabelImage(call, map);
    BoxJob job{
        byLabels(call, Tensor::of(map), call.tensorInput(mask, "mask"), numSegments, params).labeller, map.cols, {}};
    settleSegments(call, job.labeller, highestLabel);
    const int rows = job.labeller.segments;
    job.results.stats = call.output(stats, "stats", {rows, 5, CV_32SC1}).template view<int>();
    if (centroids.needed())
        job.results.centroids = call.output(centroids, "centroids", {rows, 2, CV_64FC1}).template view<double>();
    return job;
}

//! Null if it is not wanted.
template <class Call>
int* countOutput(Call& call, OutputArray count)
{
    return count.needed() ? call.output(count, "count", {1, 1, CV_32SC1}).template view<int>().data : nullptr;
}

struct RelabelJob {
    Labeller labeller;
    View<int> dst;
    int* count;
};

template <class Call>
RelabelJob describeRelabel(Call& call, InputArray labels, OutputArray dst, OutputArray count)
{
    const Plane map = call.input(labels, "labels");
    checkLabelImage(call, map);
    return {byLabels(call, Tensor::of(map), {}, INFER_SEGMENTS, {}).labeller,
            call.output(dst, "dst", {map.rows, map.cols, CV_32SC1}, Writes::kPixelByPixel).template view<int>(),
            countOutput(call, count)};
}

} // namespace cv::imgstats::detail
