#ifndef OPENCV_CUDAIMGSTATS_TONEMAP_HPP
#define OPENCV_CUDAIMGSTATS_TONEMAP_HPP

#include <opencv2/core/cuda.hpp>

#include "opencv2/imgstats/tonemap.hpp"

namespace cv {
namespace cuda {

//! @addtogroup cudaimgstats
//! @{

/** @brief cv::imgstats::tonemap on the GPU, with no host round trip.

The same bits on every run. A pixel within rounding of the edge of a bin may fall on the other side than on the CPU.
*/
CV_EXPORTS void tonemap(InputArray src, OutputArray dst, const imgstats::TonemapParams& params,
                        Stream& stream = Stream::Null());

//! @overload
CV_EXPORTS void tonemap(InputArray src, OutputArray dst, Stream& stream = Stream::Null());

//! @}

} // namespace cuda
} // namespace cv

#endif
