#pragma once

// Options that several families have.

#include <cmath>
#include <string>

#include "opencv2/imgstats/detail/checker.hpp"
#include "opencv2/imgstats/median.hpp"

namespace cv::imgstats::detail {

//! The value as a sample of this depth holds it.
inline double roundedTo(int depth, double value)
{
    AllDepths::dispatch(depth, [&]<class T>(Tag<T>) { value = widen(narrow<T>(value)); });
    return value;
}

inline void checkNoData(const Checker& check, double noData, int depth)
{
    const double held = roundedTo(depth, noData);
    const bool isInteger = roundedTo(depth, 0.5) == 0;
    if (!std::isnan(noData) &&
        (isInteger ? held != noData : std::isinf(held) != std::isinf(noData) || (held == 0) != (noData == 0)))
        check.reject({"params.noData"}, std::string("be a value that ") + depthToString(depth) + " holds",
                     format("%.10g", noData));
}

inline void checkDepthAndRule(const Checker& check, int depth, QuantileRule rule)
{
    if (depth != -1)
        check.requireDepth<AllDepths>("params.depth", depth);
    check.require(rule >= QUANTILE_LINEAR && rule <= QUANTILE_HIGHER, "params.rule", "be a QuantileRule", rule);
}

} // namespace cv::imgstats::detail
