#ifndef OPENCV_IMGSTATS_SORT_HPP
#define OPENCV_IMGSTATS_SORT_HPP

#include <opencv2/core.hpp>

namespace cv {
namespace imgstats {

//! @addtogroup imgstats
//! @{

/** @brief Sorts an array of keys and reorders other arrays with it.

Each array is one sequence in row-major order, and each output has the size and type of its input. The sort is stable
and puts NaN last, in both directions. The two zeros are equal, and every key keeps its bits.

@param keys One channel of any depth, fewer than 2^32 elements.
@param values A std::vector of any number of arrays, each of any type and with as many elements as keys.
@param sortedKeys The keys in order; may be keys itself.
@param sortedValues A std::vector that receives the reordered arrays; may be values itself.
@param flags cv::SORT_ASCENDING or cv::SORT_DESCENDING.
*/
CV_EXPORTS void sortByKey(InputArray keys, InputArrayOfArrays values, OutputArray sortedKeys,
                          OutputArrayOfArrays sortedValues, int flags = SORT_ASCENDING);

//! @}

} // namespace imgstats
} // namespace cv

#endif
