#pragma once

#include <string>

#include <opencv2/core.hpp>

namespace sample {

//! One row of CV_32FC3 points, from a KITTI .bin file, or a .pcd file in text or uncompressed binary.
cv::Mat readCloud(const std::string& path);

} // namespace sample
