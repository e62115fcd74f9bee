#pragma once

#include <vector>

#include "../workspace.hpp"

namespace cv::imgstats::gpu {

//! Past this a thread's column no longer leaves registers for enough other threads.
constexpr size_t kMostNetworkFrames = 64;

//! The network finds a 4-byte word by a 32-bit index.
constexpr int64_t kNarrowSpan = int64_t{4} << 32;

//! A thread sorts its column of the stack in registers. Reads each sample once.
void medianByNetwork(Workspace& workspace, const std::vector<Plane>& frames, const Plane& dst);

//! A block narrows its columns' medians down a byte at a time. Any number of frames.
void medianByRadix(Workspace& workspace, const std::vector<Plane>& frames, const Plane& dst);

} // namespace cv::imgstats::gpu
