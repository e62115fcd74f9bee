#pragma once

#include <cmath>

#include "opencv2/imgstats/detail/dispatch.hpp"
#include "opencv2/imgstats/detail/sample.hpp"

namespace cv::imgstats::detail {

using RadianceDepths = Depths<Half, float>;
using RadianceChannels = Choices<1, 3, 4>;

//! Calls `visit(Tag<T>{}, std::integral_constant<int, channels>{})` for an HDR image's type.
template <class Visit>
void dispatchRadiance(int type, const Visit& visit)
{
    RadianceDepths::dispatch(CV_MAT_DEPTH(type), [&](auto depth) {
        RadianceChannels::dispatch(CV_MAT_CN(type), [&](auto channels) { visit(depth, channels); });
    });
}

//! Keeps the logarithm of black finite.
constexpr float kLuminanceFloor = 1e-4F;

//! Pins the rounding on the device, where the compiler could otherwise fuse differently in each kernel.
IMGSTATS_HOST_DEVICE float multiplyAdd(float a, float b, float c)
{
#ifdef __CUDA_ARCH__
    return fmaf(a, b, c);
#else
    return a * b + c;
#endif
}

//! Rec. 709, of a grey, BGR or BGRA pixel. Not finite if any colour is not.
template <int kChannels, class T>
IMGSTATS_HOST_DEVICE float luminance(const T* pixel)
{
    if constexpr (kChannels == 1)
        return widen(pixel[0]);
    else
        return multiplyAdd(0.7152F, widen(pixel[1]), multiplyAdd(0.2126F, widen(pixel[2]), 0.0722F * widen(pixel[0])));
}

//! The value whose logarithm is the log luminance.
IMGSTATS_HOST_DEVICE float aboveFloor(float luminance)
{
    return greater(0.0F, luminance) + kLuminanceFloor;
}

} // namespace cv::imgstats::detail
