#pragma once

// Decides when an output must be computed aside and copied, because writing it would destroy input.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <vector>

#include "opencv2/imgstats/detail/tensor.hpp"

namespace cv::imgstats::detail {

enum class Writes : uint8_t {
    kAnywhere,
    kPixelByPixel //!< Each pixel is written after the last read of the same pixel of the inputs.
};

//! The bytes from an array's first to its last.
struct Footprint {
    Footprint(const Plane& plane)
        : begin(plane.data), end(plane.end()), step(plane.step), pixelBytes(plane.pixelBytes())
    {}
    Footprint(const Tensor& tensor) : begin(tensor.data), end(tensor.data + tensor.span()) {}

    const uint8_t* begin;
    const uint8_t* end;
    size_t step = 0;
    size_t pixelBytes = 0;
};

inline bool wouldClobber(const Footprint& output, const std::vector<Footprint>& inputs, Writes writes)
{
    return std::any_of(inputs.begin(), inputs.end(), [&](const Footprint& input) {
        const std::less<> before;
        const bool overlaps = before(output.begin, input.end) && before(input.begin, output.end);
        const bool coincides =
            output.begin == input.begin && output.step == input.step && output.pixelBytes == input.pixelBytes;
        return overlaps && (writes == Writes::kAnywhere || !coincides);
    });
}

} // namespace cv::imgstats::detail
