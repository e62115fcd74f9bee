#pragma once

// Checked kernel launches, and chains of kernels that hide each other's launch latency.

#include <algorithm>
#include <climits>
#include <cstdint>

#include "../workspace.hpp"

namespace cv::imgstats::gpu {

constexpr int kWarpSize = 32;
constexpr unsigned kAllLanes = 0xFFFFFFFFU;
constexpr size_t kDefaultSharedBytes = (48 << 10) - kStaticSharedBytes;

//! For launch bounds: as many of these blocks as a multiprocessor has threads for.
constexpr int fittingBlocks(int threads, int wanted)
{
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ == 750
    return std::min(wanted, 1024 / threads);
#else
    return std::min(wanted, 1536 / threads);
#endif
}

struct Extent {
    int64_t blocks;
    int threads;
    size_t sharedBytes = 0;
    int layers = 1; //!< Of blocks, along y.
};

//! Exact while the dividend times the divisor is below 2^21, as it is within a block.
struct SmallDivisor {
    uint32_t value;
    uint32_t reciprocal;

    static SmallDivisor of(uint32_t value) { return {value, ceilDiv<uint32_t>(1 << 21, value)}; }
    __device__ uint32_t divide(uint32_t dividend) const { return (uint64_t{dividend} * reciprocal) >> 21; }
};

//! Enough blocks to give each item a thread.
inline Extent covering(int64_t items, int threads)
{
    return {ceilDiv(items, threads), threads};
}

//! How many blocks the device runs at once.
template <class Kernel>
int residentBlocks(const Workspace& workspace, Kernel kernel, int threads, size_t sharedBytes = 0)
{
    int blocks = 0;
    CV_CUDEV_SAFE_CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, sharedBytes));
    return blocks * workspace.device().multiprocessors;
}

//! As covering(), but no more blocks than the device runs at once, for a kernel that strides over its items.
template <auto kKernel, int kThreads>
Extent oneWave(const Workspace& workspace, int64_t items)
{
    // Asked once, as it costs a small call a tenth of its time. On a second, different card it is merely a good guess.
    const int multiprocessors = workspace.device().multiprocessors;
    static const int blocksPerMultiprocessor = residentBlocks(workspace, kKernel, kThreads) / multiprocessors;
    return {std::clamp<int64_t>(ceilDiv(items, kThreads), 1, blocksPerMultiprocessor * multiprocessors), kThreads};
}

template <class... Parameters, class... Arguments>
void enqueue(const Workspace& workspace, Start start, void (*kernel)(Parameters...), Extent extent,
             const Arguments&... arguments)
{
    CV_Assert(extent.blocks <= INT_MAX);
    if (extent.blocks == 0)
        return;
    if (start == Start::kEarly && !workspace.device().overlapsLaunches)
        start = Start::kInOrder;
    // Always the most, since other threads may be launching the same kernel with other needs.
    if (extent.sharedBytes > kDefaultSharedBytes)
        CV_CUDEV_SAFE_CALL(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                                workspace.device().sharedBytesPerBlock));
    cudaLaunchAttribute attribute{};
    if (start == Start::kEarly) {
        attribute.id = cudaLaunchAttributeProgrammaticStreamSerialization;
        attribute.val.programmaticStreamSerializationAllowed = 1;
    } else {
        attribute.id = cudaLaunchAttributeCooperative;
        attribute.val.cooperative = 1;
    }
    const cudaLaunchConfig_t config{dim3(static_cast<unsigned>(extent.blocks), extent.layers),
                                    dim3(extent.threads),
                                    extent.sharedBytes,
                                    workspace.stream(),
                                    &attribute,
                                    start == Start::kInOrder ? 0U : 1U};
    CV_CUDEV_SAFE_CALL(cudaLaunchKernelEx(&config, kernel, arguments...));
}

//! Starts after everything before it in the stream.
template <class Kernel, class... Arguments>
void launch(const Workspace& workspace, Kernel kernel, Extent extent, const Arguments&... arguments)
{
    enqueue(workspace, Start::kInOrder, kernel, extent, arguments...);
}

/** May start as soon as the previous kernel of this call has called releaseSuccessor(). Every thread must call
awaitPredecessor() before it touches anything but the call's inputs, and at least one before the kernel ends. */
template <class Kernel, class... Arguments>
void launchChained(const Workspace& workspace, Kernel kernel, Extent extent, const Arguments&... arguments)
{
    enqueue(workspace, Start::kEarly, kernel, extent, arguments...);
}

__device__ inline void releaseSuccessor()
{
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

__device__ inline void awaitPredecessor()
{
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

__device__ inline int64_t threadInGrid()
{
    return int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

__device__ inline int64_t threadsInGrid()
{
    return int64_t{gridDim.x} * blockDim.x;
}

//! Looks random, and is the same on every run.
__device__ inline uint32_t scramble(uint32_t number)
{
    number = (number + 1) * 0x9E3779B1U;
    return (number ^ number >> 15) * 0x85EBCA6BU;
}

__device__ inline int laneInWarp()
{
    return static_cast<int>(threadIdx.x % kWarpSize);
}

__device__ inline int warpInBlock()
{
    return static_cast<int>(threadIdx.x / kWarpSize);
}

} // namespace cv::imgstats::gpu
