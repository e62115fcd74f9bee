#pragma once

// Batcher's merge exchange for any length (Knuth, TAOCP vol. 3, algorithm 5.2.2M).

#include <array>
#include <utility>

#include "opencv2/imgstats/detail/host_device.hpp"

namespace cv::imgstats::detail {

//! Calls `visit(low, high)` for each comparator, in order.
template <class Visit>
constexpr void forEachComparator(int length, Visit visit)
{
    int widest = 1;
    while (2 * widest < length)
        widest *= 2;
    for (int bit = widest; bit > 0; bit /= 2) {
        int distance = bit;
        int wantedBit = 0;
        for (int span = widest; span >= bit; span /= 2) {
            for (int low = 0; low + distance < length; ++low)
                if ((low & bit) == wantedBit)
                    visit(low, low + distance);
            distance = span - bit;
            wantedBit = bit;
        }
    }
}

constexpr int countComparators(int length)
{
    int count = 0;
    forEachComparator(length, [&count](int, int) { ++count; });
    return count;
}

struct Comparator {
    int low;
    int high;
};

template <int kLength>
constexpr auto listComparators()
{
    std::array<Comparator, countComparators(kLength)> comparators{};
    int next = 0;
    forEachComparator(kLength, [&](int low, int high) { comparators[next++] = {low, high}; });
    return comparators;
}

template <int kLength>
inline constexpr auto kComparators = listComparators<kLength>();

template <int kLength, int kPosition>
inline constexpr int kLowWire = kComparators<kLength>[kPosition].low;

template <int kLength, int kPosition>
inline constexpr int kHighWire = kComparators<kLength>[kPosition].high;

template <int kLength, class Value, class Exchange, int... kPositions>
IMGSTATS_HOST_DEVICE void applyComparators([[maybe_unused]] Value* values, [[maybe_unused]] const Exchange& exchange,
                                           std::integer_sequence<int, kPositions...> /*positions*/)
{
    // An initialiser, because compilers limit the length of a fold expression.
    [[maybe_unused]] const int inOrder[] = {
        0, (exchange(values[kLowWire<kLength, kPositions>], values[kHighWire<kLength, kPositions>], kPositions), 0)...};
}

/** Sorts by `exchange(low, high, position in the network)`. Every index is a constant, so the values stay in registers
and the compiler drops the comparators whose results go unused. */
template <int kLength, class Value, class Exchange>
IMGSTATS_HOST_DEVICE void sortByNetwork(Value* values, const Exchange& exchange)
{
    applyComparators<kLength>(values, exchange, std::make_integer_sequence<int, kComparators<kLength>.size()>{});
}

} // namespace cv::imgstats::detail
