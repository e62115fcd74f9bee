#include "median_sorted.cuh"

namespace cv::imgstats::gpu {

void bySorting(const Workspace& workspace, const Columns& columns, const Quantiles& quantiles)
{
    dispatchWide(columns.depth, [&](auto tag) {
        dispatchAccess(columns.isPlain() && !quantiles.index.given(), [&](auto access) {
            sorted::sortShortColumns<typename decltype(tag)::Type, decltype(access)::value>(workspace, columns,
                                                                                            quantiles);
        });
    });
}

} // namespace cv::imgstats::gpu
