#include "opencv2/imgstats/segments.hpp"

#include <algorithm>
#include <memory>
#include <numeric>

#include "buffer.hpp"
#include "host_call.hpp"
#include "opencv2/imgstats/detail/segment_box.hpp"
#include "opencv2/imgstats/detail/slic_steps.hpp"
#include "pool_batches.hpp"
#include "pool_loops.hpp"
#include "spans.hpp"
#include "word_sort.hpp"

namespace cv::imgstats {
namespace detail {
namespace {

class HostSlic {
public:
    template <class T>
    T* allocate(size_t count)
    {
        return static_cast<T*>(blocks_.emplace_back(makeBuffer<T>(count)).get());
    }

    //! The pixels of a cell all choose among the same centres, so a vector takes many of them.
    static void visit(const SlicState& state, Assign /*step*/)
    {
        const SlicGrid& grid = state.grid;
        forEachSpan(grid.height, grid.width, kItemsPerTask / 8, [&](int64_t y, int64_t begin, int64_t end) {
            for (auto x = static_cast<int>(begin); x < end;) {
                const int column = grid.columnOf(x);
                const auto last = static_cast<int>(std::min(
                    {end, int64_t{x} + kLongestStretch, ceilDiv(int64_t{column + 1} * grid.width, grid.across)}));
                const int64_t first = y * grid.width + x;
                vectorised([&] { assign(state, grid.rowOf(static_cast<int>(y)), column, first, last - x); });
                x = last;
            }
        });
    }

    template <class Step>
    static void visit(const SlicState& state, const Step& step)
    {
        const int width = state.grid.width;
        forEachSpan(state.grid.height, width, Step::kRaces ? state.grid.pixels() : kItemsPerTask,
                    [&](int64_t y, int64_t begin, int64_t end) {
                        vectorised([=] {
                            for (auto x = static_cast<int>(begin); x < end; ++x)
                                step(state, static_cast<int>(y * width + x), x, static_cast<int>(y));
                        });
                    });
    }

    static void pool(const PoolJob& job) { detail::pool(job); }
    static void sumBefore(uint32_t* numbers, size_t count)
    {
        std::exclusive_scan(numbers, numbers + count, numbers, 0U);
    }

private:
    static constexpr int kLongestStretch = 64;

    static void assign(const SlicState& state, int row, int column, int64_t first, int count)
    {
        constexpr int kLanes = 16;
        const int padded = ceilDiv(count, kLanes) * kLanes;
        float planes[SlicCentre::kUsed][kLongestStretch] = {};
        for (int i = 0; i < count; ++i)
            for (int c = 0; c < SlicCentre::kUsed; ++c)
                planes[c][i] = state.pixels[first + i].values[c];
        int best[kLongestStretch];
        float least[kLongestStretch];
        std::fill_n(best, kLongestStretch, row * state.grid.across + column);
        std::fill_n(least, kLongestStretch, kHighest<float>);
        for (int candidate = 0; candidate < SlicGrid::kCandidates; ++candidate) {
            const int cluster = state.grid.candidateOf(row, column, candidate);
            const auto distanceOf = [&, centre = state.centres[cluster], weight = state.grid.spaceWeight](int i) {
                return centre.distanceTo([&](int c) { return planes[c][i]; }, weight);
            };
            IMGSTATS_EACH_LANE
            for (int i = 0; i < padded; ++i) {
                const float distance = distanceOf(i);
                best[i] = either(distance < least[i], cluster, best[i]);
                least[i] = lesser(least[i], distance);
            }
        }
        std::copy_n(best, count, state.clusters + first);
    }

    std::vector<std::shared_ptr<void>> blocks_;
};

struct LabelSet {
    std::vector<int> labels;

    void merge(const LabelSet& other) { labels.insert(labels.end(), other.labels.begin(), other.labels.end()); }

    void settle()
    {
        sortWords(labels.data(), labels.size());
        labels.erase(std::unique(labels.begin(), labels.end()), labels.end());
    }
};

//! In ascending order.
std::vector<int> presentLabels(const Labeller& labeller)
{
    LabelSet all;
    mergeTasks(1, labeller.points, kItemsPerTask, all, [&](const Task& task) {
        LabelSet own;
        forEachBatch(labeller, 0, task.first, task.last, [&](uint32_t /*first*/, int count, const int* labels) {
            forEachLabelRun(labels, count, [&](int label, int /*begin*/, int /*end*/) {
                if (label >= 0)
                    own.labels.push_back(label);
            });
        });
        own.settle();
        return own;
    });
    all.settle();
    return all.labels;
}

} // namespace
} // namespace detail

void segmentStats(InputArray labels, OutputArray stats, OutputArray centroids, int numSegments,
                  const PoolParams& params, InputArray mask)
{
    detail::HostCall call("segmentStats");
    const auto job = describeStats(call, labels, stats, centroids, numSegments, params, mask, detail::highestLabel);
    std::vector<detail::Box> boxes(job.labeller.segments);
    for (int64_t start = 0, y = 0; start < job.labeller.points; start += job.width, ++y) {
        forEachBatch(job.labeller, 0, start, start + job.width, [&](uint32_t first, int count, const int* some) {
            const auto x = static_cast<uint32_t>(first - start);
            detail::forEachLabelRun(some, count, [&](int label, int begin, int end) {
                if (label >= 0)
                    boxes[label].merge(detail::Box::ofRun(x + begin, static_cast<uint32_t>(y), end - begin));
            });
        });
    }
    for (int segment = 0; segment < job.labeller.segments; ++segment)
        boxes[segment].put(job.results, segment);
    call.finish();
}

void relabel(InputArray labels, OutputArray dst, OutputArray count)
{
    detail::HostCall call("relabel");
    const auto job = describeRelabel(call, labels, dst, count);
    const std::vector<int> present = detail::presentLabels(job.labeller);
    // A table is faster than a search, where it is no larger than the image.
    std::vector<int> numbers(present.empty() || present.back() >= int64_t{job.labeller.points} ? 0
                                                                                               : present.back() + 1);
    for (size_t i = 0; i < present.size() && !numbers.empty(); ++i)
        numbers[present[i]] = static_cast<int>(i);
    const auto numberOf = [&](int label) {
        return numbers.empty() ? static_cast<int>(std::ranges::lower_bound(present, label) - present.begin())
                               : numbers[label];
    };
    detail::forEachSpan(job.dst.rows, job.dst.cols, detail::kItemsPerTask, [&](int64_t y, int64_t from, int64_t to) {
        const int64_t start = y * job.dst.cols;
        forEachBatch(job.labeller, 0, start + from, start + to, [&](uint32_t first, int length, const int* some) {
            int* row = job.dst.row(y) + (first - start);
            detail::forEachLabelRun(some, length, [&](int label, int begin, int end) {
                std::fill(row + begin, row + end, label < 0 ? -1 : numberOf(label));
            });
        });
    });
    if (job.count != nullptr)
        *job.count = static_cast<int>(present.size());
    call.finish();
}

void slic(InputArray src, OutputArray labels, int maxSegments, const SlicParams& params, OutputArray count)
{
    detail::HostCall call("slic");
    detail::HostSlic machine;
    runSlic(call, machine, src, labels, maxSegments, params, count);
}

} // namespace cv::imgstats
