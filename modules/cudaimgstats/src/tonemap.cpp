#include "opencv2/cudaimgstats/tonemap.hpp"

#include "cuda/tonemap.hpp"
#include "device_call.hpp"
#include "opencv2/imgstats/detail/tonemap_rules.hpp"

namespace cv::cuda {

namespace gpu = imgstats::gpu;

void tonemap(InputArray src, OutputArray dst, const imgstats::TonemapParams& params, Stream& stream)
{
    gpu::DeviceCall call("tonemap", stream);
    const auto radiance = call.input(src, "src");
    const auto display = call.output(dst, "dst", checkTonemap(call, radiance, params), gpu::Writes::kPixelByPixel);
    tonemapByHistogram(call, radiance, display, params.transfer);
    call.finish();
}

void tonemap(InputArray src, OutputArray dst, Stream& stream)
{
    tonemap(src, dst, imgstats::TonemapParams(), stream);
}

} // namespace cv::cuda
