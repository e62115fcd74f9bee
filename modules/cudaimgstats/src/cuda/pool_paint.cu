#include "opencv2/imgstats/detail/ordered_key.hpp"
#include "pool.hpp"
#include "strips.cuh"

namespace cv::imgstats::gpu {
namespace {

constexpr int kThreads = 256;
constexpr int kRowsInFlight = 4;

//! Samples are only moved, so their size is all that matters of their type.
template <class Bits, int kChannels>
__global__ void __launch_bounds__(kThreads) paintKernel(View<const Bits> table, LabelMap labelMap, Strips strips,
                                                        Bits unknown, View<ChannelGroup<Bits, kChannels>> dst)
{
    const StripCursor at = strips.cursor();
    table.data += at.groupInPixel * kChannels;
    Descent column(dst, at.top, at.group);
    for (int first = 0; first < at.rows; first += kRowsInFlight) {
        int labels[kRowsInFlight];
        labelMap.load(at, first, labels);
        ChannelGroup<Bits, kChannels> groups[kRowsInFlight];
#pragma unroll
        for (int i = 0; i < kRowsInFlight; ++i) {
            const Bits* row = table.row(static_cast<unsigned>(labels[i]));
#pragma unroll
            for (int c = 0; c < kChannels; ++c)
                groups[i].samples[c] = isWithin(labels[i], static_cast<int>(table.rows)) ? __ldg(row + c) : unknown;
        }
#pragma unroll
        for (int i = 0; i < kRowsInFlight; ++i) {
            auto& group = column.next();
            if (first + i < at.rows)
                group = groups[i];
        }
    }
}

template <int kChannels, class Bits>
void paint(const Workspace& workspace, const Plane& table, const Plane& labels, Bits unknown, const Plane& dst)
{
    constexpr auto kKernel = paintKernel<Bits, kChannels>;
    const int64_t resident = oneWave<kKernel, kThreads>(workspace, dst.pixels() * dst.channels()).blocks * kThreads;
    const Strips strips(dst, kChannels, resident, kRowsInFlight);
    launch(workspace, kKernel, covering(strips.threads(), kThreads), table.view<const Bits>(), LabelMap(labels), strips,
           unknown, dst.view<ChannelGroup<Bits, kChannels>>());
}

} // namespace

void paintSegments(Workspace& workspace, const Plane& table, const Plane& labels, const Plane& dst)
{
    AllDepths::dispatch(table.depth(), [&](auto depth) {
        using T = typename decltype(depth)::Type;
        GroupSizes::dispatch(groupSizeFor(dst), [&](auto size) {
            paint<decltype(size)::value>(workspace, table, labels, bitCast<BitsOf<T>>(missing<T>()), dst);
        });
    });
}

} // namespace cv::imgstats::gpu
