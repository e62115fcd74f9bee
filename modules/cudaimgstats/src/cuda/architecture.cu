#include "../device.hpp"

namespace cv::imgstats::gpu {
namespace {

// Every kernel is built for the same architectures, so one stands for all.
__global__ void specimen() {}

} // namespace

int compiledArchitecture()
{
    cudaFuncAttributes attributes{};
    CV_CUDEV_SAFE_CALL(cudaFuncGetAttributes(&attributes, specimen));
    return attributes.ptxVersion;
}

} // namespace cv::imgstats::gpu
