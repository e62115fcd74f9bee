#ifndef OPENCV_CUDAIMGSTATS_PHOTO_HPP
#define OPENCV_CUDAIMGSTATS_PHOTO_HPP

#include <opencv2/core/cuda.hpp>

#include "opencv2/imgstats/photo.hpp"

namespace cv {
namespace cuda {

/** @defgroup cudaimgstats_photo Drop-ins for the photo module
@ingroup cudaimgstats

The classes of cv::imgstats's photo.hpp on the GPU. Each is OpenCV's interface, and a process that takes a stream.
@{ */

//! cv::Tonemap on the GPU.
class CV_EXPORTS Tonemap : public cv::Tonemap {
public:
    using cv::Tonemap::process;
    //! As the base class's, on a stream.
    virtual void process(InputArray src, OutputArray dst, Stream& stream) = 0;
};

//! cv::TonemapDrago on the GPU.
class CV_EXPORTS TonemapDrago : public cv::TonemapDrago {
public:
    using cv::TonemapDrago::process;
    //! As the base class's, on a stream.
    virtual void process(InputArray src, OutputArray dst, Stream& stream) = 0;
};

//! cv::TonemapReinhard on the GPU.
class CV_EXPORTS TonemapReinhard : public cv::TonemapReinhard {
public:
    using cv::TonemapReinhard::process;
    //! As the base class's, on a stream.
    virtual void process(InputArray src, OutputArray dst, Stream& stream) = 0;
};

//! cv::TonemapMantiuk on the GPU.
class CV_EXPORTS TonemapMantiuk : public cv::TonemapMantiuk {
public:
    using cv::TonemapMantiuk::process;
    //! As the base class's, on a stream.
    virtual void process(InputArray src, OutputArray dst, Stream& stream) = 0;
};

//! The times are read on the host. A response in host memory is uploaded by each call, which then waits.
class CV_EXPORTS MergeDebevec : public cv::MergeDebevec {
public:
    using cv::MergeDebevec::process;
    //! As the base class's, on a stream.
    virtual void process(InputArrayOfArrays src, OutputArray dst, InputArray times, InputArray response,
                         Stream& stream) = 0;

    //! @overload
    void process(InputArrayOfArrays src, OutputArray dst, InputArray times, Stream& stream)
    {
        process(src, dst, times, noArray(), stream);
    }
};

//! As cv::imgstats::createTonemap.
CV_EXPORTS Ptr<Tonemap> createTonemap(float gamma = 1.0F);

//! As cv::imgstats::createTonemapDrago.
CV_EXPORTS Ptr<TonemapDrago> createTonemapDrago(float gamma = 1.0F, float saturation = 1.0F, float bias = 0.85F);

//! As cv::imgstats::createTonemapReinhard.
CV_EXPORTS Ptr<TonemapReinhard> createTonemapReinhard(float gamma = 1.0F, float intensity = 0.0F,
                                                      float lightAdaptation = 1.0F, float colorAdaptation = 0.0F);

//! As cv::imgstats::createTonemapMantiuk.
CV_EXPORTS Ptr<TonemapMantiuk> createTonemapMantiuk(float gamma = 1.0F, float scale = 0.7F, float saturation = 1.0F);

//! As cv::imgstats::createMergeDebevec.
CV_EXPORTS Ptr<MergeDebevec> createMergeDebevec();

//! @}

} // namespace cuda
} // namespace cv

#endif
