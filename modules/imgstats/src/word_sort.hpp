#pragma once

#include <cstddef>
#include <cstdint>

namespace cv::imgstats::detail {

//! A 64-bit key above its index.
struct alignas(16) WideWord {
    uint64_t low;
    uint64_t high;

    bool operator<(const WideWord& other) const { return high < other.high || (high == other.high && low < other.low); }
};

//! Ascending, and on all threads if there are many. For int, float and double without NaN, and for unsigned words.
template <class Word>
void sortWords(Word* words, size_t count);

} // namespace cv::imgstats::detail
