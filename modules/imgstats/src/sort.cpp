#include "opencv2/imgstats/sort.hpp"

#include <array>
#include <cstring>
#include <numeric>
#include <vector>

#include "host_call.hpp"
#include "opencv2/imgstats/detail/sort_job.hpp"
#include "opencv2/imgstats/detail/top_job.hpp"
#include "spans.hpp"

namespace cv::imgstats {
namespace detail {
namespace {

template <class Key>
struct Entry {
    Key key;
    uint32_t index;

    bool operator<(const Entry& other) const { return key < other.key || (key == other.key && index < other.index); }
};

//! Entries with equal keys are in the order of their indices. Long rows take a pass for each byte, from the lowest up.
template <class Key>
void sortEntries(std::vector<Entry<Key>>& entries, std::vector<Entry<Key>>& spare, int bytes)
{
    constexpr size_t kFewestPerByte = 24;
    if (entries.size() < kFewestPerByte * bytes)
        return std::sort(entries.begin(), entries.end());
    spare.resize(entries.size());
    for (int shift = 0; shift < 8 * bytes; shift += 8) {
        std::array<uint32_t, 256> slots{};
        for (const Entry<Key>& entry : entries)
            ++slots[(entry.key >> shift) & 0xFF];
        std::exclusive_scan(slots.begin(), slots.end(), slots.begin(), 0U);
        for (const Entry<Key>& entry : entries)
            spare[slots[(entry.key >> shift) & 0xFF]++] = entry;
        entries.swap(spare);
    }
}

//! Calls `visit(row, entries, spare)`, from any thread, with two vectors that it may use.
template <class Key, class Visit>
void forEachRow(uint32_t rows, uint32_t length, const Visit& visit)
{
    forEachTask(rows, 1, ceilDiv<int64_t>(kItemsPerTask / 8, length + int64_t{1}), [&](const Task& task) {
        std::vector<Entry<Key>> entries;
        std::vector<Entry<Key>> spare;
        entries.reserve(length);
        for (int64_t row = task.first; row < task.last; ++row) {
            entries.clear();
            visit(static_cast<uint32_t>(row), entries, spare);
        }
    });
}

template <class Key>
void sortRows(const SortJob& job, const KeyCodec<Key>& codec)
{
    forEachRow<Key>(job.rows, job.length, [&](uint32_t row, auto& entries, auto& spare) {
        const uint32_t first = row * job.length;
        bool losesBits = false;
        for (uint32_t i = 0; i < job.length; ++i) {
            const Key bits = codec.load(job.keys.at(first + i));
            losesBits = losesBits || codec.loses(bits);
            entries.push_back({codec.encode(bits), i});
        }
        sortEntries(entries, spare, codec.bytes);
        for (uint32_t i = 0; i < job.length && job.sortedKeys.given(); ++i)
            codec.store(job.sortedKeys.at(first + i),
                        losesBits ? codec.load(job.keys.at(first + entries[i].index)) : codec.decode(entries[i].key));
        for (uint32_t i = 0; i < job.length && job.indices.given(); ++i)
            *reinterpret_cast<uint32_t*>(job.indices.at(first + i)) = entries[i].index;
    });
}

void sortRows(const SortJob& job)
{
    job.order.dispatch([&](const auto& codec) { sortRows(job, codec); });
}

void sortArray(const char* function, InputArray src, OutputArray dst, int flags, bool givesIndices)
{
    HostCall call(function);
    describeSort(call, src, dst, flags, givesIndices).forEachPart([](const ArraySort& part) { sortRows(part.job()); });
    call.finish();
}

void gather(const GatherJob& job)
{
    const Picker picker(job);
    const uint64_t filler = job.filler();
    const size_t bytes = picker.elementBytes;
    forEachSpan(job.dst.empty() ? 0 : job.dst.rows, picker.width, ceilDiv<int64_t>(kItemsPerTask, bytes + 1),
                [&](int64_t y, int64_t begin, int64_t end) {
                    for (int64_t x = begin; x < end; ++x) {
                        uint8_t* element = job.dst.view<uint8_t>().row(y) + x * bytes;
                        if (const uint8_t* source = picker.sourceOf(picker.indexAt(y, x), y, x); source != nullptr)
                            memcpy(element, source, bytes);
                        else
                            for (size_t done = 0; done < bytes; done += sizeof filler)
                                memcpy(element + done, &filler, std::min(sizeof filler, bytes - done));
                    }
                });
}

template <class Key>
void findTop(const TopJob& job, const KeyCodec<Key>& codec)
{
    forEachRow<Key>(job.rows, job.length, [&](uint32_t row, auto& entries, auto& /*spare*/) {
        // Once k are known, only what beats the worst of them is kept.
        bool hasBar = false;
        Key bar = 0;
        const auto keepBest = [&] {
            std::nth_element(entries.begin(), entries.begin() + job.k - 1, entries.end());
            entries.resize(job.k);
            hasBar = true;
            bar = entries.back().key;
        };
        for (uint32_t i = 0; i < job.length; ++i) {
            const Key key = codec.encode(codec.load(job.src.at(row * job.length + i)));
            if ((hasBar && key >= bar) || !job.admits(key, row * job.length + i))
                continue;
            entries.push_back({key, i});
            if (entries.size() >= size_t{2} * job.k + 64)
                keepBest();
        }
        if (entries.size() > job.k)
            keepBest();
        std::sort(entries.begin(), entries.end());
        for (uint32_t rank = 0; rank < job.k; ++rank)
            job.put(codec, row, rank, rank < entries.size() ? static_cast<int>(entries[rank].index) : -1);
        job.putCount(row, static_cast<uint32_t>(entries.size()));
    });
}

} // namespace
} // namespace detail

void sort(InputArray src, OutputArray dst, int flags)
{
    detail::sortArray("sort", src, dst, flags, false);
}

void sortIdx(InputArray src, OutputArray dst, int flags)
{
    detail::sortArray("sortIdx", src, dst, flags, true);
}

void sortByKey(InputArray keys, InputArrayOfArrays values, OutputArray sortedKeys, OutputArrayOfArrays sortedValues,
               const SortParams& params)
{
    detail::HostCall call("sortByKey");
    auto [job, gathers] = describeSortByKey(call, keys, values, sortedKeys, sortedValues, params);
    std::vector<uint32_t> order(gathers.empty() ? 0 : job.length);
    job.indices = {order.data(), sizeof(uint32_t)};
    detail::sortRows(job);
    for (detail::GatherJob& gather : gathers) {
        gather.indices = job.indices;
        detail::gather(gather);
    }
    call.finish();
}

void gather(InputArray src, InputArray indices, OutputArray dst, Records records)
{
    detail::HostCall call("gather");
    detail::gather(describeGather(call, src, indices, dst, records));
    call.finish();
}

void topK(InputArray src, OutputArray values, OutputArray indices, int k, const TopKParams& params, InputArray mask,
          OutputArray count)
{
    detail::HostCall call("topK");
    for (const detail::TopJob& job : describeTop(call, src, values, indices, k, params, mask, count))
        job.order.dispatch([&](const auto& codec) { detail::findTop(job, codec); });
    call.finish();
}

} // namespace cv::imgstats
