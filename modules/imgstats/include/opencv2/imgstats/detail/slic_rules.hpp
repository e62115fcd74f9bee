#pragma once

// SLIC's colours, seeds and distance. Every operation is one that IEEE 754 fixes, so both modules give the same labels.

#include <algorithm>
#include <climits>
#include <cmath>

#include "opencv2/imgstats/detail/checker.hpp"
#include "opencv2/imgstats/detail/pool_job.hpp"
#include "opencv2/imgstats/segments.hpp"

namespace cv::imgstats::detail {

using SlicDepths = Depths<uint8_t, uint16_t, Half, float>;

//! L, a, b, x and y as integers, whose sums are exact in any order. The spare channel makes two groups of three.
struct alignas(4) SlicPixel {
    static constexpr int kChannels = 6;
    static constexpr float kStepsPerUnit = 128;

    uint16_t values[kChannels];
};

struct alignas(8) SlicCentre {
    static constexpr int kUsed = 5;

    float values[SlicPixel::kChannels];

    IMGSTATS_HOST_DEVICE float distanceTo(const SlicPixel& pixel, float spaceWeight) const
    {
        return distanceTo([&](int c) { return static_cast<float>(pixel.values[c]); }, spaceWeight);
    }

    template <class ValueAt>
    IMGSTATS_HOST_DEVICE float distanceTo(const ValueAt& valueAt, float spaceWeight) const
    {
        float colour = 0;
        float space = 0;
        IMGSTATS_UNROLL
        for (int c = 0; c < kUsed; ++c) {
            const float gap = values[c] - valueAt(c);
            float& sum = c < 3 ? colour : space;
            sum = std::fma(gap, gap, sum);
        }
        return std::fma(space, spaceWeight, colour);
    }
};

//! For values from 0.008 to 1.2, by Newton's method from the 5/16th power.
IMGSTATS_HOST_DEVICE float cubeRoot(float value)
{
    const float fourth = std::sqrt(std::sqrt(value));
    float root = fourth * std::sqrt(std::sqrt(fourth));
    for (int i = 0; i < 2; ++i)
        root = std::fma(2.0F, root, value / (root * root)) * (1.0F / 3);
    return root;
}

//! A cubic for sRGB's curve, which gives greys their lightness to within 0.5 of 100.
template <class T>
IMGSTATS_HOST_DEVICE float linearOf(T sample)
{
    auto value = static_cast<float>(widen(sample));
    if constexpr (std::is_integral_v<T>)
        value /= kHighest<T>;
    value = lesser(1.0F, greater(0.0F, value));
    return value * std::fma(value, std::fma(value, 0.39F, 0.568F), 0.042F);
}

template <class T>
IMGSTATS_HOST_DEVICE SlicPixel slicPixelOf(const T* samples, int channels, int x, int y)
{
    const float blue = linearOf(samples[0]);
    const float green = channels > 1 ? linearOf(samples[1]) : blue;
    const float red = channels > 1 ? linearOf(samples[2]) : blue;
    const auto compressed = [&](float ofRed, float ofGreen, float ofBlue) {
        const float share = std::fma(ofRed, red, std::fma(ofGreen, green, ofBlue * blue));
        return share > 0.008856F ? cubeRoot(share) : std::fma(7.787F, share, 16.0F / 116);
    };
    const float fx = compressed(0.433953F, 0.376219F, 0.189828F);
    const float fy = compressed(0.212671F, 0.715160F, 0.072169F);
    const float fz = compressed(0.017758F, 0.109477F, 0.872765F);
    // Only differences matter, so each axis is shifted to be positive.
    const auto steps = [](float first, float second, float units) {
        return static_cast<uint16_t>(std::fma(first - second, units * SlicPixel::kStepsPerUnit, 32768.5F));
    };
    return {{steps(fy, 0, 116), steps(fx, fy, 500), steps(fy, fz, 200), static_cast<uint16_t>(x),
             static_cast<uint16_t>(y), 0}};
}

//! The clusters start as the cells of a grid, and a pixel chooses among those of its own and the eight round it.
struct SlicGrid {
    static constexpr int kCandidates = 9;

    int width;
    int height;
    int across;
    int down;
    float spaceWeight;
    Divisor byWidth;
    Divisor byHeight;

    IMGSTATS_HOST_DEVICE int pixels() const { return width * height; }
    IMGSTATS_HOST_DEVICE int clusters() const { return across * down; }
    IMGSTATS_HOST_DEVICE int columnOf(uint32_t x) const { return static_cast<int>(byWidth.divide(x * across)); }
    IMGSTATS_HOST_DEVICE int rowOf(uint32_t y) const { return static_cast<int>(byHeight.divide(y * down)); }

    IMGSTATS_HOST_DEVICE int candidateOf(int row, int column, int i) const
    {
        return lesser(greater(row + i / 3 - 1, 0), down - 1) * across +
               lesser(greater(column + i % 3 - 1, 0), across - 1);
    }

    //! A cluster that has lost all its pixels has NaN for a centre, and is never nearest.
    IMGSTATS_HOST_DEVICE int nearest(const SlicPixel& pixel, const SlicCentre* centres) const
    {
        const int column = columnOf(pixel.values[3]);
        const int row = rowOf(pixel.values[4]);
        int best = row * across + column;
        float least = kHighest<float>;
        IMGSTATS_UNROLL
        for (int i = 0; i < kCandidates; ++i) {
            const int cluster = candidateOf(row, column, i);
            const SlicCentre centre = centres[cluster];
            const float distance = centre.distanceTo(pixel, spaceWeight);
            best = distance < least ? cluster : best;
            least = lesser(least, distance);
        }
        return best;
    }
};

inline SlicGrid checkSlic(const Checker& check, const Plane& src, int maxSegments, const SlicParams& params)
{
    check.requireNotEmpty(src);
    check.requireDepth<SlicDepths>(src);
    check.requireChannels<Choices<1, 3, 4>>(src);
    check.require(std::max(src.rows, src.cols) <= UINT16_MAX && src.pixels() <= kMostSegments, src,
                  "have at most 65535 pixels a side, and fewer than 2^31 - 2 in all");
    check.require(maxSegments >= 1, "maxSegments", "be at least 1", maxSegments);
    check.require(params.compactness >= 1e-3 && params.compactness <= 1e6, "params.compactness",
                  "be from 0.001 to 1000000", params.compactness);
    check.require(params.iterations >= 1 && params.iterations <= 1000, "params.iterations", "be from 1 to 1000",
                  params.iterations);

    // The short side is rounded, and the long one takes what is left, which wastes the fewest segments.
    const int shortSide = std::min(src.rows, src.cols);
    const int longSide = std::max(src.rows, src.cols);
    const double wanted = std::sqrt(static_cast<double>(maxSegments) * shortSide / longSide);
    const int few = std::clamp(static_cast<int>(std::lround(wanted)), 1, shortSide);
    const int many = std::min(maxSegments / few, longSide);
    const double colourPerSide = params.compactness * SlicPixel::kStepsPerUnit;
    return {src.cols,
            src.rows,
            src.cols < src.rows ? few : many,
            src.cols < src.rows ? many : few,
            static_cast<float>(colourPerSide * colourPerSide * few * many / static_cast<double>(src.pixels())),
            Divisor(src.cols),
            Divisor(src.rows)};
}

//! Moves each centre to the mean of its cluster.
inline PoolJob centringJob(const SlicGrid& grid, SlicPixel* pixels, int* clusters, SlicCentre* centres)
{
    PoolJob job;
    job.labeller.points = grid.pixels();
    job.labeller.segments = grid.clusters();
    job.labeller = job.labeller.resolvedAs(clusters);
    job.samples.layout = Layout::packed(pixels, CV_16U, 1, grid.pixels(), SlicPixel::kChannels);
    job.samples.channels = SlicPixel::kChannels;
    job.width = grid.width;
    job.gathered = Gathered::kTotal;
    job.results.count = 1;
    job.results.wanted[0] = {POOL_MEAN, Layout::packed(centres, CV_32F, 1, grid.clusters(), SlicPixel::kChannels),
                             bitsIn(CV_32F, missing<double>())};
    return job;
}

} // namespace cv::imgstats::detail
