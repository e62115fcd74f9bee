#include "word_sort.hpp"

#include <algorithm>
#include <bit>

#ifdef IMGSTATS_WITH_HIGHWAY
#include <hwy/contrib/sort/vqsort.h>
#endif

#include "buffer.hpp"
#include "opencv2/imgstats/detail/ordered_key.hpp"
#include "spans.hpp"
#include "vectors.hpp"

namespace cv::imgstats::detail {
namespace {

template <class Word>
void sortOnThisThread(Word* words, size_t count)
{
#ifdef IMGSTATS_WITH_HIGHWAY
    static thread_local const hwy::Sorter sorter;
    using Known = std::conditional_t<std::is_same_v<Word, WideWord>, hwy::uint128_t, Word>;
    sorter(reinterpret_cast<Known*>(words), count, hwy::SortAscending());
#else
    std::sort(words, words + count);
#endif
}

//! Two sorted runs.
template <class Word>
struct Runs {
    const Word* first;
    size_t firstCount;
    const Word* second;
    size_t secondCount;

    //! How many of the lowest `rank` words are in the first.
    size_t split(size_t rank) const
    {
        size_t low = rank - std::min(rank, secondCount);
        for (size_t high = std::min(rank, firstCount); low < high;) {
            const size_t middle = (low + high) / 2;
            if (second[rank - middle - 1] < first[middle])
                high = middle;
            else
                low = middle + 1;
        }
        return low;
    }

    //! Ranks `begin` to `end`. Each step waits for the last, so several stretches go side by side.
    void merge(size_t begin, size_t end, Word* merged) const
    {
        constexpr size_t kStretches = 4;
        size_t inFirst[kStretches + 1];
        size_t inSecond[kStretches + 1];
        for (size_t i = 0; i <= kStretches; ++i) {
            const size_t rank = begin + (end - begin) * i / kStretches;
            inFirst[i] = split(rank);
            inSecond[i] = rank - inFirst[i];
        }
        size_t a[kStretches];
        size_t b[kStretches];
        std::copy_n(inFirst, kStretches, a);
        std::copy_n(inSecond, kStretches, b);
        for (size_t safe = 1; safe > 0;) {
            safe = end - begin;
            for (size_t i = 0; i < kStretches; ++i)
                safe = std::min({safe, inFirst[i + 1] - a[i], inSecond[i + 1] - b[i]});
            for (size_t step = 0; step < safe; ++step) {
                for (size_t i = 0; i < kStretches; ++i) {
                    const Word ofFirst = first[a[i]];
                    const Word ofSecond = second[b[i]];
                    const bool takesSecond = ofSecond < ofFirst;
                    merged[a[i] + b[i]] = takesSecond ? ofSecond : ofFirst;
                    a[i] += takesSecond ? 0 : 1;
                    b[i] += takesSecond ? 1 : 0;
                }
            }
        }
        for (size_t i = 0; i < kStretches; ++i)
            std::merge(first + a[i], first + inFirst[i + 1], second + b[i], second + inSecond[i + 1],
                       merged + a[i] + b[i]);
    }
};

template <class Word>
void sortIntegers(Word* words, size_t count)
{
    constexpr size_t kShortestPart = 1 << 14;
    size_t parts = 1;
    while (count / (2 * parts) >= kShortestPart && 2 * parts <= static_cast<size_t>(getNumThreads()))
        parts *= 2;
    if (parts == 1)
        return sortOnThisThread(words, count);

    const auto spare = makeBuffer<Word>(count);
    int rounds = std::countr_zero(parts);
    Word* from = rounds % 2 == 0 ? words : spare.get();
    Word* to = rounds % 2 == 0 ? spare.get() : words;
    const auto length = static_cast<int64_t>(ceilDiv(count, parts));
    forEachTask(1, static_cast<int64_t>(count), length, [&](const Task& task) {
        if (from != words)
            std::copy(words + task.first, words + task.last, from + task.first);
        sortOnThisThread(from + task.first, task.last - task.first);
    });
    for (size_t run = length; rounds-- > 0; run *= 2, std::swap(from, to)) {
        forEachTask(1, static_cast<int64_t>(count), length, [&](const Task& task) {
            const size_t start = task.first / (2 * run) * (2 * run);
            const size_t middle = std::min(start + run, count);
            const Runs<Word> runs{from + start, middle - start, from + middle, std::min(run, count - middle)};
            runs.merge(task.first - start, task.last - start, to + start);
        });
    }
}

//! In place, through bytes, which may stand for either type.
template <class From, class Convert>
void convertAll(void* words, size_t count, Convert convert)
{
    vectorised([=] {
        for (size_t i = 0; i < count; ++i) {
            uint8_t* place = static_cast<uint8_t*>(words) + i * sizeof(From);
            From from;
            std::memcpy(&from, place, sizeof from);
            const auto to = convert(from);
            std::memcpy(place, &to, sizeof to);
        }
    });
}

} // namespace

template <class Word>
void sortWords(Word* words, size_t count)
{
    if constexpr (std::is_floating_point_v<Word>) {
        // Highway 1.0 turns an infinity into the largest finite number, and leaves the order of the zeros to chance.
        convertAll<Word>(words, count, [](Word value) { return toKey(value); });
        sortIntegers(reinterpret_cast<Key<Word>*>(words), count);
        convertAll<Key<Word>>(words, count, [](Key<Word> key) { return fromKey<Word>(key); });
    } else {
        sortIntegers(words, count);
    }
}

template void sortWords(int*, size_t);
template void sortWords(float*, size_t);
template void sortWords(double*, size_t);
template void sortWords(uint32_t*, size_t);
template void sortWords(uint64_t*, size_t);
template void sortWords(WideWord*, size_t);

} // namespace cv::imgstats::detail
