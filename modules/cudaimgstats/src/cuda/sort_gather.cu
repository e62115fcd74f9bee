#include "opencv2/imgstats/detail/dispatch.hpp"
#include "opencv2/imgstats/detail/ordered_key.hpp"
#include "sequence.cuh"
#include "sort.hpp"

namespace cv::imgstats::gpu {
namespace {

constexpr int kThreads = 256;
constexpr int kUnitsPerThread = 4;

using UnitSizes = Choices<1, 2, 4, 8, 16>;

//! Neighbouring threads copy the units of one element, so wide records are read in whole sectors.
template <class Unit>
__global__ void __launch_bounds__(kThreads)
    gatherKernel(Sequence src, const uint32_t* order, int64_t count, uint32_t unitsPerElement, Sequence dst)
{
    releaseSuccessor();
    awaitPredecessor();
    const uint32_t elementsPerStep = ::max(kThreads / unitsPerElement, 1U);
    const int64_t first = int64_t{blockIdx.x} * kUnitsPerThread * elementsPerStep + threadIdx.x / unitsPerElement;
    if (threadIdx.x / unitsPerElement >= elementsPerStep)
        return;
    for (uint32_t unit = threadIdx.x % unitsPerElement; unit < unitsPerElement; unit += kThreads) {
        Unit units[kUnitsPerThread];
#pragma unroll
        for (int i = 0; i < kUnitsPerThread; ++i)
            units[i] = src.at<const Unit>(order[::min(first + int64_t{i} * elementsPerStep, count - 1)])[unit];
#pragma unroll
        for (int i = 0; i < kUnitsPerThread; ++i)
            if (const int64_t element = first + int64_t{i} * elementsPerStep; element < count)
                dst.at<Unit>(element)[unit] = units[i];
    }
}

} // namespace

void gather(const Workspace& workspace, const Plane& src, const uint32_t* order, const Plane& dst)
{
    int unitBytes = UnitSizes::kLargest;
    while (src.pixelBytes() % unitBytes != 0 || !src.isAligned(unitBytes) || !dst.isAligned(unitBytes))
        unitBytes /= 2;
    const auto unitsPerElement = static_cast<uint32_t>(src.pixelBytes() / unitBytes);
    const int64_t elementsPerBlock = kUnitsPerThread * std::max<int64_t>(kThreads / unitsPerElement, 1);
    UnitSizes::dispatch(unitBytes, [&](auto size) {
        using Unit = std::conditional_t<decltype(size)::value == 16, uint4, UnsignedOfSize<decltype(size)::value>>;
        launchChained(workspace, gatherKernel<Unit>, {ceilDiv(dst.pixels(), elementsPerBlock), kThreads}, Sequence(src),
                      order, dst.pixels(), unitsPerElement, Sequence(dst));
    });
}

} // namespace cv::imgstats::gpu
