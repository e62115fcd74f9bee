#ifndef OPENCV_CUDAIMGSTATS_RANGE_HPP
#define OPENCV_CUDAIMGSTATS_RANGE_HPP

#include <opencv2/core/cuda.hpp>

#include "opencv2/imgstats/range.hpp"

namespace cv {
namespace cuda {

/** @defgroup cudaimgstats_range Ranges
@ingroup cudaimgstats
@{ */

//! cv::imgstats::nanMinMax on the GPU. Waits for the result.
CV_EXPORTS void nanMinMax(InputArray src, double* minVal, double* maxVal, const imgstats::RangeParams& params,
                          InputArray mask = noArray(), int64* count = nullptr, Stream& stream = Stream::Null());

//! @overload
inline void nanMinMax(InputArray src, double* minVal, double* maxVal, Stream& stream = Stream::Null())
{
    nanMinMax(src, minVal, maxVal, imgstats::RangeParams(), noArray(), nullptr, stream);
}

//! cv::imgstats::nanMinMaxLoc on the GPU. Waits for the result.
CV_EXPORTS void nanMinMaxLoc(InputArray src, double* minVal, double* maxVal, Point* minLoc, Point* maxLoc,
                             const imgstats::RangeParams& params, InputArray mask = noArray(), int64* count = nullptr,
                             Stream& stream = Stream::Null());

//! @overload
inline void nanMinMaxLoc(InputArray src, double* minVal, double* maxVal, Point* minLoc, Point* maxLoc,
                         Stream& stream = Stream::Null())
{
    nanMinMaxLoc(src, minVal, maxVal, minLoc, maxLoc, imgstats::RangeParams(), noArray(), nullptr, stream);
}

//! cv::imgstats::findNanMinMax on the GPU, without waiting. One launch reads all images.
CV_EXPORTS void findNanMinMax(InputArray src, OutputArray dst, const imgstats::RangeParams& params,
                              InputArray mask = noArray(),
                              const imgstats::RangeOutputs& outputs = imgstats::RangeOutputs(),
                              Stream& stream = Stream::Null());

//! @overload
inline void findNanMinMax(InputArray src, OutputArray dst, Stream& stream = Stream::Null())
{
    findNanMinMax(src, dst, imgstats::RangeParams(), noArray(), imgstats::RangeOutputs(), stream);
}

//! @}

} // namespace cuda
} // namespace cv

#endif
