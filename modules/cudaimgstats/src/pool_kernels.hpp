#pragma once

#include <functional>

#include "cuda/pool.hpp"
#include "device_call.hpp"

namespace cv::imgstats::gpu {

//! Chooses the kernels. With `planned` groups, every result is reproducible.
void pool(Workspace& workspace, const PoolJob& job, const Groups* planned);

//! For settleSegments. It waits for the stream.
std::function<int(const Labeller&)> highestLabelIn(DeviceCall& call);

} // namespace cv::imgstats::gpu
