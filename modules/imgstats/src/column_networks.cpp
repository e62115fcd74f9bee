// Short columns are sorted by a network, which orders many of them with each vector instruction.

#include "column_loops.hpp"
#include "column_tile.hpp"
#include "opencv2/imgstats/detail/sorting_network.hpp"

namespace cv::imgstats::detail {
namespace {

//! A wide tile reads more of each frame at a time, but must fit the L1 cache.
using RowBytes = Choices<kWidestVectorBytes, 4 * kWidestVectorBytes>;
constexpr uint32_t kLongestWideTile = 128;

template <class T>
using Sorted = std::conditional_t<std::is_same_v<T, Half>, float, T>;

template <class T>
using Tile = ColumnTile<T, Sorted<T>>;

template <class S>
struct TileColumn {
    const S* top;
    size_t step;

    Wide<S> operator[](size_t rank) const { return top[rank * step]; }
};

template <class S, int kLanes>
void sortTile(S* tile, const std::vector<Comparator>& network)
{
    for (const Comparator wires : network) {
        S* low = tile + wires.low * kLanes;
        S* high = tile + wires.high * kLanes;
        IMGSTATS_EACH_LANE
        for (int lane = 0; lane < kLanes; ++lane) {
            const S a = low[lane];
            const S b = high[lane];
            low[lane] = lesser(a, b);
            high[lane] = greater(b, a);
        }
    }
}

template <class T, class Statistic>
void put(const Statistic& statistic, const Columns& /*columns*/, Tile<T>& tile, int64_t first, int width)
{
    vectorised([&] {
        for (int lane = 0; lane < width; ++lane)
            statistic.putFromSorted(first + lane, TileColumn<Sorted<T>>{tile.row(0) + lane, size_t(tile.lanes)},
                                    tile.valid[lane]);
    });
}

//! Columns with equally many valid samples need the same two rows, so each such number takes one vector pass.
template <class T>
void findQuantile(const Quantiles& quantiles, int i, const Tile<T>& tile, int width, Wide<T>* lower, double* results)
{
    using V = Wide<T>;
    const uint32_t* valid = tile.valid;
    uint32_t fewest = ~0U;
    uint32_t most = 0;
    for (int lane = 0; lane < width; ++lane) {
        fewest = lesser(fewest, valid[lane]);
        most = greater(most, valid[lane]);
    }
    V upper[Tile<T>::kMostLanes];
    std::fill_n(lower, width, 0);
    std::fill_n(upper, width, 0);
    std::fill_n(results, width, 0);
    const uint32_t minValid = quantiles.minValid;
    for (uint32_t count = std::max(fewest, minValid); count <= most; ++count) {
        const Position position = quantiles.positionOf(i, count);
        const auto* low = tile.row(position.rank);
        const auto* high = tile.row(position.rank + (position.needsNext() ? 1 : 0));
        const double fraction = position.fraction;
        IMGSTATS_EACH_LANE
        for (int lane = 0; lane < width; ++lane) {
            const bool takes = valid[lane] == count;
            lower[lane] = either<V>(takes, low[lane], lower[lane]);
            upper[lane] = either<V>(takes, high[lane], upper[lane]);
            results[lane] = either(takes, fraction, results[lane]);
        }
    }
    IMGSTATS_EACH_LANE
    for (int lane = 0; lane < width; ++lane)
        results[lane] =
            either(valid[lane] >= minValid, interpolate(lower[lane], upper[lane], results[lane]), missing<double>());
}

//! Sorting has lost the indices, so the tile is loaded again and searched for the values.
template <class T>
void putIndices(const Quantiles& quantiles, const Columns& columns, Tile<T>& tile, int64_t first, int width,
                const Wide<T>* values)
{
    constexpr auto kFiller = kHighest<Sorted<T>>;
    uint32_t indices[Tile<T>::kMostLanes];
    std::fill_n(indices, width, kNoIndex);
    tile.load(first, width, kFiller);
    for (uint32_t k = columns.length; k-- > 0;) {
        vectorised([=, to = +indices, row = tile.row(k), valid = +tile.valid, least = quantiles.minValid] {
            IMGSTATS_EACH_LANE
            for (int lane = 0; lane < width; ++lane)
                to[lane] = either((row[lane] == values[lane]) & (valid[lane] >= least), k, to[lane]);
        });
    }
    putAllIntegers(quantiles.index, first, width, indices);
    // A missing sample looks like this value, so only the column itself can tell.
    for (int lane = 0; lane < width; ++lane)
        if (values[lane] == kFiller && tile.valid[lane] < columns.length)
            quantiles.putIndexFromSorted(columns, first + lane, TileColumn<Wide<T>>{values + lane, 0},
                                         tile.valid[lane]);
}

template <class T>
void put(const Quantiles& quantiles, const Columns& columns, Tile<T>& tile, int64_t first, int width)
{
    Wide<T> lower[Tile<T>::kMostLanes];
    double results[Tile<T>::kMostLanes];
    for (int i = 0; i < quantiles.count; ++i) {
        vectorised([&] { findQuantile<T>(quantiles, i, tile, width, lower, results); });
        putAll(quantiles.results[i], first, width, results);
    }
    putAllIntegers(quantiles.validCount, first, width, tile.valid);
    if (quantiles.index.given())
        putIndices<T>(quantiles, columns, tile, first, width, lower);
}

} // namespace

template <class Statistic>
void sortByNetworks(const Columns& columns, const Statistic& statistic)
{
    std::vector<Comparator> network;
    forEachComparator(static_cast<int>(columns.length), [&](int low, int high) { network.push_back({low, high}); });
    AllDepths::dispatch(columns.depth, [&]<class T>(Tag<T>) {
        using S = Sorted<T>;
        const bool isWide = columns.length <= kLongestWideTile && columns.count * sizeof(S) > kWidestVectorBytes;
        const int rowBytes = RowBytes::kValues[isWide ? 1 : 0];
        const int lanes = rowBytes / static_cast<int>(sizeof(S));
        forEachColumnRun(columns, lanes, [&](int64_t begin, int64_t end) {
            Tile<T> tile(columns, lanes);
            for (int64_t first = begin; first < end; first += lanes) {
                const auto width = static_cast<int>(std::min<int64_t>(lanes, end - first));
                tile.load(first, width, kHighest<S>);
                RowBytes::dispatch(rowBytes, [&](auto bytes) {
                    vectorised([&] { sortTile<S, bytes / sizeof(S)>(tile.row(0), network); });
                });
                put<T>(statistic, columns, tile, first, width);
            }
        });
    });
}

template void sortByNetworks(const Columns&, const Quantiles&);
template void sortByNetworks(const Columns&, const MedianDeviation&);
template void sortByNetworks(const Columns&, const Clipping&);

} // namespace cv::imgstats::detail
