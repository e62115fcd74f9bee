#include "opencv2/cudaimgstats/segments.hpp"

#include "pool_kernels.hpp"

namespace cv::cuda {

namespace gpu = imgstats::gpu;

void segmentStats(InputArray labels, OutputArray stats, OutputArray centroids, int numSegments,
                  const imgstats::PoolParams& params, InputArray mask, Stream& stream)
{
    gpu::DeviceCall call("segmentStats", stream);
    measureBoxes(call, describeStats(call, labels, stats, centroids, numSegments, params, mask, highestLabelIn(call)));
    call.finish();
}

void relabel(InputArray labels, OutputArray dst, OutputArray count, Stream& stream)
{
    gpu::DeviceCall call("relabel", stream);
    gpu::relabel(call, describeRelabel(call, labels, dst, count));
    call.finish();
}

} // namespace cv::cuda
