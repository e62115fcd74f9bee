#ifndef OPENCV_CUDAIMGSTATS_SORT_HPP
#define OPENCV_CUDAIMGSTATS_SORT_HPP

#include <opencv2/core/cuda.hpp>

#include "opencv2/imgstats/sort.hpp"

namespace cv {
namespace cuda {

/** @defgroup cudaimgstats_sort Sorting
@ingroup cudaimgstats

These give the same bits as the CPU twin.
@{ */

//! cv::imgstats::sort on the GPU.
CV_EXPORTS void sort(InputArray src, OutputArray dst, int flags, Stream& stream = Stream::Null());

//! cv::imgstats::sortIdx on the GPU.
CV_EXPORTS void sortIdx(InputArray src, OutputArray dst, int flags, Stream& stream = Stream::Null());

//! cv::imgstats::sortByKey on the GPU.
CV_EXPORTS void sortByKey(InputArray keys, InputArrayOfArrays values, OutputArray sortedKeys,
                          OutputArrayOfArrays sortedValues, const imgstats::SortParams& params,
                          Stream& stream = Stream::Null());

//! @overload
inline void sortByKey(InputArray keys, InputArrayOfArrays values, OutputArray sortedKeys,
                      OutputArrayOfArrays sortedValues, Stream& stream = Stream::Null())
{
    sortByKey(keys, values, sortedKeys, sortedValues, imgstats::SortParams(), stream);
}

//! cv::imgstats::gather on the GPU.
CV_EXPORTS void gather(InputArray src, InputArray indices, OutputArray dst, imgstats::Records records,
                       Stream& stream = Stream::Null());

//! cv::imgstats::topK on the GPU. The count stays on the device.
CV_EXPORTS void topK(InputArray src, OutputArray values, OutputArray indices, int k, const imgstats::TopKParams& params,
                     InputArray mask = noArray(), OutputArray count = noArray(), Stream& stream = Stream::Null());

//! @overload
inline void topK(InputArray src, OutputArray values, OutputArray indices, int k, Stream& stream = Stream::Null())
{
    topK(src, values, indices, k, imgstats::TopKParams(), noArray(), noArray(), stream);
}

//! @}

} // namespace cuda
} // namespace cv

#endif
