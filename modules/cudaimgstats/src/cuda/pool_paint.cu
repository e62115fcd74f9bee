#include "opencv2/imgstats/detail/ordered_key.hpp"
#include "pool.hpp"
#include "strips.cuh"

namespace cv::imgstats::gpu {
namespace {

constexpr int kRowsInFlight = 4;

//! Samples are only moved, so their size is all that matters of their type.
template <class Bits, int kChannels>
__global__ void __launch_bounds__(Strips::kThreads)
    paintKernel(const __grid_constant__ UnpoolJob job, const __grid_constant__ Strips strips)
{
    using Group = ChannelGroup<Bits, kChannels>;
    const StripCursor at = strips.cursor();
    const uint8_t* table = job.table.startOf(at.map, at.channel);
    Descent labelColumn(strips, at, job.labeller.source, 0);
    Descent column(strips, at, job.dst, at.channel);
    for (int left = at.rows; left > 0; left -= kRowsInFlight) {
        int labels[kRowsInFlight] = {};
        loadLabels(job.labeller, labelColumn, left, labels);
        Group groups[kRowsInFlight];
#pragma unroll
        for (int i = 0; i < kRowsInFlight; ++i) {
            const bool known = job.labeller.keeps(labels[i]);
            const auto* row = reinterpret_cast<const Bits*>(
                table + job.table.items.offsetOf(known ? static_cast<uint32_t>(labels[i]) : 0));
#pragma unroll
            for (int c = 0; c < kChannels; ++c) {
                const Bits sample = __ldg(row + c);
                groups[i].samples[c] = known ? sample : static_cast<Bits>(job.filler);
            }
        }
        uint8_t* addresses[kRowsInFlight];
        column.next(left, addresses);
#pragma unroll
        for (int i = 0; i < kRowsInFlight; ++i)
            if (i < left)
                *reinterpret_cast<Group*>(addresses[i]) = groups[i];
    }
}

} // namespace

void unpool(Workspace& workspace, const UnpoolJob& job)
{
    UnpoolJob plain = job;
    plain.labeller = asPlainLabels(workspace, job.labeller, job.dst);
    Choices<1, 2, 4, 8>::dispatch(CV_ELEM_SIZE1(job.dst.depth), [&](auto bytes) {
        GroupSizes::dispatch(job.table.isInterleaved() ? groupSizeFor(job.dst) : 1, [&](auto size) {
            constexpr auto kKernel = paintKernel<UnsignedOfSize<decltype(bytes)::value>, decltype(size)::value>;
            Strips strips(plain.labeller, job.dst, job.channels, decltype(size)::value, 0);
            // Short strips keep few images in progress, and so their tables in the L2 cache.
            const auto images = static_cast<int64_t>(job.labeller.maps * strips.imagesPerMap.value());
            const int64_t resident = oneWave<kKernel, Strips::kThreads>(workspace, INT_MAX).blocks;
            const Extent extent = strips.cut(images, resident * images, kRowsInFlight);
            launch(workspace, kKernel, extent, plain, strips);
        });
    });
}

} // namespace cv::imgstats::gpu
