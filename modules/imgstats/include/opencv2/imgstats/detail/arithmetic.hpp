#pragma once

// The device's one-instruction functions, which err by a few units in the last place and treat denormals as zero.

#include <cmath>

#include "opencv2/imgstats/detail/sample.hpp"

namespace cv::imgstats::detail {

//! Pins the rounding on the device, where the compiler could otherwise fuse differently in each kernel.
IMGSTATS_HOST_DEVICE float multiplyAdd(float a, float b, float c)
{
#ifdef __CUDA_ARCH__
    return fmaf(a, b, c);
#else
    return a * b + c;
#endif
}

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

//! log2(1 + x), precise for a small x too.
IMGSTATS_HOST_DEVICE float quickLog2OfOnePlus(float x)
{
    constexpr float kLog2E = 1.442695F;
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
    return bitCast<float>(bitCast<uint32_t>(kIntegerShift) | integer) - kIntegerShift;
}

} // namespace cv::imgstats::detail
