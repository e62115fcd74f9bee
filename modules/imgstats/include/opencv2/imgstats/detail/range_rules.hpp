#pragma once

// What the range functions accept, measure and report.

#include <cmath>
#include <cstdint>

#include "opencv2/imgstats/detail/checker.hpp"
#include "opencv2/imgstats/detail/luminance.hpp"

namespace cv::imgstats::detail {

template <class V>
struct Range {
    V lo;
    V hi;

    IMGSTATS_HOST_DEVICE static Range none() { return {kHighest<V>, kLowest<V>}; }
    IMGSTATS_HOST_DEVICE bool empty() const { return lo > hi; }

    //! Skips NaN.
    IMGSTATS_HOST_DEVICE void include(V value) { *this = merge(*this, {value, value}); }

    IMGSTATS_HOST_DEVICE static Range merge(Range a, Range b) { return {lesser(a.lo, b.lo), greater(a.hi, b.hi)}; }

    IMGSTATS_HOST_DEVICE Range<double> inDoubles() const { return {static_cast<double>(lo), static_cast<double>(hi)}; }
};

enum class Quantity : uint8_t { kSample, kLogLuminance };

template <class T>
struct SampleMeasure {
    using Sample = T;
    using Value = Wide<T>;
    static constexpr int kSamples = 1;

    IMGSTATS_HOST_DEVICE static Value of(const T* sample) { return widen(*sample); }
};

//! The logarithm is monotone, so luminance is reduced and only the two ends are converted.
template <class T, int kChannels>
struct LuminanceMeasure {
    using Sample = T;
    using Value = float;
    static constexpr int kSamples = kChannels;

    IMGSTATS_HOST_DEVICE static Value of(const T* pixel)
    {
        const float y = luminance<kChannels>(pixel);
        return multiplyAdd(y, 0.0F, y); // an infinity times zero is NaN, which a Range skips
    }
};

//! Calls `visit(Tag<Measure>{})`.
template <class Visit>
void dispatchMeasure(Quantity quantity, int type, const Visit& visit)
{
    if (quantity == Quantity::kSample)
        AllDepths::dispatch(CV_MAT_DEPTH(type),
                            [&](auto depth) { visit(Tag<SampleMeasure<typename decltype(depth)::Type>>{}); });
    else
        dispatchRadiance(type, [&](auto depth, auto channels) {
            visit(Tag<LuminanceMeasure<typename decltype(depth)::Type, decltype(channels)::value>>{});
        });
}

IMGSTATS_HOST_DEVICE Range<double> report(Range<double> measured, Quantity quantity)
{
    if (measured.empty())
        return {missing<double>(), missing<double>()};
    if (quantity == Quantity::kSample)
        return measured;
    return {log10f(aboveFloor(static_cast<float>(measured.lo))), log10f(aboveFloor(static_cast<float>(measured.hi)))};
}

inline void deliver(Range<double> range, double* minVal, double* maxVal)
{
    if (minVal != nullptr)
        *minVal = range.lo;
    if (maxVal != nullptr)
        *maxVal = range.hi;
}

inline void checkRadiance(const Checker& check, const Plane& src)
{
    check.requireNotEmpty(src);
    check.requireDepth<RadianceDepths>(src);
    check.requireChannels<RadianceChannels>(src);
}

inline void checkRange(const Checker& check, const Plane& src, Quantity quantity)
{
    if (src.empty())
        return;
    if (quantity == Quantity::kSample)
        check.requireDepth<AllDepths>(src);
    else
        checkRadiance(check, src);
}

} // namespace cv::imgstats::detail
