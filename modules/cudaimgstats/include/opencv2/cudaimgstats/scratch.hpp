#ifndef OPENCV_CUDAIMGSTATS_SCRATCH_HPP
#define OPENCV_CUDAIMGSTATS_SCRATCH_HPP

#include <vector>

#include <opencv2/core/cuda.hpp>

namespace cv {
namespace cuda {

/** @defgroup cudaimgstats_scratch Memory
@ingroup cudaimgstats
@{ */

/** @brief The bytes of scratch memory that this module holds on the current device.

Scratch comes from a stream-ordered pool of the module's own. Between calls the pool keeps up to an eighth of the
device's memory, so that later calls allocate nothing.
*/
CV_EXPORTS size_t getImgStatsScratchSize();

//! Returns the current device's scratch memory, and pinned transfer buffers, to the system, except what is in use.
CV_EXPORTS void trimImgStatsScratch();

/** @brief Supplies the memory of GpuMatND outputs, as a GpuMat::Allocator does for a GpuMat.

While an object lives, the calls that its thread makes to this module ask it for each output that they would create.
*/
class CV_EXPORTS TensorAllocator {
public:
    TensorAllocator();
    TensorAllocator(const TensorAllocator&) = delete;
    TensorAllocator& operator=(const TensorAllocator&) = delete;
    virtual ~TensorAllocator();

    //! Gives `array` these sizes and this type.
    virtual void allocate(GpuMatND& array, const std::vector<int>& sizes, int type) = 0;

    //! The latest of the calling thread, or null.
    static TensorAllocator* current();

private:
    TensorAllocator* outer_;
};

//! @}

} // namespace cuda
} // namespace cv

#endif
