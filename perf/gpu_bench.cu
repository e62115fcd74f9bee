#include "gpu_bench.hpp"

#include <opencv2/cudev/common.hpp>
#include <opencv2/cudev/ptr2d/glob.hpp>

#include "opencv2/imgstats/detail/dispatch.hpp"

namespace perf {
namespace {

namespace detail = cv::imgstats::detail;

constexpr int kThreads = 256;

cudaStream_t rawStream()
{
    return cv::cuda::StreamAccessor::getStream(stream());
}

__global__ void readKernel(uint4* zeros)
{
    uint4& mine = zeros[size_t{blockIdx.x} * kThreads + threadIdx.x];
    if (mine.x != 0)
        mine.y = 0;
}

// By reading, since a write would leave lines that the timed call has to write back. It also takes long enough for the
// host to queue the call behind it.
void flushL2()
{
    constexpr int kMegabytes = 512;
    static const auto* const zeros = new GpuMat(kMegabytes, 1 << 20, CV_8U, cv::Scalar(0));
    readKernel<<<(kMegabytes << 20) / sizeof(uint4) / kThreads, kThreads, 0, rawStream()>>>(
        reinterpret_cast<uint4*>(zeros->data));
    CV_CUDEV_SAFE_CALL(cudaGetLastError());
}

//! From 0 up to 1, by the finaliser of SplitMix64.
__device__ double unitHash(uint64_t value)
{
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9;
    value = (value ^ value >> 27) * 0x94D049BB133111EB;
    return static_cast<double>(value >> 11) * 0x1p-53;
}

template <class T>
__global__ void randomKernel(cv::cudev::GlobPtr<T> dst, int64_t cols, int64_t count, Distribution distribution,
                             uint64_t seed)
{
    const int64_t i = int64_t{blockIdx.x} * kThreads + threadIdx.x;
    if (i >= count)
        return;
    const uint64_t state = (seed + i) * 0x9E3779B97F4A7C15;
    double unit = distribution.sorted ? static_cast<double>(i) / count : unitHash(state);
    unit = distribution.levels > 0 ? floor(unit * distribution.levels) / distribution.levels : unit;
    unit = distribution.power > 1 ? pow(unit, distribution.power) : unit;
    if (distribution.shape != Shape::kUniform)
        unit = distribution.shape == Shape::kNormal ? 0.5 + normcdfinv(unit) / 8 : -log1p(-unit) / 8;
    const double value = distribution.low + (static_cast<double>(distribution.high) - distribution.low) * unit;
    const double sample =
        std::is_integral_v<T> ? floor(value) : (unitHash(~state) < distribution.nanFraction ? NAN : value);
    dst.row(static_cast<int>(i / cols))[i % cols] = detail::narrow<T>(sample);
}

__global__ void superpixelKernel(cv::cudev::GlobPtrSz<int> labels, int side, int most)
{
    const int x = static_cast<int>(blockIdx.y * kThreads + threadIdx.x);
    const int y = static_cast<int>(blockIdx.x);
    const auto cellOf = [&](int along, int across, int length) {
        const int sway = side * 3 / 16;
        return min(max(static_cast<int>((along + sway * sin(across / 9.0)) / side), 0), (length - 1) / side);
    };
    if (x < labels.cols)
        labels(y, x) = (cellOf(y, x, labels.rows) * ((labels.cols - 1) / side + 1) + cellOf(x, y, labels.cols)) % most;
}

__global__ void placeKernel(const int* cells, int count, int gridWidth, int2* points)
{
    if (const unsigned i = blockIdx.x * kThreads + threadIdx.x; i < count)
        points[i] = {cells[i] % gridWidth, cells[i] / gridWidth};
}

} // namespace

cv::cuda::Stream& stream()
{
    static auto* const instance = new cv::cuda::Stream;
    return *instance;
}

double deviceClock(const Call& call)
{
    cv::cuda::Event start;
    cv::cuda::Event end;
    flushL2();
    start.record(stream());
    call();
    end.record(stream());
    end.waitForCompletion();
    return 1e-3 * cv::cuda::Event::elapsedTime(start, end);
}

double coldWallClock(const Call& call)
{
    flushL2();
    stream().waitForCompletion();
    return wallClock(call);
}

void fillRandomly(const GpuMat& array, Distribution distribution)
{
    static uint64_t seed = 0;
    const int64_t cols = int64_t{array.cols} * array.channels();
    const int64_t count = cols * array.rows;
    detail::AllDepths::dispatch(array.depth(), [&]<class T>(detail::Tag<T>) {
        randomKernel<<<(count + kThreads - 1) / kThreads, kThreads, 0, rawStream()>>>(
            cv::cudev::globPtr(reinterpret_cast<T*>(array.data), array.step), cols, count, distribution,
            seed += uint64_t{1} << 40);
    });
    CV_CUDEV_SAFE_CALL(cudaGetLastError());
}

GpuMat randomArray(cv::Size size, int type, Distribution distribution)
{
    GpuMat array(size, type);
    fillRandomly(array, distribution);
    return array;
}

GpuMat superpixelLabels(cv::Size size, int side, int most)
{
    GpuMat labels(size, CV_32S);
    superpixelKernel<<<dim3(size.height, cv::divUp(size.width, kThreads)), kThreads, 0, rawStream()>>>(
        cv::cudev::globPtr(labels.ptr<int>(), labels.step, size.height, size.width), side, most);
    CV_CUDEV_SAFE_CALL(cudaGetLastError());
    return labels;
}

void placeInCells(const GpuMat& cells, int gridWidth, const GpuMat& points)
{
    placeKernel<<<cv::divUp(cells.cols, kThreads), kThreads, 0, rawStream()>>>(cells.ptr<int>(), cells.cols, gridWidth,
                                                                               reinterpret_cast<int2*>(points.data));
    CV_CUDEV_SAFE_CALL(cudaGetLastError());
}

cv::Mat download(const GpuMat& array)
{
    stream().waitForCompletion();
    return cv::Mat(array);
}

} // namespace perf
