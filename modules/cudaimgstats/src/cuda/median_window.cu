#include "packet.cuh"
#include "window.hpp"

namespace cv::imgstats::gpu {
namespace {

constexpr int kThreads = 256;
constexpr int kPacketBytes = 32;

__global__ void __launch_bounds__(kThreads)
    advanceKernel(WindowPosition* position, uint32_t length, Ring frames, Ring masks)
{
    releaseSuccessor();
    const WindowPosition now{::min(position->filled + 1, length), (position->next + 1) % length};
    __syncthreads();
    if (threadIdx.x == 0)
        *position = now;
    for (uint32_t age = threadIdx.x; age < length; age += kThreads) {
        const uint32_t slot = (now.next + length - now.filled + age) % length;
        frames.table[age] = frames.slots + slot * frames.spacing;
        if (masks.slots != nullptr)
            masks.table[age] = masks.slots + slot * masks.spacing;
    }
}

__global__ void __launch_bounds__(kThreads)
    storeKernel(View<const uint8_t> image, const __grid_constant__ Route<kPacketBytes, int64_t> route,
                const WindowPosition* position, Ring ring)
{
    releaseSuccessor();
    awaitPredecessor();
    uint8_t* slot = ring.table[position->filled - 1];
    for (Route<kPacketBytes, int64_t>::Cursor cursor(route); cursor.exists(); cursor.advance()) {
        const Berth berth = cursor.berth();
        Packet<uint8_t, kPacketBytes> packet;
        packet.load(image.row(berth.y), berth);
        packet.store(slot + berth.y * ring.step, berth);
    }
}

} // namespace

void advanceWindow(const Workspace& workspace, WindowPosition* position, uint32_t length, Ring frames, Ring masks)
{
    launch(workspace, advanceKernel, {1, kThreads}, position, length, frames, masks);
}

void storeNewest(const Workspace& workspace, const Plane& image, const WindowPosition* position, Ring ring)
{
    const auto bytes = image.view<const uint8_t>();
    Route<kPacketBytes, int64_t> route({ring.slots, 0, bytes.rows, bytes.cols}, 1, 1);
    const Extent extent = route.dealTo<storeKernel, kThreads>(workspace);
    launchChained(workspace, storeKernel, extent, bytes, route, position, ring);
}

} // namespace cv::imgstats::gpu
