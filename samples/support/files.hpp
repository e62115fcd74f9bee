#pragma once

#include <functional>
#include <string>
#include <vector>

#include <opencv2/core.hpp>

#include "arguments.hpp"

namespace sample {

//! The path of a file in the project's data folder.
std::string shipped(const std::string& name);

//! Grey or BGR, in the file's own depth, turned as its EXIF data says.
cv::Mat readImage(const std::string& path);

//! Refuses a format that cannot hold the image's depth.
void writeImage(const std::string& path, const cv::Mat& image);

void refuseToOverwrite(const std::vector<std::string>& inputs, const std::string& output);

//! Converts each input, or `fallback` if there is none. With several, the output is a folder of `extension` files.
void convertEach(const Arguments& arguments, const std::string& fallback, const std::string& extension,
                 const std::function<cv::Mat(const cv::Mat&)>& convert);

} // namespace sample
