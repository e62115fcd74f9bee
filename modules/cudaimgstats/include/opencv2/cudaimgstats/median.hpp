#ifndef OPENCV_CUDAIMGSTATS_MEDIAN_HPP
#define OPENCV_CUDAIMGSTATS_MEDIAN_HPP

#include <vector>

#include <opencv2/core/cuda.hpp>

#include "opencv2/imgstats/median.hpp"

namespace cv {
namespace cuda {

/** @defgroup cudaimgstats_median Order statistics
@ingroup cudaimgstats

Every function here gives the same result on every run, and an equal one to its CPU twin. Frames in host memory are
streamed through the device in strips, within StackParams::memoryBudget, so a stack may be larger than the card.
@{ */

//! cv::imgstats::nanMedian on the GPU.
CV_EXPORTS void nanMedian(InputArrayOfArrays frames, OutputArray dst, const imgstats::StackParams& params,
                          InputArrayOfArrays masks = noArray(),
                          const imgstats::StackOutputs& outputs = imgstats::StackOutputs(),
                          Stream& stream = Stream::Null());

//! @overload
inline void nanMedian(InputArrayOfArrays frames, OutputArray dst, Stream& stream = Stream::Null())
{
    nanMedian(frames, dst, imgstats::StackParams(), noArray(), imgstats::StackOutputs(), stream);
}

//! cv::imgstats::nanQuantile on the GPU.
CV_EXPORTS void nanQuantile(InputArrayOfArrays frames, OutputArray dst, double q, const imgstats::StackParams& params,
                            InputArrayOfArrays masks = noArray(),
                            const imgstats::StackOutputs& outputs = imgstats::StackOutputs(),
                            Stream& stream = Stream::Null());

//! @overload
inline void nanQuantile(InputArrayOfArrays frames, OutputArray dst, double q, Stream& stream = Stream::Null())
{
    nanQuantile(frames, dst, q, imgstats::StackParams(), noArray(), imgstats::StackOutputs(), stream);
}

//! Several quantiles at once.
CV_EXPORTS void nanQuantile(InputArrayOfArrays frames, OutputArrayOfArrays dst, const std::vector<double>& q,
                            const imgstats::StackParams& params, InputArrayOfArrays masks = noArray(),
                            const imgstats::StackOutputs& outputs = imgstats::StackOutputs(),
                            Stream& stream = Stream::Null());

//! @overload
inline void nanQuantile(InputArrayOfArrays frames, OutputArrayOfArrays dst, const std::vector<double>& q,
                        Stream& stream = Stream::Null())
{
    nanQuantile(frames, dst, q, imgstats::StackParams(), noArray(), imgstats::StackOutputs(), stream);
}

//! cv::imgstats::nanMean on the GPU.
CV_EXPORTS void nanMean(InputArrayOfArrays frames, OutputArray dst, const imgstats::StackParams& params,
                        InputArrayOfArrays masks = noArray(), InputArrayOfArrays weights = noArray(),
                        const imgstats::StackOutputs& outputs = imgstats::StackOutputs(),
                        Stream& stream = Stream::Null());

//! @overload
inline void nanMean(InputArrayOfArrays frames, OutputArray dst, Stream& stream = Stream::Null())
{
    nanMean(frames, dst, imgstats::StackParams(), noArray(), noArray(), imgstats::StackOutputs(), stream);
}

//! cv::imgstats::nanMedianAbsDeviation on the GPU.
CV_EXPORTS void nanMedianAbsDeviation(InputArrayOfArrays frames, OutputArray dst, const imgstats::StackParams& params,
                                      InputArrayOfArrays masks = noArray(),
                                      const imgstats::StackOutputs& outputs = imgstats::StackOutputs(),
                                      Stream& stream = Stream::Null());

//! @overload
inline void nanMedianAbsDeviation(InputArrayOfArrays frames, OutputArray dst, Stream& stream = Stream::Null())
{
    nanMedianAbsDeviation(frames, dst, imgstats::StackParams(), noArray(), imgstats::StackOutputs(), stream);
}

//! cv::imgstats::sigmaClippedMean on the GPU.
CV_EXPORTS void sigmaClippedMean(InputArrayOfArrays frames, OutputArray dst, const imgstats::StackParams& params,
                                 InputArrayOfArrays masks = noArray(), InputArrayOfArrays weights = noArray(),
                                 const imgstats::StackOutputs& outputs = imgstats::StackOutputs(),
                                 Stream& stream = Stream::Null());

//! @overload
inline void sigmaClippedMean(InputArrayOfArrays frames, OutputArray dst, Stream& stream = Stream::Null())
{
    sigmaClippedMean(frames, dst, imgstats::StackParams(), noArray(), noArray(), imgstats::StackOutputs(), stream);
}

//! cv::imgstats::nanMedianAxis on the GPU, for a GpuMat or a Mat.
CV_EXPORTS void nanMedianAxis(InputArray src, OutputArray dst, imgstats::Axes axes, const imgstats::StackParams& params,
                              InputArray mask = noArray(),
                              const imgstats::StackOutputs& outputs = imgstats::StackOutputs(),
                              Stream& stream = Stream::Null());

//! @overload
inline void nanMedianAxis(InputArray src, OutputArray dst, imgstats::Axes axes, Stream& stream = Stream::Null())
{
    nanMedianAxis(src, dst, axes, imgstats::StackParams(), noArray(), imgstats::StackOutputs(), stream);
}

//! cv::imgstats::nanQuantileAxis on the GPU, for a GpuMat or a Mat.
CV_EXPORTS void nanQuantileAxis(InputArray src, OutputArray dst, imgstats::Axes axes, double q,
                                const imgstats::StackParams& params, InputArray mask = noArray(),
                                const imgstats::StackOutputs& outputs = imgstats::StackOutputs(),
                                Stream& stream = Stream::Null());

//! @overload
inline void nanQuantileAxis(InputArray src, OutputArray dst, imgstats::Axes axes, double q,
                            Stream& stream = Stream::Null())
{
    nanQuantileAxis(src, dst, axes, q, imgstats::StackParams(), noArray(), imgstats::StackOutputs(), stream);
}

//! Several quantiles at once.
CV_EXPORTS void nanQuantileAxis(InputArray src, OutputArrayOfArrays dst, imgstats::Axes axes,
                                const std::vector<double>& q, const imgstats::StackParams& params,
                                InputArray mask = noArray(),
                                const imgstats::StackOutputs& outputs = imgstats::StackOutputs(),
                                Stream& stream = Stream::Null());

//! @overload
inline void nanQuantileAxis(InputArray src, OutputArrayOfArrays dst, imgstats::Axes axes, const std::vector<double>& q,
                            Stream& stream = Stream::Null())
{
    nanQuantileAxis(src, dst, axes, q, imgstats::StackParams(), noArray(), imgstats::StackOutputs(), stream);
}

//! The count and the index of cv::imgstats::StackOutputs, for a GpuMatND. Point each one wanted at an array.
struct TensorOutputs {
    GpuMatND* count = nullptr; //!< The number of valid samples.
    GpuMatND* index = nullptr; //!< The first position of the chosen value.
};

//! nanMedianAxis for a tensor. An output that already has the right sizes and type is written where it is.
CV_EXPORTS void nanMedianAxis(const GpuMatND& src, GpuMatND& dst, imgstats::Axes axes,
                              const imgstats::StackParams& params, const GpuMatND& mask = GpuMatND(),
                              const TensorOutputs& outputs = TensorOutputs(), Stream& stream = Stream::Null());

//! @overload
inline void nanMedianAxis(const GpuMatND& src, GpuMatND& dst, imgstats::Axes axes, Stream& stream = Stream::Null())
{
    nanMedianAxis(src, dst, axes, imgstats::StackParams(), GpuMatND(), TensorOutputs(), stream);
}

//! nanQuantileAxis for a tensor.
CV_EXPORTS void nanQuantileAxis(const GpuMatND& src, GpuMatND& dst, imgstats::Axes axes, double q,
                                const imgstats::StackParams& params, const GpuMatND& mask = GpuMatND(),
                                const TensorOutputs& outputs = TensorOutputs(), Stream& stream = Stream::Null());

//! @overload
inline void nanQuantileAxis(const GpuMatND& src, GpuMatND& dst, imgstats::Axes axes, double q,
                            Stream& stream = Stream::Null())
{
    nanQuantileAxis(src, dst, axes, q, imgstats::StackParams(), GpuMatND(), TensorOutputs(), stream);
}

//! Several quantiles at once.
CV_EXPORTS void nanQuantileAxis(const GpuMatND& src, std::vector<GpuMatND>& dst, imgstats::Axes axes,
                                const std::vector<double>& q, const imgstats::StackParams& params,
                                const GpuMatND& mask = GpuMatND(), const TensorOutputs& outputs = TensorOutputs(),
                                Stream& stream = Stream::Null());

//! @overload
inline void nanQuantileAxis(const GpuMatND& src, std::vector<GpuMatND>& dst, imgstats::Axes axes,
                            const std::vector<double>& q, Stream& stream = Stream::Null())
{
    nanQuantileAxis(src, dst, axes, q, imgstats::StackParams(), GpuMatND(), TensorOutputs(), stream);
}

/** @brief cv::imgstats::TemporalMedian on the GPU.

The window and its position are on the device, so a captured push adds a new frame at each replay. The caller orders the
calls on one object, as by giving them one stream. The first mask, and a new size or type after reset(), allocate anew:
a push that was captured before must not be replayed after them.
*/
class CV_EXPORTS TemporalMedian {
public:
    virtual ~TemporalMedian() = default;

    //! As cv::imgstats::TemporalMedian::push.
    virtual void push(InputArray frame, OutputArray dst, InputArray mask,
                      const imgstats::StackOutputs& outputs = imgstats::StackOutputs(),
                      Stream& stream = Stream::Null()) = 0;

    //! @overload
    void push(InputArray frame, OutputArray dst, Stream& stream = Stream::Null())
    {
        push(frame, dst, noArray(), imgstats::StackOutputs(), stream);
    }

    //! As cv::imgstats::TemporalMedian::reset.
    virtual void reset(Stream& stream = Stream::Null()) = 0;
};

//! A TemporalMedian with a window of `length` frames, from 1 to 65536.
CV_EXPORTS Ptr<TemporalMedian> createTemporalMedian(int length, double q = 0.5,
                                                    const imgstats::StackParams& params = imgstats::StackParams());

//! @}

} // namespace cuda
} // namespace cv

#endif
