#pragma once

#include "opencv2/imgstats/detail/range_rules.hpp"

namespace cv::imgstats::detail {

//! The range of the samples, or of the luminances before their logarithm.
Range<double> measureRange(const Plane& src, Quantity quantity);

} // namespace cv::imgstats::detail
