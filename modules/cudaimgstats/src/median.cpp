#include "opencv2/cudaimgstats/median.hpp"

#include "cuda/median.hpp"
#include "device_call.hpp"
#include "opencv2/imgstats/detail/median_rules.hpp"

namespace cv::cuda {

namespace gpu = imgstats::gpu;

void nanMedian(InputArrayOfArrays frames, OutputArray dst, Stream& stream)
{
    gpu::DeviceCall call("nanMedian", stream);
    const auto stack = call.inputs(frames, "frames");
    const auto median = call.output(dst, "dst", checkFrames(call, stack), gpu::Writes::kPixelByPixel);
    const auto isNarrow = [](const gpu::Plane& frame) { return frame.end() - frame.data < gpu::kNarrowSpan; };
    if (stack.size() <= gpu::kMostNetworkFrames && std::all_of(stack.begin(), stack.end(), isNarrow))
        medianByNetwork(call, stack, median);
    else
        medianByRadix(call, stack, median);
    call.finish();
}

} // namespace cv::cuda
