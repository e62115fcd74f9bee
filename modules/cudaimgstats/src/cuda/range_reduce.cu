// The range of all samples of one array.

#include "block.cuh"
#include "packet.cuh"
#include "range.hpp"

namespace cv::imgstats::gpu {
namespace {

constexpr int kThreads = 512;

//! Two loads, so that enough are in flight.
template <class T>
constexpr int kPacketLength = 32 / sizeof(T);

template <class T>
__global__ void __launch_bounds__(kThreads)
    measureKernel(View<const uint8_t> src, const __grid_constant__ Route<kPacketLength<T>, int64_t> route,
                  Interval<double>* partials)
{
    releaseSuccessor();
    Interval<Wide<T>> range;
    for (typename Route<kPacketLength<T>, int64_t>::Cursor cursor(route); cursor.exists(); cursor.advance()) {
        const Berth berth = cursor.berth();
        Packet<T, kPacketLength<T>> packet;
        packet.load(src.row(berth.y), berth);
#pragma unroll
        for (int i = 0; i < kPacketLength<T>; ++i)
            range.include(widen(packet[i]));
    }
    range = mergeAcrossBlock<kThreads>(range);
    if (threadIdx.x == 0)
        partials[blockIdx.x] = range.inDoubles();
}

__global__ void __launch_bounds__(kThreads)
    reportKernel(const Interval<double>* partials, int count, Interval<double>* dst)
{
    awaitPredecessor();
    const Interval<double> range = mergeByBlock<kThreads>(partials, count);
    if (threadIdx.x == 0)
        *dst = range.orMissing();
}

//! Calls `visit(kernel, extent, bytes, route)`.
template <class Visit>
void withRoute(const Workspace& workspace, const Plane& src, const Visit& visit)
{
    constexpr int64_t kLongestRow = int64_t{1} << 35;
    auto bytes = src.view<const uint8_t>();
    if (bytes.rows * bytes.cols < kLongestRow)
        flattenTogether(bytes);
    AllDepths::dispatch(src.depth(), [&]<class T>(Tag<T>) {
        Route<kPacketLength<T>, int64_t> route(bytes, 1, sizeof(T));
        const Extent extent = route.template dealTo<measureKernel<T>, kThreads>(workspace);
        visit(measureKernel<T>, extent, bytes, route);
    });
}

} // namespace

int countPartialRanges(const Workspace& workspace, const Plane& src)
{
    int count = 0;
    withRoute(workspace, src, [&](auto /*kernel*/, Extent extent, const auto&... /*arguments*/) {
        count = static_cast<int>(extent.blocks);
    });
    return count;
}

void measurePartialRanges(const Workspace& workspace, const Plane& src, Interval<double>* partials)
{
    withRoute(workspace, src, [&](auto kernel, Extent extent, const auto&... arguments) {
        launch(workspace, kernel, extent, arguments..., partials);
    });
}

void measureRange(Workspace& workspace, const RangeJob& job)
{
    const Plane& src = job.images[0].image;
    const int count = countPartialRanges(workspace, src);
    auto* partials = workspace.allocate<Interval<double>>(count);
    measurePartialRanges(workspace, src, partials);
    launchChained(workspace, reportKernel, {1, kThreads}, partials, count,
                  reinterpret_cast<Interval<double>*>(job.results.ranges.data));
}

} // namespace cv::imgstats::gpu
