// Long columns are taken one by one: sorted, or for the quantiles of very long ones, narrowed by a sample first.

#include "column_loops.hpp"
#include "column_tile.hpp"
#include "word_sort.hpp"

namespace cv::imgstats::detail {
namespace {

constexpr uint32_t kLongestSorted = 1 << 15;
//! Each bracket reads every sample, which for more costs more than a sort.
constexpr int kMostBracketed = 4;

//! Appends the valid samples from `first` up to `end`, `stride` apart.
template <class V>
void gatherValid(const Columns& columns, int64_t column, uint32_t first, uint32_t stride, uint32_t end,
                 std::vector<V>& values)
{
    constexpr int kBatch = 8;
    size_t count = values.size();
    values.resize(count + countBelow(end, first, stride) + kBatch);
    V* to = values.data();
    DepthsOfWide<V>::dispatch(columns.depth, [&]<class T>(Tag<T>) {
        dispatchAccess(columns.isPlain(), [&](auto access) {
            Column<decltype(access)::value>(columns, column)
                .template forEach<T, kBatch>(first, stride, end, [&](uint32_t /*k*/, T sample, bool valid) {
                    to[count] = widen(sample);
                    count += valid ? 1 : 0;
                });
        });
    });
    values.resize(count);
}

//! The valid samples of a column between two values, and how many lie below, at the ends, and in all.
template <class V>
struct Bracket {
    V low;
    V high;
    uint32_t belowLow = 0;
    uint32_t upToLow = 0;
    uint32_t upToHigh = 0;
    std::vector<V> inside;

    void take(const std::vector<V>& values)
    {
        vectorised([&, from = values.data(), count = values.size(), lo = low, hi = high] {
            uint32_t counts[3] = {};
            for (size_t i = 0; i < count; ++i) {
                counts[0] += from[i] < lo ? 1 : 0;
                counts[1] += from[i] <= lo ? 1 : 0;
                counts[2] += from[i] <= hi ? 1 : 0;
            }
            belowLow += counts[0];
            upToLow += counts[1];
            upToHigh += counts[2];
        });
        size_t count = inside.size();
        inside.resize(count + values.size());
        for (const V lo = low, hi = high; const V value : values) {
            inside[count] = value;
            count += (value > lo) & (value < hi);
        }
        inside.resize(count);
    }

    void merge(const Bracket& other)
    {
        belowLow += other.belowLow;
        upToLow += other.upToLow;
        upToHigh += other.upToHigh;
        inside.insert(inside.end(), other.inside.begin(), other.inside.end());
    }

    bool has(uint32_t rank) const { return rank >= belowLow && rank < upToHigh; }
    V at(uint32_t rank) const
    {
        return rank < upToLow ? low : (rank - upToLow < inside.size() ? inside[rank - upToLow] : high);
    }
};

//! One bracket for each quantile. It stands for the sorted column at the ranks that they need.
template <class V>
struct Brackets {
    uint32_t valid = 0;
    std::vector<Bracket<V>> each;

    void merge(const Brackets& other)
    {
        valid += other.valid;
        for (size_t i = 0; i < each.size(); ++i)
            each[i].merge(other.each[i]);
    }

    const Bracket<V>* find(uint32_t rank) const
    {
        const auto found = std::ranges::find_if(each, [&](const Bracket<V>& one) { return one.has(rank); });
        return found != each.end() ? &*found : nullptr;
    }

    V operator[](uint32_t rank) const { return find(rank)->at(rank); }
};

//! As a stride, a prime is not in step with channels, nor as a rule with rows.
uint32_t primeFrom(uint32_t number)
{
    for (uint32_t divisor = 2; divisor * divisor <= number; ++divisor)
        if (number % divisor == 0)
            return primeFrom(number + 1);
    return number;
}

//! False if the sample misled, as only a pattern that matches its stride makes it.
template <class V>
bool putFromBrackets(const Columns& columns, int64_t column, const Quantiles& quantiles)
{
    constexpr uint32_t kPiece = 4096;
    constexpr double kMarginInSigmas = 6;
    std::vector<V> sample;
    gatherValid(columns, column, 0, primeFrom(static_cast<uint32_t>(std::cbrt(columns.length))), columns.length,
                sample);
    sortWords(sample.data(), sample.size());
    const auto drawn = static_cast<double>(sample.size());
    Brackets<V> empty;
    for (int i = 0; i < quantiles.count; ++i) {
        const double low = quantiles.q[i] * drawn - kMarginInSigmas * std::sqrt(drawn) / 2;
        const double high = 2 * quantiles.q[i] * drawn - low;
        empty.each.push_back({low > 0 ? sample[static_cast<size_t>(low)] : kLowest<V>,
                              high < drawn ? sample[static_cast<size_t>(high)] : kHighest<V>,
                              0,
                              0,
                              0,
                              {}});
    }

    Brackets<V> all = empty;
    mergeTasks(1, columns.length, kItemsPerTask, all, [&](const Task& task) {
        Brackets<V> own = empty;
        std::vector<V> values;
        task.forEachSpan(kPiece, [&](int64_t /*y*/, int64_t begin, int64_t end) {
            values.clear();
            gatherValid(columns, column, static_cast<uint32_t>(begin), 1, static_cast<uint32_t>(end), values);
            own.valid += static_cast<uint32_t>(values.size());
            for (Bracket<V>& bracket : own.each)
                bracket.take(values);
        });
        return own;
    });
    for (int i = 0; i < quantiles.count && all.valid > 0; ++i) {
        const Position position = quantiles.positionOf(i, all.valid);
        if (all.find(position.rank) == nullptr || all.find(position.rank + (position.needsNext() ? 1 : 0)) == nullptr)
            return false;
        sortWords(all.each[i].inside.data(), all.each[i].inside.size());
    }
    quantiles.putFromSorted(column, all, all.valid);
    quantiles.putIndexFromSorted(columns, column, all, all.valid);
    return true;
}

} // namespace

template <class Statistic>
void selectOneByOne(const Columns& columns, const Statistic& statistic)
{
    constexpr bool kIsQuantiles = std::is_same_v<Statistic, Quantiles>;
    dispatchWide(columns.depth, [&]<class V>(Tag<V>) {
        forEachColumnRun(columns, 1, [&](int64_t begin, int64_t end) {
            std::vector<V> values;
            for (int64_t column = begin; column < end; ++column) {
                if constexpr (kIsQuantiles) {
                    if (columns.length > kLongestSorted && statistic.count <= kMostBracketed &&
                        putFromBrackets<V>(columns, column, statistic))
                        continue;
                }
                values.clear();
                gatherValid(columns, column, 0, 1, columns.length, values);
                sortWords(values.data(), values.size());
                statistic.putFromSorted(column, values, values.size());
                if constexpr (kIsQuantiles)
                    statistic.putIndexFromSorted(columns, column, values, values.size());
            }
        });
    });
}

template void selectOneByOne(const Columns&, const Quantiles&);
template void selectOneByOne(const Columns&, const MedianDeviation&);
template void selectOneByOne(const Columns&, const Clipping&);

} // namespace cv::imgstats::detail
