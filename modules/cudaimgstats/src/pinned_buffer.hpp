#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace cv::imgstats::gpu {

//! Borrowed host memory that the device can read and write. Pinning is slow, so buffers are kept for the next call.
class PinnedBuffer {
public:
    explicit PinnedBuffer(size_t bytes);

    uint8_t* onHost() const { return memory_.get(); }
    uint8_t* onDevice() const { return onDevice_; }

    //! Frees the buffers that nobody has borrowed.
    static void freeIdle();

private:
    struct GiveBack {
        size_t bytes;

        void operator()(uint8_t* memory) const;
    };

    std::unique_ptr<uint8_t, GiveBack> memory_;
    uint8_t* onDevice_;
};

//! Null if the host memory is not pinned.
void* pinnedAddressOnDevice(const void* onHost);

} // namespace cv::imgstats::gpu
