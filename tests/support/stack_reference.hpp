#pragma once

// The order statistics, by sorting each column of doubles. They share no code with the library.

#include <vector>

#include <opencv2/core.hpp>
#include <opencv2/imgstats/median.hpp>

namespace reference {

using cv::imgstats::StackParams;

//! Missing samples are NaN.
struct Columns {
    std::vector<std::vector<double>> values;
    std::vector<std::vector<double>> weights;
    std::vector<int> resultSizes;
    int type;

    cv::Mat result(const std::vector<double>& samples, int depth) const;
};

Columns ofFrames(const std::vector<cv::Mat>& frames, const StackParams& params = {},
                 const std::vector<cv::Mat>& masks = {}, const std::vector<cv::Mat>& weights = {});
Columns ofAxes(const cv::Mat& src, int firstAxis, int lastAxis, const StackParams& params = {},
               const cv::Mat& mask = {});

struct Results {
    cv::Mat result;
    cv::Mat tolerance; //!< For the rounding of the arithmetic that the contract leaves open.
    cv::Mat count;
    cv::Mat index;
    cv::Mat stdDev;
    std::vector<cv::Mat> rejected;
};

Results quantile(const Columns& columns, double q, const StackParams& params = {});
Results medianDeviation(const Columns& columns, const StackParams& params = {});
Results mean(const Columns& columns, const StackParams& params = {});
Results clippedMean(Columns columns, const StackParams& params = {});

inline cv::Mat nanMedian(const std::vector<cv::Mat>& frames)
{
    return quantile(ofFrames(frames), 0.5).result;
}

} // namespace reference
