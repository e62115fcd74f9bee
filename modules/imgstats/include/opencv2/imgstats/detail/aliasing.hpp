#pragma once

// Decides when an output must be computed aside and copied, because writing it would destroy input.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <vector>

#include "opencv2/imgstats/detail/view.hpp"

namespace cv::imgstats::detail {

enum class Writes : uint8_t {
    kAnywhere,
    kPixelByPixel //!< Each pixel is written after the last read of the same pixel of the inputs.
};

inline bool wouldClobber(const Plane& output, const std::vector<Plane>& inputs, Writes writes)
{
    return std::any_of(inputs.begin(), inputs.end(), [&](const Plane& input) {
        const std::less<> before;
        const bool overlaps = before(output.data, input.end()) && before(input.data, output.end());
        const bool coincides =
            output.data == input.data && output.step == input.step && output.pixelBytes() == input.pixelBytes();
        return overlaps && (writes == Writes::kAnywhere || !coincides);
    });
}

} // namespace cv::imgstats::detail
