#pragma once

// Inputs and checks that the pooling tests share.

#include <array>

#include "backends.hpp"
#include "pool_reference.hpp"

using namespace cv::imgstats; // NOLINT(google-build-using-namespace): for the statistics' names

constexpr PoolOp kAllOps[] = {POOL_MAX,      POOL_MIN,   POOL_MEDIAN, POOL_SUM,   POOL_MEAN,
                              POOL_VARIANCE, POOL_COUNT, POOL_ARGMAX, POOL_ARGMIN};

//! Every statistic as an optional output, in the order of kAllOps.
template <class Backend>
struct AllPooled {
    std::array<typename Backend::Array, std::size(kAllOps)> arrays;
    PoolOutputs outputs{arrays[0], arrays[1], arrays[2], arrays[3], arrays[4],
                        arrays[5], arrays[6], arrays[7], arrays[8]};

    void expectToMatch(const reference::Grouped& grouped) const
    {
        for (size_t i = 0; i < arrays.size(); ++i)
            EXPECT_TRUE(reference::pools(Backend::get(arrays[i]), grouped, kAllOps[i]));
    }
};

inline PoolParams randomPoolParams(cv::RNG& random)
{
    PoolParams params;
    params.noData = random(3) == 0 ? 1 : kNaN;
    params.emptyValue = random(3) == 0 ? 7 : kNaN;
    params.depth = random(5) == 0 ? CV_64F : -1;
    params.rule = static_cast<QuantileRule>(random(3));
    return params;
}

//! Blocks of `side` pixels with random labels, of which some are out of range.
inline cv::Mat blockLabels(cv::Size size, int depth, int side, int segments, cv::RNG& random)
{
    const cv::Mat blocks = uniformMat(size, CV_32S, -2, segments + 2, random);
    cv::Mat_<int> labels(size);
    for (int y = 0; y < size.height; ++y)
        for (int x = 0; x < size.width; ++x)
            labels(y, x) = blocks.at<int>(y / side, (x + y / 3) / side % size.width);
    return converted(labels, depth);
}

//! A few huge segments, and ever more of each smaller size.
inline cv::Mat skewedLabels(cv::Size size, int segments, cv::RNG& random)
{
    cv::Mat_<int> labels(size);
    for (int& label : labels)
        label = static_cast<int>(segments * std::pow(random.uniform(0.0, 1.0), 8));
    return labels;
}
