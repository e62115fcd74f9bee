#include "launch.cuh"
#include "opencv2/imgstats/detail/thinning.hpp"
#include "pool.hpp"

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

} // namespace cv::imgstats::gpu
