#pragma once

#include "../workspace.hpp"

namespace cv::imgstats::gpu {

//! Copies host data to scratch memory in kernel arguments, which a graph captures by value.
const void* uploadByArguments(Workspace& workspace, const void* data, size_t bytes);

} // namespace cv::imgstats::gpu
