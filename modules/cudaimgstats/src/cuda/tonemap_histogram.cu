// Three passes over the image, for its range, its histogram and the picture, with nothing read back by the host.

#include <cub/block/block_scan.cuh>

#include "opencv2/imgstats/detail/tonemap_rules.hpp"
#include "packet.cuh"
#include "range.cuh"
#include "tonemap.hpp"

namespace cv::imgstats::gpu {
namespace {

constexpr int kThreads = 512;
constexpr int kBins = LuminanceBins::kCount;
constexpr int kBinsPerThread = kBins / kThreads;

using Count = unsigned long long;

struct Metering {
    LuminanceBins bins;
    Count counts[kBins];
};

__global__ void __launch_bounds__(kThreads) prepareKernel(PartialRanges partials, Metering* metering)
{
    releaseSuccessor();
    awaitPredecessor();
    for (unsigned bin = threadIdx.x; bin < kBins; bin += kThreads)
        metering->counts[bin] = 0;
    const Range<double> range = mergePartials<kThreads>(partials);
    if (threadIdx.x == 0)
        metering->bins = LuminanceBins(range);
}

template <int kChannels, class T>
__global__ void __launch_bounds__(kThreads) countKernel(View<const T> src, Metering* metering)
{
    __shared__ uint32_t counts[kBins];
    releaseSuccessor();
    for (unsigned bin = threadIdx.x; bin < kBins; bin += kThreads)
        counts[bin] = 0;
    __syncthreads();
    awaitPredecessor();

    const LuminanceBins bins = metering->bins;
    forEachPacket<kChannels, Direction::kBackwards>(src, [&](const auto& packet, int64_t /*y*/, int64_t /*x*/) {
#pragma unroll
        for (int i = 0; i < std::size(packet.samples); i += kChannels) {
            const float value = luminance<kChannels>(packet.samples + i);
            if (std::isfinite(value))
                atomicAdd(&counts[bins.of(value)], 1U);
        }
    });
    __syncthreads();

    for (unsigned bin = threadIdx.x; bin < kBins; bin += kThreads)
        if (counts[bin] != 0)
            atomicAdd(&metering->counts[bin], Count{counts[bin]});
}

//! Every block scans the histogram for itself, which is quicker than a launch to do it once.
__device__ void equalise(const Metering* metering, float (&levels)[kBins])
{
    using Scan = cub::BlockScan<Count, kThreads, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ Scan::TempStorage storage;
    const unsigned first = threadIdx.x * kBinsPerThread;
    Count below[kBinsPerThread];
    for (int i = 0; i < kBinsPerThread; ++i)
        below[i] = metering->counts[first + i];
    const Count inTopBin = metering->counts[kBins - 1];
    Count total = 0;
    Scan(storage).ExclusiveSum(below, below, total);
    for (int i = 0; i < kBinsPerThread; ++i)
        levels[first + i] = equalisedLevel(below[i], total - inTopBin, inTopBin);
    __syncthreads();
}

template <int kChannels, class T, class Display>
__global__ void __launch_bounds__(kThreads)
    applyKernel(View<const T> src, View<Display> dst, const Metering* metering, TransferFunction transfer)
{
    __shared__ float levels[kBins];
    awaitPredecessor();
    const HistogramCurve curve{metering->bins, levels};
    equalise(metering, levels);

    forEachPacket<kChannels>(src, [&](const auto& packet, int64_t y, int64_t x) {
        constexpr int kLength = kPacketPixels<T, kChannels> * kChannels;
        Packet<Display, kLength> picture;
#pragma unroll
        for (int i = 0; i < kLength; i += kChannels)
            tonemapPixel<kChannels>(packet.samples + i, picture.samples + i, curve, transfer);
        storePacket(picture, dst.row(y), x, dst.cols);
    });
}

template <int kChannels, class T>
void count(const Workspace& workspace, View<const T> src, Metering* metering)
{
    flattenTogether(src);
    constexpr auto kKernel = countKernel<kChannels, T>;
    launchChained(workspace, kKernel, oneWave<kKernel, kThreads>(workspace, countPackets<kChannels>(src)), src,
                  metering);
}

template <int kChannels, class T, class Display>
void apply(const Workspace& workspace, View<const T> src, View<Display> dst, const Metering* metering,
           TransferFunction transfer)
{
    flattenTogether(src, dst);
    constexpr auto kKernel = applyKernel<kChannels, T, Display>;
    launchChained(workspace, kKernel, oneWave<kKernel, kThreads>(workspace, countPackets<kChannels>(src)), src, dst,
                  metering, transfer);
}

} // namespace

void tonemapByHistogram(Workspace& workspace, const Plane& src, const Plane& dst, TransferFunction transfer)
{
    auto* metering = workspace.allocate<Metering>(1);
    const PartialRanges partials = measurePartials(workspace, src, Quantity::kLogLuminance);
    launchChained(workspace, prepareKernel, {1, kThreads}, partials, metering);
    dispatchRadiance(src.type, [&](auto depth, auto channels) {
        const auto radiance = src.view<const typename decltype(depth)::Type>();
        count<decltype(channels)::value>(workspace, radiance, metering);
        DisplayDepths::dispatch(dst.depth(), [&](auto display) {
            apply<decltype(channels)::value>(workspace, radiance, dst.view<typename decltype(display)::Type>(),
                                             metering, transfer);
        });
    });
}

} // namespace cv::imgstats::gpu
