#pragma once

#include <memory>

#include "device.hpp"

namespace cv::imgstats::gpu {

//! What an object keeps between calls, and so cannot take from the scratch pool of one stream.
using DeviceMemory = std::unique_ptr<uint8_t, cudaError_t (*)(void*)>;

inline DeviceMemory allocateLasting(size_t bytes)
{
    void* memory = nullptr;
    CV_CUDEV_SAFE_CALL(cudaMalloc(&memory, bytes));
    return {static_cast<uint8_t*>(memory), cudaFree};
}

} // namespace cv::imgstats::gpu
