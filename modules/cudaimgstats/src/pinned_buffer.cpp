#include "pinned_buffer.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <mutex>
#include <new>

#include "device.hpp"

namespace cv::imgstats::gpu {
namespace {

constexpr size_t kPageBytes = 4096;

//! The memory is the module's own, pinned afterwards, so that a device reset unpins it but cannot take it away.
struct Shelf {
    std::mutex mutex;
    std::multimap<size_t, uint8_t*> idle;

    static Shelf& instance()
    {
        static auto* const shelf = new Shelf; // outlives calls from the destructors of other statics
        return *shelf;
    }

    uint8_t* borrow(size_t bytes)
    {
        const std::lock_guard lock(mutex);
        if (const auto node = idle.extract(bytes))
            return node.mapped();
        return static_cast<uint8_t*>(operator new(bytes, std::align_val_t{kPageBytes}));
    }
};

//! Few sizes, so that buffers get reused.
size_t sizeClassOf(size_t bytes)
{
    return std::bit_ceil(std::max(bytes, kPageBytes));
}

} // namespace

void* pinnedAddressOnDevice(const void* onHost)
{
    cudaPointerAttributes attributes{};
    CV_CUDEV_SAFE_CALL(cudaPointerGetAttributes(&attributes, onHost));
    return attributes.type == cudaMemoryTypeHost ? attributes.devicePointer : nullptr;
}

PinnedBuffer::PinnedBuffer(size_t bytes)
    : memory_(Shelf::instance().borrow(sizeClassOf(bytes)), {sizeClassOf(bytes)}),
      onDevice_(static_cast<uint8_t*>(pinnedAddressOnDevice(onHost())))
{
    if (onDevice_ != nullptr)
        return;
    CV_CUDEV_SAFE_CALL(
        cudaHostRegister(onHost(), sizeClassOf(bytes), cudaHostRegisterPortable | cudaHostRegisterMapped));
    onDevice_ = static_cast<uint8_t*>(pinnedAddressOnDevice(onHost()));
}

void PinnedBuffer::GiveBack::operator()(uint8_t* memory) const
{
    Shelf& shelf = Shelf::instance();
    const std::lock_guard lock(shelf.mutex);
    shelf.idle.emplace(bytes, memory);
}

void PinnedBuffer::freeIdle()
{
    Shelf& shelf = Shelf::instance();
    const std::lock_guard lock(shelf.mutex);
    for (auto buffer = shelf.idle.begin(); buffer != shelf.idle.end(); buffer = shelf.idle.erase(buffer)) {
        if (pinnedAddressOnDevice(buffer->second) != nullptr)
            CV_CUDEV_SAFE_CALL(cudaHostUnregister(buffer->second));
        operator delete(buffer->second, std::align_val_t{kPageBytes});
    }
}

} // namespace cv::imgstats::gpu
