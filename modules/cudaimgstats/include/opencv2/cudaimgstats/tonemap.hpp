#ifndef OPENCV_CUDAIMGSTATS_TONEMAP_HPP
#define OPENCV_CUDAIMGSTATS_TONEMAP_HPP

#include <opencv2/core/cuda.hpp>

#include "opencv2/imgstats/tonemap.hpp"

namespace cv {
namespace cuda {

/** @defgroup cudaimgstats_tonemap Tonemapping
@ingroup cudaimgstats

These make no host round trip and no temporary of the image's size, and give the same bits on every run. They follow
the CPU twin to rounding, by which a pixel may also fall in another bin of TONEMAP_HISTOGRAM.
@{ */

//! cv::imgstats::tonemap on the GPU.
CV_EXPORTS void tonemap(InputArray src, OutputArray dst, const imgstats::TonemapParams& params,
                        InputArray mask = noArray(), Stream& stream = Stream::Null());

//! @overload
inline void tonemap(InputArray src, OutputArray dst, Stream& stream = Stream::Null())
{
    tonemap(src, dst, imgstats::TonemapParams(), noArray(), stream);
}

//! cv::imgstats::meterExposure on the GPU.
CV_EXPORTS void meterExposure(InputArray src, OutputArray metering, const imgstats::TonemapParams& params,
                              InputArray mask = noArray(), Stream& stream = Stream::Null());

//! @overload
inline void meterExposure(InputArray src, OutputArray metering, Stream& stream = Stream::Null())
{
    meterExposure(src, metering, imgstats::TonemapParams(), noArray(), stream);
}

//! cv::imgstats::tonemapMetered on the GPU.
CV_EXPORTS void tonemapMetered(InputArray src, OutputArray dst, InputArray metering,
                               const imgstats::TonemapParams& params, Stream& stream = Stream::Null());

//! @overload
inline void tonemapMetered(InputArray src, OutputArray dst, InputArray metering, Stream& stream = Stream::Null())
{
    tonemapMetered(src, dst, metering, imgstats::TonemapParams(), stream);
}

/** @brief cv::imgstats::Tonemapper on the GPU. Calls on different streams must be ordered by the caller.

The exposure stays on the device, so each replay of a captured process is one more frame. The first call allocates that
memory, and so cannot be captured.
*/
class CV_EXPORTS Tonemapper {
public:
    virtual ~Tonemapper() = default;

    //! As cv::imgstats::Tonemapper::process.
    virtual void process(InputArray src, OutputArray dst, double seconds, InputArray mask,
                         Stream& stream = Stream::Null()) = 0;

    //! @overload
    void process(InputArray src, OutputArray dst, double seconds, Stream& stream = Stream::Null())
    {
        process(src, dst, seconds, noArray(), stream);
    }

    //! As cv::imgstats::Tonemapper::reset.
    virtual void reset(Stream& stream = Stream::Null()) = 0;
    //! As cv::imgstats::Tonemapper::setParams.
    virtual void setParams(const imgstats::TonemapParams& params) = 0;
};

//! As cv::imgstats::createTonemapper.
CV_EXPORTS Ptr<Tonemapper> createTonemapper(const imgstats::TonemapParams& params = imgstats::TonemapParams(),
                                            double adaptationSeconds = 0.5);

//! @}

} // namespace cuda
} // namespace cv

#endif
