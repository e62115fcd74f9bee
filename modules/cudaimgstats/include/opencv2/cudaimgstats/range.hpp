#ifndef OPENCV_CUDAIMGSTATS_RANGE_HPP
#define OPENCV_CUDAIMGSTATS_RANGE_HPP

#include <opencv2/core/cuda.hpp>

#include "opencv2/imgstats/range.hpp"

namespace cv {
namespace cuda {

//! @addtogroup cudaimgstats
//! @{

//! cv::imgstats::nanMinMax on the GPU. Waits for the result.
CV_EXPORTS void nanMinMax(InputArray src, double* minVal, double* maxVal, Stream& stream = Stream::Null());

//! As nanMinMax, but without waiting: dst is a 1x2 CV_64FC1 array of the minimum and the maximum.
CV_EXPORTS void findNanMinMax(InputArray src, OutputArray dst, Stream& stream = Stream::Null());

//! cv::imgstats::logLuminanceMinMax on the GPU, to within 1e-5. Waits for the result.
CV_EXPORTS void logLuminanceMinMax(InputArray src, double* minVal, double* maxVal, Stream& stream = Stream::Null());

//! As logLuminanceMinMax, but without waiting: dst is a 1x2 CV_64FC1 array of the minimum and the maximum.
CV_EXPORTS void findLogLuminanceMinMax(InputArray src, OutputArray dst, Stream& stream = Stream::Null());

//! @}

} // namespace cuda
} // namespace cv

#endif
