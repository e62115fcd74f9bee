#include "opencv2/imgstats/detail/ordered_key.hpp"
#include "pool.hpp"
#include "strips.cuh"

namespace cv::imgstats::gpu {
namespace {

constexpr int kThreads = 256;
constexpr int kRowsInFlight = 8;

//! Samples are only moved, so their size is all that matters of their type.
template <class Bits, class Label>
__global__ void __launch_bounds__(kThreads)
    paintKernel(View<const Bits> table, View<const Label> labels, Strips strips, Bits unknown, View<Bits> dst)
{
    const StripCursor at = strips.cursor();
    for (int first = 0; first < at.rows; first += kRowsInFlight) {
        Bits samples[kRowsInFlight];
#pragma unroll
        for (int i = 0; i < kRowsInFlight; ++i) {
            const int label = labels.row(at.top + ::min(first + i, at.rows - 1))[at.pixel];
            samples[i] = isWithin(label, static_cast<int>(table.rows)) ? table.row(label)[at.channel] : unknown;
        }
#pragma unroll
        for (int i = 0; i < kRowsInFlight; ++i)
            if (first + i < at.rows)
                dst.row(at.top + first + i)[at.sample] = samples[i];
    }
}

template <class Bits, class Label>
void paint(const Workspace& workspace, const Plane& table, const Plane& labels, Bits unknown, const Plane& dst)
{
    constexpr auto kKernel = paintKernel<Bits, Label>;
    const Strips strips(dst, oneWave<kKernel, kThreads>(workspace, dst.pixels() * dst.channels()).blocks * kThreads, kRowsInFlight);
    launch(workspace, kKernel, covering(strips.threads(), kThreads), table.view<const Bits>(), labels.view<const Label>(),
           strips, unknown, dst.view<Bits>());
}

} // namespace

void paintSegments(Workspace& workspace, const Plane& table, const Plane& labels, const Plane& dst)
{
    AllDepths::dispatch(table.depth(), [&](auto depth) {
        using T = typename decltype(depth)::Type;
        using Bits = UnsignedOfSize<sizeof(T)>;
        LabelDepths::dispatch(labels.depth(), [&](auto label) {
            paint<Bits, typename decltype(label)::Type>(workspace, table, labels, bitCast<Bits>(missing<T>()), dst);
        });
    });
}

} // namespace cv::imgstats::gpu
