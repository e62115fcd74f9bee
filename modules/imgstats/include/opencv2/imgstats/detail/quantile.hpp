#pragma once

// Which ranks a quantile needs, and how their values become its result.

#include <cmath>
#include <cstdint>

#include "opencv2/imgstats/detail/columns.hpp"
#include "opencv2/imgstats/detail/sink.hpp"
#include "opencv2/imgstats/median.hpp"

namespace cv::imgstats::detail {

//! Correctly rounded: a sum is halved unless it overflows, and then halving first loses nothing. An integer's half goes
//! to the even neighbour, as in saturate_cast.
template <class V>
IMGSTATS_HOST_DEVICE V midpoint(V lower, V upper)
{
    if constexpr (std::is_integral_v<V>) {
        static_assert(sizeof(V) < sizeof(int));
        const int sum = lower + upper;
        return static_cast<V>((sum + ((sum >> 1) & 1)) >> 1);
    } else {
        const V sum = lower + upper;
        return std::isinf(sum) ? lower / 2 + upper / 2 : sum / 2;
    }
}

//! Explicit fused operations give the CPU and the GPU the same bits.
IMGSTATS_HOST_DEVICE double interpolate(double lower, double upper, double fraction)
{
    if (fraction == 0 || lower == upper)
        return lower;
    if (fraction == 0.5)
        return midpoint(lower, upper);
    const double gap = upper - lower;
    // Where the gap is infinite, weighing each end lets one infinity win and keeps huge finite ends finite.
    return std::isinf(gap) ? std::fma(fraction, upper, (1 - fraction) * lower) : std::fma(fraction, gap, lower);
}

//! A quantile lies `fraction` of the way from the value of this rank to the next.
struct Position {
    uint32_t rank;
    double fraction;

    IMGSTATS_HOST_DEVICE static Position of(double q, uint32_t valid, QuantileRule rule)
    {
        // NumPy rounds this product, so the compiler must not fuse it with the subtraction below.
#ifdef __CUDA_ARCH__
        const double exact = __dmul_rn(q, valid - 1);
#else
        const volatile double exact = q * (valid - 1);
#endif
        const auto below = static_cast<uint32_t>(exact);
        const double fraction = exact - below;
        if (rule == QUANTILE_LINEAR)
            return {below, fraction};
        return {below + (rule == QUANTILE_HIGHER && fraction > 0 ? 1 : 0), 0};
    }

    IMGSTATS_HOST_DEVICE bool needsNext() const { return fraction > 0; }
};

constexpr uint32_t kNoIndex = ~0U;

//! Some quantiles of each column, and where they go.
struct Quantiles {
    static constexpr int kMost = 16;

    int count = 0;
    QuantileRule rule = QUANTILE_LINEAR;
    uint32_t minValid = 1;
    Sink validCount;
    Sink index;
    double q[kMost] = {};
    Sink results[kMost];

    IMGSTATS_HOST_DEVICE Position positionOf(int i, uint32_t valid) const { return Position::of(q[i], valid, rule); }

    IMGSTATS_HOST_DEVICE void putNone(int i, int64_t column) const
    {
        results[i].put(column, missing<double>());
        index.putInteger(column, kNoIndex);
    }

    //! `sorted[rank]` gives the column's valid values, in any order that has the ranks asked for in place.
    template <class Sorted>
    IMGSTATS_HOST_DEVICE void putFromSorted(int64_t column, const Sorted& sorted, uint32_t valid) const
    {
        validCount.putInteger(column, valid);
        IMGSTATS_KEEP_ROLLED
        for (int i = 0; i < count; ++i) {
            double value = missing<double>();
            if (valid >= minValid) {
                const Position position = positionOf(i, valid);
                value = interpolate(sorted[position.rank], sorted[position.rank + (position.needsNext() ? 1 : 0)],
                                    position.fraction);
            }
            results[i].put(column, value);
        }
    }

    //! Sorting has lost the index, so the column is searched for the value.
    template <class Sorted>
    IMGSTATS_HOST_DEVICE void putIndexFromSorted(const Columns& columns, int64_t column, const Sorted& sorted,
                                                 uint32_t valid) const
    {
        uint32_t first = kNoIndex;
        if (index.given() && valid >= minValid) {
            const auto value = sorted[positionOf(0, valid).rank];
            DepthsOfWide<std::remove_const_t<decltype(value)>>::tryDispatch(columns.depth, [&]<class T>(Tag<T>) {
                Column<Access::kAny>(columns, column)
                    .forEach<T, 2>(0, 1, columns.filledLength(), [&](uint32_t k, T sample, bool counts) {
                        first = counts && widen(sample) == value && k < first ? k : first;
                    });
            });
        }
        index.putInteger(column, first);
    }
};

} // namespace cv::imgstats::detail
