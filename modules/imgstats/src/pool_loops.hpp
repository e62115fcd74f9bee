#pragma once

#include <vector>

#include "opencv2/imgstats/detail/pool_arrays.hpp"

namespace cv::imgstats::detail {

//! The segment of every point, map after map.
std::vector<int> resolve(const Labeller& labeller);

int highestLabel(const Labeller& labeller);

void pool(const PoolJob& job);
void poolMedians(const PoolJob& job);
void unpool(const UnpoolJob& job);

} // namespace cv::imgstats::detail
