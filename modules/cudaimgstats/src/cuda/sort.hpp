#pragma once

#include <cstdint>

#include "../workspace.hpp"

namespace cv::imgstats::gpu {

//! Writes the sorted keys, and returns the position in `keys` of each, in scratch memory.
const uint32_t* sortKeysByRadix(Workspace& workspace, const Plane& keys, const Plane& sortedKeys, bool descending);

//! Element i of dst becomes element order[i] of src, both counted in row-major order. Must follow a kernel of this
//! call.
void gather(const Workspace& workspace, const Plane& src, const uint32_t* order, const Plane& dst);

} // namespace cv::imgstats::gpu
