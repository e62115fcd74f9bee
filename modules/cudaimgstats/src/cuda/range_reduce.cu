#include "packet.cuh"
#include "range.cuh"

namespace cv::imgstats::gpu {
namespace {

constexpr int kThreads = 512;
constexpr int kReportThreads = 256;

template <class Measure>
__global__ void __launch_bounds__(kThreads)
    measureKernel(View<const typename Measure::Sample> src, Range<double>* partials)
{
    releaseSuccessor();
    auto range = Range<typename Measure::Value>::none();
    forEachPacket<Measure::kSamples>(src, [&](const auto& packet, int64_t /*y*/, int64_t /*x*/) {
#pragma unroll
        for (int i = 0; i < std::size(packet.samples); i += Measure::kSamples)
            range.include(Measure::of(packet.samples + i));
    });
    range = mergeAcrossBlock<kThreads>(range);
    if (threadIdx.x == 0)
        partials[blockIdx.x] = range.inDoubles();
}

__global__ void __launch_bounds__(kReportThreads)
    reportKernel(PartialRanges partials, Quantity quantity, Range<double>* dst)
{
    awaitPredecessor();
    const Range<double> range = mergePartials<kReportThreads>(partials);
    if (threadIdx.x == 0)
        *dst = report(range, quantity);
}

//! Calls `visit(Tag<Measure>{}, samples)`.
template <class Visit>
void withSamples(const Plane& src, Quantity quantity, const Visit& visit)
{
    dispatchMeasure(quantity, src.type, [&](auto measure) {
        auto samples = src.view<const typename decltype(measure)::Type::Sample>();
        flattenTogether(samples);
        visit(measure, samples);
    });
}

} // namespace

int countPartials(const Workspace& workspace, const Plane& src, Quantity quantity)
{
    int64_t blocks = 0;
    if (!src.empty())
        withSamples(src, quantity, [&](auto measure, auto samples) {
            using Measure = typename decltype(measure)::Type;
            blocks =
                oneWave<measureKernel<Measure>, kThreads>(workspace, countPackets<Measure::kSamples>(samples)).blocks;
        });
    return static_cast<int>(blocks);
}

void measurePartials(const Workspace& workspace, const Plane& src, Quantity quantity, PartialRanges partials)
{
    if (!src.empty())
        withSamples(src, quantity, [&](auto measure, auto samples) {
            launch(workspace, measureKernel<typename decltype(measure)::Type>, {partials.count, kThreads}, samples,
                   partials.ranges);
        });
}

PartialRanges measurePartials(Workspace& workspace, const Plane& src, Quantity quantity)
{
    const int count = countPartials(workspace, src, quantity);
    const PartialRanges partials{workspace.allocate<Range<double>>(count), count};
    measurePartials(workspace, src, quantity, partials);
    return partials;
}

void reportRange(const Workspace& workspace, PartialRanges partials, Quantity quantity, Range<double>* dst)
{
    if (partials.count > 0)
        launchChained(workspace, reportKernel, {1, kReportThreads}, partials, quantity, dst);
    else
        launch(workspace, reportKernel, {1, kReportThreads}, partials, quantity, dst);
}

} // namespace cv::imgstats::gpu
