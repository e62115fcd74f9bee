#include "opencv2/imgstats/range.hpp"

#include "host_call.hpp"
#include "range_loops.hpp"

namespace cv::imgstats {
namespace detail {
namespace {

RangeNumbers numbersOf(const char* function, InputArray src, const RangeParams& params, InputArray mask, bool counts,
                       bool locates)
{
    HostCall call(function);
    RangeJob job = describeRangeOfOne(call, src, params, mask);
    RangeNumbers numbers;
    job.results = RangeResults::into(&numbers);
    if (!counts)
        job.results.counts = {};
    if (!locates)
        job.results.locations = {};
    measureRanges(job);
    return numbers;
}

} // namespace
} // namespace detail

void nanMinMax(InputArray src, double* minVal, double* maxVal, const RangeParams& params, InputArray mask, int64* count)
{
    detail::numbersOf("nanMinMax", src, params, mask, count != nullptr, false)
        .deliverTo(minVal, maxVal, nullptr, nullptr, count);
}

void nanMinMaxLoc(InputArray src, double* minVal, double* maxVal, Point* minLoc, Point* maxLoc,
                  const RangeParams& params, InputArray mask, int64* count)
{
    detail::numbersOf("nanMinMaxLoc", src, params, mask, count != nullptr, true)
        .deliverTo(minVal, maxVal, minLoc, maxLoc, count);
}

void findNanMinMax(InputArray src, OutputArray dst, const RangeParams& params, InputArray mask,
                   const RangeOutputs& outputs)
{
    detail::HostCall call("findNanMinMax");
    detail::measureRanges(describeRanges(call, src, dst, params, mask, outputs));
    call.finish();
}

} // namespace cv::imgstats
