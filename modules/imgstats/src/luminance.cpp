#include "opencv2/imgstats/detail/luminance.hpp"

#include "host_call.hpp"
#include "pixel_passes.hpp"

namespace cv::imgstats {

using detail::HostCall;
using detail::HostPasses;

void logLuminanceMinMax(InputArray src, double* minVal, double* maxVal, const LuminanceParams& params, InputArray mask)
{
    HostCall call("logLuminanceMinMax");
    const auto job = describeLuminance(call, src, params, mask);
    double ends[2] = {};
    HostPasses().survey(job.images, detail::RangeSurvey{job.weights, ends, nullptr});
    detail::deliver({ends[0], ends[1]}, minVal, maxVal);
}

void findLogLuminanceMinMax(InputArray src, OutputArray dst, const LuminanceParams& params, InputArray mask)
{
    HostCall call("findLogLuminanceMinMax");
    const auto job = describeLuminance(call, src, params, mask);
    HostPasses().survey(job.images, detail::RangeSurvey{job.weights, rowOfDoubles(call, dst, "dst", 2), nullptr});
    call.finish();
}

double logLuminanceMean(InputArray src, const LuminanceParams& params, InputArray mask)
{
    HostCall call("logLuminanceMean");
    const auto job = describeLuminance(call, src, params, mask);
    double mean = 0;
    HostPasses().survey(job.images, detail::MeanSurvey{job.weights, &mean});
    return mean;
}

void findLogLuminanceMean(InputArray src, OutputArray dst, const LuminanceParams& params, InputArray mask)
{
    HostCall call("findLogLuminanceMean");
    const auto job = describeLuminance(call, src, params, mask);
    HostPasses().survey(job.images, detail::MeanSurvey{job.weights, rowOfDoubles(call, dst, "dst", 1)});
    call.finish();
}

void logLuminanceHistogram(InputArray src, OutputArray hist, int bins, const LuminanceParams& params, InputArray mask)
{
    HostCall call("logLuminanceHistogram");
    HostPasses passes;
    runHistogram(call, passes, src, hist, bins, params, mask);
}

void logLuminancePercentiles(InputArray src, OutputArray dst, const std::vector<double>& percents,
                             const LuminanceParams& params, InputArray mask)
{
    HostCall call("logLuminancePercentiles");
    HostPasses passes;
    detail::runPercentiles<Mat>(call, passes, src, dst, percents, params, mask,
                                [](const Mat& plane, auto& results, const auto& q, const StackParams& options) {
                                    nanQuantileAxis(plane, results, Axes::all(), q, options);
                                });
}

} // namespace cv::imgstats
