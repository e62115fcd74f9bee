#include "opencv2/cudaimgstats/median.hpp"

#include "column_kernels.hpp"
#include "device_call.hpp"
#include "host_stack.hpp"

namespace cv::cuda {
namespace {

namespace gpu = imgstats::gpu;
using gpu::quantileRequest;
using gpu::Request;
using gpu::Statistic;
using imgstats::Axes;
using imgstats::StackOutputs;
using imgstats::StackParams;

void overFrames(const char* function, const Request& request, InputArrayOfArrays frames, OutputArray dst,
                InputArrayOfArrays masks, InputArrayOfArrays weights, const StackOutputs& outputs, Stream& stream)
{
    gpu::DeviceCall call(function, stream);
    const bool inStrips = !frames.isGpuMatVector();
    if (inStrips)
        call.leavePlanesOnHost();
    auto arrays = takeStackInputs(call, request, frames, masks, weights, outputs);
    if (inStrips)
        checkMemoryBudget(call, request, arrays);
    createStackOutputs(call, arrays.frames[0], request, dst, outputs, arrays);
    if (inStrips)
        computeInStrips(call, request, arrays);
    else
        gpu::ColumnKernels(call).compute(request, arrays);
    call.finish();
}

void alongAxes(const char* function, const Request& request, InputArray src, OutputArray dst, Axes axes,
               InputArray mask, const StackOutputs& outputs, Stream& stream)
{
    gpu::DeviceCall call(function, stream);
    gpu::ColumnKernels(call).compute(request, describeAxis(call, request, src, dst, axes, mask, outputs));
    call.finish();
}

//! `makeResults()` is called once the arguments are known to be good, and returns the first of the results.
template <class MakeResults>
void alongTensorAxes(const char* function, const Request& request, const GpuMatND& src, const MakeResults& makeResults,
                     Axes axes, const GpuMatND& mask, const TensorOutputs& outputs, Stream& stream)
{
    gpu::DeviceCall call(function, stream);
    checkOutputsExist(call, request, outputs.index != nullptr, false, false);
    const auto samples = call.tensorInput(src, "src");
    auto job = planAxis(call, samples, call.tensorInput(mask, "mask"), axes, request,
                        outputs.count != nullptr || outputs.index != nullptr);

    GpuMatND* results = makeResults();
    for (size_t i = 0; i < request.resultCount(); ++i)
        job.results.push_back(call.tensorOutput(results[i], {"dst"}, job.resultSizes, job.resultType));
    if (outputs.count != nullptr)
        job.count = {call.tensorOutput(*outputs.count, {"outputs.count"}, job.resultSizes, job.integerType)};
    if (outputs.index != nullptr)
        job.index = {call.tensorOutput(*outputs.index, {"outputs.index"}, job.resultSizes, job.integerType)};
    gpu::ColumnKernels(call).compute(request, job);
    call.finish();
}

} // namespace

void nanMedian(InputArrayOfArrays frames, OutputArray dst, const StackParams& params, InputArrayOfArrays masks,
               const StackOutputs& outputs, Stream& stream)
{
    overFrames("nanMedian", quantileRequest(0.5, params), frames, dst, masks, noArray(), outputs, stream);
}

void nanQuantile(InputArrayOfArrays frames, OutputArray dst, double q, const StackParams& params,
                 InputArrayOfArrays masks, const StackOutputs& outputs, Stream& stream)
{
    overFrames("nanQuantile", quantileRequest(q, params), frames, dst, masks, noArray(), outputs, stream);
}

void nanQuantile(InputArrayOfArrays frames, OutputArrayOfArrays dst, const std::vector<double>& q,
                 const StackParams& params, InputArrayOfArrays masks, const StackOutputs& outputs, Stream& stream)
{
    overFrames("nanQuantile", quantileRequest(q, params), frames, dst, masks, noArray(), outputs, stream);
}

void nanMean(InputArrayOfArrays frames, OutputArray dst, const StackParams& params, InputArrayOfArrays masks,
             InputArrayOfArrays weights, const StackOutputs& outputs, Stream& stream)
{
    overFrames("nanMean", {Statistic::kMean, params}, frames, dst, masks, weights, outputs, stream);
}

void nanMedianAbsDeviation(InputArrayOfArrays frames, OutputArray dst, const StackParams& params,
                           InputArrayOfArrays masks, const StackOutputs& outputs, Stream& stream)
{
    overFrames("nanMedianAbsDeviation", {Statistic::kMedianDeviation, params}, frames, dst, masks, noArray(), outputs,
               stream);
}

void sigmaClippedMean(InputArrayOfArrays frames, OutputArray dst, const StackParams& params, InputArrayOfArrays masks,
                      InputArrayOfArrays weights, const StackOutputs& outputs, Stream& stream)
{
    overFrames("sigmaClippedMean", {Statistic::kClippedMean, params}, frames, dst, masks, weights, outputs, stream);
}

void nanMedianAxis(InputArray src, OutputArray dst, Axes axes, const StackParams& params, InputArray mask,
                   const StackOutputs& outputs, Stream& stream)
{
    alongAxes("nanMedianAxis", quantileRequest(0.5, params), src, dst, axes, mask, outputs, stream);
}

void nanQuantileAxis(InputArray src, OutputArray dst, Axes axes, double q, const StackParams& params, InputArray mask,
                     const StackOutputs& outputs, Stream& stream)
{
    alongAxes("nanQuantileAxis", quantileRequest(q, params), src, dst, axes, mask, outputs, stream);
}

void nanQuantileAxis(InputArray src, OutputArrayOfArrays dst, Axes axes, const std::vector<double>& q,
                     const StackParams& params, InputArray mask, const StackOutputs& outputs, Stream& stream)
{
    alongAxes("nanQuantileAxis", quantileRequest(q, params), src, dst, axes, mask, outputs, stream);
}

void nanMedianAxis(const GpuMatND& src, GpuMatND& dst, Axes axes, const StackParams& params, const GpuMatND& mask,
                   const TensorOutputs& outputs, Stream& stream)
{
    alongTensorAxes(
        "nanMedianAxis", quantileRequest(0.5, params), src, [&] { return &dst; }, axes, mask, outputs, stream);
}

void nanQuantileAxis(const GpuMatND& src, GpuMatND& dst, Axes axes, double q, const StackParams& params,
                     const GpuMatND& mask, const TensorOutputs& outputs, Stream& stream)
{
    alongTensorAxes(
        "nanQuantileAxis", quantileRequest(q, params), src, [&] { return &dst; }, axes, mask, outputs, stream);
}

void nanQuantileAxis(const GpuMatND& src, std::vector<GpuMatND>& dst, Axes axes, const std::vector<double>& q,
                     const StackParams& params, const GpuMatND& mask, const TensorOutputs& outputs, Stream& stream)
{
    const auto makeResults = [&] {
        dst.resize(q.size());
        return dst.data();
    };
    alongTensorAxes("nanQuantileAxis", quantileRequest(q, params), src, makeResults, axes, mask, outputs, stream);
}

} // namespace cv::cuda
