#ifndef OPENCV_IMGSTATS_TONEMAP_HPP
#define OPENCV_IMGSTATS_TONEMAP_HPP

#include <opencv2/core.hpp>

namespace cv {
namespace imgstats {

//! @addtogroup imgstats
//! @{

//! How a scene's luminance is fitted to the display.
enum TonemapOperator {
    /** Histogram equalisation of log luminance, in 1024 bins over the range that logLuminanceMinMax finds. A pixel's
    new luminance is the number of pixels in lower bins, over that number for the top bin; 0.5 in a constant image. */
    TONEMAP_HISTOGRAM = 0
};

//! How the result is encoded.
enum TransferFunction {
    TRANSFER_SRGB = 0,  //!< For displays and ordinary image files.
    TRANSFER_LINEAR = 1 //!< For further processing.
};

//! The options of tonemap.
struct TonemapParams {
    TonemapOperator op = TONEMAP_HISTOGRAM;
    TransferFunction transfer = TRANSFER_SRGB;
    int depth = CV_8U; //!< CV_8U or CV_16U, filled to their maximum, or CV_32F, from 0 to 1.
};

/** @brief Turns a linear HDR image into a picture for display.

Each pixel's colour is scaled by its new over its old luminance, then clipped. Only finite pixels are metered: a pixel
whose luminance is NaN, zero or negative comes out black, and one with +inf white. Alpha passes through, clipped to
0..1.

@param src Linear grey, BGR or BGRA image, CV_32F or CV_16F.
@param dst Image of the same size and channel count; 8-bit sRGB by default.
@param params The operator and the form of the output.
*/
CV_EXPORTS void tonemap(InputArray src, OutputArray dst, const TonemapParams& params = TonemapParams());

//! @}

} // namespace imgstats
} // namespace cv

#endif
