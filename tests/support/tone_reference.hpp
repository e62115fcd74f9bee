#pragma once

// Slow, obvious tonemapping, in double precision. Pictures are linear CV_64F from 0 to 1.

#include <vector>

#include <gtest/gtest.h>
#include <opencv2/imgstats/tonemap.hpp>

namespace reference {

//! Of every pixel, by Rec. 709.
std::vector<double> luminances(const cv::Mat& src);

//! Sorted, and only the finite ones.
std::vector<double> logLuminances(const cv::Mat& src);

//! `binShift` moves each pixel by that fraction of a bin before it is looked up.
cv::Mat equalised(const cv::Mat& src, double binShift);

//! By the filmic, Reinhard's or Drago's curve.
cv::Mat toned(const cv::Mat& src, const cv::imgstats::TonemapParams& params);

//! With the transfer function, and scaled to the depth's range.
cv::Mat encoded(const cv::Mat& picture, const cv::imgstats::TonemapParams& params);

testing::AssertionResult isPictureOf(const cv::Mat& picture, const cv::Mat& src,
                                     const cv::imgstats::TonemapParams& params);

//! OpenCV's formulas, for finite images of one or three channels.
cv::Mat linear(const cv::Mat& src, double gamma);
cv::Mat drago(const cv::Mat& src, double gamma, double saturation, double bias);
cv::Mat reinhard(const cv::Mat& src, double gamma, double intensity, double light, double colour);
cv::Mat mantiuk(const cv::Mat& src, double gamma, double scale, double saturation);

} // namespace reference
