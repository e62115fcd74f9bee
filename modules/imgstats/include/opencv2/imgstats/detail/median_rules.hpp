#pragma once

// What the median accepts, and how it joins two middle values.

#include <cmath>
#include <cstdint>
#include <vector>

#include "opencv2/imgstats/detail/checker.hpp"

namespace cv::imgstats::detail {

using MedianDepths = Depths<uint8_t, float>;

inline Shape checkFrames(const Checker& check, const std::vector<Plane>& frames)
{
    if (frames.empty())
        check.reject({"frames"}, "hold at least one frame", "empty");
    check.requireNotEmpty(frames[0]);
    check.requireDepth<MedianDepths>(frames[0]);
    for (const Plane& frame : frames)
        check.requireShapeOf(frames[0], frame);
    return frames[0];
}

//! Correctly rounded: the sum is halved unless it overflows, and then halving first loses nothing.
IMGSTATS_HOST_DEVICE float midpoint(float lower, float upper)
{
    const float sum = lower + upper;
    return std::isinf(sum) ? 0.5F * lower + 0.5F * upper : 0.5F * sum;
}

//! Halves go to the even neighbour, as in saturate_cast.
IMGSTATS_HOST_DEVICE uint8_t midpoint(uint8_t lower, uint8_t upper)
{
    const int sum = lower + upper;
    return static_cast<uint8_t>((sum + ((sum >> 1) & 1)) >> 1);
}

} // namespace cv::imgstats::detail
