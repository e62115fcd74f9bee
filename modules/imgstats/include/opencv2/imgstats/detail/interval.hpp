#pragma once

#include "opencv2/imgstats/detail/sample.hpp"

namespace cv::imgstats::detail {

template <class V>
struct Interval {
    V lo = kHighest<V>;
    V hi = kLowest<V>;

    IMGSTATS_HOST_DEVICE bool empty() const { return lo > hi; }

    //! Skips NaN.
    IMGSTATS_HOST_DEVICE void include(V value) { merge({value, value}); }

    IMGSTATS_HOST_DEVICE void merge(const Interval& other) { *this = {lesser(lo, other.lo), greater(hi, other.hi)}; }

    IMGSTATS_HOST_DEVICE Interval<double> inDoubles() const
    {
        return {static_cast<double>(lo), static_cast<double>(hi)};
    }

    IMGSTATS_HOST_DEVICE Interval orMissing() const { return empty() ? Interval{missing<V>(), missing<V>()} : *this; }
};

inline void deliver(Interval<double> range, double* minVal, double* maxVal)
{
    if (minVal != nullptr)
        *minVal = range.lo;
    if (maxVal != nullptr)
        *maxVal = range.hi;
}

} // namespace cv::imgstats::detail
