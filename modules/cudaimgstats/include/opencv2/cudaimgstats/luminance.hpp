#ifndef OPENCV_CUDAIMGSTATS_LUMINANCE_HPP
#define OPENCV_CUDAIMGSTATS_LUMINANCE_HPP

#include <opencv2/core/cuda.hpp>

#include "opencv2/imgstats/luminance.hpp"

namespace cv {
namespace cuda {

/** @defgroup cudaimgstats_luminance Log luminance
@ingroup cudaimgstats

These agree with the CPU twin to within 1e-5, and give the same bits on every run.
@{ */

//! cv::imgstats::logLuminanceMinMax on the GPU. Waits for the result.
CV_EXPORTS void logLuminanceMinMax(InputArray src, double* minVal, double* maxVal,
                                   const imgstats::LuminanceParams& params, InputArray mask = noArray(),
                                   Stream& stream = Stream::Null());

//! @overload
inline void logLuminanceMinMax(InputArray src, double* minVal, double* maxVal, Stream& stream = Stream::Null())
{
    logLuminanceMinMax(src, minVal, maxVal, imgstats::LuminanceParams(), noArray(), stream);
}

//! cv::imgstats::findLogLuminanceMinMax on the GPU, without waiting.
CV_EXPORTS void findLogLuminanceMinMax(InputArray src, OutputArray dst, const imgstats::LuminanceParams& params,
                                       InputArray mask = noArray(), Stream& stream = Stream::Null());

//! @overload
inline void findLogLuminanceMinMax(InputArray src, OutputArray dst, Stream& stream = Stream::Null())
{
    findLogLuminanceMinMax(src, dst, imgstats::LuminanceParams(), noArray(), stream);
}

//! cv::imgstats::logLuminanceMean on the GPU. Waits for the result.
CV_EXPORTS double logLuminanceMean(InputArray src, const imgstats::LuminanceParams& params, InputArray mask = noArray(),
                                   Stream& stream = Stream::Null());

//! @overload
inline double logLuminanceMean(InputArray src, Stream& stream = Stream::Null())
{
    return logLuminanceMean(src, imgstats::LuminanceParams(), noArray(), stream);
}

//! cv::imgstats::findLogLuminanceMean on the GPU, without waiting.
CV_EXPORTS void findLogLuminanceMean(InputArray src, OutputArray dst, const imgstats::LuminanceParams& params,
                                     InputArray mask = noArray(), Stream& stream = Stream::Null());

//! @overload
inline void findLogLuminanceMean(InputArray src, OutputArray dst, Stream& stream = Stream::Null())
{
    findLogLuminanceMean(src, dst, imgstats::LuminanceParams(), noArray(), stream);
}

//! cv::imgstats::logLuminanceHistogram on the GPU, without waiting.
CV_EXPORTS void logLuminanceHistogram(InputArray src, OutputArray hist, int bins,
                                      const imgstats::LuminanceParams& params, InputArray mask = noArray(),
                                      Stream& stream = Stream::Null());

//! @overload
inline void logLuminanceHistogram(InputArray src, OutputArray hist, int bins, Stream& stream = Stream::Null())
{
    logLuminanceHistogram(src, hist, bins, imgstats::LuminanceParams(), noArray(), stream);
}

//! cv::imgstats::logLuminancePercentiles on the GPU, without waiting.
CV_EXPORTS void logLuminancePercentiles(InputArray src, OutputArray dst, const std::vector<double>& percents,
                                        const imgstats::LuminanceParams& params, InputArray mask = noArray(),
                                        Stream& stream = Stream::Null());

//! @overload
inline void logLuminancePercentiles(InputArray src, OutputArray dst, const std::vector<double>& percents,
                                    Stream& stream = Stream::Null())
{
    logLuminancePercentiles(src, dst, percents, imgstats::LuminanceParams(), noArray(), stream);
}

//! @}

} // namespace cuda
} // namespace cv

#endif
