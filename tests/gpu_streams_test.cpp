// The rules that every GPU function obeys.

#include <atomic>
#include <chrono>
#include <future>
#include <thread>

#include <cuda_runtime.h>
#include <opencv2/core/cuda_stream_accessor.hpp>

#include "support/gpu_operations.hpp"

namespace {

cudaStream_t raw(const Stream& stream)
{
    return cv::cuda::StreamAccessor::getStream(stream);
}

cudaGraph_t capture(Stream& stream, const std::function<void()>& work)
{
    cudaGraph_t graph = nullptr;
    EXPECT_EQ(cudaStreamBeginCapture(raw(stream), cudaStreamCaptureModeGlobal), cudaSuccess);
    EXPECT_NO_THROW(work());
    EXPECT_EQ(cudaStreamEndCapture(raw(stream), &graph), cudaSuccess);
    return graph;
}

void replay(cudaGraph_t graph, Stream& stream, int times, const std::function<void(int)>& before,
            const std::function<void(int)>& after)
{
    cudaGraphExec_t executable = nullptr;
    ASSERT_EQ(cudaGraphInstantiate(&executable, graph), cudaSuccess);
    for (int round = 0; round < times; ++round) {
        before(round);
        EXPECT_EQ(cudaGraphLaunch(executable, raw(stream)), cudaSuccess);
        stream.waitForCompletion();
        after(round);
    }
    EXPECT_EQ(cudaGraphExecDestroy(executable), cudaSuccess);
    EXPECT_EQ(cudaGraphDestroy(graph), cudaSuccess);
}

class GpuStreams : public GpuTest, public testing::WithParamInterface<Operation> {};

TEST_P(GpuStreams, ReplaysFromAGraphOnNewData)
{
    Warm warm(GetParam(), 1);
    replay(
        capture(warm.stream, [&] { warm.enqueue(); }), warm.stream, 2, [&](int round) { warm.refill(2 + round); },
        [&](int round) { EXPECT_TRUE(warm.holdsResultOf(2 + round)); });
}

TEST_P(GpuStreams, ReturnsWhileConcurrentWorkHoldsTheStream)
{
    Warm warm(GetParam(), 1);
    warm.refill(2);
    struct Gate {
        std::promise<void> opened;
        bool gaveUp = false;
    } gate;
    const auto hold = [](void* data) {
        auto* held = static_cast<Gate*>(data);
        held->gaveUp = held->opened.get_future().wait_for(std::chrono::seconds(10)) == std::future_status::timeout;
    };
    ASSERT_EQ(cudaLaunchHostFunc(raw(warm.stream), hold, &gate), cudaSuccess);
    warm.enqueue();
    gate.opened.set_value();
    EXPECT_TRUE(warm.holdsResultOf(2));
    EXPECT_FALSE(gate.gaveUp);
}

TEST_P(GpuStreams, GivesTheSameBitsFromConcurrentThreads)
{
    const auto run = [&](int seed) {
        Warm warm(GetParam(), seed);
        const cv::Mat expected = Gpu::get(warm.output);
        int wrong = 0;
        cv::Mat result;
        for (int round = 0; round < 250; ++round) {
            warm.enqueue();
            warm.output.download(result, warm.stream);
            warm.stream.waitForCompletion();
            wrong += sameBits(result, expected) ? 0 : 1;
        }
        return wrong == 0 && warm.holdsResultOf(seed);
    };
    std::vector<std::future<bool>> threads(8);
    for (size_t seed = 0; seed < threads.size(); ++seed)
        threads[seed] = std::async(std::launch::async, run, static_cast<int>(seed + 1));
    for (auto& thread : threads)
        EXPECT_TRUE(thread.get());
}

TEST_P(GpuStreams, WritesOverAnyOfItsInputs)
{
    const Mats mats = GetParam().makeInputs(1);
    const cv::Mat expected = GetParam().resultOf(mats);
    constexpr int kBytes = 1 << 21;
    const GpuMat shared(1, kBytes, CV_8U);
    for (const size_t overwritten : {size_t{0}, mats.size() - 1}) {
        GpuMats inputs = putAll<Gpu>(mats);
        GetParam().call(inputs, inputs[overwritten], Stream::Null());
        EXPECT_TRUE(sameBits(Gpu::get(inputs[overwritten]), expected)) << "as the same object";

        // The same memory under another header: at its start, and a little way in.
        for (const size_t offset : {0, 64}) {
            inputs = putAll<Gpu>(mats);
            inputs[overwritten] =
                GpuMat(mats[overwritten].size(), mats[overwritten].type(), shared.data, inputs[overwritten].step);
            inputs[overwritten].upload(mats[overwritten]);
            GpuMat output(expected.size(), expected.type(), shared.data + offset);
            ASSERT_LE(offset + output.step * output.rows, kBytes);
            GetParam().call(inputs, output, Stream::Null());
            EXPECT_TRUE(sameBits(Gpu::get(output), expected)) << "at offset " << offset;
        }
    }
}

TEST_P(GpuStreams, AllocatesNothingAfterAWarmUp)
{
    cv::cuda::trimImgStatsScratch();
    Warm warm(GetParam(), 1);
    const size_t scratch = cv::cuda::getImgStatsScratchSize();
    const void* output = warm.output.data;
    for (int round = 0; round < 100; ++round)
        warm.enqueue();
    EXPECT_EQ(cv::cuda::getImgStatsScratchSize(), scratch);
    EXPECT_EQ(warm.output.data, output);
    EXPECT_TRUE(warm.holdsResultOf(1));
}

TEST_P(GpuStreams, DownloadsIntoAMatExceptUnderCapture)
{
    Warm warm(GetParam(), 1);
    cv::Mat onHost;
    GetParam().call(warm.inputs, onHost, warm.stream);
    EXPECT_TRUE(sameBits(onHost, Gpu::get(warm.output)));
    cudaGraphDestroy(capture(warm.stream, [&] {
        EXPECT_TRUE(refuses([&] { GetParam().call(warm.inputs, onHost, warm.stream); }, {"captured"}));
    }));
}

INSTANTIATE_TEST_SUITE_P(Every, GpuStreams, testing::ValuesIn(operations()), testing::PrintToStringParamName());

using GpuCalls = GpuTest;

TEST_F(GpuCalls, FindFormsLeaveTheRangeOnTheDevice)
{
    GpuMat ends;
    cv::cuda::findNanMinMax(row({5, kNaN, -1, 9}), ends);
    EXPECT_TRUE(sameValues(Gpu::get(ends), row({-1, 9}, CV_64F)));
    cv::cuda::findLogLuminanceMinMax(row({0, kInf, 1e6}), ends);
    EXPECT_TRUE(sameValues(Gpu::get(ends), row({-4, 6}, CV_64F), 1e-5));
    cv::cuda::findNanMinMax(GpuMat(), ends);
    EXPECT_TRUE(sameValues(Gpu::get(ends), row({kNaN, kNaN}, CV_64F)));
}

TEST_F(GpuCalls, HostNumbersAreRefusedUnderCapture)
{
    const GpuMat src(row({1, 2}));
    Stream stream;
    double lo = 0;
    cudaGraphDestroy(capture(stream, [&] {
        EXPECT_TRUE(refuses([&] { cv::cuda::nanMinMax(src, &lo, nullptr, stream); }, {"captured", "find"}));
    }));
}

TEST_F(GpuCalls, ANewListLeavesOtherOwnersOfTheOldOneAlone)
{
    const GpuMat shared(1, 3000, CV_32F, cv::Scalar(7));
    GpuMat table = shared;
    cv::cuda::segmentPool(GpuMat(4, 4, CV_32FC3, cv::Scalar::all(1)), GpuMat(4, 4, CV_8U, cv::Scalar(0)), table, 1000,
                          cv::imgstats::POOL_SUM);
    EXPECT_EQ(table.step, 3 * sizeof(float));
    EXPECT_EQ(cv::sum(Gpu::get(table))[0], 48);
    EXPECT_EQ(cv::sum(Gpu::get(shared))[0], 21000);
}

// On one stream, scratch passes from thread to thread while the kernels that use it are still queued.
TEST_F(GpuCalls, ScratchStaysApartBetweenConcurrentThreadsOfOneStream)
{
    constexpr int kSegments = 12;
    constexpr int kRounds = 500;
    Stream stream;
    const auto isAlwaysRight = [&](int seed) {
        cv::RNG random(seed);
        // Large enough that the GPU falls behind the host.
        const cv::Size size(1000 + seed, 2000);
        const GpuMat src(uniformMat(size, CV_8U, 0, 256, random));
        const GpuMat labels(uniformMat(size, CV_8U, 0, kSegments, random));
        const GpuMat results(kSegments, kRounds, CV_32S);
        for (int round = 0; round < kRounds; ++round) {
            GpuMat result = results.col(round);
            cv::cuda::segmentPool(src, labels, result, kSegments, cv::imgstats::POOL_ARGMAX, stream);
        }
        stream.waitForCompletion();
        cv::Mat expected;
        cv::imgstats::segmentPool(Gpu::get(src), Gpu::get(labels), expected, kSegments, cv::imgstats::POOL_ARGMAX);
        return sameBits(Gpu::get(results), cv::repeat(expected, 1, kRounds));
    };
    for (const int count : {2, 4, 8}) {
        std::vector<std::future<testing::AssertionResult>> threads(count);
        for (int seed = 0; seed < count; ++seed)
            threads[seed] = std::async(std::launch::async, isAlwaysRight, seed + 1);
        for (auto& thread : threads)
            EXPECT_TRUE(thread.get()) << "of " << count << " threads";
    }
}

TEST_F(GpuCalls, HostNumbersStayApartBetweenConcurrentThreads)
{
    const auto countWrong = [](int value) {
        const GpuMat src(cv::Mat(300, 400, CV_32F, cv::Scalar(value)));
        Stream stream;
        int wrong = 0;
        for (int round = 0; round < 1000; ++round) {
            double hi = 0;
            cv::cuda::nanMinMax(src, nullptr, &hi, stream);
            wrong += hi == value ? 0 : 1;
        }
        return wrong;
    };
    auto other = std::async(std::launch::async, countWrong, 1);
    EXPECT_EQ(countWrong(2), 0);
    EXPECT_EQ(other.get(), 0);
}

TEST_F(GpuCalls, SortedValuesReplayFromAGraph)
{
    GpuMat keys(row({3, 1, 2}));
    GpuMats values = putAll<Gpu>({row({30, 10, 20})});
    Stream stream;
    const auto sortInPlace = [&] { cv::cuda::sortByKey(keys, values, keys, values, stream); };
    sortInPlace();
    replay(
        capture(stream, sortInPlace), stream, 1, [&](int) { keys.upload(row({3, 2, 1}), stream); },
        [&](int) { EXPECT_TRUE(sameBits(Gpu::get(values[0]), row({30, 20, 10}))); });
}

TEST_F(GpuCalls, ACapturedPushAddsAFrameAtEachReplay)
{
    for (const double q : {0.5, 0.0}) {
        const auto onGpu = cv::cuda::createTemporalMedian(3, q);
        const auto onCpu = cv::imgstats::createTemporalMedian(3, q);
        GpuMat frame(row({0}));
        GpuMat result;
        cv::Mat expected;
        Stream stream;
        onGpu->push(frame, result, stream);
        onCpu->push(row({0}), expected);
        const size_t scratch = cv::cuda::getImgStatsScratchSize();
        const auto feed = [&](int round) {
            frame.upload(row({round + 1.0}), stream);
            onCpu->push(row({round + 1.0}), expected);
        };
        replay(capture(stream, [&] { onGpu->push(frame, result, stream); }), stream, 6, feed,
               [&](int) { EXPECT_TRUE(sameValues(Gpu::get(result), expected)); });
        EXPECT_EQ(cv::cuda::getImgStatsScratchSize(), scratch);
    }
}

TEST_F(GpuCalls, ACapturedTonemapperAdaptsAtEachReplay)
{
    const auto onGpu = cv::cuda::createTonemapper();
    const auto onCpu = cv::imgstats::createTonemapper();
    GpuMat frame(row({1}));
    GpuMat picture;
    cv::Mat expected;
    Stream stream;
    onGpu->process(frame, picture, 0.2, stream);
    onCpu->process(row({1}), expected, 0.2);
    const auto feed = [&](int /*round*/) {
        frame.upload(row({4}), stream);
        onCpu->process(row({4}), expected, 0.2);
    };
    replay(capture(stream, [&] { onGpu->process(frame, picture, 0.2, stream); }), stream, 4, feed,
           [&](int) { EXPECT_TRUE(sameValues(Gpu::get(picture), expected, 1)); });
}

TEST_F(GpuCalls, ScratchIsKeptUntilTrimmed)
{
    double lo = 0;
    cv::cuda::nanMinMax(cv::Mat::zeros(1000, 1000, CV_32F), &lo, nullptr);
    Stream::Null().waitForCompletion();
    EXPECT_GE(cv::cuda::getImgStatsScratchSize(), 4'000'000);
    cv::cuda::trimImgStatsScratch();
    EXPECT_EQ(cv::cuda::getImgStatsScratchSize(), 0);
}

TEST_F(GpuCalls, ATensorAllocatorSuppliesOutputsWhileItLives)
{
    struct IntoOneArray : cv::cuda::TensorAllocator {
        GpuMat memory{1, 6, CV_32F};

        void allocate(cv::cuda::GpuMatND& array, const std::vector<int>& sizes, int type) override
        {
            array = cv::cuda::GpuMatND(cv::cuda::GpuMatND::SizeArray(sizes.begin(), sizes.end()), type, memory.data);
        }
    };
    const auto src = Gpu::putTensor(cv::Mat({2, 3, 4}, CV_32F, cv::Scalar(7)));
    cv::cuda::GpuMatND dst;
    {
        IntoOneArray allocator;
        cv::cuda::nanMedianAxis(src, dst, 2);
        EXPECT_TRUE(sameValues(Gpu::get(allocator.memory), row({7, 7, 7, 7, 7, 7})));
    }
    cv::cuda::nanMedianAxis(src, dst, 1);
    EXPECT_FALSE(dst.external());
}

TEST_F(GpuCalls, TheCpuModuleRefusesAGpuMat)
{
    double lo = 0;
    EXPECT_TRUE(refuses([&] { cv::imgstats::nanMinMax(GpuMat(row({1})), &lo, nullptr); }, {"src", "cv::cuda"}));
}

} // namespace
