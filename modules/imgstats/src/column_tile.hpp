#pragma once

// Neighbouring columns, side by side in the lanes of vectors: row k holds sample k of each.

#include <optional>

#include "opencv2/imgstats/detail/columns.hpp"
#include "opencv2/imgstats/detail/sink.hpp"
#include "spans.hpp"
#include "vectors.hpp"

namespace cv::imgstats::detail {

//! Calls `visit(begin, end)` for runs of columns, from any thread.
template <class Visit>
void forEachColumnRun(const Columns& columns, int64_t granule, const Visit& visit)
{
    const int64_t perTask = granule * ceilDiv(kItemsPerTask / 2, granule * columns.length);
    forEachSpan(1, columns.count, perTask, [&](int64_t /*y*/, int64_t begin, int64_t end) { visit(begin, end); });
}

//! Holds samples of type T as S.
template <class T, class S>
class ColumnTile {
public:
    static constexpr int kMostLanes = 256;

    //! `lanes` is a multiple of the widest vector's.
    ColumnTile(const Columns& columns, int lanes)
        : lanes(lanes), columns_(columns), rows_(Mat(static_cast<int>(columns.length), lanes, kDepthOf<S>))
    {}

    S* row(uint32_t k) const { return reinterpret_cast<S*>(rows_.data) + size_t{k} * lanes; }

    //! Of `width` columns from `first` on. A missing sample becomes `filler`.
    void load(int64_t first, int width, S filler)
    {
        std::fill_n(valid, lanes, 0);
        if (!copyRows(first, width, filler)) {
            for (int lane = 0; lane < width; ++lane)
                gatherColumn(first + lane, lane, filler);
        }
        for (uint32_t k = 0; k < columns_.length && width < lanes; ++k)
            std::fill(row(k) + width, row(k) + lanes, filler);
    }

    const int lanes;
    alignas(kWidestVectorBytes) uint32_t valid[kMostLanes];

private:
    static constexpr uint32_t kRowsPerWord = 32;

    //! Of the first column, if the others follow it in memory.
    template <class U>
    std::optional<Track<Access::kAny>> sideBySide(const Operand& operand, int64_t first, int width) const
    {
        const Track<Access::kAny> start(operand, first);
        const Track<Access::kAny> last(operand, first + width - 1);
        if (width > 1 && operand.across.stride(0) != sizeof(U))
            return {};
        for (uint32_t k = 0; k < (operand.steps != nullptr ? columns_.length : 1); ++k)
            if (last.at<const U>(k) - start.at<const U>(k) != width - 1)
                return {};
        return start;
    }

    //! Clears the bits of the samples that fail, unless the operand's columns lie apart.
    template <class U, class Test>
    bool testAll(const Operand& operand, int64_t first, int width, uint32_t top, uint32_t count, Test test,
                 uint32_t* bits) const
    {
        if (!operand.given())
            return true;
        const auto track = sideBySide<U>(operand, first, width);
        for (uint32_t i = 0; track && i < count; ++i) {
            vectorised([=, values = track->template at<const U>(top + i)] {
                prefetch(values, width * sizeof(U), width * sizeof(U));
                IMGSTATS_EACH_LANE
                for (int lane = 0; lane < width; ++lane)
                    bits[lane] &= test(values[lane]) ? ~0U : ~(1U << i);
            });
        }
        return track.has_value();
    }

    //! As Column::unmasked, for each lane.
    void findUnmasked(int64_t first, int width, uint32_t top, uint32_t count, uint32_t* bits) const
    {
        std::fill_n(bits, width, ~0U);
        if (columns_.frameWeights == nullptr &&
            testAll<uint8_t>(
                columns_.masks, first, width, top, count, [](uint8_t mask) { return mask != 0; }, bits) &&
            testAll<float>(
                columns_.weights, first, width, top, count, [](float weight) { return isUsable(weight); }, bits))
            return;
        const bool varies = columns_.masks.given() || columns_.weights.given();
        for (int lane = 0; lane < width; ++lane)
            bits[lane] =
                varies || lane == 0 ? Column<Access::kAny>(columns_, first + lane).unmasked(top, 1, count) : bits[0];
    }

    bool copyRows(int64_t first, int width, S filler)
    {
        const auto track = sideBySide<T>(columns_.samples, first, width);
        uint32_t unmasked[kMostLanes];
        for (uint32_t top = 0; track && top < columns_.length; top += kRowsPerWord) {
            const uint32_t count = std::min(kRowsPerWord, columns_.length - top);
            findUnmasked(first, width, top, count, unmasked);
            vectorised([&] {
                for (uint32_t k = top; k < top + count; ++k)
                    copyRow(track->template at<const T>(k), width, unmasked, 1U << (k - top), filler, row(k));
            });
        }
        return track.has_value();
    }

    void copyRow(const T* samples, int width, const uint32_t* unmasked, uint32_t bit, S filler, S* to)
    {
        prefetch(samples, width * sizeof(T), width * sizeof(T));
        const uint32_t checksNoData = columns_.hasNoData ? bit : 0;
        const auto noData = static_cast<Wide<T>>(columns_.noData);
        uint32_t* counts = valid;
        IMGSTATS_EACH_LANE
        for (int lane = 0; lane < width; ++lane) {
            const Wide<T> value = widen(samples[lane]);
            const bool isValid =
                ((unmasked[lane] & (value == noData ? bit ^ checksNoData : bit)) != 0) & !isMissing(value);
            to[lane] = isValid ? static_cast<S>(value) : filler;
            counts[lane] += isValid ? 1 : 0;
        }
    }

    void gatherColumn(int64_t column, int lane, S filler)
    {
        S* to = row(0) + lane;
        const size_t step = lanes;
        const uint32_t length = columns_.length;
        uint32_t count = 0;
        dispatchAccess(columns_.isPlain(), [&](auto access) {
            Column<decltype(access)::value>(columns_, column)
                .template forEach<T>(0, 1, length, [&](uint32_t k, T sample, bool isValid) {
                    const S choices[] = {filler, static_cast<S>(widen(sample))};
                    if (k < length)
                        to[k * step] = choices[isValid ? 1 : 0];
                    count += isValid ? 1 : 0;
                });
        });
        valid[lane] = count;
    }

    const Columns& columns_;
    Mat rows_;
};

//! As Sink::put for `count` columns from `first` on.
void putAll(const Sink& sink, int64_t first, int count, const double* values);
void putAllIntegers(const Sink& sink, int64_t first, int count, const uint32_t* values);

} // namespace cv::imgstats::detail
