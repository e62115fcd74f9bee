#ifndef OPENCV_CUDAIMGSTATS_SORT_HPP
#define OPENCV_CUDAIMGSTATS_SORT_HPP

#include <opencv2/core/cuda.hpp>

#include "opencv2/imgstats/sort.hpp"

namespace cv {
namespace cuda {

//! @addtogroup cudaimgstats
//! @{

//! cv::imgstats::sortByKey on the GPU, with the same bits.
CV_EXPORTS void sortByKey(InputArray keys, InputArrayOfArrays values, OutputArray sortedKeys,
                          OutputArrayOfArrays sortedValues, int flags = SORT_ASCENDING,
                          Stream& stream = Stream::Null());

//! @overload
CV_EXPORTS void sortByKey(InputArray keys, InputArrayOfArrays values, OutputArray sortedKeys,
                          OutputArrayOfArrays sortedValues, Stream& stream);

//! @}

} // namespace cuda
} // namespace cv

#endif
