#pragma once

#include "../workspace.hpp"
#include "opencv2/imgstats/detail/range_rules.hpp"

namespace cv::imgstats::gpu {

//! Each block of the reduction leaves a range of its own, so no counter needs clearing and one launch serves.
struct PartialRanges {
    Range<double>* ranges;
    int count;
};

//! How many partial ranges measurePartials writes for this array.
int countPartials(const Workspace& workspace, const Plane& src, Quantity quantity);

//! The ranges are of samples, or of luminances before their logarithm, and hold no NaN.
void measurePartials(const Workspace& workspace, const Plane& src, Quantity quantity, PartialRanges partials);

//! measurePartials into scratch memory.
PartialRanges measurePartials(Workspace& workspace, const Plane& src, Quantity quantity);

//! Must directly follow measurePartials.
void reportRange(const Workspace& workspace, PartialRanges partials, Quantity quantity, Range<double>* dst);

} // namespace cv::imgstats::gpu
