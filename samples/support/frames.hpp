#pragma once

#include <functional>
#include <string>
#include <vector>

#include <opencv2/core.hpp>

namespace sample {

//! All of one size and type.
struct Frames {
    std::vector<cv::Mat> images;
    std::vector<std::string> names;
};

//! The inputs, with each folder replaced by its images in natural order and each .txt file by the paths it lists.
std::vector<std::string> listFiles(const std::vector<std::string>& inputs);

//! Every `every`th frame of images, multi-page images and videos. `onFirst` can refuse a job before it has taken long.
Frames readFrames(const std::vector<std::string>& files, int every, const std::function<void(const cv::Mat&)>& onFirst);

} // namespace sample
