#pragma once

// The passes of detail/pixels.hpp on the GPU: a chain of kernels, each of which walks the image the other way than the
// last.

#include <utility>

#include <cub/block/block_scan.cuh>

#include "block.cuh"
#include "clear.cuh"
#include "pixel_stream.cuh"

namespace cv::imgstats::gpu {
namespace passes {

constexpr int kThreads = 512;
constexpr int kBlocksPerMultiprocessor = 2;

// Few enough to start, and wait, beside a full wave of the pass before.
constexpr int kConcludingThreads = 128;

template <class Survey>
using Total = Reading<double, Survey::kSums>;

//! Such a survey needs nothing from the kernel before it until each block, by itself, calls `publish(its total)`.
template <class Survey>
constexpr bool kPublishesByBlocks = requires { &Survey::publish; };

template <class Survey, int kChannels>
__global__ void __launch_bounds__(kThreads, kBlocksPerMultiprocessor)
    surveyKernel(const __grid_constant__ PixelSource<kChannels> source, const __grid_constant__ Survey survey,
                 Total<Survey>* partials)
{
    releaseSuccessor();
    PixelStream<kChannels> stream(source);
    if constexpr (!kPublishesByBlocks<Survey>)
        awaitPredecessor();
    const auto measure = survey.prepared();
    Total<Survey> total;
    stream.forEachPacket([&](const float* samples, const Berth& /*berth*/) {
        Reading<float, Survey::kSums> reading{total.range};
#pragma unroll
        for (int i = 0; i < kPacketPixels<kChannels>; ++i)
            measure(colourAt<kChannels>(samples + i * kChannels), reading);
        total = {reading.range, total.sums + reading.sums};
    });
    total = mergeAcrossBlock<kThreads>(total);
    if (threadIdx.x != 0)
        return;
    if constexpr (kPublishesByBlocks<Survey>) {
        awaitPredecessor();
        survey.publish(total);
    } else {
        partials[blockIdx.x] = total;
    }
}

template <class Survey>
__global__ void __launch_bounds__(kConcludingThreads)
    concludeKernel(const __grid_constant__ Survey survey, const Total<Survey>* partials, int count)
{
    releaseSuccessor();
    awaitPredecessor();
    const Total<Survey> total = mergeByBlock<kConcludingThreads>(partials, count);
    if (threadIdx.x == 0)
        survey.conclude(total);
}

template <class Binner, int kChannels>
__global__ void __launch_bounds__(kThreads, kBlocksPerMultiprocessor)
    tallyKernel(const __grid_constant__ PixelSource<kChannels> source, const __grid_constant__ Binner binner,
                uint32_t bins, Count* totals)
{
    // The first takes the pixels that have no bin, which is cheaper than a branch.
    __shared__ uint32_t counts[1 + kMostBins];
    releaseSuccessor();
    PixelStream<kChannels> stream(source);
    for (uint32_t bin = threadIdx.x; bin < bins; bin += kThreads)
        counts[1 + bin] = 0;
    __syncthreads();
    awaitPredecessor();
    const auto binOf = binner.prepared();
    stream.forEachPacket([&](const float* samples, const Berth& /*berth*/) {
#pragma unroll
        for (int i = 0; i < kPacketPixels<kChannels>; ++i)
            atomicAdd(counts + 1 + binOf(colourAt<kChannels>(samples + i * kChannels)), 1U);
    });
    __syncthreads();
#pragma unroll 8
    for (uint32_t bin = threadIdx.x; bin < bins; bin += kThreads)
        if (counts[1 + bin] != 0)
            atomicAdd(totals + bin, Count{counts[1 + bin]});
}

struct StageInBlock {
    __device__ const float* operator()(const float* table) const
    {
        __shared__ float staged[kStagedLength];
        for (uint32_t i = threadIdx.x; i < kStagedLength; i += kThreads)
            staged[i] = table[i];
        __syncthreads();
        return staged;
    }
};

template <class Painter, int kChannels>
__global__ void __launch_bounds__(kThreads, kBlocksPerMultiprocessor)
    paintKernel(const __grid_constant__ PixelSource<kChannels> source, const __grid_constant__ Painter painter,
                Picture dst)
{
    constexpr int kPixels = kPacketPixels<kChannels>;
    PixelStream<kChannels> stream(source);
    awaitPredecessor();
    const auto brush = painter.prepared(StageInBlock{});
    constexpr int kPainted = kPaintedChannels<kChannels, decltype(brush)>;
    stream.forEachPacket([&](const float* samples, const Berth& berth) {
        float painted[kPixels * kPainted];
#pragma unroll
        for (int i = 0; i < kPixels; ++i)
            paintPixel<kChannels>(brush, samples + i * kChannels, static_cast<int>(berth.x + i),
                                  static_cast<int>(berth.y), painted + i * kPainted);
        DisplayDepths::tryDispatch(dst.depth, [&]<class T>(Tag<T>) {
            Packet<T, kPixels, kPainted> packet;
#pragma unroll
            for (int i = 0; i < kPixels * kPainted; ++i)
                packet.set(i, quantise<T>(painted[i]));
            packet.template storeByWarp<kThreads, sizeof painted>(dst.bytes.row(berth.y), berth);
        });
    });
}

template <int kMembers>
struct BlockTeam {
    static constexpr int kSize = kMembers;

    __device__ int rank() const { return static_cast<int>(threadIdx.x); }

    //! Neighbouring threads fetch neighbouring values, and then trade them.
    template <int kCount, class ValueAt>
    __device__ void takeShare(float (&own)[kCount], ValueAt valueAt) const
    {
        alignas(16) __shared__ float all[kSize * kCount];
#pragma unroll
        for (int i = 0; i < kCount; ++i)
            all[i * kSize + rank()] = valueAt(i * kSize + rank());
        __syncthreads();
#pragma unroll
        for (int i = 0; i < kCount; ++i)
            own[i] = all[rank() * kCount + i];
    }

    template <class T>
    __device__ Added<T> add(const T& own) const
    {
        using Scan = cub::BlockScan<T, kSize, cub::BLOCK_SCAN_WARP_SCANS>;
        __shared__ typename Scan::TempStorage storage;
        Added<T> added;
        Scan(storage).ExclusiveScan(own, added.before, T{}, [](const T& a, const T& b) { return a + b; }, added.total);
        __syncthreads();
        return added;
    }
};

template <int kSize, class Step>
__global__ void __launch_bounds__(kSize) teamKernel(const __grid_constant__ Step step)
{
    releaseSuccessor();
    awaitPredecessor();
    step(BlockTeam<kSize>(), static_cast<int>(blockIdx.x));
}

} // namespace passes

class DevicePasses {
public:
    explicit DevicePasses(Workspace& workspace) : workspace_(workspace) {}

    template <class T>
    T* allocate(size_t count)
    {
        return workspace_.allocate<T>(count);
    }

    template <class Survey>
    void survey(const Images& images, const Survey& survey)
    {
        constexpr int kMostBlocksPerMultiprocessor = 2048 / passes::kThreads;
        auto* partials = allocate<passes::Total<Survey>>(images.size() * kMostBlocksPerMultiprocessor *
                                                         workspace_.device().multiprocessors);
        int count = 0;
        for (const MaskedPlane& src : images)
            RadianceChannels::dispatch(src.image.channels(), [&](auto channels) {
                count += walk<passes::surveyKernel<Survey, decltype(channels)::value>>(
                    PixelSource<decltype(channels)::value>(src, src.image), survey, partials + count);
            });
        enqueue(workspace_, nextStart(), passes::concludeKernel<Survey>, {1, passes::kConcludingThreads}, survey,
                partials, count);
    }

    //! Concludes on nothing first, and then lets the blocks publish. That keeps one kernel's latency off the end.
    template <class Survey>
    void surveyByBlocks(const Images& images, const Survey& survey)
    {
        enqueue(workspace_, nextStart(), passes::concludeKernel<Survey>, {1, passes::kConcludingThreads}, survey,
                nullptr, 0);
        for (const MaskedPlane& src : images)
            RadianceChannels::dispatch(src.image.channels(), [&](auto channels) {
                walk<passes::surveyKernel<Survey, decltype(channels)::value>>(
                    PixelSource<decltype(channels)::value>(src, src.image), survey, nullptr);
            });
    }

    template <class Binner>
    const Count* tally(const Images& images, const Binner& binner, int bins)
    {
        auto* totals = emptyAccumulators<Count>(workspace_, bins, nextStart());
        for (const MaskedPlane& src : images)
            RadianceChannels::dispatch(src.image.channels(), [&](auto channels) {
                walk<passes::tallyKernel<Binner, decltype(channels)::value>>(
                    PixelSource<decltype(channels)::value>(src, src.image), binner, bins, totals);
            });
        return totals;
    }

    //! The last pass of a chain.
    template <class Painter>
    void paint(const MaskedPlane& src, const Plane& dst, const Painter& painter)
    {
        RadianceChannels::dispatch(src.image.channels(), [&](auto channels) {
            walk<passes::paintKernel<Painter, decltype(channels)::value>>(
                PixelSource<decltype(channels)::value>(src, dst), painter, Picture::of(dst));
        });
    }

    template <int kSize, class Step>
    void inTeams(int count, const Step& step)
    {
        enqueue(workspace_, nextStart(), passes::teamKernel<kSize, Step>, {count, kSize}, step);
    }

private:
    Start nextStart() { return std::exchange(start_, Start::kEarly); }

    //! Returns the number of blocks.
    template <auto kKernel, class Source, class... Arguments>
    int walk(Source source, const Arguments&... arguments)
    {
        const Extent extent =
            source.route.template dealTo<kKernel, passes::kThreads>(workspace_, std::exchange(backwards_, !backwards_));
        enqueue(workspace_, nextStart(), kKernel, extent, source, arguments...);
        return static_cast<int>(extent.blocks);
    }

    Workspace& workspace_;
    Start start_ = Start::kInOrder;
    bool backwards_ = false;
};

} // namespace cv::imgstats::gpu
