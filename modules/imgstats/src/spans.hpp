#pragma once

// Cuts an array into pieces for cv::parallel_for_. The cut does not depend on the thread count, so no result does.

#include <algorithm>
#include <cstdint>

#include <opencv2/core/utility.hpp>

#include "opencv2/imgstats/detail/view.hpp"

namespace cv::imgstats::detail {

//! Calls `visit(y, begin, end)`, from any thread, for spans of rows that together cover the array.
template <class Visit>
void forEachSpan(int64_t rows, int64_t cols, int64_t itemsPerTask, const Visit& visit)
{
    const int64_t items = rows * cols;
    const auto runTasks = [&](const cv::Range& tasks) {
        const int64_t last = std::min(items, tasks.end * itemsPerTask);
        for (int64_t item = tasks.start * itemsPerTask; item < last;) {
            const int64_t begin = item % cols;
            const int64_t end = std::min(cols, begin + (last - item));
            visit(item / cols, begin, end);
            item += end - begin;
        }
    };
    parallel_for_(cv::Range(0, static_cast<int>(ceilDiv(items, itemsPerTask))), runTasks);
}

//! Enough cheap work to be worth waking a thread for.
constexpr int64_t kItemsPerTask = 1 << 17;

} // namespace cv::imgstats::detail
