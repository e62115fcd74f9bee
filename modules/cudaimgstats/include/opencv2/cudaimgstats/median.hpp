#ifndef OPENCV_CUDAIMGSTATS_MEDIAN_HPP
#define OPENCV_CUDAIMGSTATS_MEDIAN_HPP

#include <opencv2/core/cuda.hpp>

#include "opencv2/imgstats/median.hpp"

namespace cv {
namespace cuda {

//! @addtogroup cudaimgstats
//! @{

//! cv::imgstats::nanMedian on the GPU, with equal results.
CV_EXPORTS void nanMedian(InputArrayOfArrays frames, OutputArray dst, Stream& stream = Stream::Null());

//! @}

} // namespace cuda
} // namespace cv

#endif
