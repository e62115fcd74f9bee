#pragma once

#include <cuda_runtime.h>
#include <opencv2/cudev/common.hpp>

#include "opencv2/imgstats/detail/view.hpp"

namespace cv::imgstats::gpu {

using namespace detail; // NOLINT(google-build-using-namespace): this module is built on the shared layer

//! The most static shared memory of a kernel that also takes much dynamic.
constexpr size_t kStaticSharedBytes = 512;

//! What the launchers need to know of a device, found once.
struct Device {
    int multiprocessors;
    size_t l2Bytes;
    size_t sharedBytesPerBlock; //!< The most dynamic memory that a kernel can opt in to.
    bool overlapsLaunches;      //!< Whether launchChained may start a kernel before its predecessor ends.
    cudaMemPool_t scratchPool;

    static const Device& current();
};

//! The compute capability, times ten, that the code which the current device runs was compiled for.
int compiledArchitecture();

} // namespace cv::imgstats::gpu
