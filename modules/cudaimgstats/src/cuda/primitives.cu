#include <cub/block/block_scan.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "launch.cuh"
#include "primitives.hpp"

namespace cv::imgstats::gpu {
namespace {

//! Runs `algorithm(storage, bytes)` with the temporary storage that it asks for.
template <class Algorithm>
void withStorage(Workspace& workspace, const Algorithm& algorithm)
{
    // CUB would fail on an error that an earlier call has already reported, such as a lack of memory.
    cudaGetLastError();
    size_t bytes = 0;
    CV_CUDEV_SAFE_CALL(algorithm(nullptr, bytes));
    // CUB asks for one byte where it needs none, since a null pointer would repeat the question.
    uint8_t unused = 0;
    CV_CUDEV_SAFE_CALL(algorithm(bytes > 1 ? workspace.allocate<uint8_t>(bytes) : &unused, bytes));
}

// One block sums up to this many numbers sooner than CUB's two launches do.
constexpr int kSumThreads = 1024;
constexpr int kSumsPerThread = 4;

__global__ void __launch_bounds__(kSumThreads) sumKernel(uint32_t* numbers, uint32_t count)
{
    using Scan = cub::BlockScan<uint32_t, kSumThreads, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ Scan::TempStorage storage;
    releaseSuccessor();
    awaitPredecessor();
    const uint32_t first = threadIdx.x * kSumsPerThread;
    uint32_t own[kSumsPerThread];
#pragma unroll
    for (int i = 0; i < kSumsPerThread; ++i)
        own[i] = first + i < count ? numbers[first + i] : 0;
    Scan(storage).ExclusiveSum(own, own);
#pragma unroll
    for (int i = 0; i < kSumsPerThread; ++i)
        if (first + i < count)
            numbers[first + i] = own[i];
}

} // namespace

void sortPairs(Workspace& workspace, Sortable<uint32_t>& keys, Sortable<uint32_t>& values, uint32_t count, int bits)
{
    cub::DoubleBuffer keyBuffers(keys.current, keys.spare);
    cub::DoubleBuffer valueBuffers(values.current, values.spare);
    withStorage(workspace, [&](void* storage, size_t& bytes) {
        return cub::DeviceRadixSort::SortPairs(storage, bytes, keyBuffers, valueBuffers, count, 0, bits,
                                               workspace.stream());
    });
    keys = {keyBuffers.Current(), keyBuffers.Alternate()};
    values = {valueBuffers.Current(), valueBuffers.Alternate()};
}

template <class Key>
void sortInto(Workspace& workspace, const Key* keys, Key* sortedKeys, const uint32_t* values, uint32_t* sortedValues,
              uint32_t count)
{
    constexpr int kBits = 8 * sizeof(Key);
    withStorage(workspace, [&](void* storage, size_t& bytes) {
        return values == nullptr ? cub::DeviceRadixSort::SortKeys(storage, bytes, keys, sortedKeys, count, 0, kBits,
                                                                  workspace.stream())
                                 : cub::DeviceRadixSort::SortPairs(storage, bytes, keys, sortedKeys, values,
                                                                   sortedValues, count, 0, kBits, workspace.stream());
    });
}

template void sortInto(Workspace&, const uint8_t*, uint8_t*, const uint32_t*, uint32_t*, uint32_t);
template void sortInto(Workspace&, const uint16_t*, uint16_t*, const uint32_t*, uint32_t*, uint32_t);
template void sortInto(Workspace&, const uint32_t*, uint32_t*, const uint32_t*, uint32_t*, uint32_t);
template void sortInto(Workspace&, const int32_t*, int32_t*, const uint32_t*, uint32_t*, uint32_t);
template void sortInto(Workspace&, const uint64_t*, uint64_t*, const uint32_t*, uint32_t*, uint32_t);

void sumBefore(Workspace& workspace, uint32_t* numbers, size_t count)
{
    if (count <= kSumThreads * kSumsPerThread)
        return launchChained(workspace, sumKernel, {1, kSumThreads}, numbers, static_cast<uint32_t>(count));
    withStorage(workspace, [&](void* storage, size_t& bytes) {
        return cub::DeviceScan::ExclusiveSum(storage, bytes, numbers, static_cast<uint32_t>(count), workspace.stream());
    });
}

} // namespace cv::imgstats::gpu
