#ifndef OPENCV_IMGSTATS_RANGE_HPP
#define OPENCV_IMGSTATS_RANGE_HPP

#include <limits>

#include <opencv2/core.hpp>

namespace cv {
namespace imgstats {

/** @defgroup imgstats_range Ranges
@ingroup imgstats
@{ */

//! The options of the functions in this group.
struct RangeParams {
    //! A sample equal to this is missing, as NaN always is. It must fit the input's depth.
    double noData = std::numeric_limits<double>::quiet_NaN();
    //! A result for each channel, instead of one over all. Only findNanMinMax has room for that.
    bool perChannel = false;
};

//! More results of findNanMinMax, each with the rows of its dst. Assign a named array to each one wanted.
struct RangeOutputs {
    //! Two columns of CV_32SC2: the first pixel with the minimum and with the maximum, or (-1, -1).
    _OutputArray locations;
    //! One column of CV_64F, which holds any count: the number of valid samples.
    _OutputArray count;
};

/** @brief Finds the smallest and the largest value over all channels, skipping NaN.

Infinities are values. Both results are NaN if no sample is valid.

@param src Array of any depth and channel count.
@param minVal Receives the minimum; may be null.
@param maxVal Receives the maximum; may be null.
@param params The options.
@param mask Empty, or CV_8UC1 of the size of src. A pixel is left out where it is 0.
@param count Receives the number of valid samples; may be null.
*/
CV_EXPORTS void nanMinMax(InputArray src, double* minVal, double* maxVal, const RangeParams& params = RangeParams(),
                          InputArray mask = noArray(), int64* count = nullptr);

//! As nanMinMax, with the first pixel in row-major order that has each value, or (-1, -1). Any pointer may be null.
CV_EXPORTS void nanMinMaxLoc(InputArray src, double* minVal, double* maxVal, Point* minLoc, Point* maxLoc,
                             const RangeParams& params = RangeParams(), InputArray mask = noArray(),
                             int64* count = nullptr);

/** @brief As nanMinMax and nanMinMaxLoc, into arrays, and for many images at once.

@param src One array, or a std::vector of arrays of one type and any sizes.
@param dst CV_64F, with the minimum and the maximum in a row for each image, or for each channel of each image.
@param params The options.
@param mask Empty, or a mask for each array of src, in the same form. Any of them may be empty.
@param outputs The locations and the counts.
*/
CV_EXPORTS void findNanMinMax(InputArray src, OutputArray dst, const RangeParams& params = RangeParams(),
                              InputArray mask = noArray(), const RangeOutputs& outputs = RangeOutputs());

//! @}

} // namespace imgstats
} // namespace cv

#endif
