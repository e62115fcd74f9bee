#include "../device_call.hpp"
#include "../pool_kernels.hpp"
#include "launch.cuh"
#include "opencv2/cudaimgstats/segments.hpp"
#include "opencv2/imgstats/detail/slic_steps.hpp"
#include "primitives.hpp"

namespace cv::imgstats::gpu {
namespace {

constexpr int kThreads = 256;

template <class Step>
__global__ void __launch_bounds__(kThreads) stepKernel(const __grid_constant__ SlicState state, Step step)
{
    releaseSuccessor();
    awaitPredecessor();
    if (threadInGrid() >= state.grid.pixels())
        return;
    const auto i = static_cast<uint32_t>(threadInGrid());
    const uint32_t y = state.grid.byWidth.divide(i);
    step(state, i, i - y * state.grid.width, y);
}

class DeviceSlic {
public:
    explicit DeviceSlic(Workspace& workspace) : workspace_(workspace) {}

    template <class T>
    T* allocate(size_t count)
    {
        return workspace_.allocate<T>(count);
    }

    template <class Step>
    void visit(const SlicState& state, const Step& step)
    {
        enqueue(workspace_, std::exchange(start_, Start::kEarly), stepKernel<Step>,
                covering(state.grid.pixels(), kThreads), state, step);
    }

    void pool(const PoolJob& job) const
    {
        Workspace iteration(workspace_.stream());
        gpu::pool(iteration, job, nullptr);
    }

    void sumBefore(uint32_t* numbers, size_t count) { gpu::sumBefore(workspace_, numbers, count); }

private:
    Workspace& workspace_;
    Start start_ = Start::kInOrder;
};

} // namespace
} // namespace cv::imgstats::gpu

void cv::cuda::slic(InputArray src, OutputArray labels, int maxSegments, const imgstats::SlicParams& params,
                    OutputArray count, Stream& stream)
{
    imgstats::gpu::DeviceCall call("slic", stream);
    imgstats::gpu::DeviceSlic machine(call);
    runSlic(call, machine, src, labels, maxSegments, params, count);
}
