#ifndef OPENCV_IMGSTATS_POOL_HPP
#define OPENCV_IMGSTATS_POOL_HPP

#include <limits>

#include <opencv2/core.hpp>

#include "opencv2/imgstats/median.hpp"

namespace cv {
namespace imgstats {

/** @defgroup imgstats_pool Pooling
@ingroup imgstats
@{ */

//! A statistic of each segment or cell. Missing samples are skipped, channel by channel.
enum PoolOp {
    POOL_MAX = 0,      //!< Exact, in the depth of the input.
    POOL_MIN = 1,      //!< Likewise.
    POOL_MEDIAN = 2,   //!< Likewise, as nanMedian defines it.
    POOL_SUM = 3,      //!< Added in double precision. CV_32F for half or float input, otherwise CV_64F. 0 if empty.
    POOL_MEAN = 4,     //!< CV_32F, or CV_64F for such input.
    POOL_VARIANCE = 5, //!< Of the population, in the depth of the mean. NaN if a sample is infinite.
    POOL_COUNT = 6,    //!< CV_32S: the number of valid samples.
    POOL_ARGMAX = 7,   //!< CV_32S: the first pixel or point with the maximum, counted in row-major order. -1 if empty.
    POOL_ARGMIN = 8    //!< Likewise for the minimum.
};

//! How features of another resolution are read at the centre of a pixel of the label map.
enum FeatureSampling {
    SAMPLE_BILINEAR = 0, //!< As INTER_LINEAR, or PyTorch's "bilinear" without aligned corners.
    SAMPLE_NEAREST = 1   //!< As PyTorch's "nearest-exact".
};

/** As a number of segments: the highest label plus one. That may be at most 65536, or one more than the pixels of a
map; relabel makes sparser labels dense. */
constexpr int INFER_SEGMENTS = -1; // NOLINT(readability-identifier-naming): as OpenCV's constants

//! The options of the functions in this group.
struct PoolParams {
    //! This label is left out, as negative ones always are. Its row is then empty.
    int ignoreLabel = -1;
    //! A sample equal to this is missing, as NaN always is. It must fit the input's depth.
    double noData = std::numeric_limits<double>::quiet_NaN();
    //! The maximum, minimum, median, mean and variance of nothing, and what the unpools paint where nothing belongs.
    //! It is rounded as by saturate_cast, and NaN is 0 in an integer output.
    double emptyValue = std::numeric_limits<double>::quiet_NaN();
    //! If set, the depth of every result but counts and indices.
    int depth = -1;
    QuantileRule rule = QUANTILE_LINEAR;        //!< For the median of an even count.
    FeatureSampling sampling = SAMPLE_BILINEAR; //!< For features of another resolution.

    //! A point is in the cell floor((point - origin) / cellSize), worked out in double precision.
    Point2d origin = Point2d(0, 0);
    //! See origin.
    Size2d cellSize = Size2d(1, 1);
};

//! More statistics from the same call. Assign a named array to each one wanted, as in `outputs.argmax = where;`.
template <class Array>
struct PoolOutputsOf {
    Array max{};      //!< As POOL_MAX.
    Array min{};      //!< As POOL_MIN.
    Array median{};   //!< As POOL_MEDIAN.
    Array sum{};      //!< As POOL_SUM.
    Array mean{};     //!< As POOL_MEAN.
    Array variance{}; //!< As POOL_VARIANCE.
    Array count{};    //!< As POOL_COUNT.
    Array argmax{};   //!< As POOL_ARGMAX.
    Array argmin{};   //!< As POOL_ARGMIN.
};

//! For the functions that take an OutputArray.
using PoolOutputs = PoolOutputsOf<_OutputArray>;

/** @brief Pools the pixels of each segment of a label map.

@param src Either an image of the size of labels, of any depth and channel count; or N x C x h x w features of one
channel and any resolution, for N label maps. Features are sampled inside the pooling, in single precision.
@param labels CV_8UC1, CV_16UC1 or CV_32SC1: one map, or N x H x W. Labels outside 0..numSegments-1 are left out. A map
has fewer than 2^32 pixels, or 2^31 for a count, an index or a median.
@param table One channel, a row per segment and a column per channel of src. N x numSegments x C for features or N maps.
@param numSegments At least 1, or INFER_SEGMENTS.
@param op The statistic.
@param params The options.
@param mask Empty, or CV_8UC1 of the size of labels. A pixel is left out where it is 0.
@param outputs More statistics. All but the median come from one read of src.
*/
CV_EXPORTS void segmentPool(InputArray src, InputArray labels, OutputArray table, int numSegments, PoolOp op,
                            const PoolParams& params = PoolParams(), InputArray mask = noArray(),
                            const PoolOutputs& outputs = PoolOutputs());

/** @brief Paints each pixel with its segment's row of a table.

@param table One channel of any depth, a row per segment, and at most CV_CN_MAX columns.
@param labels CV_8UC1, CV_16UC1 or CV_32SC1.
@param dst Image of the size of labels and the depth of table, with a channel per column.
@param params The label to ignore, and the value for it and for labels that have no row.
*/
CV_EXPORTS void segmentUnpool(InputArray table, InputArray labels, OutputArray dst,
                              const PoolParams& params = PoolParams());

/** @brief Pools points into the cells of a grid. Points outside it are left out.

Coordinates are CV_32S, CV_32F or CV_64F. The arrays have one of three forms:
- **Planes.** values has one channel and a column per point, and coords two channels (x, y) and as many columns. Each
  row of values is pooled by row `row % coords.rows` into a plane of its own, and dst has the planes one below the
other. A B x C x N tensor, held as B*C rows, thus takes C rows shared by the batch, one row shared by all, or B*C rows.
- **A tensor.** values is B x C x N, coords is [B or 1] x [C or 1] x N of two channels, and dst is B x C x H x W.
- **A cloud.** Each element of coords is a point whose first two channels are x and y, or each row if coords has one
  channel. values has an element or a row for each, and may be coords itself. dst is one image, with a channel for each
  value of a point. Two-channel coordinates are a cloud only if values has several channels.

@param values Any depth. If there are no points, every cell is empty.
@param coords The points. One row or cloud has fewer than 2^32, or 2^31 for a count, an index or a median.
@param dst The statistic of each cell.
@param gridSize The size of one plane, with fewer than 2^31 - 2 cells.
@param op The statistic.
@param params The options, with the origin and the size of a cell.
@param mask Empty, or CV_8UC1 with an element for each of coords. A point is left out where it is 0.
@param outputs More statistics. All but the median come from one read of values.
*/
CV_EXPORTS void gridPool(InputArray values, InputArray coords, OutputArray dst, Size gridSize, PoolOp op,
                         const PoolParams& params = PoolParams(), InputArray mask = noArray(),
                         const PoolOutputs& outputs = PoolOutputs());

/** @brief Gives each point the value of its cell.

@param grid As the dst of gridPool, of any depth.
@param coords As for gridPool.
@param values As for gridPool, in the depth of grid.
@param gridSize The size of one plane.
@param params The origin, the size of a cell, and the value for points outside the grid.
*/
CV_EXPORTS void gridUnpool(InputArray grid, InputArray coords, OutputArray values, Size gridSize,
                           const PoolParams& params = PoolParams());

//! Labels or points, taken once, by which many arrays can be pooled. Many threads may pool by one plan.
class CV_EXPORTS PoolPlan {
public:
    virtual ~PoolPlan() = default;

    //! As segmentPool or gridPool with the arguments that the plan was made from.
    virtual void pool(InputArray src, OutputArray dst, PoolOp op, const PoolOutputs& outputs = PoolOutputs()) const = 0;

    //! Takes other labels or coordinates of the same size, and keeps the number of segments and the options.
    virtual void update(InputArray labelsOrCoords, InputArray mask = noArray()) = 0;
};

//! A plan for segmentPool. It keeps a copy of what it needs.
CV_EXPORTS Ptr<PoolPlan> createPoolPlan(InputArray labels, int numSegments, const PoolParams& params = PoolParams(),
                                        InputArray mask = noArray());

//! A plan for gridPool.
CV_EXPORTS Ptr<PoolPlan> createPoolPlan(InputArray coords, Size gridSize, const PoolParams& params = PoolParams(),
                                        InputArray mask = noArray());

//! @}

} // namespace imgstats
} // namespace cv

#endif
