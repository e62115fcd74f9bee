#pragma once

// What a sample of each depth means: how it is compared, stored, and marked as missing.

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#include <opencv2/core/cvdef.h>

#include "opencv2/imgstats/detail/host_device.hpp"

#ifdef __CUDACC__
#include <cuda_fp16.h>
#endif

namespace cv::imgstats::detail {

//! A CV_16F sample. OpenCV's own type changed its name in 4.10 and cannot be used in a kernel.
struct Half {
    uint16_t bits;
};

#if CV_VERSION_MAJOR * 100 + CV_VERSION_MINOR >= 410
using HostHalf = cv::hfloat;
#else
using HostHalf = cv::float16_t;
#endif

template <class T>
constexpr bool kHasNaN = !std::is_integral_v<T>;

//! The built-in type that holds every T and in which T is compared.
template <class T>
using Wide = std::conditional_t<std::is_integral_v<T>, int, std::conditional_t<sizeof(T) == 8, double, float>>;

template <class T>
IMGSTATS_HOST_DEVICE Wide<T> widen(T sample)
{
    if constexpr (!std::is_same_v<T, Half>) {
        return sample;
    } else {
#ifdef __CUDA_ARCH__
        return __half2float(__ushort_as_half(sample.bits));
#else
        // Without a branch, so that loops over halves become vectors.
        const uint32_t magnitude = (sample.bits & 0x7FFFU) << 13;
        const uint32_t denormal = std::bit_cast<uint32_t>(std::bit_cast<float>(magnitude + (113U << 23)) - 0x1p-14F);
        const uint32_t normal = magnitude + (magnitude >= 31U << 23 ? 224U << 23 : 112U << 23);
        return std::bit_cast<float>((magnitude < 1U << 23 ? denormal : normal) | (sample.bits & 0x8000U) << 16);
#endif
    }
}

//! Tells the device that the address is in global memory, and that no running kernel writes there.
template <class T>
IMGSTATS_HOST_DEVICE T readOnly(const T* address)
{
#ifdef __CUDA_ARCH__
    if constexpr (std::is_same_v<T, Half>)
        return {__ldg(&address->bits)};
    else
        return __ldg(address);
#else
    return *address;
#endif
}

template <class T>
IMGSTATS_HOST_DEVICE bool isMissing(T sample)
{
    if constexpr (kHasNaN<T>)
        return std::isnan(widen(sample));
    else
        return false;
}

//! What an output holds where there is no result.
template <class T>
IMGSTATS_HOST_DEVICE T missing()
{
    if constexpr (std::is_same_v<T, Half>)
        return Half{0x7E00};
    else if constexpr (kHasNaN<T>)
        return std::numeric_limits<T>::quiet_NaN();
    else
        return 0;
}

template <class V>
constexpr V kHighest = kHasNaN<V> ? std::numeric_limits<V>::infinity() : std::numeric_limits<V>::max();

template <class V>
constexpr V kLowest = kHasNaN<V> ? -std::numeric_limits<V>::infinity() : std::numeric_limits<V>::lowest();

//! Rounds as saturate_cast does, and turns NaN into 0 in an integer.
template <class T>
IMGSTATS_HOST_DEVICE T narrow(double value)
{
    if constexpr (std::is_integral_v<T>) {
        constexpr double kLow = kLowest<T>;
        constexpr double kHigh = kHighest<T>;
        return std::isnan(value) ? T{}
                                 : static_cast<T>(std::rint(value < kLow ? kLow : (value > kHigh ? kHigh : value)));
    } else if constexpr (std::is_same_v<T, Half>) {
#ifdef __CUDA_ARCH__
        return Half{__half_as_ushort(__float2half_rn(static_cast<float>(value)))};
#else
        return std::bit_cast<Half>(HostHalf(static_cast<float>(value)));
#endif
    } else {
        return static_cast<T>(value);
    }
}

//! A choice between two values that have both been read, which a compiler can make in each lane of a vector.
template <class V>
IMGSTATS_HOST_DEVICE V either(bool takesFirst, V first, V second)
{
    return takesFirst ? first : second;
}

//! The smaller value, or `kept` if `candidate` is NaN. Each side gets the form that is one instruction there.
template <class V>
IMGSTATS_HOST_DEVICE V lesser(V kept, V candidate)
{
#ifdef __CUDA_ARCH__
    return ::min(kept, candidate);
#else
    return candidate < kept ? candidate : kept;
#endif
}

//! The larger value, or `kept` if `candidate` is NaN.
template <class V>
IMGSTATS_HOST_DEVICE V greater(V kept, V candidate)
{
#ifdef __CUDA_ARCH__
    return ::max(kept, candidate);
#else
    return candidate > kept ? candidate : kept;
#endif
}

} // namespace cv::imgstats::detail
