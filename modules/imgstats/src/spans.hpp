#pragma once

// Cuts an array into pieces for cv::parallel_for_. The cut does not depend on the thread count, so no result does.

#include <algorithm>
#include <cstdint>
#include <vector>

#include <opencv2/core/utility.hpp>

#include "opencv2/imgstats/detail/view.hpp"

namespace cv::imgstats::detail {

//! Enough cheap work to be worth waking a thread for.
constexpr int64_t kItemsPerTask = 1 << 17;

//! Some consecutive items of an array.
struct Task {
    int64_t cols;
    int64_t first;
    int64_t last;

    //! Calls `visit(y, begin, end)` for spans of rows.
    template <class Visit>
    void forEachSpan(int64_t longest, const Visit& visit) const
    {
        for (int64_t item = first; item < last;) {
            const int64_t begin = item % cols;
            const int64_t length = std::min({cols - begin, last - item, longest});
            visit(item / cols, begin, begin + length);
            item += length;
        }
    }
};

//! Calls `visit(task)`, from any thread.
template <class Visit>
void forEachTask(int64_t rows, int64_t cols, int64_t itemsPerTask, const Visit& visit)
{
    // Which also leaves the threads free for a loop within.
    if (rows * cols <= itemsPerTask) {
        if (rows * cols > 0)
            visit(Task{cols, 0, rows * cols});
        return;
    }
    parallel_for_(cv::Range(0, static_cast<int>(ceilDiv(rows * cols, itemsPerTask))), [&](const cv::Range& tasks) {
        for (int64_t task = tasks.start; task < tasks.end; ++task)
            visit(Task{cols, task * itemsPerTask, std::min(rows * cols, (task + 1) * itemsPerTask)});
    });
}

//! Calls `visit(y, begin, end)`, from any thread, for spans of rows that together cover the array.
template <class Visit>
void forEachSpan(int64_t rows, int64_t cols, int64_t itemsPerTask, const Visit& visit)
{
    forEachTask(rows, cols, itemsPerTask, [&](const Task& task) { task.forEachSpan(cols, visit); });
}

//! Merges what `measure(task)` gives into `total`, in the order of the tasks.
template <class Partial, class Measure>
void mergeTasks(int64_t rows, int64_t cols, int64_t itemsPerTask, Partial& total, const Measure& measure)
{
    std::vector<Partial> partials(ceilDiv(rows * cols, itemsPerTask));
    forEachTask(rows, cols, itemsPerTask,
                [&](const Task& task) { partials[task.first / itemsPerTask] = measure(task); });
    for (const Partial& partial : partials)
        total.merge(partial);
}

} // namespace cv::imgstats::detail
