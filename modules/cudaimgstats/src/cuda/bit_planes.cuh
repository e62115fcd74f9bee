#pragma once

// 32 samples as bit planes: word b holds bit b of each, so that one instruction works on all of them.

#include <cstdint>

#include "opencv2/imgstats/detail/ordered_key.hpp"

namespace cv::imgstats::gpu {

//! Truth tables of the operands of `logic`.
constexpr uint8_t kA = 0xF0;
constexpr uint8_t kB = 0xCC;
constexpr uint8_t kC = 0xAA;

//! Any function of three bits, as one instruction. Written in C++, it often compiles to two or three.
template <int kTable>
__device__ __forceinline__ uint32_t logic(uint32_t a, uint32_t b, uint32_t c)
{
    uint32_t result = 0;
    asm("lop3.b32 %0, %1, %2, %3, %4;" : "=r"(result) : "r"(a), "r"(b), "r"(c), "n"(kTable & 0xFF));
    return result;
}

//! Bits of `a` where the mask is set, and of `b` elsewhere.
__device__ __forceinline__ uint32_t blend(uint32_t a, uint32_t b, uint32_t mask)
{
    return logic<(kA & kC) | (kB & ~kC)>(a, b, mask);
}

//! Swaps the off-diagonal blocks in each square of 2 kBlock by 2 kBlock bits.
template <int kBlock>
__device__ __forceinline__ void swapBlocks(uint32_t* words)
{
    constexpr uint32_t kLowBlocks = ~0U / ((1U << kBlock) + 1);
#pragma unroll
    for (int i = 0; i < kBlock; ++i) {
        const uint32_t a = words[i];
        const uint32_t b = words[i + kBlock];
        if constexpr (kBlock >= 8) {
            words[i] = __byte_perm(a, b, kBlock == 16 ? 0x5410 : 0x6240);
            words[i + kBlock] = __byte_perm(a, b, kBlock == 16 ? 0x7632 : 0x7351);
        } else {
            words[i] = blend(a, b << kBlock, kLowBlocks);
            words[i + kBlock] = blend(a >> kBlock, b, kLowBlocks);
        }
    }
}

//! Transposes each square of kSize by kSize bits.
template <int kSize>
__device__ __forceinline__ void transposeBits(uint32_t* words)
{
    if constexpr (kSize > 1) {
        swapBlocks<kSize / 2>(words);
        transposeBits<kSize / 2>(words);
        transposeBits<kSize / 2>(words + kSize / 2);
    }
}

template <int kBits, class Loaded>
__device__ __forceinline__ void toPlanes(const Loaded (&samples)[32], uint32_t (&planes)[kBits])
{
    if constexpr (kBits == 64) {
#pragma unroll
        for (int i = 0; i < 32; ++i) {
            planes[i] = static_cast<uint32_t>(samples[i]);
            planes[32 + i] = static_cast<uint32_t>(samples[i] >> 32);
        }
        transposeBits<32>(planes);
        transposeBits<32>(planes + 32);
    } else {
#pragma unroll
        for (int i = 0; i < 32; ++i)
            planes[i % kBits] = i < kBits ? samples[i] : planes[i % kBits] + (samples[i] << (i / kBits * kBits));
        transposeBits<kBits>(planes);
    }
}

//! What the bits of a sample mean.
struct Encoding {
    bool isSigned;
    bool isFloating;
    bool hasNoData;
    uint64_t noDataBits; //!< With -0 as +0.
};

//! Does what toKey does to one sample, with -0 as +0, and returns the samples that are neither NaN nor the no-data
//! value.
template <int kBits>
__device__ __forceinline__ uint32_t toKeyPlanes(uint32_t* planes, const Encoding& encoding)
{
    constexpr int kMantissaBits = kBits == 64 ? 52 : (kBits == 32 ? 23 : 10);
    const bool isFloating = kBits > 8 && encoding.isFloating;
    uint32_t& sign = planes[kBits - 1];
    uint32_t valid = ~0U;
    if (isFloating) {
        uint32_t anyMantissa = 0;
        uint32_t anyExponent = 0;
        uint32_t fullExponent = ~0U;
#pragma unroll
        for (int b = 0; b < kBits - 1; ++b) {
            (b < kMantissaBits ? anyMantissa : anyExponent) |= planes[b];
            fullExponent &= b < kMantissaBits ? ~0U : planes[b];
        }
        valid = ~(fullExponent & anyMantissa);
        sign &= anyMantissa | anyExponent;
    }
    if (encoding.hasNoData) {
        uint32_t differs = 0;
#pragma unroll
        for (int b = 0; b < kBits; ++b)
            differs |= planes[b] ^ ((encoding.noDataBits >> b & 1) != 0 ? ~0U : 0U);
        valid &= differs;
    }
    // Most data has no negative value, and skips this.
    if (isFloating && (sign & valid) != 0) {
#pragma unroll
        for (int b = 0; b < kBits - 1; ++b)
            planes[b] ^= sign;
    }
    sign = encoding.isSigned ? ~sign : sign;
    return valid;
}

} // namespace cv::imgstats::gpu
