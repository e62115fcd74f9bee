#include "device_memory.hpp"
#include "opencv2/cudaimgstats/pool.hpp"
#include "opencv2/imgstats/detail/pool_job.hpp"
#include "pool_kernels.hpp"

namespace cv::imgstats::gpu {
namespace {

using cv::cuda::GpuMatND;
using cv::cuda::Stream;

class DevicePlan final : public cv::cuda::PoolPlan {
public:
    DevicePlan(DeviceCall& call, const Membership& by) : by_(by)
    {
        const Labeller& labeller = by.labeller;
        const size_t points = size_t{labeller.points} * labeller.maps;
        const size_t starts = (labeller.segments + size_t{1}) * labeller.maps + 1;
        if (std::max(points, starts) > INT_MAX)
            call.fail(
                format("a plan must have fewer than 2^31 points and segments in all its maps, but has %zu and %zu",
                       points, starts));
        call.requireWaitable("a new plan allocates; update one instead");
        memory_ = allocateLasting(sizeof(uint32_t) * (3 * points + starts));
        auto* words = reinterpret_cast<uint32_t*>(memory_.get());
        groups_ = {0, labeller.maps, words + 3 * points, words + 2 * points, words + points};
        by_.labeller = labeller.resolvedAs(reinterpret_cast<int*>(words));
        group(call, labeller);
    }

    void pool(InputArray src, OutputArray dst, PoolOp op, const PoolOutputs& outputs, Stream& stream) const override
    {
        poolAny(src, dst, op, outputs, stream);
    }

    void pool(const GpuMatND& src, GpuMatND& dst, PoolOp op, const cv::cuda::TensorPoolOutputs& outputs,
              Stream& stream) const override
    {
        poolAny(src, dst, op, outputs, stream);
    }

    void update(InputArray labelsOrCoords, InputArray mask, Stream& stream) override
    {
        updateFrom(labelsOrCoords, mask, stream);
    }

    void update(const GpuMatND& labelsOrCoords, const GpuMatND& mask, Stream& stream) override
    {
        updateFrom(labelsOrCoords, mask, stream);
    }

private:
    void group(DeviceCall& call, const Labeller& labeller) const
    {
        resolve(call, labeller, reinterpret_cast<int*>(by_.labeller.source.data));
        groupStably(call, by_.labeller, groups_);
        call.finish();
    }

    template <class Src, class Dst, class Outputs>
    void poolAny(const Src& src, Dst& dst, PoolOp op, const Outputs& outputs, Stream& stream) const
    {
        DeviceCall call("PoolPlan::pool", stream);
        gpu::pool(call, describePool(call, by_, call.tensorInput(src, "src"), dst, op, outputs, highestLabelIn(call)),
                  &groups_);
        call.finish();
    }

    template <class Array>
    void updateFrom(const Array& source, const Array& mask, Stream& stream) const
    {
        DeviceCall call("PoolPlan::update", stream);
        group(call,
              likewise(call, by_, call.tensorInput(source, "labelsOrCoords"), call.tensorInput(mask, "mask")).labeller);
    }

    Membership by_;
    Groups groups_;
    DeviceMemory memory_;
};

template <class Array>
Ptr<cv::cuda::PoolPlan> planSegments(const Array& labels, int numSegments, const PoolParams& params, const Array& mask,
                                     Stream& stream)
{
    DeviceCall call("createPoolPlan", stream);
    auto by = byLabels(call, call.tensorInput(labels, "labels"), call.tensorInput(mask, "mask"), numSegments, params);
    settleSegments(call, by.labeller, highestLabelIn(call));
    return Ptr<DevicePlan>(std::make_shared<DevicePlan>(call, by));
}

template <class Array>
Ptr<cv::cuda::PoolPlan> planCells(const Array& coords, Size gridSize, const PoolParams& params, const Array& mask,
                                  Stream& stream)
{
    DeviceCall call("createPoolPlan", stream);
    const auto by =
        byPoints(call, call.tensorInput(coords, "coords"), call.tensorInput(mask, "mask"), gridSize, params, false);
    return Ptr<DevicePlan>(std::make_shared<DevicePlan>(call, by));
}

} // namespace
} // namespace cv::imgstats::gpu

namespace cv::cuda {

using imgstats::PoolParams;

Ptr<PoolPlan> createPoolPlan(InputArray labels, int numSegments, const PoolParams& params, InputArray mask,
                             Stream& stream)
{
    return imgstats::gpu::planSegments(labels, numSegments, params, mask, stream);
}

Ptr<PoolPlan> createPoolPlan(const GpuMatND& labels, int numSegments, const PoolParams& params, const GpuMatND& mask,
                             Stream& stream)
{
    return imgstats::gpu::planSegments(labels, numSegments, params, mask, stream);
}

Ptr<PoolPlan> createPoolPlan(InputArray coords, Size gridSize, const PoolParams& params, InputArray mask,
                             Stream& stream)
{
    return imgstats::gpu::planCells(coords, gridSize, params, mask, stream);
}

Ptr<PoolPlan> createPoolPlan(const GpuMatND& coords, Size gridSize, const PoolParams& params, const GpuMatND& mask,
                             Stream& stream)
{
    return imgstats::gpu::planCells(coords, gridSize, params, mask, stream);
}

} // namespace cv::cuda
