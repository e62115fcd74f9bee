#pragma once

// Turns a running index into a byte offset in a strided array.

#include <cstdint>

#include "opencv2/imgstats/detail/host_device.hpp"

namespace cv::imgstats::detail {

//! Division of a 32-bit number is one multiplication by a reciprocal, and exact.
class Divisor {
public:
    Divisor() = default;
    explicit Divisor(uint64_t value) : value_(value), reciprocal_(value > UINT32_MAX ? 0 : UINT64_MAX / value + 1) {}

    IMGSTATS_HOST_DEVICE uint64_t value() const { return value_; }

    template <class Index>
    IMGSTATS_HOST_DEVICE Index divide(Index index) const
    {
        if (uint64_t{index} > UINT32_MAX)
            return index / value_;
        return value_ == 1 ? index : highProduct(index, reciprocal_);
    }

private:
    IMGSTATS_HOST_DEVICE static uint64_t highProduct(uint64_t narrow, uint64_t wide)
    {
#ifdef __CUDA_ARCH__
        return __umul64hi(narrow, wide);
#else
        return (narrow * (wide >> 32) + (narrow * (wide & UINT32_MAX) >> 32)) >> 32;
#endif
    }

    uint64_t value_ = 1;
    uint64_t reciprocal_ = 0;
};

template <int kMostLevels>
class LatticeOf {
public:
    //! Adds a dimension round those so far. False if there is no room, which takes a view with gaps in many dimensions.
    bool enclose(uint64_t count, int64_t spacing)
    {
        const int outer = levels_ - 1;
        if (count == 1 || spacing == extent(outer)) {
            sizes_[outer] = Divisor(size(outer) * count);
            return true;
        }
        if (size(outer) > 1 && levels_ == kMostLevels)
            return false;
        levels_ += size(outer) > 1 ? 1 : 0;
        sizes_[levels_ - 1] = Divisor(count);
        strides_[levels_ - 1] = spacing;
        firstGap_ = strides_[1] - extent(0);
        return true;
    }

    IMGSTATS_HOST_DEVICE int levels() const { return levels_; }

    //! Level 0 is the innermost.
    IMGSTATS_HOST_DEVICE uint64_t size(int level) const { return sizes_[level].value(); }
    IMGSTATS_HOST_DEVICE int64_t stride(int level) const { return strides_[level]; }

    //! As offsetOf, in fewer instructions, for at most two levels.
    IMGSTATS_HOST_DEVICE int64_t offsetInTwoLevels(uint32_t index) const
    {
        return index * strides_[0] + sizes_[0].divide(index) * firstGap_;
    }

    template <class Index>
    IMGSTATS_HOST_DEVICE int64_t offsetOf(Index index) const
    {
        if constexpr (kMostLevels == 2 && sizeof(Index) == 4)
            return levels_ == 1 ? static_cast<uint32_t>(index) * strides_[0] : offsetInTwoLevels(index);
        int64_t offset = 0;
        IMGSTATS_KEEP_ROLLED
        for (int level = 0; level + 1 < levels_; ++level) {
            const Index outer = sizes_[level].divide(index);
            offset += static_cast<int64_t>(index - outer * static_cast<Index>(size(level))) * strides_[level];
            index = outer;
        }
        return offset + static_cast<int64_t>(index) * strides_[levels_ - 1];
    }

private:
    int64_t extent(int level) const { return static_cast<int64_t>(size(level)) * strides_[level]; }

    int levels_ = 1;
    int64_t firstGap_ = 0;
    Divisor sizes_[kMostLevels];
    int64_t strides_[kMostLevels] = {};
};

using Lattice = LatticeOf<8>;

} // namespace cv::imgstats::detail
