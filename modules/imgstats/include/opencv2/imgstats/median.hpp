#ifndef OPENCV_IMGSTATS_MEDIAN_HPP
#define OPENCV_IMGSTATS_MEDIAN_HPP

#include <opencv2/core.hpp>

namespace cv {
namespace imgstats {

//! @addtogroup imgstats
//! @{

/** @brief Takes the median across a stack of frames, for each pixel and channel, skipping NaN.

The result is exact. The median of an even count is the mean of the two middle values, with no overflow or underflow,
rounded to even in an integer output. One infinite middle value wins; -inf with +inf gives NaN.

@param frames A std::vector of one or more frames of one size and type: CV_8U or CV_32F, any channel count.
@param dst Image of the frames' size and type.
*/
CV_EXPORTS void nanMedian(InputArrayOfArrays frames, OutputArray dst);

//! @}

} // namespace imgstats
} // namespace cv

#endif
