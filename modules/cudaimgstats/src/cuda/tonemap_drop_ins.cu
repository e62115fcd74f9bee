#include "../device_call.hpp"
#include "opencv2/cudaimgstats/photo.hpp"
#include "opencv2/imgstats/detail/drop_in_classes.hpp"
#include "pixel_passes.cuh"

namespace cv::imgstats::gpu {
namespace {

template <class Settings>
class DeviceTonemap final : public Settings {
public:
    using Settings::Settings;

    void process(InputArray src, OutputArray dst) override { process(src, dst, cv::cuda::Stream::Null()); }

    void process(InputArray src, OutputArray dst, cv::cuda::Stream& stream) override
    {
        DeviceCall call(this->name(), stream);
        DevicePasses passes(call);
        drop_in::run(call, passes, src, dst, this->op(), this->getGamma());
    }
};

} // namespace
} // namespace cv::imgstats::gpu

namespace cv::cuda {

namespace drop_in = imgstats::detail::drop_in;
using imgstats::gpu::DeviceTonemap;

Ptr<Tonemap> createTonemap(float gamma)
{
    return makePtr<DeviceTonemap<drop_in::LinearSettings<Tonemap>>>(gamma);
}

Ptr<TonemapDrago> createTonemapDrago(float gamma, float saturation, float bias)
{
    return makePtr<DeviceTonemap<drop_in::DragoSettings<TonemapDrago>>>(gamma, saturation, bias);
}

Ptr<TonemapReinhard> createTonemapReinhard(float gamma, float intensity, float lightAdaptation, float colorAdaptation)
{
    return makePtr<DeviceTonemap<drop_in::ReinhardSettings<TonemapReinhard>>>(gamma, intensity, lightAdaptation,
                                                                              colorAdaptation);
}

Ptr<TonemapMantiuk> createTonemapMantiuk(float gamma, float scale, float saturation)
{
    return makePtr<DeviceTonemap<drop_in::MantiukSettings<TonemapMantiuk>>>(gamma, scale, saturation);
}

} // namespace cv::cuda
