#pragma once

// Samples features at the pixels of a label map of another size.

#include <cmath>
#include <cstdint>

#include "opencv2/imgstats/detail/lattice.hpp"
#include "opencv2/imgstats/detail/sample.hpp"
#include "opencv2/imgstats/pool.hpp"

namespace cv::imgstats::detail {

//! From the pixels of a label map to those of features, along one side. The product of the two is below 2^31.
struct Scale {
    struct Taps {
        int first;
        int second;
        float fraction;
    };

    //! Neighbouring pixels with the same taps.
    struct Span {
        static constexpr uint32_t kLongest = 16;

        uint32_t begin;
        uint32_t end;
        bool isFlat; //!< Whether both taps are one.
    };

    int from = 0;
    int to = 0;
    Divisor twiceFrom;
    Divisor byTo;
    float reciprocal = 0;

    static Scale of(int from, int to)
    {
        return {from, to, Divisor(uint64_t{2} * from), Divisor(to), 0.5F / static_cast<float>(from)};
    }

    //! In integers, so that a centre on the border of two pixels falls the same way everywhere.
    IMGSTATS_HOST_DEVICE Taps tapsOf(uint32_t pixel, FeatureSampling sampling) const
    {
        const uint32_t back = sampling == SAMPLE_NEAREST ? 0 : from;
        const uint32_t place = greater((2 * pixel + 1) * to, back) - back;
        const auto first = static_cast<int>(twiceFrom.divideUnlessOne(place));
        const uint32_t rest = place - 2U * first * from;
        const bool between = sampling != SAMPLE_NEAREST && rest > 0 && first + 1 < to;
        return {first, first + (between ? 1 : 0), static_cast<float>(rest) * reciprocal};
    }

    //! How much the fraction grows from pixel to pixel.
    IMGSTATS_HOST_DEVICE float slopeOf(const Taps& taps) const
    {
        return taps.second > taps.first ? 2 * reciprocal * static_cast<float>(to) : 0;
    }

    IMGSTATS_HOST_DEVICE Span spanOf(uint32_t pixel, FeatureSampling sampling) const
    {
        const auto pixelsUpTo = [&](uint32_t place) { return (byTo.divide(place) + 1) / 2; };
        const Taps taps = tapsOf(pixel, sampling);
        const bool isFlat = taps.first == taps.second;
        const bool isLinear = sampling != SAMPLE_NEAREST;
        const uint32_t place = (2U * taps.first + (isLinear ? 1 : 0)) * from;
        const uint32_t begin = !isFlat ? pixelsUpTo(place) : (taps.first > 0 ? pixelsUpTo(place - 1) : 0);
        const uint32_t end =
            taps.first + 1 == to ? from : pixelsUpTo(isFlat && isLinear ? place : place + 2U * from - 1);
        const uint32_t piece = pixel - (pixel - begin) % Span::kLongest;
        return {piece, lesser(piece + Span::kLongest, end), isFlat};
    }
};

//! The pixels that have one label and the same spans, as the moments of their offsets from one of them.
struct alignas(8) Patch {
    int16_t count = 1;
    int16_t sumX = 0;
    int16_t sumY = 0;
    int16_t sumXY = 0;
};

struct Resampling {
    //! The four items round a point, and how to mix their samples.
    struct Corners {
        uint32_t items[4];
        float acrossTop;
        float acrossBottom;
        float down;

        IMGSTATS_HOST_DEVICE float mix(float topLeft, float topRight, float bottomLeft, float bottomRight) const
        {
            return between(between(topLeft, topRight, acrossTop), between(bottomLeft, bottomRight, acrossBottom), down);
        }

    private:
        IMGSTATS_HOST_DEVICE static float between(float a, float b, float fraction)
        {
            return a == b ? a : std::fma(fraction, b, (1 - fraction) * a);
        }
    };

    Scale x;
    Scale y;
    Divisor width;
    FeatureSampling sampling = SAMPLE_BILINEAR;

    IMGSTATS_HOST_DEVICE bool given() const { return x.from > 0; }

    //! They mix to the mean of the patch that this point leads.
    IMGSTATS_HOST_DEVICE Corners cornersOf(uint32_t point, Patch patch = {}) const
    {
        const uint32_t row = width.divide(point);
        const Scale::Taps across = x.tapsOf(point - row * x.from, sampling);
        const Scale::Taps down = y.tapsOf(row, sampling);
        const uint32_t top = down.first * x.to;
        const uint32_t bottom = down.second * x.to;
        Corners corners{{top + across.first, top + across.second, bottom + across.first, bottom + across.second},
                        across.fraction,
                        across.fraction,
                        down.fraction};
        if (patch.count == 1)
            return corners;
        const float stepX = x.slopeOf(across) / patch.count;
        const float stepY = y.slopeOf(down) / patch.count;
        const float middle = across.fraction + stepX * patch.sumX;
        corners.down += stepY * patch.sumY;
        // A slanted patch lies elsewhere across where it is near the top than where it is near the bottom.
        const float covariance =
            stepX * stepY * static_cast<float>(patch.count * patch.sumXY - patch.sumX * patch.sumY);
        corners.acrossTop = covariance == 0 ? middle : middle - covariance / (1 - corners.down);
        corners.acrossBottom = covariance == 0 ? middle : middle + covariance / corners.down;
        return corners;
    }
};

} // namespace cv::imgstats::detail
