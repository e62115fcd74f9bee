#pragma once

// What tonemap accepts, and what it does to one pixel.

#include <cmath>
#include <cstdint>

#include "opencv2/imgstats/detail/range_rules.hpp"
#include "opencv2/imgstats/tonemap.hpp"

namespace cv::imgstats::detail {

using DisplayDepths = Depths<uint8_t, uint16_t, float>;

inline Shape checkTonemap(const Checker& check, const Plane& src, const TonemapParams& params)
{
    checkRadiance(check, src);
    check.require(params.op == TONEMAP_HISTOGRAM, "params.op", "be TONEMAP_HISTOGRAM", params.op);
    check.require(params.transfer == TRANSFER_SRGB || params.transfer == TRANSFER_LINEAR, "params.transfer",
                  "be TRANSFER_SRGB or TRANSFER_LINEAR", params.transfer);
    check.requireDepth<DisplayDepths>("params.depth", params.depth);
    return {src.rows, src.cols, CV_MAKETYPE(params.depth, src.channels())};
}

// The device's one-instruction forms err by a few units in the last place, far below a 16-bit display's step.
// They treat denormals as zero, which spares three instructions each.
IMGSTATS_HOST_DEVICE float quickLog2(float x)
{
#ifdef __CUDA_ARCH__
    asm("lg2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
#else
    return std::log2(x);
#endif
}

IMGSTATS_HOST_DEVICE float quickExp2(float x)
{
#ifdef __CUDA_ARCH__
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
#else
    return std::exp2(x);
#endif
}

IMGSTATS_HOST_DEVICE float quickReciprocal(float x)
{
#ifdef __CUDA_ARCH__
    asm("rcp.approx.f32 %0, %0;" : "+f"(x));
    return x;
#else
    return 1 / x;
#endif
}

//! Clips to 0..1, and NaN to 0.
IMGSTATS_HOST_DEVICE float clipToUnit(float x)
{
#ifdef __CUDA_ARCH__
    return __saturatef(x);
#else
    return lesser(1.0F, greater(0.0F, x));
#endif
}

IMGSTATS_HOST_DEVICE float encodeSrgb(float linear)
{
    const float curved = 1.055F * quickExp2(quickLog2(linear) * (1 / 2.4F)) - 0.055F;
    return linear <= 0.0031308F ? 12.92F * linear : curved;
}

//! From 0..1 to the display depth.
template <class Display>
IMGSTATS_HOST_DEVICE Display quantise(float unit)
{
    if constexpr (std::is_integral_v<Display>) {
        // Adding 2^23 leaves the rounded integer in the low bits, at a fraction of a conversion's cost.
        constexpr float kFullScale = std::numeric_limits<Display>::max();
        return static_cast<Display>(bitCast<uint32_t>(multiplyAdd(unit, kFullScale, 0x1p23F)));
    } else {
        return unit;
    }
}

//! Equal steps of log luminance between an image's darkest and brightest finite pixel.
class LuminanceBins {
public:
    static constexpr int kCount = 1024;

    LuminanceBins() = default;

    IMGSTATS_HOST_DEVICE explicit LuminanceBins(Range<double> luminances)
        : origin_(logOf(static_cast<float>(luminances.lo)))
    {
        const float span = logOf(static_cast<float>(luminances.hi)) - origin_;
        perStop_ = span > 0 ? kCount / span : 0;
    }

    //! A valid bin for any input.
    IMGSTATS_HOST_DEVICE int of(float luminance) const
    {
        return static_cast<int>(lesser(kCount - 1.0F, greater(0.0F, (logOf(luminance) - origin_) * perStop_)));
    }

private:
    IMGSTATS_HOST_DEVICE static float logOf(float luminance) { return quickLog2(aboveFloor(luminance)); }

    float origin_;
    float perStop_;
};

//! A bin's new luminance, from counts of pixels. A constant image has them all in the first bin.
IMGSTATS_HOST_DEVICE float equalisedLevel(uint64_t belowBin, uint64_t belowTopBin, uint64_t inTopBin)
{
    return inTopBin == 0 || belowTopBin == 0 ? 0.5F : static_cast<float>(belowBin) / static_cast<float>(belowTopBin);
}

struct HistogramCurve {
    LuminanceBins bins;
    const float* levels;

    IMGSTATS_HOST_DEVICE float operator()(float luminance) const { return levels[bins.of(luminance)]; }
};

//! `curve` maps a luminance to 0..1. `out` may be `in`.
template <int kChannels, class T, class Display, class Curve>
IMGSTATS_HOST_DEVICE void tonemapPixel(const T* in, Display* out, const Curve& curve, TransferFunction transfer)
{
    const float y = luminance<kChannels>(in);
    const float level = y > 0 ? curve(y) : 0.0F;
    const float perLuminance = quickReciprocal(y);
    constexpr int kColours = kChannels == 1 ? 1 : 3;
    IMGSTATS_UNROLL
    for (int c = 0; c < kColours; ++c) {
        const float linear = y == kHighest<float> ? 1.0F : clipToUnit(widen(in[c]) * perLuminance * level);
        out[c] = quantise<Display>(transfer == TRANSFER_SRGB ? encodeSrgb(linear) : linear);
    }
    if constexpr (kChannels == 4)
        out[3] = quantise<Display>(clipToUnit(widen(in[3])));
}

} // namespace cv::imgstats::detail
