#pragma once

#include "../workspace.hpp"
#include "opencv2/imgstats/detail/range_rules.hpp"

namespace cv::imgstats::gpu {

//! Each block of the plain reduction leaves a range of its own, so no counter needs clearing and one launch serves.
int countPartialRanges(const Workspace& workspace, const Plane& src);
void measurePartialRanges(const Workspace& workspace, const Plane& src, Interval<double>* partials);

//! For a plain job.
void measureRange(Workspace& workspace, const RangeJob& job);

//! For any job.
void measureExtremes(Workspace& workspace, const RangeJob& job);

} // namespace cv::imgstats::gpu
