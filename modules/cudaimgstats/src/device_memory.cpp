#include "device_memory.hpp"

namespace cv::imgstats::gpu {

FreeInContext FreeInContext::current()
{
    FreeInContext made;
    CV_CUDEV_SAFE_CALL(cudaGetDevice(&made.device_));
    // Each context has a legacy stream of its own, and no two streams of a process ever share an id.
    CV_CUDEV_SAFE_CALL(cudaStreamGetId(cudaStreamLegacy, &made.context_));
    return made;
}

void FreeInContext::operator()(uint8_t* memory) const
{
    // These fail only once the runtime has shut down or the context is broken, which takes the memory along.
    int previous = 0;
    if (cudaGetDevice(&previous) != cudaSuccess || cudaSetDevice(device_) != cudaSuccess)
        return;
    if (unsigned long long context = 0;
        cudaStreamGetId(cudaStreamLegacy, &context) == cudaSuccess && context == context_)
        cudaFree(memory);
    cudaSetDevice(previous);
}

DeviceMemory allocateLasting(size_t bytes)
{
    const FreeInContext deleter = FreeInContext::current();
    void* memory = nullptr;
    CV_CUDEV_SAFE_CALL(cudaMalloc(&memory, bytes));
    return {static_cast<uint8_t*>(memory), deleter};
}

} // namespace cv::imgstats::gpu
