#include "pixel_passes.hpp"

namespace cv::imgstats::detail {

void HostPasses::load(const MaskedPlane& src, Run& run)
{
    const int channels = src.image.channels();
    RadianceDepths::dispatch(src.image.depth(), [&](auto depth) {
        using T = typename decltype(depth)::Type;
        const T* samples = src.image.view<const T>().row(run.y) + int64_t{run.x} * channels;
        std::transform(samples, samples + run.length * channels, run.samples,
                       [](T sample) { return toRadiance(sample); });
    });
    if (src.mask.empty())
        return;
    const uint8_t* marks = src.mask.view<const uint8_t>().row(run.y) + run.x;
    for (int i = 0; i < run.length; ++i)
        if (marks[i] == 0)
            run.samples[i * channels] = missing<float>();
}

void HostPasses::store(const Run& place, const float* samples, const Plane& dst)
{
    DisplayDepths::dispatch(dst.depth(), [&](auto depth) {
        using T = typename decltype(depth)::Type;
        std::transform(samples, samples + place.length * dst.channels(),
                       dst.view<T>().row(place.y) + int64_t{place.x} * dst.channels(),
                       [](float unit) { return quantise<T>(unit); });
    });
}

} // namespace cv::imgstats::detail
