#include "device.hpp"

#include <print>

namespace sample {
namespace {

bool chooseDevice()
{
#ifdef IMGSTATS_WITH_CUDA
    if (cv::cuda::getCudaEnabledDeviceCount() > 0) {
        std::println("Running on the GPU: {}", cv::cuda::DeviceInfo().name());
        return true;
    }
    std::println("Running on the CPU: no GPU was found");
#else
    std::println("Running on the CPU: built without CUDA");
#endif
    return false;
}

} // namespace

bool usesGpu()
{
    static const bool gpu = chooseDevice();
    return gpu;
}

} // namespace sample
