#pragma once

// Enlarged features are linear along each side between their own pixels. So one point can stand for a whole patch in a
// sum, and only the corners of a patch can hold its maximum. Thinning leaves out all other points.

#include "opencv2/imgstats/detail/pool_arrays.hpp"

namespace cv::imgstats::detail {

//! Whether thinning applies, and spares more than it costs.
inline bool isWorthThinning(const PoolJob& job)
{
    constexpr int64_t kLeastEnlargement = 4;
    constexpr int kFewestChannels = 16;
    const Samples& samples = job.samples;
    return samples.resampling.given() && (job.gathered == Gathered::kPeak || job.gathered == Gathered::kTotal) &&
           samples.channels >= kFewestChannels &&
           job.labeller.points >=
               kLeastEnlargement * samples.resampling.x.to * static_cast<int64_t>(samples.resampling.y.to);
}

//! All arrays have an element for every point of every map.
struct Thinning {
    int64_t width;
    const int* labels; //!< Resolved.
    int* kept;         //!< The labels, or -1.
    Patch* patches;    //!< Of the points that are kept. Null for a maximum.

    //! Of the pixel (x, y), which is element `index` and lies in these spans.
    IMGSTATS_HOST_DEVICE void thin(int64_t index, uint32_t x, uint32_t y, Scale::Span across, Scale::Span down) const
    {
        const Window window{labels + index,
                            width,
                            -static_cast<int>(x - across.begin),
                            static_cast<int>(across.end - x),
                            -static_cast<int>(y - down.begin),
                            static_cast<int>(down.end - y)};
        const bool keeps =
            labels[index] >= 0 && (patches != nullptr ? window.isFirst() : window.isCorner(across.isFlat, down.isFlat));
        kept[index] = keeps ? labels[index] : -1;
        if (keeps && patches != nullptr)
            patches[index] = window.patch();
    }

private:
    //! The pixels with the spans of one, by their offsets from it. Right and bottom are past the last.
    struct Window {
        const int* own;
        int64_t width;
        int left;
        int right;
        int top;
        int bottom;

        IMGSTATS_HOST_DEVICE bool matches(int x, int y) const { return readOnly(own + y * width + x) == readOnly(own); }

        IMGSTATS_HOST_DEVICE bool isCorner(bool isFlatAcross, bool isFlatDown) const
        {
            return !(left < 0 && matches(-1, 0) && (isFlatAcross || (right > 1 && matches(1, 0)))) &&
                   !(top < 0 && matches(0, -1) && (isFlatDown || (bottom > 1 && matches(0, 1))));
        }

        IMGSTATS_HOST_DEVICE bool isFirst() const
        {
            if ((left < 0 && matches(-1, 0)) || (top < 0 && matches(0, -1)))
                return false;
            int earlier = 0;
            for (int y = 0; y >= top && earlier == 0; --y)
                for (int x = left; x < (y < 0 ? right : 0); ++x)
                    earlier += matches(x, y) ? 1 : 0;
            return earlier == 0;
        }

        IMGSTATS_HOST_DEVICE Patch patch() const
        {
            int count = 0;
            int sumX = 0;
            int sumY = 0;
            int sumXY = 0;
            for (int y = 0; y < bottom; ++y) {
                int inRow = 0;
                int sumInRow = 0;
                for (int x = left; x < right; ++x) {
                    const int match = matches(x, y) ? 1 : 0;
                    inRow += match;
                    sumInRow += match * x;
                }
                count += inRow;
                sumX += sumInRow;
                sumY += inRow * y;
                sumXY += sumInRow * y;
            }
            return {static_cast<int16_t>(count), static_cast<int16_t>(sumX), static_cast<int16_t>(sumY),
                    static_cast<int16_t>(sumXY)};
        }
    };
};

} // namespace cv::imgstats::detail
