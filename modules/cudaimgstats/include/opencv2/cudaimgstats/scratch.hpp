#ifndef OPENCV_CUDAIMGSTATS_SCRATCH_HPP
#define OPENCV_CUDAIMGSTATS_SCRATCH_HPP

#include <opencv2/core/cuda.hpp>

namespace cv {
namespace cuda {

//! @addtogroup cudaimgstats
//! @{

/** @brief The bytes of scratch memory that this module holds on the current device.

Scratch comes from a stream-ordered pool of the module's own. Between calls the pool keeps up to an eighth of the
device's memory, so that later calls allocate nothing.
*/
CV_EXPORTS size_t getImgStatsScratchSize();

//! Returns the current device's scratch memory, and pinned transfer buffers, to the system, except what is in use.
CV_EXPORTS void trimImgStatsScratch();

//! @}

} // namespace cuda
} // namespace cv

#endif
