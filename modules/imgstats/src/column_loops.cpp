#include "column_loops.hpp"

#include <algorithm>
#include <set>

#include "opencv2/imgstats/detail/sorting_network.hpp"
#include "spans.hpp"

namespace cv::imgstats::detail {
namespace {

// A network orders many columns with each vector instruction, which outweighs its n log^2 n comparators up to here.
constexpr uint32_t kLongestNetwork = 1024;
constexpr int kTileWidth = 32;

//! Calls `visit(begin, end)` for runs of columns, from any thread.
template <class Visit>
void forEachRun(const Columns& columns, int64_t granule, const Visit& visit)
{
    const int64_t perTask = granule * ceilDiv(kItemsPerTask / 4, granule * columns.length);
    forEachSpan(1, columns.count, perTask, [&](int64_t /*y*/, int64_t begin, int64_t end) { visit(begin, end); });
}

//! Calls `visit(value)` for each valid sample of a column.
template <class V, class Visit>
void forEachValid(const Columns& columns, int64_t column, const Visit& visit)
{
    DepthsOfWide<V>::dispatch(columns.depth, [&](auto tag) {
        using T = typename decltype(tag)::Type;
        dispatchAccess(columns.isPlain(), [&](auto access) {
            Column<decltype(access)::value>(columns, column)
                .template forEach<T>(0, 1, columns.length, [&](uint32_t /*k*/, T sample, bool valid) {
                    if (valid)
                        visit(widen(sample));
                });
        });
    });
}

template <class Statistic, class Sorted>
void put(const Statistic& statistic, const Columns& columns, int64_t column, const Sorted& sorted, uint32_t valid)
{
    statistic.putFromSorted(column, sorted, valid);
    if constexpr (std::is_same_v<Statistic, Quantiles>)
        statistic.putIndexFromSorted(columns, column, sorted, valid);
}

template <class V>
struct TileColumn {
    const V* top;

    V operator[](size_t rank) const { return top[rank * kTileWidth]; }
};

template <class V>
void exchangeRows(V* __restrict low, V* __restrict high)
{
    for (int i = 0; i < kTileWidth; ++i) {
        const V a = low[i];
        const V b = high[i];
        low[i] = lesser(a, b);
        high[i] = greater(b, a);
    }
}

template <class V, class Statistic>
void sortInTiles(const Columns& columns, const Statistic& statistic)
{
    std::vector<Comparator> network;
    forEachComparator(static_cast<int>(columns.length), [&](int low, int high) { network.push_back({low, high}); });
    forEachRun(columns, kTileWidth, [&](int64_t begin, int64_t end) {
        std::vector<V> tile;
        for (int64_t first = begin; first < end; first += kTileWidth) {
            const auto width = static_cast<int>(std::min<int64_t>(kTileWidth, end - first));
            tile.assign(size_t{columns.length} * kTileWidth, kHighest<V>);
            uint32_t valid[kTileWidth] = {};
            for (int i = 0; i < width; ++i)
                forEachValid<V>(columns, first + i, [&](V value) { tile[valid[i]++ * kTileWidth + i] = value; });
            for (const Comparator wires : network)
                exchangeRows(&tile[wires.low * kTileWidth], &tile[wires.high * kTileWidth]);
            for (int i = 0; i < width; ++i)
                put(statistic, columns, first + i, TileColumn<V>{&tile[i]}, valid[i]);
        }
    });
}

template <class V, class Statistic>
void order(std::vector<V>& values, const Statistic& /*statistic*/)
{
    std::sort(values.begin(), values.end());
}

//! Only the ranks that are needed.
template <class V>
void order(std::vector<V>& values, const Quantiles& quantiles)
{
    std::set<size_t> ranks;
    for (int i = 0; i < quantiles.count && !values.empty(); ++i) {
        const Position position = quantiles.positionOf(i, values.size());
        ranks.insert({position.rank, position.rank + (position.needsNext() ? 1 : 0)});
    }
    auto unordered = values.begin();
    for (const size_t rank : ranks) {
        const auto place = values.begin() + rank;
        if (place == unordered)
            std::iter_swap(place, std::min_element(place, values.end()));
        else
            std::nth_element(unordered, place, values.end());
        unordered = place + 1;
    }
}

template <class V, class Statistic>
void orderOneByOne(const Columns& columns, const Statistic& statistic)
{
    forEachRun(columns, 1, [&](int64_t begin, int64_t end) {
        std::vector<V> values;
        values.reserve(columns.length);
        for (int64_t column = begin; column < end; ++column) {
            values.clear();
            forEachValid<V>(columns, column, [&](V value) { values.push_back(value); });
            order(values, statistic);
            put(statistic, columns, column, values, values.size());
        }
    });
}

template <class Statistic>
void runOnSorted(const Columns& columns, const Statistic& statistic)
{
    dispatchWide(columns.depth, [&](auto tag) {
        if (columns.length <= kLongestNetwork)
            sortInTiles<typename decltype(tag)::Type>(columns, statistic);
        else
            orderOneByOne<typename decltype(tag)::Type>(columns, statistic);
    });
}

} // namespace

void* ColumnLoops::allocate(size_t bytes)
{
    return kept_.emplace_back(fastMalloc(bytes), fastFree).get();
}

void ColumnLoops::run(const Columns& columns, const Quantiles& quantiles)
{
    runOnSorted(columns, quantiles);
}

void ColumnLoops::run(const Columns& columns, const MedianDeviation& deviation)
{
    runOnSorted(columns, deviation);
}

void ColumnLoops::run(const Columns& columns, const Clipping& clipping)
{
    runOnSorted(columns, clipping);
}

void ColumnLoops::run(const Columns& columns, const Moments& moments)
{
    AllDepths::dispatch(columns.depth, [&](auto tag) {
        forEachRun(columns, 1, [&](int64_t begin, int64_t end) {
            dispatchAccess(moments.isPlain(columns), [&](auto access) {
                for (int64_t column = begin; column < end; ++column)
                    moments.put<typename decltype(tag)::Type, decltype(access)::value>(columns, column);
            });
        });
    });
}

} // namespace cv::imgstats::detail
