#pragma once

#include "opencv2/imgstats/detail/range_rules.hpp"

namespace cv::imgstats::detail {

void measureRanges(const RangeJob& job);

} // namespace cv::imgstats::detail
