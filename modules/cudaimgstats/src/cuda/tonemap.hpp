#pragma once

#include "../workspace.hpp"
#include "opencv2/imgstats/tonemap.hpp"

namespace cv::imgstats::gpu {

void tonemapByHistogram(Workspace& workspace, const Plane& src, const Plane& dst, TransferFunction transfer);

} // namespace cv::imgstats::gpu
