#ifndef OPENCV_CUDAIMGSTATS_POOL_HPP
#define OPENCV_CUDAIMGSTATS_POOL_HPP

#include <opencv2/core/cuda.hpp>

#include "opencv2/imgstats/pool.hpp"

namespace cv {
namespace cuda {

/** @defgroup cudaimgstats_pool Pooling
@ingroup cudaimgstats

Without a PoolPlan, the order of additions varies, so the last bit of a sum, a mean or a variance may differ from run
to run. Sums and means of integers are exact while the sum is below 2^53, and all other statistics always are: those
are reproducible, and equal to the CPU twin's. With a plan every result is reproducible.

A call with INFER_SEGMENTS waits for its stream, and so cannot be captured in a graph.
@{ */

//! More statistics from a call on tensors. Point each one wanted at an array.
using TensorPoolOutputs = imgstats::PoolOutputsOf<GpuMatND*>;

//! cv::imgstats::segmentPool on the GPU.
CV_EXPORTS void segmentPool(InputArray src, InputArray labels, OutputArray table, int numSegments, imgstats::PoolOp op,
                            const imgstats::PoolParams& params, InputArray mask = noArray(),
                            const imgstats::PoolOutputs& outputs = imgstats::PoolOutputs(),
                            Stream& stream = Stream::Null());

//! @overload
inline void segmentPool(InputArray src, InputArray labels, OutputArray table, int numSegments, imgstats::PoolOp op,
                        Stream& stream = Stream::Null())
{
    segmentPool(src, labels, table, numSegments, op, imgstats::PoolParams(), noArray(), imgstats::PoolOutputs(),
                stream);
}

//! Of N x C x h x w features, by N x H x W labels.
CV_EXPORTS void segmentPool(const GpuMatND& src, const GpuMatND& labels, GpuMatND& table, int numSegments,
                            imgstats::PoolOp op, const imgstats::PoolParams& params, const GpuMatND& mask = GpuMatND(),
                            const TensorPoolOutputs& outputs = TensorPoolOutputs(), Stream& stream = Stream::Null());

//! @overload
inline void segmentPool(const GpuMatND& src, const GpuMatND& labels, GpuMatND& table, int numSegments,
                        imgstats::PoolOp op, Stream& stream = Stream::Null())
{
    segmentPool(src, labels, table, numSegments, op, imgstats::PoolParams(), GpuMatND(), TensorPoolOutputs(), stream);
}

//! Of 1 x C x h x w features, by one label image, such as slic gives.
CV_EXPORTS void segmentPool(const GpuMatND& src, const GpuMat& labels, GpuMatND& table, int numSegments,
                            imgstats::PoolOp op, const imgstats::PoolParams& params, const GpuMat& mask = GpuMat(),
                            const TensorPoolOutputs& outputs = TensorPoolOutputs(), Stream& stream = Stream::Null());

//! @overload
inline void segmentPool(const GpuMatND& src, const GpuMat& labels, GpuMatND& table, int numSegments,
                        imgstats::PoolOp op, Stream& stream = Stream::Null())
{
    segmentPool(src, labels, table, numSegments, op, imgstats::PoolParams(), GpuMat(), TensorPoolOutputs(), stream);
}

//! cv::imgstats::segmentUnpool on the GPU.
CV_EXPORTS void segmentUnpool(InputArray table, InputArray labels, OutputArray dst, const imgstats::PoolParams& params,
                              Stream& stream = Stream::Null());

//! @overload
inline void segmentUnpool(InputArray table, InputArray labels, OutputArray dst, Stream& stream = Stream::Null())
{
    segmentUnpool(table, labels, dst, imgstats::PoolParams(), stream);
}

//! cv::imgstats::gridPool on the GPU.
CV_EXPORTS void gridPool(InputArray values, InputArray coords, OutputArray dst, Size gridSize, imgstats::PoolOp op,
                         const imgstats::PoolParams& params, InputArray mask = noArray(),
                         const imgstats::PoolOutputs& outputs = imgstats::PoolOutputs(),
                         Stream& stream = Stream::Null());

//! @overload
inline void gridPool(InputArray values, InputArray coords, OutputArray dst, Size gridSize, imgstats::PoolOp op,
                     Stream& stream = Stream::Null())
{
    gridPool(values, coords, dst, gridSize, op, imgstats::PoolParams(), noArray(), imgstats::PoolOutputs(), stream);
}

//! Of a B x C x N tensor, into B x C x H x W.
CV_EXPORTS void gridPool(const GpuMatND& values, const GpuMatND& coords, GpuMatND& dst, Size gridSize,
                         imgstats::PoolOp op, const imgstats::PoolParams& params, const GpuMatND& mask = GpuMatND(),
                         const TensorPoolOutputs& outputs = TensorPoolOutputs(), Stream& stream = Stream::Null());

//! @overload
inline void gridPool(const GpuMatND& values, const GpuMatND& coords, GpuMatND& dst, Size gridSize, imgstats::PoolOp op,
                     Stream& stream = Stream::Null())
{
    gridPool(values, coords, dst, gridSize, op, imgstats::PoolParams(), GpuMatND(), TensorPoolOutputs(), stream);
}

//! cv::imgstats::gridUnpool on the GPU.
CV_EXPORTS void gridUnpool(InputArray grid, InputArray coords, OutputArray values, Size gridSize,
                           const imgstats::PoolParams& params, Stream& stream = Stream::Null());

//! @overload
inline void gridUnpool(InputArray grid, InputArray coords, OutputArray values, Size gridSize,
                       Stream& stream = Stream::Null())
{
    gridUnpool(grid, coords, values, gridSize, imgstats::PoolParams(), stream);
}

//! Of a B x C x H x W tensor, into B x C x N.
CV_EXPORTS void gridUnpool(const GpuMatND& grid, const GpuMatND& coords, GpuMatND& values, Size gridSize,
                           const imgstats::PoolParams& params, Stream& stream = Stream::Null());

//! @overload
inline void gridUnpool(const GpuMatND& grid, const GpuMatND& coords, GpuMatND& values, Size gridSize,
                       Stream& stream = Stream::Null())
{
    gridUnpool(grid, coords, values, gridSize, imgstats::PoolParams(), stream);
}

/** @brief cv::imgstats::PoolPlan on the GPU: the points, sorted by segment once.

It holds 12 bytes a point and 4 a segment, for fewer than 2^31 of each in all its maps. Many streams may pool by one
plan, once the stream that made or updated it has got that far. An update allocates nothing, and can be captured.
*/
class CV_EXPORTS PoolPlan {
public:
    virtual ~PoolPlan() = default;

    //! As cv::imgstats::PoolPlan::pool.
    virtual void pool(InputArray src, OutputArray dst, imgstats::PoolOp op, const imgstats::PoolOutputs& outputs,
                      Stream& stream = Stream::Null()) const = 0;

    //! @overload
    void pool(InputArray src, OutputArray dst, imgstats::PoolOp op, Stream& stream = Stream::Null()) const
    {
        pool(src, dst, op, imgstats::PoolOutputs(), stream);
    }

    //! @overload
    virtual void pool(const GpuMatND& src, GpuMatND& dst, imgstats::PoolOp op, const TensorPoolOutputs& outputs,
                      Stream& stream = Stream::Null()) const = 0;

    //! @overload
    void pool(const GpuMatND& src, GpuMatND& dst, imgstats::PoolOp op, Stream& stream = Stream::Null()) const
    {
        pool(src, dst, op, TensorPoolOutputs(), stream);
    }

    //! As cv::imgstats::PoolPlan::update.
    virtual void update(InputArray labelsOrCoords, InputArray mask, Stream& stream = Stream::Null()) = 0;

    //! @overload
    void update(InputArray labelsOrCoords, Stream& stream = Stream::Null())
    {
        update(labelsOrCoords, noArray(), stream);
    }

    //! @overload
    virtual void update(const GpuMatND& labelsOrCoords, const GpuMatND& mask, Stream& stream = Stream::Null()) = 0;

    //! @overload
    void update(const GpuMatND& labelsOrCoords, Stream& stream = Stream::Null())
    {
        update(labelsOrCoords, GpuMatND(), stream);
    }
};

//! A plan for segmentPool.
CV_EXPORTS Ptr<PoolPlan> createPoolPlan(InputArray labels, int numSegments,
                                        const imgstats::PoolParams& params = imgstats::PoolParams(),
                                        InputArray mask = noArray(), Stream& stream = Stream::Null());

//! @overload
CV_EXPORTS Ptr<PoolPlan> createPoolPlan(const GpuMatND& labels, int numSegments,
                                        const imgstats::PoolParams& params = imgstats::PoolParams(),
                                        const GpuMatND& mask = GpuMatND(), Stream& stream = Stream::Null());

//! A plan for gridPool.
CV_EXPORTS Ptr<PoolPlan> createPoolPlan(InputArray coords, Size gridSize,
                                        const imgstats::PoolParams& params = imgstats::PoolParams(),
                                        InputArray mask = noArray(), Stream& stream = Stream::Null());

//! @overload
CV_EXPORTS Ptr<PoolPlan> createPoolPlan(const GpuMatND& coords, Size gridSize,
                                        const imgstats::PoolParams& params = imgstats::PoolParams(),
                                        const GpuMatND& mask = GpuMatND(), Stream& stream = Stream::Null());

//! @}

} // namespace cuda
} // namespace cv

#endif
