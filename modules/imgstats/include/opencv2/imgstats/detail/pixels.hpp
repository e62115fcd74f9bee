#pragma once

// Luminance statistics and tonemapping are written as passes over pixels, which each module runs in its own way. Its
// class of passes has these members, and each sees all that earlier ones wrote:
//
// - allocate<T>(count) gives scratch memory.
// - survey(images, survey) sums up `survey.prepared()(colour, reading)`, then calls `survey.conclude(reading)`.
// - tally(images, binner, bins) returns how often `binner.prepared()(colour)` gives each bin; -1 is none.
// - paint(image, dst, painter) stores `painter.prepared(stage)(colour, x, y)`, and passes alpha through.
// - inTeams<kSize>(count, step) calls `step(team, i)`, by at most kSize members that can add up their values.
//
// `prepared` reads earlier results once. `stage(table)` may move kStagedLength floats to faster memory. A masked pixel
// arrives as NaN.

#include <array>
#include <cstdint>

#include "opencv2/imgstats/detail/arithmetic.hpp"
#include "opencv2/imgstats/detail/interval.hpp"
#include "opencv2/imgstats/detail/masked_planes.hpp"

namespace cv::imgstats::detail {

using RadianceDepths = Depths<float, Half, uint16_t>;
using RadianceChannels = Choices<1, 3, 4>;
using DisplayDepths = Depths<uint8_t, uint16_t, float>;

using Images = std::vector<MaskedPlane>;
using Count = unsigned long long;

constexpr int kMostBins = 8192;
constexpr int kStagedLength = 1024;

inline void checkRadiance(const Checker& check, const Plane& src)
{
    check.requireNotEmpty(src);
    check.requireDepth<RadianceDepths>(src);
    check.requireChannels<RadianceChannels>(src);
}

template <class T>
IMGSTATS_HOST_DEVICE float toRadiance(T sample)
{
    if constexpr (std::is_integral_v<T>)
        return toFloat(sample) * (1.0F / kHighest<T>);
    else
        return widen(sample);
}

//! From 0..1 to the display depth.
template <class Display>
IMGSTATS_HOST_DEVICE Display quantise(float unit)
{
    if constexpr (std::is_integral_v<Display>)
        return static_cast<Display>(std::bit_cast<uint32_t>(multiplyAdd(unit, kHighest<Display>, kIntegerShift)));
    else
        return unit;
}

//! A grey, or three colours. It has no loops, which would keep GCC from vectorising one over pixels.
template <int kCount>
struct Colour {
    static constexpr int kSize = kCount;

    float values[kCount];

    //! In the order of the channels.
    template <class Change>
    IMGSTATS_HOST_DEVICE Colour changed(Change change) const
    {
        if constexpr (kCount == 1)
            return {{change(values[0])}};
        else
            return {{change(values[0]), change(values[1]), change(values[2])}};
    }

    IMGSTATS_HOST_DEVICE Interval<float> range() const
    {
        Interval<float> range{values[0], values[0]};
        if constexpr (kCount > 1) {
            range.include(values[1]);
            range.include(values[2]);
        }
        return range;
    }
};

template <int kChannels>
using ColourOf = Colour<kChannels == 1 ? 1 : 3>;

template <int kChannels, class T>
IMGSTATS_HOST_DEVICE ColourOf<kChannels> colourAt(const T* pixel)
{
    ColourOf<kChannels> colour;
    IMGSTATS_UNROLL
    for (int c = 0; c < ColourOf<kChannels>::kSize; ++c)
        colour.values[c] = toRadiance(pixel[c]);
    return colour;
}

struct Weights {
    float values[3];

    static Weights of(const Vec3f& weights) { return {{weights[0], weights[1], weights[2]}}; }

    IMGSTATS_HOST_DEVICE float luminanceOf(const Colour<1>& grey) const { return grey.values[0]; }

    //! Not finite if any colour is not.
    IMGSTATS_HOST_DEVICE float luminanceOf(const Colour<3>& colour) const
    {
        return multiplyAdd(values[1], colour.values[1],
                           multiplyAdd(values[2], colour.values[2], values[0] * colour.values[0]));
    }
};

//! A painter that gives a grey, or a colour of which alpha is the fourth channel.
template <int kChannels, class Brush>
constexpr int kPaintedChannels =
    decltype(std::declval<Brush>()(ColourOf<kChannels>{}, 0, 0))::kSize == 1 ? 1 : kChannels;

//! From a pixel's radiances to its samples from 0 to 1.
template <int kChannels, class Brush>
IMGSTATS_HOST_DEVICE void paintPixel(const Brush& brush, const float* in, int x, int y, float* out)
{
    const auto painted = brush(colourAt<kChannels>(in), x, y);
    IMGSTATS_UNROLL
    for (int c = 0; c < painted.kSize; ++c)
        out[c] = painted.values[c];
    if constexpr (kPaintedChannels<kChannels, Brush> == 4)
        out[3] = clipToUnit(in[3]);
}

//! Some numbers that add up side by side.
template <class Real, int kCount>
struct Sums {
    std::array<Real, kCount> values{};

    template <class Other>
    IMGSTATS_HOST_DEVICE Sums operator+(const Sums<Other, kCount>& other) const
    {
        Sums sums;
        IMGSTATS_UNROLL
        for (int i = 0; i < kCount; ++i)
            sums.values[i] = values[i] + other.values[i];
        return sums;
    }
};

//! What a survey finds. A few pixels are summed in floats, and those sums in doubles.
template <class Real, int kSums>
struct Reading {
    Interval<float> range;
    Sums<Real, kSums> sums;

    template <class Other>
    IMGSTATS_HOST_DEVICE void merge(const Reading<Other, kSums>& other)
    {
        range.merge(other.range);
        sums = sums + other.sums;
    }
};

//! The answer to a team's `add(own)`.
template <class T>
struct Added {
    T before; //!< Of the members of lower rank.
    T total;
};

//! A member's stretch of some items.
template <class Team>
IMGSTATS_HOST_DEVICE Interval<int> shareOf(const Team& team, int items)
{
    const int each = ceilDiv(items, Team::kSize);
    return {team.rank() * each, lesser((team.rank() + 1) * each, items)};
}

} // namespace cv::imgstats::detail
