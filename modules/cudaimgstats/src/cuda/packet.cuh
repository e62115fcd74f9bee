#pragma once

// Streams an image through registers in wide loads and stores, whatever its step and alignment.

#include <cstdint>

#include "launch.cuh"
#include "opencv2/imgstats/detail/ordered_key.hpp"

namespace cv::imgstats::gpu {

//! Where a packet of pixels lies in its row. It may overhang either end.
struct Berth {
    //! More room than this makes no difference.
    static constexpr int kAmple = 64;

    uint32_t y;
    int64_t x;
    int before; //!< The pixels of the row on either side, or minus those that overhang.
    int after;

    __device__ bool isWhole() const { return (before | after) >= 0; }
};

//! Deals the packets of an image to the threads of a grid. Rows are cut where the packets of one array are aligned.
template <int kPixels, class Column = int>
class Route {
public:
    //! `anchor` has `channels` samples of `sampleBytes` in a pixel.
    Route(View<const uint8_t> anchor, int channels, size_t sampleBytes)
        : cols_(static_cast<Column>(anchor.cols / (channels * sampleBytes))), rows_(static_cast<int>(anchor.rows))
    {
        // Three is its own inverse modulo 4 and 8.
        const auto inPixels = [&](uint64_t bytes) {
            return static_cast<uint32_t>((channels == 3 ? bytes / sampleBytes * 3 : bytes / sampleBytes / channels) %
                                         kPixels);
        };
        phase_ = inPixels(reinterpret_cast<uintptr_t>(anchor.data));
        phaseStep_ = rows_ > 1 ? inPixels(anchor.step) : 0;
        const int64_t perRow = ceilDiv<int64_t>(int64_t{cols_} + (phaseStep_ != 0 ? kPixels - 1 : phase_), kPixels);
        CV_Assert(perRow <= INT_MAX);
        perRow_ = static_cast<uint32_t>(perRow);
    }

    Route(const Plane& anchor) : Route(anchor.view<const uint8_t>(), anchor.channels(), anchor.sampleBytes()) {}

    //! A pass that starts where the last one ended finds that part of the image still in the L2 cache.
    template <auto kKernel, int kThreads>
    Extent dealTo(const Workspace& workspace, bool backwards = false)
    {
        const Extent extent = oneWave<kKernel, kThreads>(workspace, int64_t{rows_} * perRow_);
        rowStride_ = static_cast<uint32_t>(extent.blocks * kThreads / perRow_);
        columnStride_ = static_cast<uint32_t>(extent.blocks * kThreads % perRow_);
        backwards_ = backwards;
        return extent;
    }

    //! A thread's packets.
    class Cursor {
    public:
        __device__ explicit Cursor(const Route& route)
            : route_(route), row_(static_cast<uint32_t>(threadInGrid()) / route.perRow_),
              column_(static_cast<uint32_t>(threadInGrid()) - row_ * route.perRow_)
        {}

        __device__ bool exists() const { return row_ < static_cast<uint32_t>(route_.rows_); }

        __device__ Berth berth() const
        {
            const uint32_t y = route_.backwards_ ? route_.rows_ - 1 - row_ : row_;
            const uint32_t column = route_.backwards_ ? route_.perRow_ - 1 - column_ : column_;
            const auto x = static_cast<Column>(std::make_unsigned_t<Column>{column} * kPixels -
                                               (route_.phase_ + y * route_.phaseStep_) % kPixels);
            const auto room = [](Column pixels) { return static_cast<int>(::min(pixels, Column{Berth::kAmple})); };
            return {y, x, room(x), room(route_.cols_ - kPixels - x)};
        }

        __device__ void advance()
        {
            column_ += route_.columnStride_;
            row_ += route_.rowStride_ + (column_ >= route_.perRow_ ? 1 : 0);
            column_ -= column_ >= route_.perRow_ ? route_.perRow_ : 0;
        }

    private:
        const Route& route_;
        uint32_t row_;
        uint32_t column_;
    };

private:
    Column cols_;
    int rows_;
    uint32_t phase_;
    uint32_t phaseStep_;
    uint32_t perRow_;
    uint32_t rowStride_ = 0;
    uint32_t columnStride_ = 0;
    bool backwards_ = false;
};

template <int kThreads, size_t kBytesPerThread>
__device__ void* roomOfWarp()
{
    alignas(sizeof(uint4)) __shared__ uint8_t room[kThreads / kWarpSize][kWarpSize * kBytesPerThread];
    return room[warpInBlock()];
}

//! Held in whole words, so that nothing need touch a load's result before it is used.
template <class T, int kPixels, int kChannels = 1>
class Packet {
public:
    static constexpr int kLength = kPixels * kChannels;

    __device__ static bool has(const Berth& berth, int pixel)
    {
        return pixel >= -berth.before && pixel < kPixels + berth.after;
    }

    //! Pixels that overhang repeat the nearest in the row, which cannot widen a range.
    __device__ __forceinline__ void load(const void* row, const Berth& berth)
    {
        const T* samples = static_cast<const T*>(row) + berth.x * kChannels;
        const auto offset = static_cast<unsigned>(reinterpret_cast<uintptr_t>(samples) % sizeof(Vector));
        if (offset == 0 && berth.isWhole()) {
            loadVectors(samples, words_);
        } else if (::min(berth.before, berth.after) * static_cast<int>(sizeof(T) * kChannels) >=
                   static_cast<int>(sizeof(Vector))) {
            loadShifted(samples, offset);
        } else {
#pragma unroll
            for (int i = 0; i < kLength; ++i) {
                const int pixel = ::min(::max(i / kChannels, -berth.before), kPixels + berth.after - 1);
                set(i, readOnly(samples + pixel * kChannels + i % kChannels));
            }
        }
    }

    __device__ __forceinline__ void store(void* row, const Berth& berth) const
    {
        T* samples = static_cast<T*>(row) + berth.x * kChannels;
        if (berth.isWhole() && reinterpret_cast<uintptr_t>(samples) % sizeof(Vector) == 0) {
            Vector vectors[sizeof words_ / sizeof(Vector)];
            memcpy(vectors, words_, sizeof words_);
#pragma unroll
            for (size_t i = 0; i < std::size(vectors); ++i)
                reinterpret_cast<Vector*>(samples)[i] = vectors[i];
        } else {
#pragma unroll
            for (int i = 0; i < kLength; ++i)
                if (has(berth, i / kChannels))
                    samples[i] = (*this)[i];
        }
    }

    /** As store(), but a warp with neighbouring packets trades them first, so that each instruction fills whole
    sectors. kRoom is the most bytes of any packet that the kernel stores. */
    template <int kThreads, size_t kRoom = sizeof(T) * kLength>
    __device__ __forceinline__ void storeByWarp(void* row, const Berth& berth) const
    {
        constexpr int kVectors = kWords / kVectorWords;
        auto* own = reinterpret_cast<Vector*>(static_cast<T*>(row) + berth.x * kChannels);
        const bool isPlain = berth.isWhole() && reinterpret_cast<uintptr_t>(own) % sizeof(Vector) == 0;
        if (kVectors == 1 || kVectorWords < 4 || __activemask() != kAllLanes ||
            !__all_sync(kAllLanes, isPlain & (berth.y == __shfl_sync(kAllLanes, berth.y, 0))))
            return store(row, berth);
        // A route may run backwards.
        const auto x = static_cast<uint32_t>(berth.x);
        const int place =
            __shfl_sync(kAllLanes, x, 0) < __shfl_sync(kAllLanes, x, 1) ? laneInWarp() : kWarpSize - 1 - laneInWarp();
        auto* traded = static_cast<Vector*>(roomOfWarp<kThreads, kRoom>());
#pragma unroll
        for (int i = 0; i < kVectors; ++i) {
            Vector vector;
            memcpy(&vector, words_ + i * kVectorWords, sizeof vector);
            traded[place * kVectors + i] = vector;
        }
        __syncwarp();
#pragma unroll
        for (int i = 0; i < kVectors; ++i)
            own[i * kWarpSize + laneInWarp() - place * kVectors] = traded[i * kWarpSize + laneInWarp()];
        __syncwarp();
    }

    __device__ __forceinline__ T operator[](int i) const
    {
        if constexpr (sizeof(T) == 8)
            return std::bit_cast<T>(uint64_t{words_[2 * i + 1]} << 32 | words_[2 * i]);
        else
            return std::bit_cast<T>(static_cast<BitsOf<T>>(words_[i * sizeof(T) / 4] >> i * kKeyBits<T> % 32));
    }

    //! In ascending order.
    __device__ __forceinline__ void set(int i, T sample)
    {
        if constexpr (sizeof(T) >= 4) {
            memcpy(words_ + i * sizeof(T) / 4, &sample, sizeof sample);
        } else {
            constexpr uint32_t kSelectors[] = {0x3210, sizeof(T) == 1 ? 0x3240U : 0x5410U, 0x3410, 0x4210};
            const int place = i % static_cast<int>(4 / sizeof(T));
            uint32_t& word = words_[i * sizeof(T) / 4];
            word = place == 0 ? std::bit_cast<BitsOf<T>>(sample)
                              : __byte_perm(word, std::bit_cast<BitsOf<T>>(sample), kSelectors[place]);
        }
    }

private:
    static constexpr int kWords = sizeof(T) * kLength / 4;
    using Vector = std::conditional_t<kWords % 4 == 0, uint4, std::conditional_t<kWords % 2 == 0, uint2, uint32_t>>;
    static constexpr int kVectorWords = sizeof(Vector) / 4;

    template <int kCount>
    __device__ __forceinline__ static void loadVectors(const void* address, uint32_t (&words)[kCount])
    {
#pragma unroll
        for (int i = 0; i < kCount; i += kVectorWords) {
            const Vector vector = __ldg(static_cast<const Vector*>(address) + i / kVectorWords);
            memcpy(words + i, &vector, sizeof vector);
        }
    }

    //! Reads the aligned vectors that cover the packet.
    __device__ __forceinline__ void loadShifted(const T* samples, unsigned offset)
    {
        uint32_t words[kWords + kVectorWords];
        loadVectors(reinterpret_cast<const char*>(samples) - offset, words);
#pragma unroll
        for (int i = 0; i < kWords + 2 && kVectorWords > 2; ++i)
            words[i] = (offset & 8) != 0 ? words[i + 2] : words[i];
#pragma unroll
        for (int i = 0; i < kWords + 1 && kVectorWords > 1; ++i)
            words[i] = (offset & 4) != 0 ? words[i + 1] : words[i];
#pragma unroll
        for (int i = 0; i < kWords; ++i)
            words_[i] = sizeof(T) < 4 ? __funnelshift_r(words[i], words[i + 1], 8 * offset) : words[i];
    }

    uint32_t words_[kWords];
};

} // namespace cv::imgstats::gpu
