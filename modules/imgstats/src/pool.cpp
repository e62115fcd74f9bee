#include "opencv2/imgstats/pool.hpp"

#include "host_call.hpp"
#include "opencv2/imgstats/detail/unpool_job.hpp"
#include "pool_loops.hpp"

namespace cv::imgstats {
namespace {

using detail::HostCall;
using detail::Membership;
using detail::PoolJob;

void poolBy(HostCall& call, const Membership& by, const detail::Tensor& src, OutputArray dst, PoolOp op,
            const PoolOutputs& outputs)
{
    pool(describePool(call, by, src, dst, op, outputs, detail::highestLabel));
    call.finish();
}

class HostPlan final : public PoolPlan {
public:
    explicit HostPlan(const Membership& by) : by_(by), labels_(resolve(by.labeller)) {}

    void pool(InputArray src, OutputArray dst, PoolOp op, const PoolOutputs& outputs) const override
    {
        HostCall call("PoolPlan::pool");
        PoolJob job = describePool(call, by_, call.tensorInput(src, "src"), dst, op, outputs, detail::highestLabel);
        job.labeller = job.labeller.resolvedAs(const_cast<int*>(labels_.data()));
        detail::pool(job);
        call.finish();
    }

    void update(InputArray labelsOrCoords, InputArray mask) override
    {
        HostCall call("PoolPlan::update");
        labels_ = resolve(
            likewise(call, by_, call.tensorInput(labelsOrCoords, "labelsOrCoords"), call.tensorInput(mask, "mask"))
                .labeller);
    }

private:
    Membership by_; //!< For its shape alone, since the arrays that it points to may be gone.
    std::vector<int> labels_;
};

} // namespace

void segmentPool(InputArray src, InputArray labels, OutputArray table, int numSegments, PoolOp op,
                 const PoolParams& params, InputArray mask, const PoolOutputs& outputs)
{
    HostCall call("segmentPool");
    const auto by =
        byLabels(call, call.tensorInput(labels, "labels"), call.tensorInput(mask, "mask"), numSegments, params);
    poolBy(call, by, call.tensorInput(src, "src"), table, op, outputs);
}

void segmentUnpool(InputArray table, InputArray labels, OutputArray dst, const PoolParams& params)
{
    HostCall call("segmentUnpool");
    unpool(describeSegmentUnpool(call, table, labels, dst, params));
    call.finish();
}

void gridPool(InputArray values, InputArray coords, OutputArray dst, Size gridSize, PoolOp op, const PoolParams& params,
              InputArray mask, const PoolOutputs& outputs)
{
    HostCall call("gridPool");
    const auto src = call.tensorInput(values, "values");
    const auto by = byPoints(call, call.tensorInput(coords, "coords"), call.tensorInput(mask, "mask"), gridSize, params,
                             src.element().channels() > 1);
    poolBy(call, by, src, dst, op, outputs);
}

void gridUnpool(InputArray grid, InputArray coords, OutputArray values, Size gridSize, const PoolParams& params)
{
    HostCall call("gridUnpool");
    unpool(describeGridUnpool(call, grid, coords, values, gridSize, params));
    call.finish();
}

Ptr<PoolPlan> createPoolPlan(InputArray labels, int numSegments, const PoolParams& params, InputArray mask)
{
    HostCall call("createPoolPlan");
    auto by = byLabels(call, call.tensorInput(labels, "labels"), call.tensorInput(mask, "mask"), numSegments, params);
    settleSegments(call, by.labeller, detail::highestLabel);
    return makePtr<HostPlan>(by);
}

Ptr<PoolPlan> createPoolPlan(InputArray coords, Size gridSize, const PoolParams& params, InputArray mask)
{
    HostCall call("createPoolPlan");
    return makePtr<HostPlan>(
        byPoints(call, call.tensorInput(coords, "coords"), call.tensorInput(mask, "mask"), gridSize, params, false));
}

} // namespace cv::imgstats
