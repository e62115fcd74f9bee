#pragma once

#include <memory>

#include "device.hpp"

namespace cv::imgstats::gpu {

//! Frees memory unless a device reset already has, after which its address may be another array's.
class FreeInContext {
public:
    FreeInContext() = default;

    static FreeInContext current();
    void operator()(uint8_t* memory) const;

private:
    int device_ = 0;
    unsigned long long context_ = 0;
};

//! What an object keeps between calls, and so cannot take from the scratch pool of one stream.
using DeviceMemory = std::unique_ptr<uint8_t, FreeInContext>;

DeviceMemory allocateLasting(size_t bytes);

} // namespace cv::imgstats::gpu
