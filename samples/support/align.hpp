#pragma once

#include <vector>

#include "frames.hpp"

namespace sample {

//! Shifts and turns each frame onto the first. Returns masks of the pixels that came wholly from valid ones.
std::vector<cv::Mat> alignToFirst(Frames& frames, double noData);

} // namespace sample
