#include "median_sorted.cuh"

namespace cv::imgstats::gpu {

void bySorting(const Workspace& workspace, const Columns& columns, const MedianDeviation& deviation)
{
    sorted::sortAnyColumns(workspace, columns, deviation);
}

} // namespace cv::imgstats::gpu
