#include "opencv2/cudaimgstats/pool.hpp"

#include "opencv2/imgstats/detail/unpool_job.hpp"
#include "pool_kernels.hpp"

namespace cv::cuda {
namespace {

namespace gpu = imgstats::gpu;
using imgstats::PoolOp;
using imgstats::PoolOutputs;
using imgstats::PoolParams;

template <class Src, class Labels, class Dst, class Outputs>
void poolSegments(const Src& src, const Labels& labels, Dst& table, int numSegments, PoolOp op,
                  const PoolParams& params, const Labels& mask, const Outputs& outputs, Stream& stream)
{
    gpu::DeviceCall call("segmentPool", stream);
    const auto by =
        byLabels(call, call.tensorInput(labels, "labels"), call.tensorInput(mask, "mask"), numSegments, params);
    pool(call, describePool(call, by, call.tensorInput(src, "src"), table, op, outputs, highestLabelIn(call)), nullptr);
    call.finish();
}

template <class Array, class Dst, class Outputs>
void poolCells(const Array& values, const Array& coords, Dst& dst, Size gridSize, PoolOp op, const PoolParams& params,
               const Array& mask, const Outputs& outputs, Stream& stream)
{
    gpu::DeviceCall call("gridPool", stream);
    const auto src = call.tensorInput(values, "values");
    const auto by = byPoints(call, call.tensorInput(coords, "coords"), call.tensorInput(mask, "mask"), gridSize, params,
                             src.element().channels() > 1);
    pool(call, describePool(call, by, src, dst, op, outputs, highestLabelIn(call)), nullptr);
    call.finish();
}

template <class Array, class Dst>
void unpoolCells(const Array& grid, const Array& coords, Dst& values, Size gridSize, const PoolParams& params,
                 Stream& stream)
{
    gpu::DeviceCall call("gridUnpool", stream);
    unpool(call, describeGridUnpool(call, grid, coords, values, gridSize, params));
    call.finish();
}

} // namespace

void segmentPool(InputArray src, InputArray labels, OutputArray table, int numSegments, PoolOp op,
                 const PoolParams& params, InputArray mask, const PoolOutputs& outputs, Stream& stream)
{
    poolSegments(src, labels, table, numSegments, op, params, mask, outputs, stream);
}

void segmentPool(const GpuMatND& src, const GpuMatND& labels, GpuMatND& table, int numSegments, PoolOp op,
                 const PoolParams& params, const GpuMatND& mask, const TensorPoolOutputs& outputs, Stream& stream)
{
    poolSegments(src, labels, table, numSegments, op, params, mask, outputs, stream);
}

void segmentPool(const GpuMatND& src, const GpuMat& labels, GpuMatND& table, int numSegments, PoolOp op,
                 const PoolParams& params, const GpuMat& mask, const TensorPoolOutputs& outputs, Stream& stream)
{
    poolSegments(src, _InputArray(labels), table, numSegments, op, params, _InputArray(mask), outputs, stream);
}

void segmentUnpool(InputArray table, InputArray labels, OutputArray dst, const PoolParams& params, Stream& stream)
{
    gpu::DeviceCall call("segmentUnpool", stream);
    unpool(call, describeSegmentUnpool(call, table, labels, dst, params));
    call.finish();
}

void gridPool(InputArray values, InputArray coords, OutputArray dst, Size gridSize, PoolOp op, const PoolParams& params,
              InputArray mask, const PoolOutputs& outputs, Stream& stream)
{
    poolCells(values, coords, dst, gridSize, op, params, mask, outputs, stream);
}

void gridPool(const GpuMatND& values, const GpuMatND& coords, GpuMatND& dst, Size gridSize, PoolOp op,
              const PoolParams& params, const GpuMatND& mask, const TensorPoolOutputs& outputs, Stream& stream)
{
    poolCells(values, coords, dst, gridSize, op, params, mask, outputs, stream);
}

void gridUnpool(InputArray grid, InputArray coords, OutputArray values, Size gridSize, const PoolParams& params,
                Stream& stream)
{
    unpoolCells(grid, coords, values, gridSize, params, stream);
}

void gridUnpool(const GpuMatND& grid, const GpuMatND& coords, GpuMatND& values, Size gridSize, const PoolParams& params,
                Stream& stream)
{
    unpoolCells(grid, coords, values, gridSize, params, stream);
}

} // namespace cv::cuda
