#include "device.hpp"

#include <iostream>

namespace sample {
namespace {

bool chooseDevice()
{
#ifdef IMGSTATS_WITH_CUDA
    if (cv::cuda::getCudaEnabledDeviceCount() > 0) {
        std::cout << "Running on the GPU: " << cv::cuda::DeviceInfo().name() << '\n';
        return true;
    }
    std::cout << "Running on the CPU: no GPU was found\n";
#else
    std::cout << "Running on the CPU: built without CUDA\n";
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
