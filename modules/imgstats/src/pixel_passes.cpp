#include "pixel_passes.hpp"

namespace cv::imgstats::detail {
namespace {

template <int kChannels, class T>
void separate(const T* samples, int length, PixelRun& run)
{
    const auto take = [samples, &run](int i) {
        for (int c = 0; c < kChannels; ++c)
            run.planes[c][i] = toRadiance(samples[i * kChannels + c]);
    };
    if constexpr (std::is_same_v<T, float> && kChannels > 1) {
        // AVX2 shuffles across the halves of a vector so slowly that half a vector at a time is faster.
        if (!hasAvx512())
            return vectorised([take, length] {
#pragma omp simd simdlen(4)
                for (int i = 0; i < length; ++i)
                    take(i);
            });
    }
    vectorised([take, length] {
        IMGSTATS_EACH_LANE
        for (int i = 0; i < length; ++i)
            take(i);
    });
}

template <class T, int kChannels>
void join(const PixelRun& run, int length, T* samples)
{
    IMGSTATS_EACH_LANE
    for (int i = 0; i < length; ++i)
        for (int c = 0; c < kChannels; ++c)
            samples[i * kChannels + c] = quantise<T>(c == 3 ? clipToUnit(run.planes[c][i]) : run.planes[c][i]);
}

} // namespace

void joinRows(std::initializer_list<Plane*> planes)
{
    if (!std::ranges::all_of(planes,
                             [](const Plane* plane) { return plane->isContinuous() && plane->pixels() <= INT_MAX; }))
        return;
    for (Plane* plane : planes) {
        plane->cols *= plane->rows;
        plane->rows = 1;
    }
}

void PixelRun::load(const MaskedPlane& src)
{
    RadianceDepths::dispatch(src.image.depth(), [&]<class T>(Tag<T>) {
        RadianceChannels::dispatch(src.image.channels(), [&](auto channels) {
            const T* pixels = src.image.view<const T>().row(y) + int64_t{x} * channels;
            float widened[kLongest * channels];
            separate<channels>(widenHalves(pixels, length * channels, widened), length, *this);
        });
    });
    for (int c = 0; c < src.image.channels(); ++c)
        std::fill(planes[c] + length, planes[c] + paddedLength(), missing<float>());
    if (src.mask.empty())
        return;
    vectorised([marks = src.mask.view<const uint8_t>().row(y) + x, first = planes[0], count = length] {
        IMGSTATS_EACH_LANE
        for (int i = 0; i < count; ++i) {
            const float sample = first[i];
            first[i] = marks[i] != 0 ? sample : missing<float>();
        }
    });
}

void PixelRun::store(const Plane& dst) const
{
    DisplayDepths::dispatch(dst.depth(), [&]<class T>(Tag<T>) {
        RadianceChannels::dispatch(dst.channels(), [&](auto channels) {
            T* samples = dst.view<T>().row(y) + int64_t{x} * channels;
            vectorised([&] { join<T, channels>(*this, length, samples); });
        });
    });
}

} // namespace cv::imgstats::detail
