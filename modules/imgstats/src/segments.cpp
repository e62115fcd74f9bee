#include "opencv2/imgstats/segments.hpp"

#include <algorithm>
#include <memory>
#include <numeric>

#include "host_call.hpp"
#include "opencv2/imgstats/detail/segment_box.hpp"
#include "opencv2/imgstats/detail/slic_steps.hpp"
#include "pool_loops.hpp"
#include "spans.hpp"

namespace cv::imgstats {
namespace detail {
namespace {

class HostSlic {
public:
    template <class T>
    T* allocate(size_t count)
    {
        const auto block = std::make_shared<std::vector<T>>(count);
        blocks_.push_back(block);
        return block->data();
    }

    template <class Step>
    static void visit(const SlicState& state, const Step& step)
    {
        const int width = state.grid.width;
        forEachSpan(state.grid.height, width, Step::kRaces ? state.grid.pixels() : kItemsPerTask,
                    [&](int64_t y, int64_t begin, int64_t end) {
                        for (auto x = static_cast<int>(begin); x < end; ++x)
                            step(state, static_cast<int>(y * width + x), x, static_cast<int>(y));
                    });
    }

    static void pool(const PoolJob& job) { detail::pool(job, reinterpret_cast<const int*>(job.labeller.source.data)); }
    static void sumBefore(uint32_t* numbers, size_t count)
    {
        std::exclusive_scan(numbers, numbers + count, numbers, 0U);
    }

private:
    std::vector<std::shared_ptr<void>> blocks_;
};

} // namespace
} // namespace detail

void segmentStats(InputArray labels, OutputArray stats, OutputArray centroids, int numSegments,
                  const PoolParams& params, InputArray mask)
{
    detail::HostCall call("segmentStats");
    const auto job = describeStats(call, labels, stats, centroids, numSegments, params, mask, detail::highestLabel);
    const std::vector<int> resolved = resolve(job.labeller);
    std::vector<detail::Box> boxes(job.labeller.segments);
    for (int i = 0; i < static_cast<int>(resolved.size()); ++i)
        if (resolved[i] >= 0)
            boxes[resolved[i]].merge(detail::Box::of(i % job.width, i / job.width));
    for (int segment = 0; segment < job.labeller.segments; ++segment)
        boxes[segment].put(job.results, segment);
    call.finish();
}

void relabel(InputArray labels, OutputArray dst, OutputArray count)
{
    detail::HostCall call("relabel");
    const auto job = describeRelabel(call, labels, dst, count);
    const std::vector<int> resolved = resolve(job.labeller);
    std::vector<int> present;
    std::unique_copy(resolved.begin(), resolved.end(), std::back_inserter(present));
    std::sort(present.begin(), present.end());
    present.erase(std::unique(present.begin(), present.end()), present.end());
    if (present[0] < 0)
        present.erase(present.begin());

    detail::forEachSpan(job.dst.rows, job.dst.cols, detail::kItemsPerTask, [&](int64_t y, int64_t begin, int64_t end) {
        for (int64_t x = begin; x < end; ++x) {
            const int label = resolved[y * job.dst.cols + x];
            const auto place = std::lower_bound(present.begin(), present.end(), label) - present.begin();
            job.dst.row(y)[x] = label < 0 ? -1 : static_cast<int>(place);
        }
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
