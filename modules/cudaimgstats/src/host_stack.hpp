#pragma once

#include "device_call.hpp"
#include "opencv2/imgstats/detail/stack_job.hpp"

namespace cv::imgstats::gpu {

//! Refuses a budget that cannot hold one pixel of every array. `arrays` has only its inputs so far.
void checkMemoryBudget(const Checker& check, const Request& request, const StackArrays& arrays);

//! Streams a stack that is in host memory, wholly or in part, through the device in strips. Has finished on return.
void computeInStrips(DeviceCall& call, const Request& request, StackArrays& arrays);

} // namespace cv::imgstats::gpu
