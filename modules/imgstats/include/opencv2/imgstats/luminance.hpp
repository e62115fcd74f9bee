#ifndef OPENCV_IMGSTATS_LUMINANCE_HPP
#define OPENCV_IMGSTATS_LUMINANCE_HPP

#include <limits>
#include <vector>

#include <opencv2/core.hpp>

namespace cv {
namespace imgstats {

/** @defgroup imgstats_luminance Log luminance
@ingroup imgstats

Log luminance is log10(max(Y, 0) + 1e-4), where Y is the weighted sum of a pixel's colours.

These functions take a linear image of one, three or four channels: CV_32F, CV_16F, or CV_16U with 65535 as 1. The
fourth channel is ignored. Only pixels with a finite Y count, and with none the results are NaN. A mask is empty, or
CV_8UC1 of the image's size, and leaves a pixel out where it is 0.
@{ */

//! The weights of Rec. 709 for OpenCV's order of channels.
inline Vec3f bgrWeights()
{
    return {0.0722F, 0.7152F, 0.2126F};
}

//! The same, for red first.
inline Vec3f rgbWeights()
{
    return {0.2126F, 0.7152F, 0.0722F};
}

//! The options of the functions in this group.
struct LuminanceParams {
    Vec3f weights = bgrWeights(); //!< Not used for a grey image.

    //! The log luminances that a histogram spans, ends included to within 1e-5. Give both, or neither for the image's
    //! own range.
    double histogramLow = std::numeric_limits<double>::quiet_NaN();
    //! See histogramLow.
    double histogramHigh = std::numeric_limits<double>::quiet_NaN();
};

//! Finds the range of log luminance. Either pointer may be null.
CV_EXPORTS void logLuminanceMinMax(InputArray src, double* minVal, double* maxVal,
                                   const LuminanceParams& params = LuminanceParams(), InputArray mask = noArray());

//! As logLuminanceMinMax, into a 1x2 CV_64F array.
CV_EXPORTS void findLogLuminanceMinMax(InputArray src, OutputArray dst,
                                       const LuminanceParams& params = LuminanceParams(), InputArray mask = noArray());

//! The mean of log luminance.
CV_EXPORTS double logLuminanceMean(InputArray src, const LuminanceParams& params = LuminanceParams(),
                                   InputArray mask = noArray());

//! As logLuminanceMean, into a 1x1 CV_64F array.
CV_EXPORTS void findLogLuminanceMean(InputArray src, OutputArray dst, const LuminanceParams& params = LuminanceParams(),
                                     InputArray mask = noArray());

/** @brief Counts the pixels in equal steps of log luminance. Those outside a given range are left out.

@param src The image. If it has no range of its own, all its pixels are in the first bin.
@param hist One row of CV_64F, which holds any count.
@param bins From 1 to 8192.
@param params The options, with the range.
@param mask The pixels to count.
*/
CV_EXPORTS void logLuminanceHistogram(InputArray src, OutputArray hist, int bins,
                                      const LuminanceParams& params = LuminanceParams(), InputArray mask = noArray());

/** @brief Finds percentiles of log luminance, by selection and with linear interpolation, as NumPy does.

@param src The image, with fewer than 2^32 pixels. Each takes four bytes of scratch memory.
@param dst One row of CV_64F, with a column for each percentile.
@param percents From 0 to 100.
@param params The options.
@param mask The pixels to count.
*/
CV_EXPORTS void logLuminancePercentiles(InputArray src, OutputArray dst, const std::vector<double>& percents,
                                        const LuminanceParams& params = LuminanceParams(), InputArray mask = noArray());

//! @}

} // namespace imgstats
} // namespace cv

#endif
