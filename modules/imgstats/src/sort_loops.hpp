#pragma once

#include "opencv2/imgstats/detail/sort_job.hpp"
#include "opencv2/imgstats/detail/top_job.hpp"

namespace cv::imgstats::detail {

void sortRows(const SortJob& job);
void gather(const GatherJob& job);
void findTop(const TopJob& job);

} // namespace cv::imgstats::detail
