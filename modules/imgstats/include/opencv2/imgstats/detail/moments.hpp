#pragma once

#include <cmath>
#include <cstdint>

#include "opencv2/imgstats/detail/columns.hpp"
#include "opencv2/imgstats/detail/sink.hpp"

namespace cv::imgstats::detail {

//! The weighted mean and standard deviation of each column, summed in frame order so that every run gives the same
//! bits.
struct Moments {
    uint32_t minValid;
    Sink validCount;
    Sink mean;
    Sink stdDev;
    const void* keptEnds; //!< What Clipping found, or null.
    Operand rejected;

    bool isPlain(const Columns& columns) const { return columns.isPlain() && !rejected.given(); }

    template <class T, Access kAccess>
    IMGSTATS_HOST_DEVICE void put(const Columns& columns, int64_t column) const
    {
        using V = Wide<T>;
        constexpr double kScaleOfHugeValues = 0x1p-600;
        const V* ends = static_cast<const V*>(keptEnds);
        const V low = ends != nullptr ? ends[2 * column] : kLowest<V>;
        const V high = ends != nullptr ? ends[2 * column + 1] : kHighest<V>;
        const Track<Access::kAny> weights(columns.weights, column);
        const Track<Access::kAny> rejections(rejected, column);
        constexpr bool kDetailed = kAccess == Access::kAny;

        // Only doubles can overflow a sum of doubles, and are then summed again, scaled down.
        Sums sums;
        double scale = 1;
        IMGSTATS_KEEP_ROLLED
        for (;; scale = kScaleOfHugeValues, sums = {}) {
            Column<kAccess>(columns, column)
                .template forEach<T>(0, 1, columns.length, [&](uint32_t k, T sample, bool valid) {
                    const bool kept = valid && widen(sample) >= low && widen(sample) <= high;
                    if (kDetailed && rejected.given() && k < columns.length)
                        *rejections.at<uint8_t>(k) = valid && !kept ? 255 : 0;
                    if (!kept)
                        return;
                    double weight = kDetailed && columns.frameWeights != nullptr ? columns.frameWeights[k] : 1;
                    if (kDetailed && columns.weights.given())
                        weight *= *weights.at<const float>(k);
                    sums.add<kDetailed>(widen(sample) * scale, weight);
                });
            if (sizeof(T) < 8 || scale < 1 ||
                (std::isfinite(sums.ofValues) && (std::isfinite(sums.ofSquares) || !stdDev.given())))
                break;
        }

        const bool enough = sums.count >= minValid;
        validCount.putInteger(column, sums.count);
        mean.put(column, enough ? sums.mean() / scale : missing<double>());
        if (stdDev.given())
            stdDev.put(column, enough ? sums.standardDeviation() / scale : missing<double>());
    }

    //! Squares are taken about the value of most weight, so that a small spread on a large level does not cancel away.
    struct Sums {
        uint32_t count = 0;
        double origin = 0;
        double originWeight = 0;
        double ofWeights = 0;
        double ofValues = 0;
        double ofOffsets = 0;
        double ofSquares = 0;

        template <bool kWeighted>
        IMGSTATS_HOST_DEVICE void add(double value, double weight)
        {
            origin = count++ == 0 ? value : origin;
            if (kWeighted && weight > originWeight) {
                const double shift = origin - value;
                const double shiftedOffsets = std::fma(shift, ofWeights, ofOffsets);
                ofSquares = std::fma(shift, ofOffsets + shiftedOffsets, ofSquares);
                ofOffsets = shiftedOffsets;
                origin = value;
                originWeight = weight;
            }
            const double offset = value - origin;
            ofWeights = std::fma(weight, 1.0, ofWeights);
            ofValues = std::fma(weight, value, ofValues);
            ofOffsets = std::fma(weight, offset, ofOffsets);
            ofSquares = std::fma(weight * offset, offset, ofSquares);
        }

        IMGSTATS_HOST_DEVICE double mean() const { return ofValues / ofWeights; }

        IMGSTATS_HOST_DEVICE double standardDeviation() const
        {
            const double meanOffset = ofOffsets / ofWeights;
            const double variance = std::fma(-meanOffset, meanOffset, ofSquares / ofWeights);
            return std::sqrt(variance < 0 ? 0 : variance);
        }
    };
};

} // namespace cv::imgstats::detail
