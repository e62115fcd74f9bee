#pragma once

#include <string>

#include <opencv2/core.hpp>

//! The path of a file in the project's data folder.
std::string shippedPath(const std::string& name);

//! The folder named by IMGSTATS_TEST_DATA, which holds data that cannot be shipped; empty if it is not set.
std::string externalFolder();

//! Grey or BGR: CV_32F from a Radiance file, else CV_8U or CV_16U. Does not depend on OpenCV's codecs.
cv::Mat decode(const std::string& path);

//! Of an environment variable.
int numberIn(const char* variable, int fallback);
