#ifndef OPENCV_CUDAIMGSTATS_POOL_HPP
#define OPENCV_CUDAIMGSTATS_POOL_HPP

#include <opencv2/core/cuda.hpp>

#include "opencv2/imgstats/pool.hpp"

namespace cv {
namespace cuda {

//! @addtogroup cudaimgstats
//! @{

/** @brief cv::imgstats::segmentPool on the GPU.

Maxima, and means of 8- and 16-bit integers, are the same bits on every run. Other means are summed in double precision
in no fixed order, so their rounding can differ.
*/
CV_EXPORTS void segmentPool(InputArray src, InputArray labels, OutputArray table, int numSegments, imgstats::PoolOp op,
                            Stream& stream = Stream::Null());

//! cv::imgstats::segmentUnpool on the GPU.
CV_EXPORTS void segmentUnpool(InputArray table, InputArray labels, OutputArray dst, Stream& stream = Stream::Null());

//! cv::imgstats::gridPool on the GPU, as reproducible as segmentPool.
CV_EXPORTS void gridPool(InputArray values, InputArray coords, OutputArray dst, Size gridSize, imgstats::PoolOp op,
                         Stream& stream = Stream::Null());

//! @}

} // namespace cuda
} // namespace cv

#endif
