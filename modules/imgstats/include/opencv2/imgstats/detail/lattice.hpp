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

    //! Saves the test for a divisor of 1, which gives 0 here.
    IMGSTATS_HOST_DEVICE uint32_t divideUnlessOne(uint32_t index) const { return highProduct(index, reciprocal_); }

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

class Lattice {
public:
    static constexpr int kMostLevels = 8;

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

//! A Lattice of one or two levels, in a few instructions and with no branch. Step holds its strides.
template <class Step>
class Pitch {
public:
    Pitch() = default;
    Pitch(uint64_t count, int64_t spacing) : size_(count), step_(spacing) {}

    explicit Pitch(const Lattice& lattice) : Pitch(lattice.size(0), lattice.stride(0))
    {
        if (lattice.levels() > 1) {
            rows_ = Divisor(size_);
            gap_ = lattice.stride(1) - int64_t{size_} * step_;
        }
    }

    static bool holds(const Lattice& lattice)
    {
        const Pitch pitch(lattice);
        return lattice.levels() <= 2 && pitch.step_ == lattice.stride(0) &&
               (!pitch.hasGaps() || pitch.offsetOf(pitch.size_) == lattice.stride(1));
    }

    IMGSTATS_HOST_DEVICE bool hasGaps() const { return rows_.value() > 1; }
    //! How many lie between two gaps.
    IMGSTATS_HOST_DEVICE uint32_t size() const { return size_; }
    IMGSTATS_HOST_DEVICE int64_t step() const { return step_; }
    int64_t offsetBits() const { return step_ | gap_; }

    IMGSTATS_HOST_DEVICE int64_t offsetOf(uint32_t index) const
    {
        return int64_t{index} * step_ + int64_t{rows_.divideUnlessOne(index)} * gap_;
    }

private:
    Divisor rows_;
    uint32_t size_ = 1;
    Step step_ = 0;
    Step gap_ = 0;
};

} // namespace cv::imgstats::detail
