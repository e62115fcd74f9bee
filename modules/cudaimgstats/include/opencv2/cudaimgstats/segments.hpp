#ifndef OPENCV_CUDAIMGSTATS_SEGMENTS_HPP
#define OPENCV_CUDAIMGSTATS_SEGMENTS_HPP

#include <opencv2/core/cuda.hpp>

#include "opencv2/imgstats/segments.hpp"

namespace cv {
namespace cuda {

/** @defgroup cudaimgstats_segments Segments
@ingroup cudaimgstats

Every function here gives the same result on every run, and an equal one to its CPU twin. A count that goes to a
GpuMat stays on the device; one that goes to a Mat makes the call wait.
@{ */

//! cv::imgstats::segmentStats on the GPU.
CV_EXPORTS void segmentStats(InputArray labels, OutputArray stats, OutputArray centroids, int numSegments,
                             const imgstats::PoolParams& params, InputArray mask = noArray(),
                             Stream& stream = Stream::Null());

//! @overload
inline void segmentStats(InputArray labels, OutputArray stats, OutputArray centroids, int numSegments,
                         Stream& stream = Stream::Null())
{
    segmentStats(labels, stats, centroids, numSegments, imgstats::PoolParams(), noArray(), stream);
}

//! cv::imgstats::relabel on the GPU.
CV_EXPORTS void relabel(InputArray labels, OutputArray dst, OutputArray count, Stream& stream = Stream::Null());

//! @overload
inline void relabel(InputArray labels, OutputArray dst, Stream& stream = Stream::Null())
{
    relabel(labels, dst, noArray(), stream);
}

//! cv::imgstats::slic on the GPU. Pool by maxSegments to go on without knowing the count.
CV_EXPORTS void slic(InputArray src, OutputArray labels, int maxSegments, const imgstats::SlicParams& params,
                     OutputArray count = noArray(), Stream& stream = Stream::Null());

//! @overload
inline void slic(InputArray src, OutputArray labels, int maxSegments, Stream& stream = Stream::Null())
{
    slic(src, labels, maxSegments, imgstats::SlicParams(), noArray(), stream);
}

//! @}

} // namespace cuda
} // namespace cv

#endif
