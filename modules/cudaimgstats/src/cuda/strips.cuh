#pragma once

// Walks a labelled image with a thread per column of samples, down a strip of rows. A warp then reads consecutive
// samples for any channel count, and a thread keeps one channel and, mostly, one label.

#include "launch.cuh"

namespace cv::imgstats::gpu {

struct StripCursor {
    int64_t top;
    int rows; //!< 0 for a thread past the end of the image.
    int64_t sample;
    int pixel;
    int channel;
};

struct Strips {
    int64_t imageRows;
    int64_t rowSamples;
    int channels;
    int height;

    //! Strips tall enough that the image takes about `threads` threads, in multiples of `rowsPerStep`.
    Strips(const Plane& image, int64_t threads, int rowsPerStep)
        : imageRows(image.rows), rowSamples(int64_t{image.cols} * image.channels()), channels(image.channels())
    {
        const int64_t strips = std::max<int64_t>(threads / rowSamples, 1);
        height = static_cast<int>(ceilDiv(ceilDiv(imageRows, strips), rowsPerStep) * rowsPerStep);
    }

    int64_t threads() const { return ceilDiv(imageRows, height) * rowSamples; }

    __device__ StripCursor cursor() const
    {
        const int64_t top = threadInGrid() / rowSamples * height;
        const int64_t sample = threadInGrid() % rowSamples;
        const auto rows = static_cast<int>(::max(int64_t{0}, ::min(imageRows - top, int64_t{height})));
        return {top, rows, sample, static_cast<int>(sample / channels), static_cast<int>(sample % channels)};
    }
};

} // namespace cv::imgstats::gpu
