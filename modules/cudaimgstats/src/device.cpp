#include "device.hpp"

#include <mutex>
#include <vector>

#include "opencv2/cudaimgstats/scratch.hpp"
#include "pinned_buffer.hpp"

namespace cv::imgstats::gpu {
namespace {

constexpr size_t kKeptScratchFraction = 8;

int attributeOf(int device, cudaDeviceAttr attribute)
{
    int value = 0;
    CV_CUDEV_SAFE_CALL(cudaDeviceGetAttribute(&value, attribute, device));
    return value;
}

cudaMemPool_t createScratchPool(int device)
{
    size_t freeBytes = 0;
    size_t totalBytes = 0;
    CV_CUDEV_SAFE_CALL(cudaMemGetInfo(&freeBytes, &totalBytes));

    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, device};
    cudaMemPool_t pool = nullptr;
    CV_CUDEV_SAFE_CALL(cudaMemPoolCreate(&pool, &properties));

    uint64_t keptBytes = totalBytes / kKeptScratchFraction;
    CV_CUDEV_SAFE_CALL(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keptBytes));
    // Left on, the driver may make one stream wait for another to reuse its memory.
    int allowed = 0;
    CV_CUDEV_SAFE_CALL(cudaMemPoolSetAttribute(pool, cudaMemPoolReuseAllowInternalDependencies, &allowed));
    return pool;
}

int countDevices()
{
    int count = 0;
    CV_CUDEV_SAFE_CALL(cudaGetDeviceCount(&count));
    return count;
}

} // namespace

const Device& Device::current()
{
    struct Slot {
        std::once_flag described;
        Device device;
    };
    static std::vector<Slot> slots(countDevices());

    int index = 0;
    CV_CUDEV_SAFE_CALL(cudaGetDevice(&index));
    Slot& slot = slots[index];
    std::call_once(slot.described, [&] {
        slot.device = {attributeOf(index, cudaDevAttrMultiProcessorCount),
                       static_cast<size_t>(attributeOf(index, cudaDevAttrL2CacheSize)),
                       static_cast<size_t>(attributeOf(index, cudaDevAttrMaxSharedMemoryPerBlockOptin)) -
                           kStaticSharedBytes,
                       compiledArchitecture() >= 90, createScratchPool(index)};
    });
    return slot.device;
}

} // namespace cv::imgstats::gpu

size_t cv::cuda::getImgStatsScratchSize()
{
    uint64_t bytes = 0;
    CV_CUDEV_SAFE_CALL(cudaMemPoolGetAttribute(imgstats::gpu::Device::current().scratchPool,
                                               cudaMemPoolAttrReservedMemCurrent, &bytes));
    return bytes;
}

void cv::cuda::trimImgStatsScratch()
{
    CV_CUDEV_SAFE_CALL(cudaMemPoolTrimTo(imgstats::gpu::Device::current().scratchPool, 0));
    imgstats::gpu::PinnedBuffer::freeIdle();
}
