#pragma once

#include <cub/block/block_reduce.cuh>

#include "launch.cuh"
#include "range.hpp"

namespace cv::imgstats::gpu {

//! The result is valid in the first thread.
template <int kThreads, class V>
__device__ Range<V> mergeAcrossBlock(Range<V> range)
{
    using Reduce = cub::BlockReduce<Range<V>, kThreads>;
    __shared__ typename Reduce::TempStorage storage;
    return Reduce(storage).Reduce(range, [](Range<V> a, Range<V> b) { return Range<V>::merge(a, b); });
}

//! The result is valid in the first thread.
template <int kThreads>
__device__ Range<double> mergePartials(PartialRanges partials)
{
    auto range = Range<double>::none();
    for (unsigned i = threadIdx.x; i < partials.count; i += kThreads)
        range = Range<double>::merge(range, partials.ranges[i]);
    return mergeAcrossBlock<kThreads>(range);
}

} // namespace cv::imgstats::gpu
