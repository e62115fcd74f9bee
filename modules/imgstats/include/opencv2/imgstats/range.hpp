#ifndef OPENCV_IMGSTATS_RANGE_HPP
#define OPENCV_IMGSTATS_RANGE_HPP

#include <opencv2/core.hpp>

namespace cv {
namespace imgstats {

//! @addtogroup imgstats
//! @{

/** @brief Finds the smallest and the largest value over all channels, skipping NaN.

Infinities are values. Both results are NaN if the array is empty or holds nothing but NaN.

@param src Array of any depth and channel count.
@param minVal Receives the minimum; may be null.
@param maxVal Receives the maximum; may be null.
*/
CV_EXPORTS void nanMinMax(InputArray src, double* minVal, double* maxVal);

/** @brief Finds the range of log10(max(Y, 0) + 1e-4), where Y is the Rec. 709 luminance.

Only finite pixels count. Both results are NaN if there is none.

@param src Linear grey, BGR or BGRA image, CV_32F or CV_16F. Alpha is ignored.
@param minVal Receives the minimum; may be null.
@param maxVal Receives the maximum; may be null.
*/
CV_EXPORTS void logLuminanceMinMax(InputArray src, double* minVal, double* maxVal);

//! @}

} // namespace imgstats
} // namespace cv

#endif
