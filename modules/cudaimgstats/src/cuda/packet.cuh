#pragma once

// Streams an image through registers in 16-byte loads, whatever its step and alignment.

#include <cstdint>

#include "launch.cuh"
#include "opencv2/imgstats/detail/sample.hpp"

namespace cv::imgstats::gpu {

//! The fewest whole pixels that fill whole 16-byte loads, and two loads at least so that enough are in flight.
template <class T, int kChannels>
constexpr int kPacketPixels = kChannels == 3 ? 16 / sizeof(T) : 32 / (sizeof(T) * kChannels);

template <class T, int kLength>
struct Packet {
    T samples[kLength];
};

template <int kWords>
__device__ void loadAlignedWords(const void* address, uint32_t (&words)[kWords])
{
#pragma unroll
    for (int i = 0; i < kWords; i += 4) {
        const uint4 vector = __ldg(static_cast<const uint4*>(address) + i / 4);
        memcpy(words + i, &vector, sizeof vector);
    }
}

//! Reads the aligned 16-byte vectors that cover the packet, so up to 15 bytes on either side of it, and shifts them.
template <class T, int kLength>
__device__ Packet<T, kLength> loadShifted(const T* address, unsigned offset)
{
    constexpr int kWords = sizeof(T) * kLength / 4;
    uint32_t words[kWords + 4];
    loadAlignedWords(reinterpret_cast<const char*>(address) - offset, words);
#pragma unroll
    for (int i = 0; i < kWords + 2; ++i)
        words[i] = (offset & 8) != 0 ? words[i + 2] : words[i];
#pragma unroll
    for (int i = 0; i < kWords + 1; ++i)
        words[i] = (offset & 4) != 0 ? words[i + 1] : words[i];
    if constexpr (sizeof(T) < 4) {
#pragma unroll
        for (int i = 0; i < kWords; ++i)
            words[i] = __funnelshift_r(words[i], words[i + 1], 8 * offset);
    }
    Packet<T, kLength> packet;
    memcpy(&packet, words, sizeof packet);
    return packet;
}

//! Samples from `x` on. Those past the end of the row are NaN, or for integers repeat the last: neither widens a range.
template <int kLength, class T>
__device__ Packet<T, kLength> loadPacket(const T* row, int64_t x, int64_t cols)
{
    constexpr int kPerVector = 16 / sizeof(T);
    const unsigned offset = reinterpret_cast<uintptr_t>(row + x) % 16;
    const int remaining = static_cast<int>(::min(cols - x, int64_t{kLength + kPerVector}));
    if (offset == 0 && remaining >= kLength) {
        uint32_t words[sizeof(T) * kLength / 4];
        loadAlignedWords(row + x, words);
        Packet<T, kLength> packet;
        memcpy(&packet, words, sizeof packet);
        return packet;
    }
    if (x > 0 && remaining == kLength + kPerVector)
        return loadShifted<T, kLength>(row + x, offset);

    Packet<T, kLength> packet;
#pragma unroll
    for (int i = 0; i < kLength; ++i) {
        if constexpr (kHasNaN<T>)
            packet.samples[i] = i < remaining ? row[x + i] : missing<T>();
        else
            packet.samples[i] = row[x + ::min(i, remaining - 1)];
    }
    return packet;
}

//! Stores the part of the packet that lies within the row, in the widest units that divide it.
template <class T, int kLength>
__device__ void storePacket(const Packet<T, kLength>& packet, T* row, int64_t x, int64_t cols)
{
    using Unit =
        std::conditional_t<sizeof packet % 16 == 0, uint4, std::conditional_t<sizeof packet % 8 == 0, uint2, uint32_t>>;
    const int remaining = static_cast<int>(::min(cols - x, int64_t{kLength}));
    if (remaining == kLength && reinterpret_cast<uintptr_t>(row + x) % sizeof(Unit) == 0) {
        Unit units[sizeof packet / sizeof(Unit)];
        memcpy(units, &packet, sizeof packet);
#pragma unroll
        for (int i = 0; i < sizeof packet / sizeof(Unit); ++i)
            reinterpret_cast<Unit*>(row + x)[i] = units[i];
    } else {
#pragma unroll
        for (int i = 0; i < kLength; ++i)
            if (i < remaining)
                row[x + i] = packet.samples[i];
    }
}

//! A pass that starts where the last one ended finds that part of the image still in the L2 cache.
enum class Direction : uint8_t { kForwards, kBackwards };

template <int kChannels, class T>
int64_t countPackets(View<const T> src)
{
    return src.rows * ceilDiv(src.cols, kPacketPixels<T, kChannels> * kChannels);
}

//! Deals the packets to the threads of the grid, and calls `visit(packet, y, x)` with x in samples.
template <int kChannels, Direction kDirection = Direction::kForwards, class T, class Visit>
__device__ void forEachPacket(View<const T> src, Visit visit)
{
    constexpr int kLength = kPacketPixels<T, kChannels> * kChannels;
    const int64_t perRow = ceilDiv(src.cols, kLength);
    // The stride is split into rows and columns once, to keep division out of the loop.
    const int64_t rowStride = threadsInGrid() / perRow;
    const int64_t columnStride = threadsInGrid() % perRow;
    int64_t column = threadInGrid() % perRow;
    for (int64_t row = threadInGrid() / perRow; row < src.rows;) {
        const int64_t y = kDirection == Direction::kForwards ? row : src.rows - 1 - row;
        const int64_t x = (kDirection == Direction::kForwards ? column : perRow - 1 - column) * kLength;
        visit(loadPacket<kLength>(src.row(y), x, src.cols), y, x);
        row += rowStride;
        column += columnStride;
        if (column >= perRow) {
            column -= perRow;
            ++row;
        }
    }
}

} // namespace cv::imgstats::gpu
