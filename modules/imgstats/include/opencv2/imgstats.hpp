#ifndef OPENCV_IMGSTATS_HPP
#define OPENCV_IMGSTATS_HPP

/** @defgroup imgstats Image statistics

Ranges, tonemapping, medians, pooling and sorting for cv::Mat. This is the CPU twin of @ref cudaimgstats. It has
the same names, arguments and results, and these headers hold the contract of both.

- NaN of either sign means missing and is skipped. Where nothing is left the result is NaN, or 0 in an integer output.
- Any ROI and step is accepted, an output may alias an input, and other inputs are never modified.
- A bad argument raises cv::Exception before any output is touched.
*/

#include "opencv2/imgstats/luminance.hpp"
#include "opencv2/imgstats/median.hpp"
#include "opencv2/imgstats/photo.hpp"
#include "opencv2/imgstats/pool.hpp"
#include "opencv2/imgstats/range.hpp"
#include "opencv2/imgstats/segments.hpp"
#include "opencv2/imgstats/sort.hpp"
#include "opencv2/imgstats/tonemap.hpp"

#endif
