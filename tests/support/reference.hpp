#pragma once

// Slow, obvious versions of each function, in double precision. They share no code with the library.

#include <vector>

#include <opencv2/imgstats/sort.hpp>

namespace reference {

//! A 1x2 CV_64F array, as the find... forms give.
cv::Mat nanMinMax(const cv::Mat& src);

//! A CV_64F row for the image or each channel: the minimum, the maximum, the count, and x and y of both ends.
cv::Mat extremes(const cv::Mat& src, const cv::Mat& mask, bool perChannel);

bool precedes(double a, double b, bool descending);
std::vector<int> sortingOrder(const cv::Mat& keys, bool descending);
cv::Mat reorderByKey(const cv::Mat& keys, const cv::Mat& array, bool descending);

struct Top {
    cv::Mat values;
    cv::Mat indices;
    cv::Mat count;
};

Top top(cv::Mat src, int k, const cv::imgstats::TopKParams& params, cv::Mat mask);

} // namespace reference
