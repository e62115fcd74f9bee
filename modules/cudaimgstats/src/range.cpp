#include "opencv2/cudaimgstats/range.hpp"

#include "cuda/range.hpp"
#include "device_call.hpp"
#include "mailbox.hpp"

namespace cv::imgstats::gpu {
namespace {

Range<double> rangeToHost(const char* function, InputArray src, Quantity quantity, cv::cuda::Stream& stream)
{
    DeviceCall call(function, stream);
    call.requireWaitable("it returns numbers to the host, which its find... form does not");
    const Plane image = call.input(src, "src");
    checkRange(call, image, quantity);

    const int count = countPartials(call, image, quantity);
    const Mailbox mailbox(2 * static_cast<size_t>(count));
    measurePartials(call, image, quantity, {reinterpret_cast<Range<double>*>(mailbox.addressOnDevice()), count});
    const double* ends = mailbox.collect(call);

    auto range = Range<double>::none();
    for (int i = 0; i < count; ++i, ends += 2)
        range = Range<double>::merge(range, {ends[0], ends[1]});
    return report(range, quantity);
}

void rangeToDevice(const char* function, InputArray src, OutputArray dst, Quantity quantity, cv::cuda::Stream& stream)
{
    DeviceCall call(function, stream);
    const Plane image = call.input(src, "src");
    checkRange(call, image, quantity);
    const Plane ends = call.output(dst, "dst", {1, 2, CV_64FC1});
    reportRange(call, measurePartials(call, image, quantity), quantity, ends.view<Range<double>>().data);
    call.finish();
}

} // namespace
} // namespace cv::imgstats::gpu

namespace cv::cuda {

using imgstats::detail::Quantity;

void nanMinMax(InputArray src, double* minVal, double* maxVal, Stream& stream)
{
    deliver(imgstats::gpu::rangeToHost("nanMinMax", src, Quantity::kSample, stream), minVal, maxVal);
}

void findNanMinMax(InputArray src, OutputArray dst, Stream& stream)
{
    imgstats::gpu::rangeToDevice("findNanMinMax", src, dst, Quantity::kSample, stream);
}

void logLuminanceMinMax(InputArray src, double* minVal, double* maxVal, Stream& stream)
{
    deliver(imgstats::gpu::rangeToHost("logLuminanceMinMax", src, Quantity::kLogLuminance, stream), minVal, maxVal);
}

void findLogLuminanceMinMax(InputArray src, OutputArray dst, Stream& stream)
{
    imgstats::gpu::rangeToDevice("findLogLuminanceMinMax", src, dst, Quantity::kLogLuminance, stream);
}

} // namespace cv::cuda
