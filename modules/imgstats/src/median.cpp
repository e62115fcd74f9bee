#include "opencv2/imgstats/median.hpp"

#include "column_loops.hpp"
#include "host_call.hpp"
#include "opencv2/imgstats/detail/axis_job.hpp"

namespace cv::imgstats {
namespace {

using detail::quantileRequest;
using detail::Request;
using detail::Statistic;

void overFrames(const char* function, const Request& request, InputArrayOfArrays frames, OutputArray dst,
                InputArrayOfArrays masks, InputArrayOfArrays weights, const StackOutputs& outputs)
{
    detail::HostCall call(function);
    auto arrays = takeStackInputs(call, request, frames, masks, weights, outputs);
    createStackOutputs(call, arrays.frames[0], request, dst, outputs, arrays);
    detail::ColumnLoops loops;
    computeStack(loops, request, arrays);
    call.finish();
}

void alongAxes(const char* function, const Request& request, InputArray src, OutputArray dst, Axes axes,
               InputArray mask, const StackOutputs& outputs)
{
    detail::HostCall call(function);
    const auto job = describeAxis(call, request, src, dst, axes, mask, outputs);
    forEachQuantileBatch(request, job, [&](const auto& batch) { detail::ColumnLoops::run(job.columns, batch); });
    call.finish();
}

} // namespace

void nanMedian(InputArrayOfArrays frames, OutputArray dst, const StackParams& params, InputArrayOfArrays masks,
               const StackOutputs& outputs)
{
    overFrames("nanMedian", quantileRequest(0.5, params), frames, dst, masks, noArray(), outputs);
}

void nanQuantile(InputArrayOfArrays frames, OutputArray dst, double q, const StackParams& params,
                 InputArrayOfArrays masks, const StackOutputs& outputs)
{
    overFrames("nanQuantile", quantileRequest(q, params), frames, dst, masks, noArray(), outputs);
}

void nanQuantile(InputArrayOfArrays frames, OutputArrayOfArrays dst, const std::vector<double>& q,
                 const StackParams& params, InputArrayOfArrays masks, const StackOutputs& outputs)
{
    overFrames("nanQuantile", quantileRequest(q, params), frames, dst, masks, noArray(), outputs);
}

void nanMedianAxis(InputArray src, OutputArray dst, Axes axes, const StackParams& params, InputArray mask,
                   const StackOutputs& outputs)
{
    alongAxes("nanMedianAxis", quantileRequest(0.5, params), src, dst, axes, mask, outputs);
}

void nanQuantileAxis(InputArray src, OutputArray dst, Axes axes, double q, const StackParams& params, InputArray mask,
                     const StackOutputs& outputs)
{
    alongAxes("nanQuantileAxis", quantileRequest(q, params), src, dst, axes, mask, outputs);
}

void nanQuantileAxis(InputArray src, OutputArrayOfArrays dst, Axes axes, const std::vector<double>& q,
                     const StackParams& params, InputArray mask, const StackOutputs& outputs)
{
    alongAxes("nanQuantileAxis", quantileRequest(q, params), src, dst, axes, mask, outputs);
}

void nanMean(InputArrayOfArrays frames, OutputArray dst, const StackParams& params, InputArrayOfArrays masks,
             InputArrayOfArrays weights, const StackOutputs& outputs)
{
    overFrames("nanMean", {Statistic::kMean, params}, frames, dst, masks, weights, outputs);
}

void nanMedianAbsDeviation(InputArrayOfArrays frames, OutputArray dst, const StackParams& params,
                           InputArrayOfArrays masks, const StackOutputs& outputs)
{
    overFrames("nanMedianAbsDeviation", {Statistic::kMedianDeviation, params}, frames, dst, masks, noArray(), outputs);
}

void sigmaClippedMean(InputArrayOfArrays frames, OutputArray dst, const StackParams& params, InputArrayOfArrays masks,
                      InputArrayOfArrays weights, const StackOutputs& outputs)
{
    overFrames("sigmaClippedMean", {Statistic::kClippedMean, params}, frames, dst, masks, weights, outputs);
}

} // namespace cv::imgstats
