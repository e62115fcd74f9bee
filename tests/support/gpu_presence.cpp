#include <cstdlib>

#include "backends.hpp"

void Gpu::require()
{
    static const bool present = cv::cuda::getCudaEnabledDeviceCount() > 0;
    if (present)
        return;
    if (std::getenv("IMGSTATS_REQUIRE_GPU") != nullptr)
        FAIL() << "no GPU was found";
    GTEST_SKIP() << "no GPU was found";
}
