#pragma once

// Turns a depth, a channel count or another run-time choice into a template argument.

#include <algorithm>
#include <array>
#include <type_traits>

#include <opencv2/core/base.hpp>

#include "opencv2/imgstats/detail/sample.hpp"

namespace cv::imgstats::detail {

template <class T>
using Tag = std::type_identity<T>;

template <class T>
inline constexpr int kDepthOf = -1;
template <>
inline constexpr int kDepthOf<uint8_t> = CV_8U;
template <>
inline constexpr int kDepthOf<int8_t> = CV_8S;
template <>
inline constexpr int kDepthOf<uint16_t> = CV_16U;
template <>
inline constexpr int kDepthOf<int16_t> = CV_16S;
template <>
inline constexpr int kDepthOf<int32_t> = CV_32S;
template <>
inline constexpr int kDepthOf<Half> = CV_16F;
template <>
inline constexpr int kDepthOf<float> = CV_32F;
template <>
inline constexpr int kDepthOf<double> = CV_64F;

//! The sample types that an argument may have. One list drives both its check and its dispatch.
template <class... Ts>
struct Depths {
    static constexpr std::array<int, sizeof...(Ts)> kCodes{kDepthOf<Ts>...};

    //! Calls `visit(Tag<T>{})` with the type that has this depth, if there is one. A kernel may call this too.
    IMGSTATS_CALLS_EITHER_SIDE
    template <class Visit>
    IMGSTATS_HOST_DEVICE static bool tryDispatch(int depth, const Visit& visit)
    {
        return ((depth == kDepthOf<Ts> && (visit(Tag<Ts>{}), true)) || ...);
    }

    static bool contains(int depth) { return ((depth == kDepthOf<Ts>) || ...); }

    template <class Visit>
    static void dispatch(int depth, const Visit& visit)
    {
        const bool found = tryDispatch(depth, visit);
        CV_Assert(found);
    }
};

// The commonest first, since a kernel tries them in order.
using AllDepths = Depths<float, uint8_t, uint16_t, Half, int16_t, int32_t, int8_t, double>;

//! The sample types whose Wide type is V.
template <class V>
using DepthsOfWide =
    std::conditional_t<std::is_same_v<V, int>, Depths<uint8_t, uint16_t, int16_t, int8_t, int32_t>,
                       std::conditional_t<std::is_same_v<V, float>, Depths<float, Half>, Depths<double>>>;

//! The sample types that V is the narrowest floating type to hold.
template <class V>
using DepthsHeldBy =
    std::conditional_t<std::is_same_v<V, float>, Depths<float, uint8_t, Half, uint16_t, int16_t, int8_t>,
                       Depths<double, int32_t>>;

template <class T>
using Holder = std::conditional_t<std::is_same_v<T, double> || std::is_same_v<T, int32_t>, double, float>;

//! Calls `visit(Tag<V>{})` with the Wide type of this depth.
template <class Visit>
void dispatchWide(int depth, const Visit& visit)
{
    AllDepths::dispatch(depth, [&]<class T>(Tag<T>) { visit(Tag<Wide<T>>{}); });
}

//! Unsigned types, chosen by their size, for code that only moves samples or works on their bits.
template <class... Ts>
struct Widths {
    IMGSTATS_CALLS_EITHER_SIDE
    template <class Visit>
    IMGSTATS_HOST_DEVICE static bool tryDispatch(int bytes, const Visit& visit)
    {
        return ((bytes == sizeof(Ts) && (visit(Tag<Ts>{}), true)) || ...);
    }
};

using AllWidths = Widths<uint32_t, uint8_t, uint16_t, uint64_t>;

//! The values that a small integer argument may have, in ascending order.
template <int... Values>
struct Choices {
    static constexpr std::array<int, sizeof...(Values)> kValues{Values...};
    static constexpr int kLargest = kValues.back();

    //! Calls `visit(std::integral_constant<int, V>{})` with the first choice that is at least `value`, if there is one.
    IMGSTATS_CALLS_EITHER_SIDE
    template <class Visit>
    IMGSTATS_HOST_DEVICE static bool tryDispatch(int value, const Visit& visit)
    {
        return ((value <= Values && (visit(std::integral_constant<int, Values>{}), true)) || ...);
    }

    template <class Visit>
    static void dispatch(int value, const Visit& visit)
    {
        const bool found = tryDispatch(value, visit);
        CV_Assert(found);
    }
};

} // namespace cv::imgstats::detail
