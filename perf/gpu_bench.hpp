#pragma once

// Clocks and inputs for the GPU workloads. All work goes to one stream.

#include <opencv2/core/cuda.hpp>

#include "contest.hpp"

namespace perf {

using cv::cuda::GpuMat;

cv::cuda::Stream& stream();

//! Between two events, starting with a cold L2 cache.
double deviceClock(const Call& call);

//! For a call that waits for its result, starting with a cold L2 cache.
double coldWallClock(const Call& call);

struct Distribution {
    float low = 0;
    float high = 1;
    float nanFraction = 0;
};

//! Uniform, and floored for an integer type.
GpuMat randomArray(cv::Size size, int type, Distribution distribution = {});

//! Cells of 64 pixels with wavy borders, as superpixels have.
GpuMat superpixelLabels(cv::Size size, int& count);

cv::Mat download(const GpuMat& array);

} // namespace perf
