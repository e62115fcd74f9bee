#pragma once

#include <functional>
#include <string>
#include <vector>

#include <opencv2/imgcodecs.hpp>

#include "arguments.hpp"

namespace sample {

[[noreturn]] void fail(const std::string& path, const std::string& problem);

//! The path of a file in the project's data folder.
std::string shipped(const std::string& name);

//! In lower case, with its dot.
std::string extensionOf(const std::string& path);

//! Grey or BGR, in the file's own depth, turned as its EXIF data says.
constexpr int kReadFlags = cv::IMREAD_ANYDEPTH | cv::IMREAD_ANYCOLOR;

//! By its name too, so that a damaged image is reported rather than passed over.
bool isImage(const std::string& path);

//! In natural order, without hidden files.
std::vector<std::string> imagesIn(const std::string& folder);

void requireReadable(const std::string& path);
cv::Mat readImage(const std::string& path);

//! CV_16U or CV_32F. Refuses 8 bits.
cv::Mat readRadiance(const std::string& path);

//! Refuses a format that cannot hold the type's depth.
void requireWritable(const std::string& path, int type);
void writeImage(const std::string& path, const cv::Mat& image);

void refuseToOverwrite(const std::vector<std::string>& inputs, const std::string& output);

/** Converts the input, or `fallback` if there is none. With several, or a folder, the output is a folder of `extension`
files, and a file that fails does not stop the others. */
void convertEach(const Arguments& arguments, const std::string& fallback, const std::string& extension,
                 const std::function<cv::Mat(const std::string& path)>& convert);

} // namespace sample
