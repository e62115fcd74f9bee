#include "opencv2/imgstats/sort.hpp"

#include <array>
#include <cstring>
#include <numeric>
#include <vector>

#include "host_call.hpp"
#include "opencv2/imgstats/detail/ordered_key.hpp"
#include "opencv2/imgstats/detail/sort_rules.hpp"
#include "spans.hpp"

namespace cv::imgstats {
namespace detail {
namespace {

//! The position in `keys` of each sorted key, by a radix sort from the lowest byte up, which is stable.
template <class T>
std::vector<uint32_t> sortingOrder(View<const T> keys, bool descending)
{
    struct Entry {
        Key<T> key;
        uint32_t index;
    };
    std::vector<Entry> entries;
    entries.reserve(keys.rows * keys.cols);
    for (int64_t y = 0; y < keys.rows; ++y)
        for (int64_t x = 0; x < keys.cols; ++x)
            entries.push_back({toSortKey(keys.row(y)[x], descending), static_cast<uint32_t>(entries.size())});

    std::vector<Entry> moved(entries.size());
    for (int shift = 0; shift < kKeyBits<T>; shift += 8) {
        std::array<uint32_t, 256> slots{};
        for (const Entry& entry : entries)
            ++slots[(entry.key >> shift) & 0xFF];
        std::exclusive_scan(slots.begin(), slots.end(), slots.begin(), 0U);
        for (const Entry& entry : entries)
            moved[slots[(entry.key >> shift) & 0xFF]++] = entry;
        entries.swap(moved);
    }

    std::vector<uint32_t> order(entries.size());
    std::transform(entries.begin(), entries.end(), order.begin(), [](const Entry& entry) { return entry.index; });
    return order;
}

void gather(const Plane& src, const std::vector<uint32_t>& order, const Plane& dst)
{
    const size_t bytes = src.pixelBytes();
    const uint32_t cols = src.cols;
    forEachSpan(dst.rows, dst.cols, kItemsPerTask, [&](int64_t y, int64_t begin, int64_t end) {
        for (int64_t x = begin; x < end; ++x) {
            const uint32_t from = order[y * cols + x];
            memcpy(dst.data + y * dst.step + x * bytes, src.data + from / cols * src.step + from % cols * bytes, bytes);
        }
    });
}

} // namespace
} // namespace detail

void sortByKey(InputArray keys, InputArrayOfArrays values, OutputArray sortedKeys, OutputArrayOfArrays sortedValues,
               int flags)
{
    detail::HostCall call("sortByKey");
    const auto keysIn = call.input(keys, "keys");
    const auto valuesIn = call.inputs(values, "values");
    checkSortByKey(call, keysIn, valuesIn, flags);
    const auto valuesOut = call.outputs(sortedValues, "sortedValues", {valuesIn.begin(), valuesIn.end()});
    const auto keysOut = call.output(sortedKeys, "sortedKeys", keysIn);

    std::vector<uint32_t> order;
    detail::AllDepths::dispatch(keysIn.depth(), [&](auto depth) {
        order = detail::sortingOrder(keysIn.view<const typename decltype(depth)::Type>(), flags == SORT_DESCENDING);
    });
    detail::gather(keysIn, order, keysOut);
    for (size_t i = 0; i < valuesIn.size(); ++i)
        detail::gather(valuesIn[i], order, valuesOut[i]);
    call.finish();
}

} // namespace cv::imgstats
