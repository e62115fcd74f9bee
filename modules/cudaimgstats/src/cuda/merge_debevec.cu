#include "../device_call.hpp"
#include "opencv2/cudaimgstats/photo.hpp"
#include "opencv2/imgstats/detail/debevec.hpp"
#include "pixel_stream.cuh"

namespace cv::imgstats::gpu {
namespace {

constexpr int kThreads = 256;

struct Exposures {
    int count;
    const uint8_t* data[kMostExposures];
    size_t steps[kMostExposures];
    float stopsOfTimes[kMostExposures];
};

//! An 8-bit response fits in shared memory, where its scattered reads are several times faster.
template <class T, int kChannels>
__device__ const float* staged(const float* response)
{
    if constexpr (sizeof(T) == 1) {
        __shared__ float copy[kLevels<T> * kChannels];
        for (uint32_t i = threadIdx.x; i < std::size(copy); i += kThreads)
            copy[i] = response[i];
        __syncthreads();
        return copy;
    } else {
        return response;
    }
}

template <class T, int kChannels, bool kHasResponse>
__global__ void __launch_bounds__(kThreads, 4)
    mergeKernel(const __grid_constant__ Exposures exposures, const __grid_constant__ PixelRoute<kChannels> route,
                const float* response, View<float> dst)
{
    constexpr int kPixels = kPacketPixels<kChannels>;
    constexpr int kInFlight = 4 / sizeof(T);
    response = kHasResponse ? staged<T, kChannels>(response) : nullptr;
    __builtin_assume((response != nullptr) == kHasResponse);
    for (typename PixelRoute<kChannels>::Cursor cursor(route); cursor.exists(); cursor.advance()) {
        const Berth berth = cursor.berth();
        BracketPixel<T, kChannels> pixels[kPixels];
#pragma unroll 1
        for (int first = 0; first < exposures.count; first += kInFlight) {
            Packet<T, kPixels, kChannels> packets[kInFlight];
#pragma unroll
            for (int k = 0; k < kInFlight && first + k < exposures.count; ++k)
                packets[k].load(exposures.data[first + k] + berth.y * exposures.steps[first + k], berth);
#pragma unroll
            for (int k = 0; k < kInFlight && first + k < exposures.count; ++k) {
#pragma unroll
                for (int i = 0; i < kPixels; ++i) {
                    T samples[kChannels];
#pragma unroll
                    for (int c = 0; c < kChannels; ++c)
                        samples[c] = packets[k][i * kChannels + c];
                    pixels[i].add(samples, exposures.stopsOfTimes[first + k], response);
                }
            }
        }
        Packet<float, kPixels, kChannels> merged;
#pragma unroll
        for (int i = 0; i < kPixels; ++i) {
            float radiance[kChannels];
            pixels[i].put(radiance);
#pragma unroll
            for (int c = 0; c < kChannels; ++c)
                merged.set(i * kChannels + c, radiance[c]);
        }
        merged.template storeByWarp<kThreads>(dst.row(berth.y), berth);
    }
}

template <class T, int kChannels, bool kHasResponse>
void merge(const Workspace& workspace, const Bracket& bracket)
{
    Exposures exposures{static_cast<int>(bracket.exposures.size()), {}, {}, {}};
    for (int i = 0; i < exposures.count; ++i) {
        exposures.data[i] = bracket.exposures[i].data;
        exposures.steps[i] = bracket.exposures[i].step;
        exposures.stopsOfTimes[i] = bracket.stopsOfTimes[i];
    }
    constexpr auto kKernel = mergeKernel<T, kChannels, kHasResponse>;
    PixelRoute<kChannels> route(bracket.dst);
    const Extent extent = route.template dealTo<kKernel, kThreads>(workspace);
    launch(workspace, kKernel, extent, exposures, route, bracket.response.view<const float>().data,
           bracket.dst.view<float>());
}

class DeviceMergeDebevec final : public cv::cuda::MergeDebevec {
public:
    void process(InputArrayOfArrays src, OutputArray dst, InputArray times, InputArray response,
                 cv::cuda::Stream& stream) override
    {
        DeviceCall call("MergeDebevec", stream);
        const Bracket bracket = describeBracket(call, src, dst, times, response);
        bracket.dispatch([&]<class T>(Tag<T>, auto channels) {
            constexpr int kChannels = decltype(channels)::value;
            (bracket.response.empty() ? merge<T, kChannels, false> : merge<T, kChannels, true>)(call, bracket);
        });
        call.finish();
    }

    void process(InputArrayOfArrays src, OutputArray dst, InputArray times, InputArray response) override
    {
        process(src, dst, times, response, cv::cuda::Stream::Null());
    }

    void process(InputArrayOfArrays src, OutputArray dst, InputArray times) override
    {
        process(src, dst, times, noArray());
    }
};

} // namespace
} // namespace cv::imgstats::gpu

cv::Ptr<cv::cuda::MergeDebevec> cv::cuda::createMergeDebevec()
{
    return makePtr<imgstats::gpu::DeviceMergeDebevec>();
}
