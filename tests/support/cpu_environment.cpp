// Prepares the process for the runs on narrower instruction sets and under ThreadSanitizer.

#include <atomic>
#include <thread>

#include <gtest/gtest.h>
#include <opencv2/core.hpp>
#include <opencv2/core/parallel/parallel_backend.hpp>

#ifdef IMGSTATS_WITH_HIGHWAY
#include <hwy/targets.h>
#endif

namespace {

//! The sanitizer cannot see how OpenCV's own pool hands work to its threads.
class PlainThreads final : public cv::parallel::ParallelForAPI {
public:
    void parallel_for(int tasks, FN_parallel_for_body_cb_t body, void* data) override
    {
        std::vector<std::jthread> threads(std::min<int>(count_, tasks));
        const auto count = static_cast<int64_t>(threads.size());
        for (int64_t i = 0; i < count; ++i)
            threads[i] = std::jthread(body, static_cast<int>(tasks * i / count),
                                      static_cast<int>(tasks * (i + 1) / count), data);
    }

    int getThreadNum() const override { return 0; }
    int getNumThreads() const override { return count_; }
    int setNumThreads(int count) override { return count_.exchange(std::max(count, 1)); }
    const char* getName() const override { return "plain threads"; }

private:
    std::atomic<int> count_ = 4;
};

class CpuEnvironment final : public testing::Environment {
    void SetUp() override
    {
#ifdef __SANITIZE_THREAD__
        cv::parallel::setParallelForBackend(std::make_shared<PlainThreads>(), false);
#endif
#if defined(IMGSTATS_WITH_HIGHWAY) && defined(__x86_64__)
        // Highway does not read OPENCV_CPU_DISABLE. Its wider targets have the lower bits.
        for (const auto& [feature, target] :
             {std::pair{CV_CPU_AVX512_SKX, HWY_AVX3}, {CV_CPU_AVX2, HWY_AVX2}, {CV_CPU_SSE4_2, HWY_SSE4}})
            if (!cv::checkHardwareSupport(feature))
                hwy::DisableTargets(2 * target - 1);
#endif
    }
};

[[maybe_unused]] const auto* const registered = testing::AddGlobalTestEnvironment(new CpuEnvironment);

} // namespace
