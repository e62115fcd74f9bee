#include "median_sorted.cuh"

namespace cv::imgstats::gpu {

void bySorting(const Workspace& workspace, const Columns& columns, const Quantiles& quantiles)
{
    dispatchWide(columns.depth, [&]<class V>(Tag<V>) {
        dispatchAccess(columns.isPlain() && !quantiles.index.given(), [&](auto access) {
            sorted::sortShortColumns<V, decltype(access)::value>(workspace, columns, quantiles);
        });
    });
}

} // namespace cv::imgstats::gpu
