// Sorts the pixels by label, and counts where the label changes.

#include "launch.cuh"
#include "pool.hpp"
#include "primitives.hpp"

namespace cv::imgstats::gpu {
namespace {

constexpr int kThreads = 256;

//! Pixels that are left out get the key 0.
__global__ void __launch_bounds__(kThreads)
    keyKernel(const __grid_constant__ Labeller labeller, uint32_t* keys, uint32_t* pixels)
{
    if (const int64_t i = threadInGrid(); i < labeller.points) {
        keys[i] = labeller.at(0, i) + 1U;
        pixels[i] = i;
    }
}

__device__ bool startsLabel(const uint32_t* keys, int64_t i)
{
    return keys[i] != (i > 0 ? keys[i - 1] : 0);
}

__global__ void __launch_bounds__(kThreads) markKernel(const uint32_t* keys, uint32_t count, uint32_t* marks)
{
    if (const int64_t i = threadInGrid(); i < count)
        marks[i] = startsLabel(keys, i) ? 1 : 0;
}

__global__ void __launch_bounds__(kThreads)
    numberKernel(const uint32_t* keys, const uint32_t* pixels, const uint32_t* marksBefore, uint32_t count,
                 View<int> dst, int* labelCount)
{
    const int64_t i = threadInGrid();
    if (i >= count)
        return;
    const int started = static_cast<int>(marksBefore[i]) + (startsLabel(keys, i) ? 1 : 0);
    const auto width = static_cast<uint32_t>(dst.cols);
    dst.row(pixels[i] / width)[pixels[i] % width] = started - 1;
    if (i + 1 == count && labelCount != nullptr)
        *labelCount = started;
}

} // namespace

void relabel(Workspace& workspace, const RelabelJob& job)
{
    const uint32_t count = job.labeller.points;
    const Extent extent = covering(count, kThreads);
    auto keys = Sortable<uint32_t>::allocate(workspace, count);
    auto pixels = Sortable<uint32_t>::allocate(workspace, count);
    launch(workspace, keyKernel, extent, job.labeller, keys.current, pixels.current);
    sortPairs(workspace, keys, pixels, count, std::min(8 * CV_ELEM_SIZE1(job.labeller.source.depth) + 1, 32));
    launch(workspace, markKernel, extent, keys.current, count, keys.spare);
    sumBefore(workspace, keys.spare, count);
    launch(workspace, numberKernel, extent, keys.current, pixels.current, keys.spare, count, job.dst, job.count);
}

} // namespace cv::imgstats::gpu
