#include <iostream>
#include <string_view>

#include <opencv2/core/cuda.hpp>

#include "contest.hpp"

int main(int argc, char** argv)
{
    if (std::string_view(IMGSTATS_BUILD_TYPE) != "Release") {
        std::cerr << "Benchmarks need a Release build, but this one is '" IMGSTATS_BUILD_TYPE "'\n";
        return 1;
    }
    benchmark::Initialize(&argc, argv);
    benchmark::AddCustomContext("build", "Release, OpenCV " CV_VERSION);
    if (cv::cuda::getCudaEnabledDeviceCount() <= 0) {
        std::cerr << "No GPU was found\n";
        return 1;
    }
    perf::addGpuWorkloads();
    return benchmark::RunSpecifiedBenchmarks() > 0 ? 0 : 1;
}
