#pragma once

// What the sorts accept. Their order is in ordered_key.hpp.

#include <cstdint>
#include <string>
#include <vector>

#include "opencv2/imgstats/detail/checker.hpp"

namespace cv::imgstats::detail {

inline void checkSortByKey(const Checker& check, const Plane& keys, const std::vector<Plane>& values, int flags)
{
    check.requireDepth<AllDepths>(keys);
    check.requireOneChannel(keys);
    check.require(keys.pixels() <= UINT32_MAX, keys, "have fewer than 2^32 elements");
    for (const Plane& array : values)
        if (array.pixels() != keys.pixels())
            check.reject(array, "have as many elements as keys, " + std::to_string(keys.pixels()));
    check.require(flags == SORT_ASCENDING || flags == SORT_DESCENDING, "flags", "be SORT_ASCENDING or SORT_DESCENDING",
                  flags);
}

} // namespace cv::imgstats::detail
