#include "../device_call.hpp"
#include "../mailbox.hpp"
#include "opencv2/cudaimgstats/luminance.hpp"
#include "opencv2/cudaimgstats/median.hpp"
#include "opencv2/imgstats/detail/luminance.hpp"
#include "pixel_passes.cuh"

namespace cv::imgstats::gpu {
namespace {

struct AtomicRangeSurvey : RangeSurvey {
    //! Bits order as signed numbers above zero, and the other way below. Both ends start as a NaN that loses to all.
    __device__ void conclude(const Reading<double, kSums>& /*nothing*/) const
    {
        decades[0] = std::bit_cast<double>(LLONG_MAX);
        decades[1] = std::bit_cast<double>(ULLONG_MAX);
    }

    __device__ void publish(const Reading<double, kSums>& reading) const
    {
        if (reading.range.empty())
            return;
        double ends[2];
        RangeSurvey{weights, ends, nullptr}.conclude(reading);
        auto* asSigned = reinterpret_cast<long long*>(decades);
        auto* asUnsigned = reinterpret_cast<unsigned long long*>(decades);
        const auto low = std::bit_cast<long long>(ends[0]);
        const auto high = std::bit_cast<long long>(ends[1]);
        if (low >= 0)
            atomicMin(asSigned, low);
        else
            atomicMax(asUnsigned, low);
        if (high >= 0)
            atomicMax(asSigned + 1, high);
        else
            atomicMin(asUnsigned + 1, high);
    }
};

} // namespace
} // namespace cv::imgstats::gpu

namespace cv::cuda {

namespace gpu = imgstats::gpu;
using imgstats::LuminanceParams;

void logLuminanceMinMax(InputArray src, double* minVal, double* maxVal, const LuminanceParams& params, InputArray mask,
                        Stream& stream)
{
    gpu::DeviceCall call("logLuminanceMinMax", stream);
    call.requireWaitable(gpu::kReturnsNumbers);
    const auto job = describeLuminance(call, src, params, mask);
    const gpu::Mailbox mailbox(2 * sizeof(double));
    gpu::DevicePasses(call).survey(job.images,
                                   gpu::RangeSurvey{job.weights, mailbox.addressOnDevice<double>(), nullptr});
    const auto* ends = mailbox.collect<double>(call);
    gpu::deliver({ends[0], ends[1]}, minVal, maxVal);
}

void findLogLuminanceMinMax(InputArray src, OutputArray dst, const LuminanceParams& params, InputArray mask,
                            Stream& stream)
{
    gpu::DeviceCall call("findLogLuminanceMinMax", stream);
    const auto job = describeLuminance(call, src, params, mask);
    double* ends = rowOfDoubles(call, dst, "dst", 2);
    gpu::DevicePasses(call).surveyByBlocks(job.images, gpu::AtomicRangeSurvey{{job.weights, ends, nullptr}});
    call.finish();
}

double logLuminanceMean(InputArray src, const LuminanceParams& params, InputArray mask, Stream& stream)
{
    gpu::DeviceCall call("logLuminanceMean", stream);
    call.requireWaitable(gpu::kReturnsNumbers);
    const auto job = describeLuminance(call, src, params, mask);
    const gpu::Mailbox mailbox(sizeof(double));
    gpu::DevicePasses(call).survey(job.images, gpu::MeanSurvey{job.weights, mailbox.addressOnDevice<double>()});
    return *mailbox.collect<double>(call);
}

void findLogLuminanceMean(InputArray src, OutputArray dst, const LuminanceParams& params, InputArray mask,
                          Stream& stream)
{
    gpu::DeviceCall call("findLogLuminanceMean", stream);
    const auto job = describeLuminance(call, src, params, mask);
    gpu::DevicePasses(call).survey(job.images, gpu::MeanSurvey{job.weights, rowOfDoubles(call, dst, "dst", 1)});
    call.finish();
}

void logLuminanceHistogram(InputArray src, OutputArray hist, int bins, const LuminanceParams& params, InputArray mask,
                           Stream& stream)
{
    gpu::DeviceCall call("logLuminanceHistogram", stream);
    gpu::DevicePasses passes(call);
    runHistogram(call, passes, src, hist, bins, params, mask);
}

void logLuminancePercentiles(InputArray src, OutputArray dst, const std::vector<double>& percents,
                             const LuminanceParams& params, InputArray mask, Stream& stream)
{
    gpu::DeviceCall call("logLuminancePercentiles", stream);
    gpu::DevicePasses passes(call);
    gpu::runPercentiles<GpuMat>(
        call, passes, src, dst, percents, params, mask,
        [&](const GpuMat& plane, auto& results, const auto& q, const imgstats::StackParams& options) {
            nanQuantileAxis(plane, results, imgstats::Axes::all(), q, options, noArray(), {}, stream);
        });
}

} // namespace cv::cuda
