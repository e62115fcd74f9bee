#include "opencv2/imgstats/photo.hpp"

#include "host_call.hpp"
#include "opencv2/imgstats/detail/debevec.hpp"
#include "opencv2/imgstats/detail/drop_in_classes.hpp"
#include "pixel_passes.hpp"

namespace cv::imgstats {
namespace detail {
namespace {

template <class Settings>
class HostTonemap final : public Settings {
public:
    using Settings::Settings;

    void process(InputArray src, OutputArray dst) override
    {
        HostCall call(this->name());
        HostPasses passes;
        drop_in::run(call, passes, src, dst, this->op(), this->getGamma());
    }
};

template <class T, int kChannels>
void mergeSpan(const Bracket& bracket, int64_t y, int64_t begin, int64_t end)
{
    for (int64_t x = begin * kChannels; x < end * kChannels; x += kChannels) {
        BracketPixel<T, kChannels> pixel;
        for (size_t i = 0; i < bracket.exposures.size(); ++i)
            pixel.add(bracket.exposures[i].view<const T>().row(y) + x, bracket.stopsOfTimes[i],
                      bracket.response.view<const float>().data);
        pixel.put(bracket.dst.view<float>().row(y) + x);
    }
}

class HostMergeDebevec final : public MergeDebevec {
public:
    void process(InputArrayOfArrays src, OutputArray dst, InputArray times, InputArray response) override
    {
        HostCall call("MergeDebevec");
        const Bracket bracket = describeBracket(call, src, dst, times, response);
        bracket.dispatch([&](auto depth, auto channels) {
            forEachSpan(
                bracket.dst.rows, bracket.dst.cols, kItemsPerTask / 16, [&](int64_t y, int64_t begin, int64_t end) {
                    mergeSpan<typename decltype(depth)::Type, decltype(channels)::value>(bracket, y, begin, end);
                });
        });
        call.finish();
    }

    void process(InputArrayOfArrays src, OutputArray dst, InputArray times) override
    {
        process(src, dst, times, noArray());
    }
};

} // namespace
} // namespace detail

namespace drop_in = detail::drop_in;

Ptr<Tonemap> createTonemap(float gamma)
{
    return makePtr<detail::HostTonemap<drop_in::LinearSettings<Tonemap>>>(gamma);
}

Ptr<TonemapDrago> createTonemapDrago(float gamma, float saturation, float bias)
{
    return makePtr<detail::HostTonemap<drop_in::DragoSettings<TonemapDrago>>>(gamma, saturation, bias);
}

Ptr<TonemapReinhard> createTonemapReinhard(float gamma, float intensity, float lightAdaptation, float colorAdaptation)
{
    return makePtr<detail::HostTonemap<drop_in::ReinhardSettings<TonemapReinhard>>>(gamma, intensity, lightAdaptation,
                                                                                    colorAdaptation);
}

Ptr<TonemapMantiuk> createTonemapMantiuk(float gamma, float scale, float saturation)
{
    return makePtr<detail::HostTonemap<drop_in::MantiukSettings<TonemapMantiuk>>>(gamma, scale, saturation);
}

Ptr<MergeDebevec> createMergeDebevec()
{
    return makePtr<detail::HostMergeDebevec>();
}

} // namespace cv::imgstats
