#include "opencv2/cudaimgstats/pool.hpp"

#include "cuda/pool.hpp"
#include "device_call.hpp"

namespace cv::cuda {

namespace gpu = imgstats::gpu;

void segmentPool(InputArray src, InputArray labels, OutputArray table, int numSegments, imgstats::PoolOp op,
                 Stream& stream)
{
    gpu::DeviceCall call("segmentPool", stream);
    const auto image = call.input(src, "src");
    const auto map = call.input(labels, "labels");
    poolSegments(call, image, map, call.output(table, "table", checkSegmentPool(call, image, map, numSegments, op)),
                 op);
    call.finish();
}

void segmentUnpool(InputArray table, InputArray labels, OutputArray dst, Stream& stream)
{
    gpu::DeviceCall call("segmentUnpool", stream);
    const auto rows = call.input(table, "table");
    const auto map = call.input(labels, "labels");
    paintSegments(call, rows, map, call.output(dst, "dst", checkSegmentUnpool(call, rows, map)));
    call.finish();
}

void gridPool(InputArray values, InputArray coords, OutputArray dst, Size gridSize, imgstats::PoolOp op, Stream& stream)
{
    gpu::DeviceCall call("gridPool", stream);
    const auto samples = call.input(values, "values");
    const auto points = call.input(coords, "coords");
    const auto planes = call.output(dst, "dst", checkGridPool(call, samples, points, gridSize, op));
    poolGrid(call, samples, points, planes, {gridSize.width, gridSize.height}, op);
    call.finish();
}

} // namespace cv::cuda
