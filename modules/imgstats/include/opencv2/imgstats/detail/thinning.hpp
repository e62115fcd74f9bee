#pragma once

// Enlarged features are linear along each side between their own pixels. So one point can stand for a whole patch in a
// sum, and only the corners of a patch can hold its maximum. Thinning leaves out all other points.

#include "opencv2/imgstats/detail/pool_arrays.hpp"

namespace cv::imgstats::detail {

//! Whether thinning applies, and spares more than it costs. A median reads every point, and must not exceed the maximum
//! by a rounding.
inline bool isWorthThinning(const PoolJob& job)
{
    constexpr int64_t kLeastEnlargement = 4;
    constexpr int kFewestChannels = 64;
    const Samples& samples = job.samples;
    return samples.resampling.given() && (job.gathered == Gathered::kPeak || job.gathered == Gathered::kTotal) &&
           job.medians.count == 0 && samples.channels >= kFewestChannels &&
           job.labeller.points >=
               kLeastEnlargement * samples.resampling.x.to * static_cast<int64_t>(samples.resampling.y.to);
}

//! Calls `visit(part, its first map)` for jobs of a few maps each, which bounds the scratch.
template <class Visit>
void forEachThinningRound(const PoolJob& job, const Visit& visit)
{
    constexpr int64_t kPointsPerRound = 1 << 23;
    const int64_t perRound = greater<int64_t>(kPointsPerRound / job.labeller.points, 1);
    for (int64_t first = 0; first < job.labeller.maps; first += perRound) {
        PoolJob part = job;
        part.labeller.maps = static_cast<int>(lesser(perRound, job.labeller.maps - first));
        const auto skip = [&](Layout& layout) { layout.data = layout.startOf(static_cast<uint32_t>(first), 0); };
        skip(part.labeller.source);
        skip(part.labeller.mask);
        skip(part.samples.layout);
        for (int i = 0; i < part.results.count; ++i)
            skip(part.results.wanted[i].layout);
        visit(part, static_cast<int>(first));
    }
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
        kept[index] = labels[index];
        if (labels[index] < 0)
            return;
        if (patches == nullptr) {
            if (!window.isCorner(across.isFlat, down.isFlat))
                kept[index] = -1;
            return;
        }
        const Role role = window.role();
        if (role == Role::kFollower)
            kept[index] = -1;
        else
            patches[index] = role == Role::kLeader ? window.patch() : Patch{};
    }

private:
    enum class Role : uint8_t { kLeader, kFollower, kAlone };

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

        //! The first of nine pixels that has the label leads its patch. That bounds the work for scattered labels.
        IMGSTATS_HOST_DEVICE Role role() const
        {
            IMGSTATS_UNROLL
            for (int i = 0; i < 9; ++i) {
                const int x = left + (right - 1 - left) * (i % 3) / 2;
                const int y = top + (bottom - 1 - top) * (i / 3) / 2;
                if (matches(x, y))
                    return x == 0 && y == 0 ? Role::kLeader : Role::kFollower;
            }
            return Role::kAlone;
        }

        IMGSTATS_HOST_DEVICE Patch patch() const
        {
            int count = 0;
            int sumX = 0;
            int sumY = 0;
            int sumXY = 0;
            for (int y = top; y < bottom; ++y) {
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
