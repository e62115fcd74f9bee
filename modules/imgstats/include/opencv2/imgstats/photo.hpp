#ifndef OPENCV_IMGSTATS_PHOTO_HPP
#define OPENCV_IMGSTATS_PHOTO_HPP

#include <opencv2/photo.hpp>

namespace cv {
namespace imgstats {

/** @defgroup imgstats_photo Drop-ins for the photo module
@ingroup imgstats

These stand in for the functions of the same names in OpenCV's photo module, with its parameters, its FileStorage
form and its picture, for which they weigh channel 0 as red.

The tonemappers take any image that tonemap does, and give CV_32F from 0 to 1. Pixels that are not finite are left
out of the statistics: NaN comes out black and +inf white. An object does not change in process, so threads may share
it.
@{ */

//! As cv::createTonemap. `gamma` is positive, here and below.
CV_EXPORTS Ptr<Tonemap> createTonemap(float gamma = 1.0F);

//! As cv::createTonemapDrago. `saturation` is not negative, and `bias` is positive.
CV_EXPORTS Ptr<TonemapDrago> createTonemapDrago(float gamma = 1.0F, float saturation = 1.0F, float bias = 0.85F);

//! As cv::createTonemapReinhard. Both adaptations are from 0 to 1.
CV_EXPORTS Ptr<TonemapReinhard> createTonemapReinhard(float gamma = 1.0F, float intensity = 0.0F,
                                                      float lightAdaptation = 1.0F, float colorAdaptation = 0.0F);

//! As cv::createTonemapMantiuk, by the exact solution of its equations. `scale` and `saturation` are not negative.
CV_EXPORTS Ptr<TonemapMantiuk> createTonemapMantiuk(float gamma = 1.0F, float scale = 0.7F, float saturation = 1.0F);

/** @brief As cv::createMergeDebevec.

It takes 1 to 128 exposures of one or three channels: CV_8U, CV_16U, or CV_32F from 0 to 1, where a pixel with a NaN is
left out. The times are positive floats or doubles. A response is CV_32F with the exposures' channels, and 256 elements
for CV_8U or else 65536.
*/
CV_EXPORTS Ptr<MergeDebevec> createMergeDebevec();

//! @}

} // namespace imgstats
} // namespace cv

#endif
