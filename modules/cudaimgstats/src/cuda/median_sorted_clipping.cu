#include "median_sorted.cuh"

namespace cv::imgstats::gpu {

void bySorting(const Workspace& workspace, const Columns& columns, const Clipping& clipping)
{
    sorted::sortAnyColumns(workspace, columns, clipping);
}

} // namespace cv::imgstats::gpu
