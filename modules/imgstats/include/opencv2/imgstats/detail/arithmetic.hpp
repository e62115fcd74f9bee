#pragma once

// The device's one-instruction functions, which err by a few units in the last place and treat denormals as zero.
// The host has polynomials that do the same, without a branch, so that loops over them become vectors.

#include <cfloat>
#include <cmath>
#include <initializer_list>
#include <numbers>

#include "opencv2/imgstats/detail/sample.hpp"

namespace cv::imgstats::detail {

constexpr float kLog2E = std::numbers::log2e_v<float>;

//! Pins the rounding on the device, where the compiler could otherwise fuse differently in each kernel.
IMGSTATS_HOST_DEVICE float multiplyAdd(float a, float b, float c)
{
#ifdef __CUDA_ARCH__
    return fmaf(a, b, c);
#else
    return a * b + c;
#endif
}

inline float log2OfNormal(float x)
{
    // The mantissa is taken within a factor of root 2 of 1, where the series in (m - 1) / (m + 1) is short.
    constexpr uint32_t kHalfRootTwo = 0x3F3504F3;
    const int exponent = static_cast<int>(std::bit_cast<uint32_t>(x) - kHalfRootTwo) >> 23;
    const auto mantissa = std::bit_cast<float>(std::bit_cast<uint32_t>(x) - (static_cast<uint32_t>(exponent) << 23));
    const float ratio = (mantissa - 1) / (mantissa + 1);
    const float square = ratio * ratio;
    const float series = 2.88539008F + square * (0.961798851F + square * (0.576714352F + square * 0.431736052F));
    return static_cast<float>(exponent) + ratio * series;
}

//! From -126 to below 128.
inline float exp2InRange(float x)
{
    constexpr float kRounder = 0x1.8p23F;
    const float shifted = x + kRounder;
    const float part = x - (shifted - kRounder);
    float series = 1.53533614e-4F;
    for (const float term : {1.33988744e-3F, 9.61843736e-3F, 5.55033247e-2F, 0.240226479F, 0.693147203F, 1.0F})
        series = series * part + term;
    return std::bit_cast<float>(std::bit_cast<uint32_t>(series) + (std::bit_cast<uint32_t>(shifted) << 23));
}

//! Of a negative number it is NaN or -inf.
IMGSTATS_HOST_DEVICE float quickLog2(float x)
{
#ifdef __CUDA_ARCH__
    asm("lg2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
#else
    return either(x < FLT_MIN, kLowest<float>, either(x <= FLT_MAX, log2OfNormal(x), x));
#endif
}

IMGSTATS_HOST_DEVICE float quickExp2(float x)
{
#ifdef __CUDA_ARCH__
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
#else
    return either((x >= -126) & (x < 128), exp2InRange(x), x < 0 ? 0 : x * FLT_MAX);
#endif
}

IMGSTATS_HOST_DEVICE float quickReciprocal(float x)
{
#ifdef __CUDA_ARCH__
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
#else
    return 1 / x;
#endif
}

//! Of a base that is not negative. The floor makes 0 to the power 0 come out as 1.
IMGSTATS_HOST_DEVICE float quickPower(float base, float exponent)
{
    return quickExp2(exponent * greater(-1e30F, quickLog2(base)));
}

//! Of a base above 0 and at most 1, to a positive power. That spares the host most tests of the range.
IMGSTATS_HOST_DEVICE float quickPowerOfFraction(float base, float exponent)
{
#ifdef __CUDA_ARCH__
    return quickExp2(exponent * quickLog2(base));
#else
    const float stops = exponent * log2OfNormal(base);
    return either((stops >= -126) & (base >= FLT_MIN), exp2InRange(stops), 0.0F);
#endif
}

//! log2(1 + x), precise for a small x too.
IMGSTATS_HOST_DEVICE float quickLog2OfOnePlus(float x)
{
    const float series = x * multiplyAdd(x, multiplyAdd(x, kLog2E / 3, -kLog2E / 2), kLog2E);
    return x < 1 / 32.0F ? series : quickLog2(1 + x);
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

IMGSTATS_HOST_DEVICE float between(float from, float to, float fraction)
{
    return multiplyAdd(fraction, to - from, from);
}

IMGSTATS_HOST_DEVICE bool isFinite(float x)
{
    return std::abs(x) < kHighest<float>;
}

//! Adding 2^23 to a smaller number leaves its rounded integer in the low bits, at a fraction of a conversion's cost.
constexpr float kIntegerShift = 0x1p23F;

IMGSTATS_HOST_DEVICE float toFloat(uint16_t integer)
{
    return std::bit_cast<float>(std::bit_cast<uint32_t>(kIntegerShift) | integer) - kIntegerShift;
}

} // namespace cv::imgstats::detail
