#include "launch.cuh"
#include "sort.hpp"

namespace cv::imgstats::gpu {
namespace {

constexpr int kThreads = 256;
constexpr int kUnitsPerThread = 4;

using UnitSizes = Choices<1, 2, 4, 8, 16>;

//! Neighbouring threads copy the units of one element, so wide records are read in whole sectors.
template <class Unit>
__global__ void __launch_bounds__(kThreads) gatherKernel(const __grid_constant__ Picker picker, View<Unit> dst,
                                                         Divisor perRow, Divisor perElement, uint64_t filler)
{
    releaseSuccessor();
    awaitPredecessor();
    Unit units[kUnitsPerThread];
    Unit* places[kUnitsPerThread];
    const Unit* sources[kUnitsPerThread];
    const uint64_t fillers[] = {filler, filler};
#pragma unroll
    for (int i = 0; i < kUnitsPerThread; ++i) {
        const uint64_t unit = ::min((uint64_t{blockIdx.x} * kUnitsPerThread + i) * kThreads + threadIdx.x,
                                    static_cast<uint64_t>(dst.rows * dst.cols - 1));
        const auto y = static_cast<uint32_t>(perRow.divide(unit));
        const uint64_t inRow = unit - y * perRow.value();
        const auto x = static_cast<uint32_t>(perElement.divide(inRow));
        const auto* element = reinterpret_cast<const Unit*>(picker.sourceOf(picker.indexAt(y, x), y, x));
        places[i] = dst.row(y) + inRow;
        sources[i] = element != nullptr ? element + (inRow - x * perElement.value()) : nullptr;
    }
#pragma unroll
    for (int i = 0; i < kUnitsPerThread; ++i) {
        memcpy(units + i, fillers, sizeof(Unit));
        if (sources[i] != nullptr)
            units[i] = __ldg(sources[i]);
    }
#pragma unroll
    for (int i = 0; i < kUnitsPerThread; ++i)
        *places[i] = units[i];
}

} // namespace

void gather(const Workspace& workspace, const GatherJob& job, Start start)
{
    if (job.dst.empty())
        return;
    const Picker picker(job);
    int unitBytes = UnitSizes::kLargest;
    while (picker.elementBytes % unitBytes != 0 || !job.src.isAligned(unitBytes) || !job.dst.isAligned(unitBytes))
        unitBytes /= 2;
    UnitSizes::dispatch(unitBytes, [&](auto size) {
        using Unit = std::conditional_t<decltype(size)::value == 16, uint4, UnsignedOfSize<decltype(size)::value>>;
        const auto dst = job.dst.view<Unit>();
        enqueue(workspace, start, gatherKernel<Unit>, covering(ceilDiv(dst.rows * dst.cols, kUnitsPerThread), kThreads),
                picker, dst, Divisor(dst.cols), Divisor(picker.elementBytes / unitBytes), job.filler());
    });
}

} // namespace cv::imgstats::gpu
