#pragma once

// Making and comparing test arrays.

#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <vector>

#include <gtest/gtest.h>
#include <opencv2/core.hpp>

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
constexpr double kInf = std::numeric_limits<double>::infinity();

constexpr int kAllDepths[] = {CV_8U, CV_8S, CV_16U, CV_16S, CV_32S, CV_16F, CV_32F, CV_64F};

//! One row.
cv::Mat row(const std::vector<double>& samples, int type = CV_32F);

cv::Mat converted(const cv::Mat& mat, int depth);

//! In row-major order.
std::vector<double> samplesOf(const cv::Mat& mat);

cv::Mat fromSamples(const std::vector<double>& samples, cv::Size size, int type);

bool isFloating(int depth);

enum class Fill : uint8_t {
    kOrdinary,  //!< Integers over their whole range, floats from -1000 to 1000.
    kFewValues, //!< 0 to 3, so that ties are everywhere.
    kAwkward    //!< Half ordinary, half NaN of both signs, infinities, both zeros, denormals and extremes.
};

constexpr Fill kAllFills[] = {Fill::kOrdinary, Fill::kFewValues, Fill::kAwkward};

cv::Mat randomMat(cv::Size size, int type, Fill fill, cv::RNG& random);

std::vector<cv::Mat> randomStack(int count, cv::Size size, int type, Fill fill, cv::RNG& random);

//! Gaussian noise round 60, with outliers, and in floats some NaN and infinities.
std::vector<cv::Mat> noisyFrames(int count, cv::Size size, int type, cv::RNG& random);
cv::Mat randomTensor(const std::vector<int>& sizes, int type, Fill fill, cv::RNG& random);

cv::Mat uniformMat(cv::Size size, int type, double low, double high, cv::RNG& random);

//! Every byte 0x7B: a large, finite value in every depth.
cv::Mat guardPattern(cv::Size size, int type);

testing::AssertionResult sameBits(const cv::Mat& actual, const cv::Mat& expected);

//! Same size and type; NaN matches NaN, and the zeros each other.
testing::AssertionResult sameValues(const cv::Mat& actual, const cv::Mat& expected, double tolerance = 0);

//! As sameValues, with a tolerance for each sample.
testing::AssertionResult sameValues(const cv::Mat& actual, const cv::Mat& expected, const cv::Mat& tolerances);

//! Whether the call raises a cv::Exception whose message holds each of the words.
testing::AssertionResult refuses(const std::function<void()>& call, const std::vector<std::string>& words);
