#include "median_sorted.cuh"

namespace cv::imgstats::gpu {

void bySorting(const Workspace& workspace, const Columns& columns, const Quantiles& quantiles)
{
    dispatchWide(columns.depth, [&](auto tag) {
        sorted::sortShortColumns<typename decltype(tag)::Type>(workspace, columns, quantiles);
    });
}

} // namespace cv::imgstats::gpu
