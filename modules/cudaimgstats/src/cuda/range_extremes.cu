// Ranges with their places and counts, of many masked images. A thread strides by whole pixels, and so keeps its
// channel.

#include "block.cuh"
#include "range.hpp"
#include "upload.hpp"

namespace cv::imgstats::gpu {
namespace {

constexpr int kThreads = 512;
constexpr int kReportThreads = 128;
constexpr int kBatch = 8;
static_assert(kThreads >= CV_CN_MAX);

struct Source {
    View<const uint8_t> samples;
    View<const uint8_t> mask;
    uint32_t width;
    uint32_t firstBlock;
    uint32_t blocks;
};

struct Sources {
    Source first;
    const Source* all; //!< Null if there is only one.
    int count;
    int depth;
    int channels;
    int groups;

    __device__ Source operator[](int i) const { return all != nullptr ? all[i] : first; }

    __device__ Source ofBlock() const
    {
        int found = 0;
        for (int left = count; left > 1; left -= left / 2)
            found += all[found + left / 2].firstBlock <= blockIdx.x ? left / 2 : 0;
        return (*this)[found];
    }
};

//! Strides through the pixels of an array by adding to an address.
class Strider {
public:
    __device__ Strider(View<const uint8_t> array, uint32_t width, uint32_t pixelBytes, uint32_t first, uint32_t stride)
        : address_(array.row(first / width) + uint64_t{first % width} * pixelBytes),
          jump_(stride / width * array.step + uint64_t{stride % width} * pixelBytes),
          wrappingJump_(jump_ + array.step - uint64_t{width} * pixelBytes)
    {}

    template <class T>
    __device__ T next(bool wraps)
    {
        const T value = readOnly(reinterpret_cast<const T*>(address_));
        address_ += wraps ? wrappingJump_ : jump_;
        return value;
    }

private:
    const uint8_t* address_;
    uint64_t jump_;
    uint64_t wrappingJump_;
};

template <class T, bool kIsMasked, class V>
__device__ __forceinline__ SettledExtremes measureChannel(Source src, int channels, int channel, uint32_t first,
                                                          uint32_t stride, V noData)
{
    const auto steps = static_cast<uint32_t>(ceilDiv(src.samples.rows * src.width - first, stride));
    src.samples.data += channel * sizeof(T);
    Strider samples(src.samples, src.width, channels * sizeof(T), first, stride);
    Strider marks(src.mask, src.width, 1, first, stride);
    const uint32_t columnStride = stride % src.width;
    uint32_t x = first % src.width;
    Extremes<V, uint32_t> own;
    uint32_t step = 0;
    const auto takeBatches = [&](auto size) {
#pragma unroll 1
        for (; steps - step >= size; step += size) {
            T batch[size];
            uint8_t marked[size];
#pragma unroll
            for (int i = 0; i < size; ++i) {
                const bool wraps = x + columnStride >= src.width;
                x += columnStride - (wraps ? src.width : 0);
                batch[i] = samples.next<T>(wraps);
                marked[i] = kIsMasked ? marks.next<uint8_t>(wraps) : 1;
            }
#pragma unroll
            for (int i = 0; i < size; ++i) {
                const auto sample = static_cast<V>(widen(batch[i]));
                own.add(marked[i] != 0 && sample != noData ? sample : missing<V>(), step + i);
            }
        }
    };
    takeBatches(std::integral_constant<int, kBatch>());
    takeBatches(std::integral_constant<int, 1>());
    return own.settled([&](uint32_t at) { return first + uint64_t{at} * stride; });
}

template <class V>
__global__ void __launch_bounds__(kThreads, 2)
    measureKernel(const __grid_constant__ Sources sources, V noData, SettledExtremes* partials)
{
    __shared__ cub::Uninitialized<SettledExtremes[kThreads]> storage;
    releaseSuccessor();
    const Source src = sources.ofBlock();
    const uint32_t perBlock = kThreads / sources.channels;
    const uint32_t pixel = threadIdx.x / sources.channels;
    SettledExtremes* board = storage.Alias();
    board[threadIdx.x] = {};
    const uint32_t first = (blockIdx.x - src.firstBlock) * perBlock + pixel;
    if (pixel < perBlock && first < src.samples.rows * src.width)
        DepthsHeldBy<V>::tryDispatch(sources.depth, [&]<class T>(Tag<T>) {
            const auto measure = [&](auto isMasked) {
                return measureChannel<T, decltype(isMasked)::value>(
                    src, sources.channels, threadIdx.x % sources.channels, first, src.blocks * perBlock, noData);
            };
            board[threadIdx.x] = src.mask.data != nullptr ? measure(std::true_type()) : measure(std::false_type());
        });
    for (uint32_t left = kThreads / sources.groups; left > 1; left -= left / 2) {
        __syncthreads();
        if (threadIdx.x < left / 2 * sources.groups)
            board[threadIdx.x].merge(board[threadIdx.x + (left - left / 2) * sources.groups]);
    }
    if (threadIdx.x < sources.groups)
        partials[size_t{blockIdx.x} * sources.groups + threadIdx.x] = board[threadIdx.x];
}

__global__ void __launch_bounds__(kReportThreads)
    reportKernel(const __grid_constant__ Sources sources, const SettledExtremes* partials, RangeResults results)
{
    const Source src = sources[blockIdx.x / sources.groups];
    awaitPredecessor();
    const SettledExtremes found = mergeByBlock<kReportThreads>(
        partials + size_t{src.firstBlock} * sources.groups + blockIdx.x % sources.groups, src.blocks, sources.groups);
    if (threadIdx.x == 0)
        results.put(blockIdx.x, found, src.width);
}

template <class V>
void measure(Workspace& workspace, const RangeJob& job)
{
    const int channels = CV_MAT_CN(job.type);
    double pixels = 1;
    for (const MaskedPlane& src : job.images)
        pixels += static_cast<double>(src.image.pixels());
    const auto wave = static_cast<double>(oneWave<measureKernel<V>, kThreads>(workspace, INT_MAX).blocks);

    std::vector<Source> all;
    uint32_t blocks = 0;
    for (const auto& [image, mask] : job.images) {
        const auto share = static_cast<int64_t>(std::ceil(wave * static_cast<double>(image.pixels()) / pixels));
        const int64_t filled = ceilDiv(image.pixels(), kThreads / channels * kBatch);
        all.push_back({image.empty() ? View<const uint8_t>{} : image.view<const uint8_t>(), mask.view<const uint8_t>(),
                       static_cast<uint32_t>(image.cols), blocks,
                       static_cast<uint32_t>(std::max<int64_t>(std::min(share, filled), 1))});
        blocks += all.back().blocks;
    }
    const void* table =
        all.size() > 1 ? uploadByArguments(workspace, all.data(), all.size() * sizeof(Source)) : nullptr;
    const Sources sources{
        all[0],    static_cast<const Source*>(table), static_cast<int>(all.size()), CV_MAT_DEPTH(job.type), channels,
        job.groups};
    auto* partials = workspace.allocate<SettledExtremes>(size_t{blocks} * job.groups);
    launch(workspace, measureKernel<V>, {blocks, kThreads}, sources, static_cast<V>(job.noData), partials);
    launchChained(workspace, reportKernel, {int64_t{sources.count} * job.groups, kReportThreads}, sources, partials,
                  job.results);
}

} // namespace

void measureExtremes(Workspace& workspace, const RangeJob& job)
{
    (DepthsHeldBy<float>::contains(CV_MAT_DEPTH(job.type)) ? measure<float> : measure<double>)(workspace, job);
}

} // namespace cv::imgstats::gpu
