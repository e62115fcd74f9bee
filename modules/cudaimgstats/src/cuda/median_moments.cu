#include "launch.cuh"
#include "median.hpp"

namespace cv::imgstats::gpu {
namespace {

constexpr int kThreads = 128;

template <class T, Access kAccess>
__global__ void __launch_bounds__(kThreads)
    momentsKernel(const __grid_constant__ Columns columns, const __grid_constant__ Moments moments)
{
    if (threadInGrid() < columns.count)
        moments.put<T, kAccess>(columns, threadInGrid());
}

} // namespace

void sumMoments(const Workspace& workspace, const Columns& columns, const Moments& moments)
{
    AllDepths::dispatch(columns.depth, [&]<class T>(Tag<T>) {
        dispatchAccess(moments.isPlain(columns), [&](auto access) {
            launch(workspace, momentsKernel<T, decltype(access)::value>, covering(columns.count, kThreads), columns,
                   moments);
        });
    });
}

} // namespace cv::imgstats::gpu
