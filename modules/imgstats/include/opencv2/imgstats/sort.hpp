#ifndef OPENCV_IMGSTATS_SORT_HPP
#define OPENCV_IMGSTATS_SORT_HPP

#include <limits>
#include <vector>

#include <opencv2/core.hpp>

namespace cv {
namespace imgstats {

/** @defgroup imgstats_sort Sorting
@ingroup imgstats

Every sort is stable and puts NaN last, in both directions. The two zeros are equal, and every key keeps its bits.
Keys have one channel of any depth.
@{ */

//! Beside cv::SortFlags: the whole array is one sequence, in row-major order.
constexpr int SORT_WHOLE = 2; // NOLINT(readability-identifier-naming): as OpenCV's flags
//! Beside cv::SortFlags: CV_32S keys are taken as unsigned, which OpenCV 4 has no depth for.
constexpr int SORT_UNSIGNED = 256; // NOLINT(readability-identifier-naming)

/** @brief Sorts each row, each column or the whole of an array, as cv::sort does.

@param src The keys. A whole array has fewer than 2^32.
@param dst Of the same size and type; may be src.
@param flags cv::SORT_EVERY_ROW, cv::SORT_EVERY_COLUMN or SORT_WHOLE, with cv::SORT_DESCENDING and SORT_UNSIGNED if
wanted.
*/
CV_EXPORTS void sort(InputArray src, OutputArray dst, int flags);

//! As sort, but dst is CV_32S and holds where each sorted key came from. A whole array has at most 2^31 elements.
CV_EXPORTS void sortIdx(InputArray src, OutputArray dst, int flags);

//! What an index picks from an array.
enum Records {
    RECORDS_ELEMENTS = 0,      //!< Elements, counted in row-major order.
    RECORDS_ROWS = 1,          //!< Whole rows, such as descriptors.
    RECORDS_COLUMNS = 2,       //!< Whole columns, such as the keypoints of cv::cuda::ORB.
    RECORDS_WITHIN_ROWS = 3,   //!< An element of the index's own row. For gather only.
    RECORDS_WITHIN_COLUMNS = 4 //!< An element of the index's own column. For gather only.
};

//! The options of sortByKey. Flags alone convert to this.
struct SortParams {
    //! With these flags and no records.
    SortParams(int sortFlags = SORT_ASCENDING) : flags(sortFlags) {}

    int flags; //!< cv::SORT_ASCENDING or cv::SORT_DESCENDING, with SORT_UNSIGNED if wanted.
    /** Empty, or the records of each value array. If empty they are its elements, its rows or its columns, whichever
    are as many as the keys. A square matrix is then refused, so give these wherever one can occur. */
    std::vector<Records> records;
};

/** @brief Sorts an array of keys and reorders other arrays with it. Each output has the size and type of its input.

@param keys One sequence in row-major order, of fewer than 2^32.
@param values A std::vector of any number of arrays, each of any type and with a record for each key.
@param sortedKeys The keys in order; may be keys itself, or noArray().
@param sortedValues A std::vector that receives the reordered arrays; may be values itself.
@param params The direction and the records.
*/
CV_EXPORTS void sortByKey(InputArray keys, InputArrayOfArrays values, OutputArray sortedKeys,
                          OutputArrayOfArrays sortedValues, const SortParams& params = SortParams());

/** @brief Picks records by their indices. An index with no record, such as -1, gives NaN, or 0 in an integer array.

| records | indices | dst |
|---|---|---|
| RECORDS_ELEMENTS | Any size | The size of indices |
| RECORDS_ROWS, RECORDS_COLUMNS | Any size, taken in row-major order | A row or a column for each |
| RECORDS_WITHIN_ROWS | The rows of src | The size of indices |
| RECORDS_WITHIN_COLUMNS | The columns of src | The size of indices |

@param src Of any type.
@param indices CV_32SC1.
@param dst Of the type of src; may be src.
@param records What an index picks.
*/
CV_EXPORTS void gather(InputArray src, InputArray indices, OutputArray dst, Records records);

//! The options of topK.
struct TopKParams {
    bool smallest = false;     //!< Instead of the largest.
    bool whole = false;        //!< Of the whole array, in row-major order, instead of each row.
    bool unsignedKeys = false; //!< As SORT_UNSIGNED.
    //! If set, only values of at least this count, or for the smallest, of at most this. It is rounded to
    //! a floating depth first, so 0.7 admits 0.7F.
    double threshold = std::numeric_limits<double>::quiet_NaN();
};

/** @brief Finds the k largest or smallest values, best first. Ties go to the lowest index, and NaN is skipped.

Where fewer than k count, the rest of the row has the index -1 and the value NaN, or 0 in an integer array.

@param src One channel of any depth. A whole array has fewer than 2^31 elements.
@param values Of the type of src, with k columns and a row for each row searched. May be noArray().
@param indices CV_32S, of that size. May be noArray().
@param k At least 1.
@param params The options.
@param mask Empty, or CV_8UC1 of the size of src. An element is left out where it is 0.
@param count If wanted, a column of CV_32S: how many were found in each row.
*/
CV_EXPORTS void topK(InputArray src, OutputArray values, OutputArray indices, int k,
                     const TopKParams& params = TopKParams(), InputArray mask = noArray(),
                     OutputArray count = noArray());

//! @}

} // namespace imgstats
} // namespace cv

#endif
