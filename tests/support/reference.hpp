#pragma once

// Slow, obvious versions of each function, in double precision. They share no code with the library.

#include <vector>

#include <opencv2/core.hpp>

namespace reference {

//! A 1x2 CV_64F array, as the find... forms give.
cv::Mat nanMinMax(const cv::Mat& src);
cv::Mat logLuminanceMinMax(const cv::Mat& src);

//! CV_64F from 0 to 1. `binShift` moves each pixel by that fraction of a bin before it is looked up.
cv::Mat tonemap(const cv::Mat& src, bool srgb, double binShift = 0);

cv::Mat reorderByKey(const cv::Mat& keys, const cv::Mat& array, bool descending);

} // namespace reference
