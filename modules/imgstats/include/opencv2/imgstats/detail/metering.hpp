#pragma once

// From the pixels of a scene to the few numbers that the tone curves need.

#include <cfloat>

#include "opencv2/imgstats/detail/luminance.hpp"

namespace cv::imgstats::detail {

constexpr int kMeteringTeam = 512;

//! Where metered numbers go. NaN stands for a scene with nothing to meter.
struct Readout {
    float* values;
    //! If set, the numbers that are there move this part of the way, so that video does not flicker.
    float rate = -1;

    IMGSTATS_HOST_DEVICE void put(int i, float value) const
    {
        if (rate < 0 || isMissing(values[i]))
            values[i] = value;
        else if (!isMissing(value))
            values[i] = between(values[i], value, rate);
    }
};

//! Luminances of a scene, in stops.
struct Exposure {
    static constexpr int kLength = 3;

    float middle;
    float highlights;
    float shadows;
};

//! Fine bins over all normal floats, so that one pass serves any unit of radiance.
struct StopBinner {
    static constexpr int kPerStop = kMostBins / 256;
    static constexpr float kLowestStop = -127;

    Weights weights;

    IMGSTATS_HOST_DEVICE StopBinner prepared() const { return *this; }

    template <class Colour>
    IMGSTATS_HOST_DEVICE int operator()(const Colour& colour) const
    {
        const float luminance = weights.luminanceOf(colour);
        const float shifted = multiplyAdd(quickLog2(luminance), kPerStop, kIntegerShift - kLowestStop * kPerStop);
        return luminance >= FLT_MIN && luminance <= FLT_MAX
                   ? static_cast<int>(std::bit_cast<uint32_t>(shifted) % kMostBins)
                   : -1;
    }

    IMGSTATS_HOST_DEVICE static float stopsAt(int bin) { return static_cast<float>(bin) / kPerStop + kLowestStop; }
};

//! Each number is a mean between two percentiles, which outliers cannot move and a slow change cannot make jump.
struct MeterStops {
    const Count* counts;
    Readout readout;

    template <class Team>
    IMGSTATS_HOST_DEVICE void operator()(const Team& team, int /*index*/) const
    {
        float own[kMostBins / Team::kSize];
        const int first = shareOf(team, kMostBins).lo;
        team.takeShare(own, [&](int bin) { return static_cast<float>(counts[bin]); });
        const float highlights = meansBetween<1>(team, own, first, {{{0.99F, 0.999F}}}).values[0];

        // A background of noise far below the subject is black, and fades out between these distances.
        constexpr float kFadeStart = 14;
        constexpr float kFadeEnd = 18;
        IMGSTATS_UNROLL
        for (size_t i = 0; i < std::size(own); ++i)
            own[i] *= clipToUnit((StopBinner::stopsAt(first + i) - highlights + kFadeEnd) / (kFadeEnd - kFadeStart));
        const auto [mean, shadows] = meansBetween<2>(team, own, first, {{{0.1F, 0.95F}, {0.02F, 0.1F}}}).values;

        if (team.rank() == 0) {
            // A scene with bright highlights gives up some of its shadows for them.
            readout.put(0, mean + 0.3F * greater(0.0F, highlights - mean - 4));
            readout.put(1, highlights);
            readout.put(2, shadows);
        }
    }

private:
    template <int kCount, class Team, size_t kOwn>
    IMGSTATS_HOST_DEVICE static Sums<float, kCount> meansBetween(const Team& team, const float (&own)[kOwn], int first,
                                                                 const std::array<Interval<float>, kCount>& shares)
    {
        float weight = 0;
        for (const float ofBin : own)
            weight += ofBin;
        const Added<float> added = team.add(weight);
        Sums<float, 2 * kCount> sums;
        float before = added.before;
        IMGSTATS_UNROLL
        for (size_t i = 0; i < kOwn && weight > 0; before += own[i++]) {
            IMGSTATS_UNROLL
            for (int k = 0; k < kCount; ++k) {
                const float overlap = greater(0.0F, lesser(before + own[i], shares[k].hi * added.total) -
                                                        greater(before, shares[k].lo * added.total));
                sums.values[2 * k] += overlap * StopBinner::stopsAt(first + i);
                sums.values[2 * k + 1] += overlap;
            }
        }
        sums = team.add(sums).total;
        Sums<float, kCount> means;
        IMGSTATS_UNROLL
        for (int k = 0; k < kCount; ++k)
            means.values[k] = sums.values[2 * k] / sums.values[2 * k + 1];
        return means;
    }
};

//! The metering of the histogram operator: the range of its bins in stops, and then the new luminance of each.
struct Equalise {
    static constexpr int kBins = kStagedLength;
    static constexpr int kLength = 2 + kBins;

    const Interval<float>* stops;
    const Count* counts;
    Readout readout;

    template <class Team>
    IMGSTATS_HOST_DEVICE void operator()(const Team& team, int /*index*/) const
    {
        const Interval<int> share = shareOf(team, kBins);
        const Interval<float> range = *stops;
        const Count inTopBin = counts[kBins - 1];
        Count own = 0;
        for (int bin = share.lo; bin < share.hi; ++bin)
            own += counts[bin];
        auto [below, total] = team.add(own);
        for (int bin = share.lo; bin < share.hi; below += counts[bin++]) {
            // A constant image has all its pixels in the first bin.
            const float level = inTopBin == 0 ? 0.5F : static_cast<float>(below) / static_cast<float>(total - inTopBin);
            readout.put(2 + bin, total > 0 ? level : missing<float>());
        }
        if (team.rank() == 0) {
            readout.put(0, range.lo);
            readout.put(1, range.hi);
        }
    }
};

} // namespace cv::imgstats::detail
