#pragma once

// The input of every order statistic. A column is the samples that make one result: a pixel's channel through a stack
// of frames, a row of a matrix, or a whole image. Loops and kernels see only columns, whatever memory lies behind them.

#include <cstdint>

#include "opencv2/imgstats/detail/lattice.hpp"
#include "opencv2/imgstats/detail/sample.hpp"

namespace cv::imgstats::detail {

//! Where something that each sample has lies: in one strided array, or in a table of frames.
struct Operand {
    uint8_t* base = nullptr;
    uint8_t* const* frames = nullptr;
    //! The bits that are set in any frame's address, which show the host how they are aligned.
    uintptr_t frameAddressBits = 0;
    //! From column to column, within the array or a frame.
    Lattice across;
    //! From sample to sample, in the array.
    Lattice along;
    //! Only if the frames' steps differ. `across` then stays within a row, of `columnsPerRow`.
    const size_t* steps = nullptr;
    Divisor columnsPerRow;

    IMGSTATS_HOST_DEVICE bool given() const { return base != nullptr || frames != nullptr; }
};

/** Most calls read one array or table of frames, with no masks. A kernel that is compiled for those alone runs about
half the instructions. */
enum class Access : uint8_t { kPlain, kAny };

//! One column of an operand.
template <Access kAccess>
class Track {
public:
    IMGSTATS_HOST_DEVICE Track(const Operand& operand, uint64_t column) : operand_(operand)
    {
        if constexpr (kAccess == Access::kPlain) {
            offset_ = operand.across.offsetInTwoLevels(static_cast<uint32_t>(column));
        } else {
            y_ = operand.steps != nullptr ? static_cast<uint32_t>(operand.columnsPerRow.divide(column)) : 0;
            offset_ = operand.across.offsetOf(column - y_ * operand.columnsPerRow.value());
        }
    }

    template <class T>
    IMGSTATS_HOST_DEVICE T* at(uint32_t k) const
    {
        constexpr bool kPlain = kAccess == Access::kPlain;
        if (operand_.frames == nullptr)
            return reinterpret_cast<T*>(operand_.base + offset_ +
                                        (kPlain ? k * operand_.along.stride(0) : operand_.along.offsetOf(k)));
        return reinterpret_cast<T*>(operand_.frames[k] + offset_ +
                                    (!kPlain && operand_.steps != nullptr ? y_ * operand_.steps[k] : 0));
    }

    /** Loads items `first`, `first + stride` and so on, all in flight at once. Those past `count`, which is at least 1,
    repeat the last: a test for each would make the compiler redo the addressing under it. */
    template <class T, int kMost, class Loaded>
    IMGSTATS_HOST_DEVICE void load(uint32_t first, uint32_t stride, int count, Loaded (&items)[kMost]) const
    {
        const auto indexOf = [&](int i) { return first + lesser(i, count - 1) * stride; };
        const auto loadEach = [&](auto addressOf) {
            IMGSTATS_UNROLL
            for (int i = 0; i < kMost; ++i)
                items[i] = readOnly(reinterpret_cast<const T*>(addressOf(i)));
        };
        const Lattice& along = operand_.along;
        const bool regular = kAccess == Access::kPlain || (operand_.steps == nullptr && along.levels() == 1);
        if (regular && operand_.frames != nullptr) {
            loadEach([&](int i) { return operand_.frames[indexOf(i)] + offset_; });
        } else if (regular) {
            const int64_t step = stride * along.stride(0);
            const uint8_t* next = operand_.base + offset_ + first * along.stride(0);
            if (count >= kMost)
                loadEach([&](int i) { return next += i > 0 ? step : 0; });
            else
                loadEach([&](int i) { return next += i > 0 && i < count ? step : 0; });
        } else if (along.levels() == 2) {
            loadEach([&](int i) { return operand_.base + offset_ + along.offsetInTwoLevels(indexOf(i)); });
        } else {
            // Rare, so it is a loop that keeps the code small, through an array that cannot be in registers.
            constexpr int kTogether = kMost % 2 == 0 ? 2 : 1;
            Loaded gathered[kMost];
            IMGSTATS_KEEP_ROLLED
            for (int i = 0; i < kMost; i += kTogether) {
                IMGSTATS_UNROLL
                for (int j = i; j < i + kTogether; ++j)
                    gathered[j] = readOnly(at<const T>(indexOf(j)));
            }
            IMGSTATS_UNROLL
            for (int i = 0; i < kMost; ++i)
                items[i] = gathered[i];
        }
    }

private:
    const Operand& operand_;
    uint32_t y_ = 0;
    int64_t offset_;
};

struct Columns {
    int64_t count = 0;
    uint32_t length = 0;
    //! If set, only this many samples of each column count so far. The host need not know the number.
    const uint32_t* filled = nullptr;
    int depth = 0;
    bool hasNoData = false;
    double noData = 0;
    Operand samples;
    Operand masks;
    Operand weights;
    const double* frameWeights = nullptr;

    //! Whether anything but its own value can make a sample missing.
    IMGSTATS_HOST_DEVICE bool isMasked() const { return masks.given() || weights.given() || frameWeights != nullptr; }

    IMGSTATS_HOST_DEVICE uint32_t filledLength() const { return filled != nullptr ? *filled : length; }

    bool isPlain() const
    {
        return !isMasked() && samples.steps == nullptr && samples.along.levels() == 1 && samples.across.levels() <= 2 &&
               count <= UINT32_MAX;
    }
};

//! Calls `visit(std::integral_constant<Access, ...>{})`.
template <class Visit>
void dispatchAccess(bool plain, const Visit& visit)
{
    if (plain)
        visit(std::integral_constant<Access, Access::kPlain>{});
    else
        visit(std::integral_constant<Access, Access::kAny>{});
}

//! How many of `first`, `first + stride` and so on lie below `end`.
IMGSTATS_HOST_DEVICE uint32_t countBelow(uint32_t end, uint32_t first, uint32_t stride)
{
    return first < end ? (end - first - 1) / stride + 1 : 0;
}

IMGSTATS_HOST_DEVICE uint32_t lowestBits(uint32_t count)
{
    return count >= 32 ? ~0U : (1U << count) - 1;
}

IMGSTATS_HOST_DEVICE bool isUsable(float weight)
{
    return weight > 0 && weight < kHighest<float>;
}

template <Access kAccess>
class Column {
public:
    IMGSTATS_HOST_DEVICE Column(const Columns& columns, int64_t index)
        : samples(columns.samples, index), columns_(columns), index_(index)
    {}

    //! Bit i tells whether masks and weights let sample `first + i * stride` count, for `count` up to 32.
    IMGSTATS_HOST_DEVICE uint32_t unmasked(uint32_t first, uint32_t stride, int count) const
    {
        uint32_t bits = lowestBits(count);
        if (kAccess == Access::kPlain || !columns_.isMasked())
            return bits;
        if (columns_.masks.given())
            bits &= passing<uint8_t>(columns_.masks, first, stride, count, [](uint8_t mask) { return mask != 0; });
        if (columns_.weights.given())
            bits &=
                passing<float>(columns_.weights, first, stride, count, [](float weight) { return isUsable(weight); });
        IMGSTATS_KEEP_ROLLED
        for (int i = 0; columns_.frameWeights != nullptr && i < count; ++i)
            bits &= columns_.frameWeights[first + i * stride] > 0 ? ~0U : ~(1U << i);
        return bits;
    }

    /** Calls `visit(k, sample, valid)` for the samples from `first` up to `end`, `stride` apart, in order. They come in
    whole batches, so the last calls may be for a `k` past the end, which is not valid. */
    template <class T, int kBatch = 8, class Visit>
    IMGSTATS_HOST_DEVICE void forEach(uint32_t first, uint32_t stride, uint32_t end, Visit visit) const
    {
        IMGSTATS_KEEP_ROLLED
        for (uint32_t left = countBelow(end, first, stride); left > 0; first += kBatch * stride) {
            const int count = left < kBatch ? static_cast<int>(left) : kBatch;
            left -= count;
            T batch[kBatch];
            samples.template load<T>(first, stride, count, batch);
            uint32_t present = unmasked(first, stride, count);
            if (columns_.hasNoData) {
                IMGSTATS_UNROLL
                for (int i = 0; i < kBatch; ++i)
                    present &= widen(batch[i]) == static_cast<Wide<T>>(columns_.noData) ? ~(1U << i) : ~0U;
            }
            IMGSTATS_UNROLL
            for (int i = 0; i < kBatch; ++i)
                visit(first + i * stride, batch[i], (present & 1U << i) != 0 && !isMissing(batch[i]));
        }
    }

    const Track<kAccess> samples;

private:
    template <class T, class Test>
    IMGSTATS_HOST_DEVICE uint32_t passing(const Operand& operand, uint32_t first, uint32_t stride, int count,
                                          Test test) const
    {
        constexpr int kBatch = 8;
        const Track<Access::kAny> track(operand, index_);
        uint32_t bits = 0;
        IMGSTATS_KEEP_ROLLED
        for (int done = 0; done < count; done += kBatch) {
            T batch[kBatch];
            track.template load<T>(first + done * stride, stride, count - done, batch);
            IMGSTATS_UNROLL
            for (int i = 0; i < kBatch; ++i)
                bits |= (test(batch[i]) ? 1U : 0U) << (done + i);
        }
        return bits;
    }

    const Columns& columns_;
    int64_t index_;
};

} // namespace cv::imgstats::detail
