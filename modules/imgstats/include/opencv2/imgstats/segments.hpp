#ifndef OPENCV_IMGSTATS_SEGMENTS_HPP
#define OPENCV_IMGSTATS_SEGMENTS_HPP

#include <opencv2/core.hpp>

#include "opencv2/imgstats/pool.hpp"

namespace cv {
namespace imgstats {

/** @defgroup imgstats_segments Segments
@ingroup imgstats
@{ */

/** @brief Measures each segment of a label map, with the layout of cv::connectedComponentsWithStats.

@param labels CV_8UC1, CV_16UC1 or CV_32SC1, with fewer than 2^31 pixels.
@param stats CV_32S, a row per segment: left, top, width, height and area. All 0 for an empty segment.
@param centroids CV_64F, a row per segment: x and y. NaN for an empty segment. May be noArray().
@param numSegments At least 1, or INFER_SEGMENTS.
@param params The label to ignore.
@param mask Empty, or CV_8UC1 of the size of labels. A pixel is left out where it is 0.
*/
CV_EXPORTS void segmentStats(InputArray labels, OutputArray stats, OutputArray centroids, int numSegments,
                             const PoolParams& params = PoolParams(), InputArray mask = noArray());

/** @brief Numbers the labels that occur from 0 up, in their order. Negative labels become -1.

The old label of each new one is the POOL_MAX of labels by dst.

@param labels CV_8UC1, CV_16UC1 or CV_32SC1, with fewer than 2^31 pixels.
@param dst CV_32SC1 of the same size.
@param count If wanted, one CV_32S: the number of new labels.
*/
CV_EXPORTS void relabel(InputArray labels, OutputArray dst, OutputArray count = noArray());

//! The options of slic.
struct SlicParams {
    //! The distance in CIELAB that weighs as much as the side of a superpixel. Higher gives squarer segments.
    double compactness = 10;
    int iterations = 10; //!< From 1 to 1000.
};

/** @brief Cuts a picture into SLIC superpixels. Each is 4-connected, and their labels run from 0 without a gap.

@param src Grey, BGR or BGRA in sRGB, at most 65535 pixels a side and 2^31 - 1 in all: CV_8U, CV_16U, or CV_16F or
CV_32F from 0 to 1. Other values are clamped, and NaN is black.
@param labels CV_32SC1 of the same size.
@param maxSegments There are at most this many segments, and as a rule a few percent fewer.
@param params The options.
@param count If wanted, one CV_32S: the number of segments.
*/
CV_EXPORTS void slic(InputArray src, OutputArray labels, int maxSegments, const SlicParams& params = SlicParams(),
                     OutputArray count = noArray());

//! @}

} // namespace imgstats
} // namespace cv

#endif
