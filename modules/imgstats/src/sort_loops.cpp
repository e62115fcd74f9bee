// A key with its index in the bits below is one word, so an unstable sort of words is a stable one of keys.

#include "sort_loops.hpp"

#include <atomic>
#include <cstring>
#include <numeric>

#include "buffer.hpp"
#include "opencv2/imgstats/detail/sorting_network.hpp"
#include "spans.hpp"
#include "vectors.hpp"
#include "word_sort.hpp"

namespace cv::imgstats::detail {
namespace {

//! How a key and, with kIndexed, its index make a word.
template <class Bits, bool kIndexed>
struct Packing {
    using Word = std::conditional_t<!kIndexed, Key<Bits>, std::conditional_t<sizeof(Bits) == 8, WideWord, uint64_t>>;

    static Word of(Key<Bits> key, uint32_t index)
    {
        if constexpr (std::is_same_v<Word, WideWord>)
            return {index, key};
        else
            return kIndexed ? static_cast<Word>(uint64_t{key} << 32 | index) : static_cast<Word>(key);
    }

    static Key<Bits> keyOf(const Word& word)
    {
        if constexpr (std::is_same_v<Word, WideWord>)
            return word.high;
        else
            return static_cast<Key<Bits>>(uint64_t{word} >> (kIndexed ? 32 : 0));
    }

    static uint32_t indexOf(const Word& word)
    {
        if constexpr (std::is_same_v<Word, WideWord>)
            return static_cast<uint32_t>(word.low);
        else
            return static_cast<uint32_t>(word);
    }
};

constexpr uint32_t kPiece = 1024;

//! Calls `visit(packed, elementAt, done, length)` for each piece. `packed` is null if its elements lie apart.
template <class T, class Visit>
void forEachPiece(const Sequence& sequence, uint32_t first, uint32_t count, const Visit& visit)
{
    for (uint32_t left = count; left > 0;) {
        const uint32_t done = count - left;
        const uint32_t length = std::min(left, kPiece);
        const Sequence::Even even = sequence.evenFrom(first + done, length);
        const bool isPacked = even.data != nullptr && even.spacing == sizeof(T);
        const auto elementAt = [&](uint32_t i) -> T& {
            return *reinterpret_cast<T*>(even.data != nullptr ? even.at(i) : sequence.at(first + done + i));
        };
        visit(isPacked ? reinterpret_cast<T*>(even.data) : nullptr, elementAt, done, length);
        left -= length;
    }
}

//! Calls `visit(values, done, count)` for pieces of some elements, as they lie if that is side by side.
template <class T, class Visit>
void readPieces(const Sequence& sequence, uint32_t first, uint32_t count, const Visit& visit)
{
    T copies[kPiece];
    forEachPiece<T>(sequence, first, count, [&](const T* packed, auto elementAt, uint32_t done, uint32_t length) {
        for (uint32_t i = 0; i < length && packed == nullptr; ++i)
            copies[i] = elementAt(i);
        visit(packed != nullptr ? packed : copies, done, length);
    });
}

//! Stores `valueAt(i)` as element `first + i`.
template <class T, class ValueAt>
void write(const Sequence& sequence, uint32_t first, uint32_t count, const ValueAt& valueAt)
{
    T copies[kPiece];
    forEachPiece<T>(sequence, first, count, [&](T* packed, auto elementAt, uint32_t done, uint32_t length) {
        vectorised([to = packed != nullptr ? packed : copies, done, length, &valueAt] {
            const ValueAt own = valueAt;
            IMGSTATS_EACH_LANE
            for (size_t i = 0; i < length; ++i)
                to[i] = static_cast<T>(own(done + i));
        });
        for (uint32_t i = 0; i < length && packed == nullptr; ++i)
            elementAt(i) = copies[i];
    });
}

//! Returns whether the codec loses the bits of any key.
template <class Bits, bool kIndexed>
bool encode(const KeyCodec<Key<Bits>>& codec, const Sequence& keys, uint32_t rowStart, uint32_t begin, uint32_t end,
            typename Packing<Bits, kIndexed>::Word* words)
{
    uint32_t losses = 0;
    readPieces<Bits>(keys, rowStart + begin, end - begin, [&](const Bits* bits, uint32_t done, uint32_t count) {
        vectorised([&, bits, count, first = begin + done, to = words + done] {
            codec.specialise([&](const KeyCodec<Key<Bits>> known) {
                uint32_t lost = 0;
                for (size_t i = 0; i < count; ++i) {
                    to[i] = Packing<Bits, kIndexed>::of(known.encode(bits[i]), first + static_cast<uint32_t>(i));
                    lost |= known.loses(bits[i]) ? 1 : 0;
                }
                losses |= lost;
            });
        });
    });
    return losses != 0;
}

template <class Bits, bool kIndexed>
class RowSorter {
public:
    using Packed = Packing<Bits, kIndexed>;
    using Word = Packed::Word;

    //! Short rows are taken several at a time, which shares the cost of each step among them.
    static uint32_t rowsAtOnce(const SortJob& job) { return std::max(kPiece / std::max(job.length, 1U), 1U); }

    explicit RowSorter(const SortJob& job)
        : job_(job), codec_(job.order.codec<Key<Bits>>()),
          words_(makeBuffer<Word>(size_t{job.length} * rowsAtOnce(job)))
    {
        if (job.length <= kLongestNetwork)
            forEachComparator(static_cast<int>(job.length),
                              [&](int low, int high) { network_.push_back({low, high}); });
    }

    void sort(uint32_t firstRow, uint32_t rows)
    {
        const uint32_t length = job_.length;
        const uint32_t start = firstRow * length;
        std::atomic<bool> losesBits = false;
        inParts(rows, [&](uint32_t begin, uint32_t end) {
            if (encode<Bits, kIndexed>(codec_, job_.keys, start, begin, end, &words_[begin]))
                losesBits.store(true, std::memory_order_relaxed);
        });
        for (uint32_t row = 0; row < rows; ++row)
            sortRow(words_.get() + row * length, row > 0);
        inParts(rows, [&](uint32_t begin, uint32_t end) {
            const Word* words = &words_[begin];
            if (job_.sortedKeys.given())
                codec_.specialise([&](const KeyCodec<Key<Bits>>& known) {
                    write<Bits>(job_.sortedKeys, start + begin, end - begin,
                                [=](size_t i) { return known.decode(Packed::keyOf(words[i])); });
                });
            if constexpr (kIndexed)
                write<uint32_t>(job_.indices, start + begin, end - begin,
                                [=](size_t i) { return Packed::indexOf(words[i]); });
        });
        for (uint32_t row = 0; row < rows && losesBits && job_.sortedKeys.given(); ++row)
            restoreBits(words_.get() + row * length, start + row * length);
    }

private:
    //! Indices are scattered to a place for each value, and 65536 places would not stay in the cache.
    static constexpr bool kCounts = sizeof(Bits) <= (kIndexed ? 1 : 2);
    static constexpr uint32_t kValues = sizeof(Bits) == 1 ? 1 << 8 : 1 << 16;

    static constexpr uint32_t kLongestNetwork = 16;

    template <class Visit>
    void inParts(uint32_t rows, const Visit& visit) const
    {
        forEachTask(rows, job_.length, 2 * kItemsPerTask, [&](const Task& task) {
            visit(static_cast<uint32_t>(task.first), static_cast<uint32_t>(task.last));
        });
    }

    //! The indices of a later row have counted on from the first's.
    void sortRow(Word* words, bool isLater)
    {
        const uint32_t length = job_.length;
        for (uint32_t i = 0; kIndexed && isLater && i < length; ++i)
            words[i] = Packed::of(Packed::keyOf(words[i]), i);
        if (kCounts && length >= std::max(2 * kValues, kPiece))
            return sortByCounting();
        if (length > kLongestNetwork)
            return sortWords(words, length);
        for (const Comparator wires : network_) {
            const Word low = words[wires.low];
            const Word high = words[wires.high];
            words[wires.low] = lesser(low, high);
            words[wires.high] = either(high < low, low, high);
        }
    }

    //! Of a row that is alone.
    void sortByCounting()
    {
        std::vector<uint32_t> places(kValues);
        Word* words = words_.get();
        const uint32_t length = job_.length;
        for (uint32_t i = 0; i < length; ++i)
            ++places[Packed::keyOf(words[i])];
        if constexpr (!kIndexed) {
            for (uint32_t key = 0; key < kValues; ++key)
                words = std::fill_n(words, places[key], key);
            return;
        }
        std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
        if (!spare_)
            spare_ = makeBuffer<Word>(length);
        for (uint32_t i = 0; i < length; ++i)
            spare_[places[Packed::keyOf(words[i])]++] = words[i];
        words_.swap(spare_);
    }

    //! The zeros, and the NaNs, each lie together in the order of the input.
    void restoreBits(const Word* words, uint32_t start) const
    {
        const auto firstOf = [&](Key<Bits> key) {
            return static_cast<uint32_t>(std::lower_bound(words, words + job_.length, Packed::of(key, 0)) - words);
        };
        uint32_t nextZero = firstOf(codec_.encode(0));
        uint32_t nextNaN = firstOf(codec_.top);
        readPieces<Bits>(job_.keys, start, job_.length, [&](const Bits* bits, uint32_t /*done*/, uint32_t count) {
            for (uint32_t i = 0; i < count; ++i)
                if (const Key<Bits> key = codec_.encode(bits[i]); codec_.isShared(key))
                    codec_.store(job_.sortedKeys.at(start + (key == codec_.top ? nextNaN++ : nextZero++)), bits[i]);
        });
    }

    const SortJob& job_;
    KeyCodec<Key<Bits>> codec_;
    Buffer<Word> words_;
    Buffer<Word> spare_;
    std::vector<Comparator> network_;
};

//! Calls `visit(first row, end)`, from any thread.
template <class Visit>
void forEachRowRun(uint32_t rows, uint32_t length, const Visit& visit)
{
    forEachTask(rows, 1, ceilDiv<int64_t>(kItemsPerTask / 16, length + int64_t{1}),
                [&](const Task& task) { visit(static_cast<uint32_t>(task.first), static_cast<uint32_t>(task.last)); });
}

template <class Bits, bool kIndexed>
void sortRowsAs(const SortJob& job)
{
    forEachRowRun(job.rows, job.length, [&](uint32_t first, uint32_t end) {
        RowSorter<Bits, kIndexed> sorter(job);
        for (uint32_t row = first, rows = 0; row < end; row += rows) {
            rows = std::min(sorter.rowsAtOnce(job), end - row);
            sorter.sort(row, rows);
        }
    });
}

//! The best k of some elements of a row, in order.
template <class Bits>
struct Best {
    using Packed = Packing<Bits, true>;

    uint32_t k = 0;
    std::vector<typename Packed::Word> words;

    void trim()
    {
        sortWords(words.data(), words.size());
        words.resize(std::min<size_t>(words.size(), k));
    }

    void merge(const Best& other) { words.insert(words.end(), other.words.begin(), other.words.end()); }

    void take(const TopJob& job, uint32_t rowStart, uint32_t begin, uint32_t end)
    {
        constexpr uint32_t kGroup = 32;
        const auto codec = job.order.codec<Key<Bits>>();
        uint32_t slack = kGroup;
        auto bar = static_cast<Key<Bits>>(job.worstKey);
        for (uint32_t first = begin; first < end; first += std::min(kPiece, end - first)) {
            const uint32_t count = std::min(kPiece, end - first);
            typename Packing<Bits, false>::Word keys[kPiece];
            encode<Bits, false>(codec, job.src, rowStart, first, first + count, keys);
            bool isBeaten = false;
            vectorised([&] {
                for (uint32_t group = 0; group < count && !isBeaten; group += kGroup) {
                    const uint32_t groupEnd = std::min(group + kGroup, count);
                    uint32_t contenders = 0;
                    for (uint32_t i = group; i < groupEnd; ++i)
                        contenders += keys[i] <= bar ? 1 : 0;
                    for (uint32_t i = group; i < groupEnd && contenders > 0; ++i)
                        if (keys[i] <= bar && job.admits<Key<Bits>>(keys[i], rowStart + first + i))
                            words.push_back(Packed::of(keys[i], first + i));
                    // Once k are known, only what beats the worst of them is kept.
                    if (words.size() >= size_t{2} * k + slack) {
                        // Rising input never stops bringing contenders, and is then sorted in longer stretches.
                        slack = std::min(slack + slack / 2, kPiece);
                        trim();
                        isBeaten = Packed::keyOf(words.back()) == 0;
                        bar = Packed::keyOf(words.back()) - 1;
                    }
                }
            });
            if (isBeaten)
                break;
        }
        trim();
    }
};

template <class Bits>
void findTopAs(const TopJob& job)
{
    const auto codec = job.order.codec<Key<Bits>>();
    const int64_t perTask = std::max<int64_t>(8 * kItemsPerTask, int64_t{16} * job.k);
    forEachRowRun(job.rows, job.length, [&](uint32_t first, uint32_t end) {
        for (uint32_t row = first; row < end; ++row) {
            Best<Bits> best{job.k, {}};
            mergeTasks(1, job.length, perTask, best, [&](const Task& task) {
                Best<Bits> own{job.k, {}};
                own.take(job, row * job.length, static_cast<uint32_t>(task.first), static_cast<uint32_t>(task.last));
                return own;
            });
            if (job.length > perTask)
                best.trim();
            for (uint32_t rank = 0; rank < job.k; ++rank)
                job.put(codec, row, rank,
                        rank < best.words.size() ? static_cast<int>(Best<Bits>::Packed::indexOf(best.words[rank]))
                                                 : -1);
            job.putCount(row, static_cast<uint32_t>(best.words.size()));
        }
    });
}

//! kBytes is the size of an element, or 0 for any.
template <size_t kBytes>
void gatherSpan(const Picker picker, uint64_t filler, uint8_t* row, uint32_t y, uint32_t begin, uint32_t end)
{
    const size_t bytes = kBytes > 0 ? kBytes : picker.elementBytes;
    for (uint32_t x = begin; x < end; ++x) {
        uint8_t* element = row + x * bytes;
        if (const uint8_t* source = picker.sourceOf(picker.indexAt(y, x), y, x); source != nullptr)
            memcpy(element, source, bytes);
        else
            for (size_t done = 0; done < bytes; done += sizeof filler)
                memcpy(element + done, &filler, std::min(sizeof filler, bytes - done));
    }
}

} // namespace

void sortRows(const SortJob& job)
{
    AllWidths::tryDispatch(job.order.bytes, [&]<class Bits>(Tag<Bits>) {
        (job.indices.given() ? sortRowsAs<Bits, true> : sortRowsAs<Bits, false>)(job);
    });
}

void findTop(const TopJob& job)
{
    AllWidths::tryDispatch(job.order.bytes, [&]<class Bits>(Tag<Bits>) { findTopAs<Bits>(job); });
}

void gather(const GatherJob& job)
{
    const Picker picker(job);
    const uint64_t filler = job.filler();
    auto* gatherSome = gatherSpan<0>;
    if (picker.elementBytes <= sizeof(uint64_t))
        AllWidths::tryDispatch(static_cast<int>(picker.elementBytes),
                               [&]<class T>(Tag<T>) { gatherSome = gatherSpan<sizeof(T)>; });
    forEachSpan(job.dst.empty() ? 0 : job.dst.rows, picker.width,
                ceilDiv<int64_t>(kItemsPerTask, picker.elementBytes + 1), [&](int64_t y, int64_t begin, int64_t end) {
                    gatherSome(picker, filler, job.dst.view<uint8_t>().row(y), static_cast<uint32_t>(y),
                               static_cast<uint32_t>(begin), static_cast<uint32_t>(end));
                });
}

} // namespace cv::imgstats::detail
