#include "launch.cuh"
#include "sort.hpp"

namespace cv::imgstats::gpu {
namespace {

constexpr int kThreads = 256;
constexpr int kPerThread = 8;
constexpr int kTileBits = 11;
static_assert(1 << kTileBits == kThreads * kPerThread);

//! Tiles are 2^widthBits wide, so that those of a narrow or a flat array are full too.
template <class Bits>
__global__ void __launch_bounds__(kThreads)
    transposeKernel(View<const Bits> src, View<Bits> dst, int widthBits, uint32_t tilesPerRow)
{
    __shared__ Bits tile[kThreads * kPerThread * 3 / 2];
    const int heightBits = kTileBits - widthBits;
    const uint32_t left = blockIdx.x % tilesPerRow << widthBits;
    const uint32_t top = blockIdx.x / tilesPerRow << heightBits;
    const auto forEachElement = [&](bool alongRows, auto visit) {
        const int bits = alongRows ? widthBits : heightBits;
#pragma unroll
        for (int i = 0; i < kPerThread; ++i) {
            const uint32_t inner = (i * kThreads + threadIdx.x) & ((1U << bits) - 1);
            const uint32_t outer = (i * kThreads + threadIdx.x) >> bits;
            const uint32_t x = alongRows ? inner : outer;
            const uint32_t y = alongRows ? outer : inner;
            if (left + x < static_cast<uint32_t>(src.cols) && top + y < static_cast<uint32_t>(src.rows))
                visit(i, top + y, left + x, tile[(y << widthBits) + y + x]);
        }
    };
    releaseSuccessor();
    awaitPredecessor();
    Bits own[kPerThread];
    forEachElement(true, [&](int i, uint32_t y, uint32_t x, Bits& /*shared*/) { own[i] = src.row(y)[x]; });
    forEachElement(true, [&](int i, uint32_t /*y*/, uint32_t /*x*/, Bits& shared) { shared = own[i]; });
    __syncthreads();
    forEachElement(false, [&](int /*i*/, uint32_t y, uint32_t x, Bits& shared) { dst.row(x)[y] = shared; });
}

} // namespace

void transpose(const Workspace& workspace, const Plane& src, const Plane& dst, Start start)
{
    int widthBits = (kTileBits + 1) / 2;
    while (widthBits > 1 && src.cols <= 1 << (widthBits - 1))
        --widthBits;
    while (widthBits < kTileBits && src.cols > 1 << widthBits && src.rows <= 1 << (kTileBits - widthBits - 1))
        ++widthBits;
    const auto tilesPerRow = ceilDiv<int64_t>(src.cols, 1 << widthBits);
    AllWidths::tryDispatch(static_cast<int>(src.sampleBytes()), [&]<class Bits>(Tag<Bits>) {
        enqueue(workspace, start, transposeKernel<Bits>,
                {tilesPerRow * ceilDiv<int64_t>(src.rows, 1 << (kTileBits - widthBits)), kThreads},
                src.view<const Bits>(), dst.view<Bits>(), widthBits, static_cast<uint32_t>(tilesPerRow));
    });
}

} // namespace cv::imgstats::gpu
