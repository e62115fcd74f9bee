#include "launch.cuh"
#include "opencv2/imgstats/detail/thinning.hpp"
#include "pool.hpp"
#include "primitives.hpp"

namespace cv::imgstats::gpu {
namespace {

constexpr int kThreads = 256;

__global__ void __launch_bounds__(kThreads)
    thinKernel(Thinning thinning, const __grid_constant__ Resampling resampling, Divisor points, uint64_t count)
{
    const uint64_t index = threadInGrid();
    if (index >= count)
        return;
    const auto point = static_cast<uint32_t>(index - points.divide(index) * points.value());
    const uint32_t y = resampling.width.divide(point);
    const uint32_t x = point - y * resampling.x.from;
    thinning.thin(index, x, y, resampling.x.spanOf(x, resampling.sampling),
                  resampling.y.spanOf(y, resampling.sampling));
}

//! One more than there are positions, for their sum.
__global__ void __launch_bounds__(kThreads)
    markKernel(const uint32_t* order, const int* kept, Divisor points, uint32_t count, uint32_t* marks)
{
    const auto i = static_cast<uint32_t>(threadInGrid());
    if (i <= count)
        marks[i] = i < count && kept[points.divide(i) * points.value() + order[i]] >= 0 ? 1 : 0;
}

//! `places` counts the kept positions before each.
__global__ void __launch_bounds__(kThreads)
    closeUpKernel(Groups all, const uint32_t* places, uint32_t count, uint32_t groupCount, Groups kept)
{
    const auto i = static_cast<uint32_t>(threadInGrid());
    if (i <= groupCount)
        kept.starts[i] = places[all.starts[i] - all.starts[0]];
    if (i < count && places[i + 1] > places[i])
        kept.order[places[i]] = all.order[i];
}

} // namespace

PoolJob thinned(Workspace& workspace, PoolJob job)
{
    const int64_t count = int64_t{job.labeller.points} * job.labeller.maps;
    const Resampling& resampling = job.samples.resampling;
    int* labels = workspace.allocate<int>(count);
    const Thinning thinning{resampling.x.from, labels, workspace.allocate<int>(count),
                            job.gathered == Gathered::kTotal ? workspace.allocate<Patch>(count) : nullptr};
    resolve(workspace, job.labeller, labels);
    launch(workspace, thinKernel, covering(count, kThreads), thinning, resampling, Divisor(job.labeller.points), count);
    job.labeller = job.labeller.resolvedAs(thinning.kept);
    job.samples.patches = thinning.patches;
    return job;
}

Groups thinned(Workspace& workspace, const Groups& planned, int firstMap, const Labeller& kept)
{
    const uint32_t count = kept.points * kept.maps;
    const uint32_t groupCount = (kept.segments + 1U) * kept.maps;
    const Groups all{0, kept.maps, planned.starts + (kept.segments + size_t{1}) * firstMap,
                     planned.order + size_t{kept.points} * firstMap};
    const Groups groups{0, kept.maps, workspace.allocate<uint32_t>(groupCount + size_t{1}),
                        workspace.allocate<uint32_t>(count)};
    auto* places = workspace.allocate<uint32_t>(count + size_t{1});
    launch(workspace, markKernel, covering(count + int64_t{1}, kThreads), all.order,
           reinterpret_cast<const int*>(kept.source.data), Divisor(kept.points), count, places);
    sumBefore(workspace, places, count + size_t{1});
    launch(workspace, closeUpKernel, covering(std::max(count, groupCount + 1), kThreads), all, places, count,
           groupCount, groups);
    return groups;
}

} // namespace cv::imgstats::gpu
