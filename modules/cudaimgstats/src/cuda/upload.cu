#include <cstring>

#include "launch.cuh"
#include "upload.hpp"

namespace cv::imgstats::gpu {
namespace {

// Kernel arguments are limited to 4 KB before CUDA 12.1.
constexpr int kVectorsPerLaunch = 252;

struct Chunk {
    uint4 vectors[kVectorsPerLaunch];
};

__global__ void uploadKernel(const __grid_constant__ Chunk chunk, uint4* dst)
{
    releaseSuccessor();
    const uint4 vector = chunk.vectors[threadIdx.x];
    awaitPredecessor();
    dst[threadIdx.x] = vector;
}

} // namespace

const void* uploadByArguments(Workspace& workspace, const void* data, size_t bytes)
{
    auto* uploaded = workspace.allocate<uint4>(ceilDiv(bytes, sizeof(uint4)));
    for (size_t done = 0; done < bytes; done += sizeof(Chunk)) {
        const size_t size = std::min(sizeof(Chunk), bytes - done);
        Chunk chunk{};
        std::memcpy(&chunk, static_cast<const char*>(data) + done, size);
        enqueue(workspace, done > 0 ? Start::kEarly : Start::kInOrder, uploadKernel,
                {1, static_cast<int>(ceilDiv(size, sizeof(uint4)))}, chunk, &uploaded[done / sizeof(uint4)]);
    }
    return uploaded;
}

} // namespace cv::imgstats::gpu
