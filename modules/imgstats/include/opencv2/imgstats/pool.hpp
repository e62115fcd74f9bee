#ifndef OPENCV_IMGSTATS_POOL_HPP
#define OPENCV_IMGSTATS_POOL_HPP

#include <opencv2/core.hpp>

namespace cv {
namespace imgstats {

//! @addtogroup imgstats
//! @{

//! The statistic to take of each segment or cell. NaN samples are skipped, channel by channel.
enum PoolOp {
    POOL_MAX = 0, //!< Exact, in the depth of the input. NaN where nothing fell, or 0 in an integer depth.
    POOL_MEAN = 1 //!< CV_32F, summed in double precision. NaN where nothing fell.
};

/** @brief Pools the pixels of each segment of a label map.

@param src Image of any depth but CV_64F, with any channel count and fewer than 2^32 pixels.
@param labels CV_8UC1, CV_16UC1 or CV_32SC1, of the same size. Labels outside 0..numSegments-1 are left out.
@param table One channel, a row per segment and a column per channel of src.
@param numSegments The number of rows of the table, at least 1.
@param op The statistic.
*/
CV_EXPORTS void segmentPool(InputArray src, InputArray labels, OutputArray table, int numSegments, PoolOp op);

/** @brief Paints each pixel with its segment's row of a table.

@param table One channel of any depth, a row per segment, and at most CV_CN_MAX columns.
@param labels CV_8UC1, CV_16UC1 or CV_32SC1. A label with no row gives NaN, or 0 in an integer depth.
@param dst Image of the size of labels and the depth of table, with a channel per column.
*/
CV_EXPORTS void segmentUnpool(InputArray table, InputArray labels, OutputArray dst);

/** @brief Pools points into the cells of a grid.

Each row of values is pooled into a plane of its own, by row `row % coords.rows` of coords. For a B x C x N tensor, held
as B*C rows, coords thus has C rows shared by the batch, one row shared by all, or B*C rows.

@param values One channel of any depth but CV_64F, a column per point. If it is empty, so is every cell.
@param coords CV_32SC2 cells (x, y), a column per point. Points outside the grid are left out.
@param dst The planes one below the other: `values.rows * gridSize.height` rows by `gridSize.width`.
@param gridSize The size of one plane, at most 2^31 - 1 cells.
@param op The statistic.
*/
CV_EXPORTS void gridPool(InputArray values, InputArray coords, OutputArray dst, Size gridSize, PoolOp op);

//! @}

} // namespace imgstats
} // namespace cv

#endif
