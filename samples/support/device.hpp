#pragma once

#include <opencv2/imgstats.hpp>

// The two modules take the same arguments, and the GPU one uploads and downloads a Mat by itself. A pipeline of several
// steps would pass it GpuMats instead, and keep its data on the device.
#ifdef IMGSTATS_WITH_CUDA
#include <opencv2/cudaimgstats.hpp>
#define ON_BEST_DEVICE(...) (sample::usesGpu() ? cv::cuda::__VA_ARGS__ : cv::imgstats::__VA_ARGS__)
#else
#define ON_BEST_DEVICE(...) (sample::usesGpu(), cv::imgstats::__VA_ARGS__)
#endif

namespace sample {

//! Says which device is used, the first time.
bool usesGpu();

} // namespace sample
