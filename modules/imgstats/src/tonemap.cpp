#include "opencv2/imgstats/tonemap.hpp"

#include "host_call.hpp"
#include "opencv2/imgstats/detail/tonemap_job.hpp"
#include "pixel_passes.hpp"

namespace cv::imgstats {
namespace detail {
namespace {

class HostTonemapper final : public Tonemapper {
public:
    HostTonemapper(const TonemapParams& params, double seconds) : adaptation_(params, seconds) { reset(); }

    void process(InputArray src, OutputArray dst, double seconds, InputArray mask) override
    {
        HostCall call("Tonemapper::process");
        HostPasses passes;
        adaptation_.process(call, passes, src, dst, seconds, mask, memory_.data());
    }

    void reset() override { memory_.fill(missing<float>()); }
    void setParams(const TonemapParams& params) override
    {
        if (!adaptation_.setParams(params))
            reset();
    }

private:
    Adaptation adaptation_;
    std::array<float, Adaptation::kLength> memory_;
};

} // namespace
} // namespace detail

void tonemap(InputArray src, OutputArray dst, const TonemapParams& params, InputArray mask)
{
    detail::HostCall call("tonemap");
    detail::HostPasses passes;
    runTonemap(call, passes, src, dst, {call, params}, mask);
}

void meterExposure(InputArray src, OutputArray metering, const TonemapParams& params, InputArray mask)
{
    detail::HostCall call("meterExposure");
    detail::HostPasses passes;
    runMeterExposure(call, passes, src, metering, params, mask);
}

void tonemapMetered(InputArray src, OutputArray dst, InputArray metering, const TonemapParams& params)
{
    detail::HostCall call("tonemapMetered");
    detail::HostPasses passes;
    runTonemapMetered(call, passes, src, dst, metering, params);
}

Ptr<Tonemapper> createTonemapper(const TonemapParams& params, double adaptationSeconds)
{
    return makePtr<detail::HostTonemapper>(params, adaptationSeconds);
}

} // namespace cv::imgstats
