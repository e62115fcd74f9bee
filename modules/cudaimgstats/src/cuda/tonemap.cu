#include "../device_call.hpp"
#include "../device_memory.hpp"
#include "opencv2/cudaimgstats/tonemap.hpp"
#include "opencv2/imgstats/detail/tonemap_job.hpp"
#include "pixel_passes.cuh"

namespace cv::imgstats::gpu {
namespace {

class DeviceTonemapper final : public cv::cuda::Tonemapper {
public:
    using Tonemapper::process;

    DeviceTonemapper(const TonemapParams& params, double seconds) : adaptation_(params, seconds) {}

    void process(InputArray src, OutputArray dst, double seconds, InputArray mask, cv::cuda::Stream& stream) override
    {
        DeviceCall call("Tonemapper::process", stream);
        if (isStale_) {
            call.requireWaitable("it starts a new exposure, so process one frame before capturing");
            if (!memory_)
                memory_ = allocateLasting(kBytes);
            forget(call);
            isStale_ = false;
        }
        DevicePasses passes(call);
        adaptation_.process(call, passes, src, dst, seconds, mask, reinterpret_cast<float*>(memory_.get()));
    }

    void reset(cv::cuda::Stream& stream) override
    {
        DeviceCall call("Tonemapper::reset", stream);
        if (memory_)
            forget(call);
        call.finish();
    }

    void setParams(const TonemapParams& params) override { isStale_ = !adaptation_.setParams(params) || isStale_; }

private:
    static constexpr size_t kBytes = Adaptation::kLength * sizeof(float);

    //! A float with every bit set is NaN.
    void forget(const Workspace& workspace)
    {
        CV_CUDEV_SAFE_CALL(cudaMemsetAsync(memory_.get(), 0xFF, kBytes, workspace.stream()));
    }

    Adaptation adaptation_;
    bool isStale_ = true;
    DeviceMemory memory_;
};

} // namespace
} // namespace cv::imgstats::gpu

namespace cv::cuda {

namespace gpu = imgstats::gpu;
using imgstats::TonemapParams;

void tonemap(InputArray src, OutputArray dst, const TonemapParams& params, InputArray mask, Stream& stream)
{
    gpu::DeviceCall call("tonemap", stream);
    gpu::DevicePasses passes(call);
    runTonemap(call, passes, src, dst, {call, params}, mask);
}

void meterExposure(InputArray src, OutputArray metering, const TonemapParams& params, InputArray mask, Stream& stream)
{
    gpu::DeviceCall call("meterExposure", stream);
    gpu::DevicePasses passes(call);
    runMeterExposure(call, passes, src, metering, params, mask);
}

void tonemapMetered(InputArray src, OutputArray dst, InputArray metering, const TonemapParams& params, Stream& stream)
{
    gpu::DeviceCall call("tonemapMetered", stream);
    gpu::DevicePasses passes(call);
    runTonemapMetered(call, passes, src, dst, metering, params);
}

Ptr<Tonemapper> createTonemapper(const TonemapParams& params, double adaptationSeconds)
{
    return makePtr<gpu::DeviceTonemapper>(params, adaptationSeconds);
}

} // namespace cv::cuda
