#ifndef OPENCV_IMGSTATS_TONEMAP_HPP
#define OPENCV_IMGSTATS_TONEMAP_HPP

#include <opencv2/core.hpp>

#include "opencv2/imgstats/luminance.hpp"

namespace cv {
namespace imgstats {

/** @defgroup imgstats_tonemap Tonemapping
@ingroup imgstats
@{ */

//! How a scene's luminance is fitted to the display.
enum TonemapOperator {
    //! An S-curve whose contrast suits the scene's range, with highlights that fade to white.
    TONEMAP_FILMIC = 0,
    //! Reinhard's photographic curve, with a white point.
    TONEMAP_REINHARD = 1,
    //! Drago's adaptive logarithm, with a bias of 0.85.
    TONEMAP_DRAGO = 2,
    //! The filmic curve, after a guided filter has evened out the lighting. Keeps detail in the window and the room.
    TONEMAP_LOCAL = 3,
    /** Histogram equalisation of log luminance, in 1024 bins over the range that logLuminanceMinMax finds. A pixel's
    new luminance is the number of pixels in lower bins, over that number for the top bin; 0.5 in a constant image. */
    TONEMAP_HISTOGRAM = 4
};

//! How the result is encoded.
enum TransferFunction {
    TRANSFER_SRGB = 0,   //!< For displays and ordinary image files.
    TRANSFER_LINEAR = 1, //!< For further processing.
    TRANSFER_GAMMA = 2   //!< The power 1 / gamma.
};

//! The options of the functions in this group.
struct TonemapParams {
    TonemapOperator op = TONEMAP_FILMIC;       //!< The curve.
    TransferFunction transfer = TRANSFER_SRGB; //!< The encoding.
    double gamma = 2.2;                        //!< For TRANSFER_GAMMA.
    int depth = CV_8U;                         //!< CV_8U or CV_16U, filled to their maximum, or CV_32F, from 0 to 1.

    //! 0 to meter the image. Otherwise the factor that takes the scene's middle grey to 0.18. Not for
    //! TONEMAP_HISTOGRAM.
    double exposure = 0;
    //! In stops, from -64 to 64: positive is brighter.
    double bias = 0;
    //! Only their proportions matter, and none may be negative.
    Vec3f weights = bgrWeights();
};

/** @brief Turns a linear HDR image into a picture for display.

Metering ignores pixels that are not finite. Except for TONEMAP_HISTOGRAM, it also ignores black, the brightest
thousandth of the rest, and the unit of radiance. NaN comes out black and +inf white. Alpha is only clipped to 0..1.

@param src Linear grey, BGR or BGRA image: CV_32F, CV_16F, or CV_16U with 65535 as 1.
@param dst Image of the same size and channel count; 8-bit sRGB by default.
@param params The operator, the exposure and the form of the output.
@param mask Empty, or CV_8UC1 of the size of src. A pixel is not metered where it is 0, but is still drawn.
*/
CV_EXPORTS void tonemap(InputArray src, OutputArray dst, const TonemapParams& params = TonemapParams(),
                        InputArray mask = noArray());

/** @brief Meters as tonemap does, for tonemapMetered.

@param src One image, or a std::vector of them, which are metered as one scene.
@param metering One row of CV_32F, whose contents may change between releases. TONEMAP_HISTOGRAM has a form of its own.
@param params The operator and the weights.
@param mask Empty, or a mask for each image, in the same form. Any of them may be empty.
*/
CV_EXPORTS void meterExposure(InputArray src, OutputArray metering, const TonemapParams& params = TonemapParams(),
                              InputArray mask = noArray());

/** @brief As tonemap, with the result of meterExposure, so that tiles or stereo pairs show no seam.

TONEMAP_LOCAL still looks at each pixel's surroundings, so its tiles do not match at their borders.
*/
CV_EXPORTS void tonemapMetered(InputArray src, OutputArray dst, InputArray metering,
                               const TonemapParams& params = TonemapParams());

//! Tonemaps video, with an exposure that follows the scene smoothly. For one thread at a time.
class CV_EXPORTS Tonemapper {
public:
    virtual ~Tonemapper() = default;

    /** @brief As tonemap. The first frame is metered in full, and one with nothing to meter changes nothing.

    @param src The frame. Its size and type may change.
    @param dst The picture.
    @param seconds The time since the last frame.
    @param mask The pixels to meter.
    */
    virtual void process(InputArray src, OutputArray dst, double seconds, InputArray mask = noArray()) = 0;

    //! Makes the next frame a first one, as after a cut.
    virtual void reset() = 0;

    //! For the frames to come. The exposure carries over, unless it was fixed or only one of the two operators is
    //! TONEMAP_HISTOGRAM.
    virtual void setParams(const TonemapParams& params) = 0;
};

//! After a change of light, the exposure covers 63% of the way, in stops, every `adaptationSeconds`.
CV_EXPORTS Ptr<Tonemapper> createTonemapper(const TonemapParams& params = TonemapParams(),
                                            double adaptationSeconds = 0.5);

//! @}

} // namespace imgstats
} // namespace cv

#endif
