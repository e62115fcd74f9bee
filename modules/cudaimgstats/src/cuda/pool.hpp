#pragma once

#include "../workspace.hpp"
#include "opencv2/imgstats/detail/pool_rules.hpp"

namespace cv::imgstats::gpu {

void poolSegments(Workspace& workspace, const Plane& src, const Plane& labels, const Plane& table, PoolOp op);

void paintSegments(Workspace& workspace, const Plane& table, const Plane& labels, const Plane& dst);

void poolGrid(Workspace& workspace, const Plane& values, const Plane& coords, const Plane& dst, Grid grid, PoolOp op);

} // namespace cv::imgstats::gpu
