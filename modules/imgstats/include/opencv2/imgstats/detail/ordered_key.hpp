#pragma once

// Unsigned integers that compare as the samples they stand for, for radix methods and integer atomics.

#include <cstdint>
#include <type_traits>

#include "opencv2/imgstats/detail/sample.hpp"

namespace cv::imgstats::detail {

template <size_t kBytes>
using UnsignedOfSize =
    std::conditional_t<kBytes == 1, uint8_t,
                       std::conditional_t<kBytes == 2, uint16_t, std::conditional_t<kBytes == 4, uint32_t, uint64_t>>>;

template <class T>
using BitsOf = UnsignedOfSize<sizeof(T)>;

//! Holds the key of a T in its low kKeyBits<T> bits.
template <class T>
using Key = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;

template <class T>
constexpr int kKeyBits = 8 * sizeof(T);

template <class T>
constexpr Key<T> kTopKey = std::numeric_limits<BitsOf<T>>::max();

template <class T>
constexpr Key<T> kSignBit = kTopKey<T> / 2 + 1;

//! One to one, so -0 sorts below +0, and a NaN beyond the infinity of its sign.
template <class T>
IMGSTATS_HOST_DEVICE Key<T> toKey(T sample)
{
    const Key<T> bits = std::bit_cast<BitsOf<T>>(sample);
    if constexpr (kHasNaN<T>) {
        const auto onesIfNegative =
            static_cast<BitsOf<T>>(std::bit_cast<std::make_signed_t<BitsOf<T>>>(sample) >> (kKeyBits<T> - 1));
        return bits ^ (onesIfNegative | kSignBit<T>);
    } else {
        return std::is_signed_v<T> ? bits ^ kSignBit<T> : bits;
    }
}

template <class T>
IMGSTATS_HOST_DEVICE T fromKey(Key<T> key)
{
    if constexpr (kHasNaN<T>)
        key ^= (key & kSignBit<T>) != 0 ? kSignBit<T> : kTopKey<T>;
    else if constexpr (std::is_signed_v<T>)
        key ^= kSignBit<T>;
    return std::bit_cast<T>(static_cast<BitsOf<T>>(key));
}

template <class T>
IMGSTATS_HOST_DEVICE T withoutNegativeZero(T sample)
{
    if constexpr (std::is_same_v<T, Half>)
        return sample.bits == kSignBit<T> ? T{} : sample;
    else
        return sample + T{}; // -0 plus +0 is +0
}

} // namespace cv::imgstats::detail
