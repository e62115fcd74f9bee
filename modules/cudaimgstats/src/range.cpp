#include "opencv2/cudaimgstats/range.hpp"

#include "cuda/range.hpp"
#include "device_call.hpp"
#include "mailbox.hpp"

namespace cv::imgstats::gpu {
namespace {

//! The host merges the blocks' ranges, which spares a launch.
Interval<double> plainRangeOf(const Workspace& workspace, const Plane& image)
{
    const int count = countPartialRanges(workspace, image);
    const Mailbox mailbox(count * sizeof(Interval<double>));
    measurePartialRanges(workspace, image, mailbox.addressOnDevice<Interval<double>>());
    const auto* partials = mailbox.collect<Interval<double>>(workspace);
    Interval<double> range;
    for (int i = 0; i < count; ++i)
        range.merge(partials[i]);
    return range.orMissing();
}

RangeNumbers numbersOf(const char* function, InputArray src, const RangeParams& params, InputArray mask, bool rangeOnly,
                       cv::cuda::Stream& stream)
{
    DeviceCall call(function, stream);
    call.requireWaitable(kReturnsNumbers);
    RangeJob job = describeRangeOfOne(call, src, params, mask);
    if (rangeOnly && job.isPlain())
        return {plainRangeOf(call, job.images[0].image)};
    const Mailbox mailbox(sizeof(RangeNumbers));
    job.results = RangeResults::into(mailbox.addressOnDevice<RangeNumbers>());
    measureExtremes(call, job);
    return *mailbox.collect<RangeNumbers>(call);
}

} // namespace
} // namespace cv::imgstats::gpu

namespace cv::cuda {

namespace gpu = imgstats::gpu;

void nanMinMax(InputArray src, double* minVal, double* maxVal, const imgstats::RangeParams& params, InputArray mask,
               int64* count, Stream& stream)
{
    gpu::numbersOf("nanMinMax", src, params, mask, count == nullptr, stream)
        .deliverTo(minVal, maxVal, nullptr, nullptr, count);
}

void nanMinMaxLoc(InputArray src, double* minVal, double* maxVal, Point* minLoc, Point* maxLoc,
                  const imgstats::RangeParams& params, InputArray mask, int64* count, Stream& stream)
{
    gpu::numbersOf("nanMinMaxLoc", src, params, mask, false, stream).deliverTo(minVal, maxVal, minLoc, maxLoc, count);
}

void findNanMinMax(InputArray src, OutputArray dst, const imgstats::RangeParams& params, InputArray mask,
                   const imgstats::RangeOutputs& outputs, Stream& stream)
{
    gpu::DeviceCall call("findNanMinMax", stream);
    const gpu::RangeJob job = describeRanges(call, src, dst, params, mask, outputs);
    job.isPlain() ? measureRange(call, job) : measureExtremes(call, job);
    call.finish();
}

} // namespace cv::cuda
