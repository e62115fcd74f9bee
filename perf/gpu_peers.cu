#include "gpu_peers.hpp"

#include <numeric>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <opencv2/cudev/common.hpp>
#include <thrust/iterator/transform_output_iterator.h>

#include "opencv2/imgstats/detail/dispatch.hpp"

namespace perf {
namespace {

constexpr int kThreads = 256;
constexpr int kKeysPerThread = 8;

cudaStream_t rawStream()
{
    return cv::cuda::StreamAccessor::getStream(stream());
}

template <class T>
T* flat(const GpuMat& array)
{
    CV_Assert(array.isContinuous());
    return reinterpret_cast<T*>(array.data);
}

//! Binds a CUB call, `algorithm(storage, bytes)`, to temporary storage of the size it asks for.
template <class Algorithm>
Call withStorage(const Algorithm& algorithm)
{
    size_t bytes = 0;
    CV_CUDEV_SAFE_CALL(algorithm(nullptr, bytes));
    const GpuMat storage(static_cast<int>(bytes >> 16) + 1, 1 << 16, CV_8U);
    return [=]() mutable { CV_CUDEV_SAFE_CALL(algorithm(storage.data, bytes)); };
}

struct MergeEnds {
    __device__ float2 operator()(float2 a, float2 b) const { return {fminf(a.x, b.x), fmaxf(a.y, b.y)}; }
};

struct EndsOf {
    __device__ float2 operator()(float value) const { return {value, value}; }
    __device__ float2 operator()(float3 bgr) const
    {
        return (*this)(0.0722F * bgr.x + 0.7152F * bgr.y + 0.2126F * bgr.z);
    }
};

struct Logarithms {
    __device__ float2 operator()(float2 y) const
    {
        return {log10f(fmaxf(y.x, 0) + 1e-4F), log10f(fmaxf(y.y, 0) + 1e-4F)};
    }
};

template <class Pixel, class Output>
Call reduceToEnds(const GpuMat& src, Output ends)
{
    return withStorage([=](void* storage, size_t& bytes) {
        return cub::DeviceReduce::TransformReduce(storage, bytes, flat<Pixel>(src), ends, src.size().area(),
                                                  MergeEnds{}, EndsOf{}, float2{INFINITY, -INFINITY}, rawStream());
    });
}

//! A row of blocks for each plane. For a mean, the first plane of each row of coordinates also counts the points.
__global__ void scatterKernel(const float* values, const int2* coords, int points, unsigned coordRows, int2 grid,
                              float* dst, int* counts)
{
    const size_t i = blockIdx.x * kThreads + threadIdx.x;
    const size_t plane = blockIdx.y;
    if (i >= points)
        return;
    const int2 point = coords[plane % coordRows * points + i];
    const size_t cell = (plane * grid.y + point.y) * grid.x + point.x;
    const float value = values[plane * points + i];
    if (counts == nullptr) {
        atomicMax(reinterpret_cast<int*>(dst) + cell, __float_as_int(value));
        return;
    }
    atomicAdd(dst + cell, value);
    if (plane < coordRows)
        atomicAdd(counts + cell, 1);
}

__global__ void divideKernel(float* sums, const int* counts, int cells, unsigned coordRows)
{
    const size_t i = blockIdx.x * kThreads + threadIdx.x;
    if (i < cells)
        sums[size_t{blockIdx.y} * cells + i] /= static_cast<float>(counts[size_t{blockIdx.y % coordRows} * cells + i]);
}

//! A thread for each sample. For a mean, a pixel's first channel also counts it.
__global__ void segmentKernel(const float* src, const int* labels, unsigned samples, unsigned channels, float* dst,
                              int* counts)
{
    const unsigned i = blockIdx.x * kThreads + threadIdx.x;
    if (i >= samples)
        return;
    const size_t label = labels[i / channels];
    float* result = dst + label * channels + i % channels;
    if (counts == nullptr) {
        atomicMax(reinterpret_cast<int*>(result), __float_as_int(src[i]));
        return;
    }
    atomicAdd(result, src[i]);
    if (i % channels == 0)
        atomicAdd(counts + label, 1);
}

__global__ void divideRowsKernel(float* sums, const int* counts, unsigned results, unsigned channels)
{
    if (const unsigned i = blockIdx.x * kThreads + threadIdx.x; i < results)
        sums[i] /= static_cast<float>(counts[i / channels]); // NOLINT(bugprone-integer-division): it is an index
}

//! All bits set are a NaN for an empty cell, and as an integer lower than any positive float.
void clearForAtomics(const GpuMat& dst, const GpuMat& counts, bool mean)
{
    CV_CUDEV_SAFE_CALL(cudaMemsetAsync(flat<float>(dst), mean ? 0 : 0xFF, dst.step * dst.rows, rawStream()));
    if (mean)
        CV_CUDEV_SAFE_CALL(cudaMemsetAsync(counts.data, 0, counts.step, rawStream()));
}

__global__ void gatherKernel(const int* order, int count, const float* a, const float* b, float* sortedA,
                             float* sortedB)
{
    const unsigned i = blockIdx.x * kThreads + threadIdx.x;
    if (i < count) {
        const float fromA = a[order[i]];
        const float fromB = b[order[i]];
        sortedA[i] = fromA;
        sortedB[i] = fromB;
    }
}

template <class Key>
__global__ void unifyNanKernel(const Key* keys, unsigned count, Key* unified)
{
    Key own[kKeysPerThread];
    const unsigned first = blockIdx.x * kThreads * kKeysPerThread + threadIdx.x;
    for (int i = 0; i < kKeysPerThread; ++i)
        own[i] = keys[min(first + i * kThreads, count - 1)];
    for (int i = 0; i < kKeysPerThread && first + i * kThreads < count; ++i)
        unified[first + i * kThreads] = isnan(own[i]) ? NAN : own[i];
}

} // namespace

Call cubMinMax(const GpuMat& src, GpuMat& ends)
{
    return reduceToEnds<float>(src, flat<float2>(ends));
}

Call cubLogLuminanceMinMax(const GpuMat& bgr, GpuMat& ends)
{
    return reduceToEnds<float3>(bgr, thrust::make_transform_output_iterator(flat<float2>(ends), Logarithms{}));
}

Call plainAtomicsGridPool(const GpuMat& values, const GpuMat& coords, GpuMat& dst, cv::Size grid, bool mean)
{
    const GpuMat counts(1, coords.rows * grid.area(), CV_32S);
    return [=] {
        clearForAtomics(dst, counts, mean);
        scatterKernel<<<dim3(cv::divUp(values.cols, kThreads), values.rows), kThreads, 0, rawStream()>>>(
            flat<float>(values), flat<int2>(coords), values.cols, coords.rows, {grid.width, grid.height},
            flat<float>(dst), mean ? flat<int>(counts) : nullptr);
        if (mean)
            divideKernel<<<dim3(cv::divUp(grid.area(), kThreads), values.rows), kThreads, 0, rawStream()>>>(
                flat<float>(dst), flat<int>(counts), grid.area(), coords.rows);
        CV_CUDEV_SAFE_CALL(cudaGetLastError());
    };
}

Call plainAtomicsSegmentPool(const GpuMat& src, const GpuMat& labels, GpuMat& table, bool mean)
{
    const GpuMat counts(1, table.rows, CV_32S);
    const int samples = src.size().area() * src.channels();
    return [=] {
        clearForAtomics(table, counts, mean);
        segmentKernel<<<cv::divUp(samples, kThreads), kThreads, 0, rawStream()>>>(
            flat<float>(src), flat<int>(labels), samples, table.cols, flat<float>(table),
            mean ? flat<int>(counts) : nullptr);
        if (mean)
            divideRowsKernel<<<cv::divUp(table.size().area(), kThreads), kThreads, 0, rawStream()>>>(
                flat<float>(table), flat<int>(counts), table.size().area(), table.cols);
        CV_CUDEV_SAFE_CALL(cudaGetLastError());
    };
}

Call cubSortPairs(const GpuMat& keys, const GpuMat& values, GpuMat& sortedKeys, GpuMat& sortedValues)
{
    Call call;
    cv::imgstats::detail::Depths<uint8_t, uint16_t, int32_t, float, double>::dispatch(
        keys.depth(), [&]<class Key>(std::type_identity<Key>) {
            call = withStorage([=](void* storage, size_t& bytes) {
                return cub::DeviceRadixSort::SortPairs(storage, bytes, flat<Key>(keys), flat<Key>(sortedKeys),
                                                       flat<int>(values), flat<int>(sortedValues), keys.cols, 0,
                                                       8 * sizeof(Key), rawStream());
            });
        });
    return call;
}

Call cubSortPairsWithNanLast(const GpuMat& keys, const GpuMat& values, GpuMat& sortedKeys, GpuMat& sortedValues)
{
    if (keys.depth() != CV_32F && keys.depth() != CV_64F)
        return cubSortPairs(keys, values, sortedKeys, sortedValues);
    const GpuMat unified(keys.size(), keys.type());
    const Call sortPairs = cubSortPairs(unified, values, sortedKeys, sortedValues);
    return [=] {
        const int blocks = cv::divUp(keys.cols, kThreads * kKeysPerThread);
        if (keys.depth() == CV_32F)
            unifyNanKernel<<<blocks, kThreads, 0, rawStream()>>>(flat<float>(keys), keys.cols, flat<float>(unified));
        else
            unifyNanKernel<<<blocks, kThreads, 0, rawStream()>>>(flat<double>(keys), keys.cols, flat<double>(unified));
        sortPairs();
    };
}

Call cubSortAndGather(const GpuMat& keys, const std::vector<GpuMat>& values, GpuMat& sortedKeys,
                      std::vector<GpuMat>& sortedValues)
{
    const int count = keys.cols;
    std::vector<int> positions(count);
    std::iota(positions.begin(), positions.end(), 0);
    const GpuMat indices(cv::Mat(1, count, CV_32S, positions.data()));
    GpuMat order(1, count, CV_32S);
    const Call sortPairs = cubSortPairs(keys, indices, sortedKeys, order);
    return [=] {
        sortPairs();
        gatherKernel<<<cv::divUp(count, kThreads), kThreads, 0, rawStream()>>>(
            flat<int>(order), count, flat<float>(values[0]), flat<float>(values[1]), flat<float>(sortedValues[0]),
            flat<float>(sortedValues[1]));
        CV_CUDEV_SAFE_CALL(cudaGetLastError());
    };
}

} // namespace perf
