#include "column_loops.hpp"

#include "buffer.hpp"
#include "column_tile.hpp"

namespace cv::imgstats::detail {
namespace {

template <class Statistic>
void runOnSorted(const Columns& columns, const Statistic& statistic)
{
    // A network takes n log^2 n comparators, and as long for one column as for a vector of them.
    constexpr uint32_t kLongestNetwork = 1024;
    constexpr int64_t kFewestColumns = 4;
    if (columns.length <= kLongestNetwork && columns.count >= kFewestColumns)
        sortByNetworks(columns, statistic);
    else
        selectOneByOne(columns, statistic);
}

constexpr int kSummedLanes = 64;

using WeightTile = ColumnTile<float, float>;

//! Moments::Sums, with an array for each member.
struct LaneSums {
    uint32_t count[kSummedLanes] = {};
    double origin[kSummedLanes] = {};
    double originWeight[kSummedLanes] = {};
    double ofWeights[kSummedLanes] = {};
    double ofValues[kSummedLanes] = {};
    double ofOffsets[kSummedLanes] = {};
    double ofSquares[kSummedLanes] = {};

    Moments::Sums at(int i) const
    {
        return {count[i], origin[i], originWeight[i], ofWeights[i], ofValues[i], ofOffsets[i], ofSquares[i]};
    }

    template <bool kSpread>
    void add(int i, double value, double weight, bool isKept)
    {
        Moments::Sums sums = at(i);
        sums.add<kSpread>(value, weight);
        count[i] = either(isKept, sums.count, count[i]);
        ofWeights[i] = either(isKept, sums.ofWeights, ofWeights[i]);
        ofValues[i] = either(isKept, sums.ofValues, ofValues[i]);
        if constexpr (kSpread) {
            origin[i] = either(isKept, sums.origin, origin[i]);
            originWeight[i] = either(isKept, sums.originWeight, originWeight[i]);
            ofOffsets[i] = either(isKept, sums.ofOffsets, ofOffsets[i]);
            ofSquares[i] = either(isKept, sums.ofSquares, ofSquares[i]);
        }
    }
};

//! Of samples that are too small to overflow a sum.
template <class T, bool kSpread>
void sumTile(const Columns& columns, const Moments& moments, const ColumnTile<T, Holder<T>>& tile,
             const WeightTile& weights, int64_t first, int width)
{
    using S = Holder<T>;
    S low[kSummedLanes];
    S high[kSummedLanes];
    const auto* ends = static_cast<const Wide<T>*>(moments.keptEnds);
    // Apart, since one loop would become masked loads from a null pointer, which are very slow.
    std::ranges::fill(low, kLowest<S>);
    std::ranges::fill(high, kHighest<S>);
    for (int lane = 0, clipped = ends != nullptr ? width : 0; lane < clipped; ++lane) {
        low[lane] = static_cast<S>(ends[2 * (first + lane)]);
        high[lane] = static_cast<S>(ends[2 * (first + lane) + 1]);
    }
    LaneSums sums;
    for (uint32_t k = 0; k < columns.length; ++k) {
        const S* row = tile.row(k);
        const float* factors = weights.row(columns.weights.given() ? k : 0);
        const double weight = columns.frameWeights != nullptr ? columns.frameWeights[k] : 1;
        IMGSTATS_EACH_LANE
        for (int lane = 0; lane < kSummedLanes; ++lane)
            sums.add<kSpread>(lane, row[lane], weight * factors[lane],
                              (row[lane] >= low[lane]) & (row[lane] <= high[lane]));
    }
    double results[kSummedLanes];
    const auto putEach = [&, minValid = moments.minValid](const Sink& sink, auto statistic) {
        for (int lane = 0; lane < kSummedLanes; ++lane)
            results[lane] = either(sums.count[lane] >= minValid, (sums.at(lane).*statistic)(), missing<double>());
        putAll(sink, first, width, results);
    };
    putAllIntegers(moments.validCount, first, width, sums.count);
    putEach(moments.mean, &Moments::Sums::mean);
    if constexpr (kSpread)
        putEach(moments.stdDev, &Moments::Sums::standardDeviation);
}

template <class T>
void sumInTiles(const Columns& columns, const Moments& moments)
{
    Columns ofWeights;
    ofWeights.count = columns.count;
    ofWeights.length = columns.weights.given() ? columns.length : 1;
    ofWeights.samples = columns.weights;
    forEachColumnRun(columns, kSummedLanes, [&](int64_t begin, int64_t end) {
        WeightTile weights(ofWeights, kSummedLanes);
        std::fill_n(weights.row(0), kSummedLanes, 1);
        ColumnTile<T, Holder<T>> tile(columns, kSummedLanes);
        for (int64_t first = begin; first < end; first += kSummedLanes) {
            const auto width = static_cast<int>(std::min<int64_t>(kSummedLanes, end - first));
            tile.load(first, width, missing<Holder<T>>());
            if (columns.weights.given())
                weights.load(first, width, 0);
            if (moments.stdDev.given())
                vectorised([&] { sumTile<T, true>(columns, moments, tile, weights, first, width); });
            else
                vectorised([&] { sumTile<T, false>(columns, moments, tile, weights, first, width); });
        }
    });
}

} // namespace

void* ColumnLoops::allocate(size_t bytes)
{
    return kept_.emplace_back(makeBuffer<uint8_t>(bytes)).get();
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
    AllDepths::dispatch(columns.depth, [&]<class T>(Tag<T>) {
        if constexpr (sizeof(T) < sizeof(double)) {
            if (!moments.rejected.given() && columns.count >= kSummedLanes / 8)
                return sumInTiles<T>(columns, moments);
        }
        forEachColumnRun(columns, 1, [&](int64_t begin, int64_t end) {
            // For the instruction that std::fma then is.
            vectorised([&] {
                for (int64_t column = begin; column < end; ++column)
                    moments.put<T, Access::kAny>(columns, column);
            });
        });
    });
}

} // namespace cv::imgstats::detail
