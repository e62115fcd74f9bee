#pragma once

// Pooling done the slow, obvious way: list the samples of each result, and then look at each list.

#include <vector>

#include <gtest/gtest.h>
#include <opencv2/imgstats/pool.hpp>

namespace reference {

using cv::imgstats::PoolOp;
using cv::imgstats::PoolParams;

struct Group {
    std::vector<double> values;
    std::vector<int> indices;
};

//! A group for each result, in the row-major order of the output.
struct Grouped {
    std::vector<Group> groups;
    int depth;
    PoolParams params;
    double sampleError = 0; //!< How far the library's samples may be from these.

    void append(const Grouped& other) { groups.insert(groups.end(), other.groups.begin(), other.groups.end()); }
};

Grouped bySegment(const cv::Mat& src, const cv::Mat& labels, int numSegments, const PoolParams& params = {},
                  const cv::Mat& mask = {});

//! CV_32S: the cell of each element of coords, in row-major order, or -1.
cv::Mat cellsOf(const cv::Mat& coords, cv::Size gridSize, const PoolParams& params = {});

//! Each row of values by row `row % coords.rows` of coords.
Grouped byCell(const cv::Mat& values, const cv::Mat& coords, cv::Size gridSize, const PoolParams& params = {},
               const cv::Mat& mask = {});

//! CV_64F.
cv::Mat resampled(const cv::Mat& image, cv::Size size, cv::imgstats::FeatureSampling sampling);

int depthOf(PoolOp op, int depth, const PoolParams& params);

//! Checks the depth, the number of results, and each to the accuracy that the library promises.
testing::AssertionResult pools(const cv::Mat& actual, const Grouped& grouped, PoolOp op);

cv::Mat segmentUnpool(const cv::Mat& table, const cv::Mat& labels);

} // namespace reference
