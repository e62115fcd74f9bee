// What happens when memory runs out, over very many calls, and when the device or the process ends under live objects.

#include <unistd.h>

#include <fstream>

#include <cuda_runtime.h>

#include "support/data.hpp"
#include "support/gpu_operations.hpp"

namespace {

using GpuFaults = GpuTest;

int64_t freeDeviceBytes()
{
    size_t free = 0;
    size_t total = 0;
    EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
    EXPECT_EQ(cudaMemGetInfo(&free, &total), cudaSuccess);
    return static_cast<int64_t>(free);
}

void trimWhenIdle()
{
    EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
    cv::cuda::trimImgStatsScratch();
}

int64_t residentHostBytes()
{
    int64_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return pages * sysconf(_SC_PAGESIZE);
}

std::vector<Warm> warmAll(const std::vector<Operation>& all)
{
    std::vector<Warm> warm;
    warm.reserve(all.size());
    for (const Operation& operation : all)
        warm.emplace_back(operation, 1);
    return warm;
}

//! Holds all the device's memory but about `left` bytes.
class Ballast {
public:
    explicit Ballast(size_t left)
    {
        const Block spared = take(left);
        for (size_t bytes = size_t{1} << 40; bytes >= 1 << 20;) {
            if (Block block = take(bytes))
                blocks_.push_back(std::move(block));
            else
                bytes /= 2;
        }
        cudaGetLastError();
    }

private:
    using Block = std::unique_ptr<void, cudaError_t (*)(void*)>;

    static Block take(size_t bytes)
    {
        void* memory = nullptr;
        return {cudaMalloc(&memory, bytes) == cudaSuccess ? memory : nullptr, cudaFree};
    }

    std::vector<Block> blocks_;
};

TEST_F(GpuFaults, EachCallWorksOrThrowsNearOutOfMemory)
{
    const std::vector<Operation> all = operations();
    std::vector<Warm> warm = warmAll(all);
    for (Warm& one : warm)
        ASSERT_TRUE(one.holdsResultOf(1));
    trimWhenIdle();
    const int64_t before = freeDeviceBytes();
    int refusals = 0;
    for (const size_t left : {0, 4 << 20, 40 << 20}) {
        {
            const Ballast ballast(left);
            for (Warm& one : warm) {
                try {
                    one.enqueue();
                    one.stream.waitForCompletion();
                } catch (const cv::Exception& error) {
                    EXPECT_TRUE(error.err.contains("out of memory")) << one.operation << ": " << error.err;
                    ++refusals;
                }
            }
        }
        for (Warm& one : warm) {
            one.enqueue();
            EXPECT_TRUE(one.holdsResultOf(1)) << one.operation;
        }
        trimWhenIdle();
    }
    EXPECT_GT(refusals, 0);
    EXPECT_EQ(cv::cuda::getImgStatsScratchSize(), 0);
    EXPECT_GE(freeDeviceBytes(), before - (4 << 20));
}

TEST_F(GpuFaults, AHugeNumberOfMixedCallsLeavesMemoryFlat)
{
    const std::vector<Operation> all = operations();
    std::vector<Warm> warm = warmAll(all);
    cv::RNG random(1);
    const auto callMany = [&](int count) {
        for (int i = 0; i < count; ++i) {
            Warm& one = warm[random(warm.size())];
            double highest = 0;
            if (i % 16 == 0)
                cv::cuda::nanMinMax(one.inputs[0], nullptr, &highest, one.stream);
            else
                one.enqueue();
        }
    };
    const int calls = numberIn("IMGSTATS_CALLS", 50'000);
    callMany(calls / 5);
    const int64_t onDevice = freeDeviceBytes();
    const int64_t onHost = residentHostBytes();
    callMany(calls);
    // One more block of the scratch pool, and less than the smallest allocation for each call.
    EXPECT_GE(freeDeviceBytes(), onDevice - (32 << 20));
    EXPECT_LE(residentHostBytes(), onHost + std::max(8 * calls, 4 << 20));
}

//! In a process of its own, which exits with objects of every class alive.
void resetAndExit()
{
    const auto useAll = [] {
        for (const Operation& operation : operations())
            if (!operation.name.contains("Object"))
                operation.resultOf(operation.makeInputs(1));
        double highest = 0;
        cv::cuda::nanMinMax(row({1, 2}), nullptr, &highest);
        return highest == 2;
    };
    const auto makeObjects = [] {
        const cv::Mat frame = row({1, 2, 3});
        cv::Mat result;
        const auto window = cv::cuda::createTemporalMedian(3);
        const auto video = cv::cuda::createTonemapper();
        window->push(frame, result);
        video->process(frame, result, 0);
        return std::vector<std::shared_ptr<void>>{window, video, cv::cuda::createPoolPlan(row({0, 1}, CV_32S), 2)};
    };
    bool works = useAll();
    auto stale = makeObjects();
    cv::cuda::resetDevice();
    static const auto alive = makeObjects();
    stale.clear();
    works = works && useAll();
    cv::Mat median;
    std::static_pointer_cast<cv::cuda::TemporalMedian>(alive[0])->push(row({3, 4, 5}), median);
    std::exit(works && sameValues(median, row({2, 3, 4})) ? 0 : 1);
}

TEST_F(GpuFaults, ConcurrentProcessSurvivesAResetAndExitsWithLiveObjects)
{
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT(resetAndExit(), testing::ExitedWithCode(0), "");
}

} // namespace
