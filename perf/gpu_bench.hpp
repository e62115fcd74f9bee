#pragma once

// Clocks and inputs for the GPU workloads. All work goes to one stream.

#include <climits>

#include <opencv2/core/cuda.hpp>

#include "contest.hpp"

namespace perf {

using cv::cuda::GpuMat;

cv::cuda::Stream& stream();

//! Between two events, starting with a cold L2 cache.
double deviceClock(const Call& call);

//! For a call that waits for its result, starting with a cold L2 cache.
double coldWallClock(const Call& call);

//! The last two have an eighth of the range as their standard deviation.
enum class Shape : uint8_t { kUniform, kNormal, kExponential };

struct Distribution {
    float low = 0;
    float high = 1;
    float nanFraction = 0;
    int levels = 0;      //!< If set, only this many distinct values.
    bool sorted = false; //!< Rising from the first sample to the last.
    int power = 1;       //!< Higher crowds the values towards `low`.
    Shape shape = Shape::kUniform;
};

//! Uniform, and floored for an integer type.
GpuMat randomArray(cv::Size size, int type, Distribution distribution = {});

//! An ROI that starts `left` pixels into its parent's rows.
inline GpuMat randomRoi(cv::Size size, int type, Distribution distribution, int left)
{
    return randomArray(size + cv::Size(left, 0), type, distribution).colRange(left, left + size.width);
}

void fillRandomly(const GpuMat& array, Distribution distribution);

//! Cells with wavy borders, as superpixels have. Labels wrap round at `most`.
GpuMat superpixelLabels(cv::Size size, int side, int most = INT_MAX);

//! Turns one row of cell numbers into CV_32SC2 points.
void placeInCells(const GpuMat& cells, int gridWidth, const GpuMat& points);

cv::Mat download(const GpuMat& array);

//! Adds `body(contest, arguments...)` on the device's clock.
template <class Body, class... Arguments>
void add(const std::string& name, const Body& body, Arguments... arguments)
{
    addWorkload(name, deviceClock, [=](Contest& contest) { body(contest, arguments...); });
}

void addCallWorkloads();
void addRangeWorkloads();
void addToneWorkloads();
void addToneSweeps();
void addMedianWorkloads();
void addMedianSweeps();
void addPoolWorkloads();
void addPoolSweeps();
void addSortWorkloads();
void addSortSweeps();

} // namespace perf
