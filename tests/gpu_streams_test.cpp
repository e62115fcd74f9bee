// The rules that every GPU function obeys. A new function needs one more entry in operations().

#include <atomic>
#include <chrono>
#include <future>
#include <thread>

#include <cuda_runtime.h>
#include <opencv2/core/cuda_stream_accessor.hpp>

#include "support/tonemapping.hpp"

namespace {

using cv::cuda::GpuMat;
using cv::cuda::Stream;
using Mats = std::vector<cv::Mat>;
using GpuMats = std::vector<GpuMat>;

struct Input {
    int type;
    double highest;
};

struct Operation {
    std::string name;
    std::vector<Input> inputs;
    std::function<void(const GpuMats&, cv::OutputArray, Stream&)> call;

    Mats makeInputs(int seed) const
    {
        cv::RNG random(seed);
        Mats mats;
        for (const Input& input : inputs)
            mats.push_back(uniformMat({150, 64}, input.type, 0, input.highest, random));
        return mats;
    }

    cv::Mat resultOf(const Mats& mats) const
    {
        GpuMat dst;
        call(putAll<Gpu>(mats), dst, Stream::Null());
        return Gpu::get(dst);
    }
};

std::ostream& operator<<(std::ostream& out, const Operation& operation)
{
    return out << operation.name;
}

std::vector<Operation> operations()
{
    namespace cuda = cv::cuda;
    using cv::imgstats::POOL_MAX;
    using cv::imgstats::POOL_MEAN;
    const Input floats{CV_32FC1, 100};
    const Input colours{CV_32FC3, 100};
    const Input labels{CV_32SC1, 40};
    const auto median = [](auto& in, auto& out, auto& stream) { cuda::nanMedian(in, out, stream); };
    return {
        {"findNanMinMax", {floats}, [](auto& in, auto& out, auto& stream) { cuda::findNanMinMax(in[0], out, stream); }},
        {"findLogLuminanceMinMax",
         {colours},
         [](auto& in, auto& out, auto& stream) { cuda::findLogLuminanceMinMax(in[0], out, stream); }},
        {"tonemap", {colours}, [](auto& in, auto& out, auto& stream) { cuda::tonemap(in[0], out, stream); }},
        {"findNanMinMaxOfMany", std::vector(3, colours),
         [](auto& in, auto& out, auto& stream) { cuda::findNanMinMax(in, out, stream); }},
        {"findLogLuminanceMean",
         {colours},
         [](auto& in, auto& out, auto& stream) { cuda::findLogLuminanceMean(in[0], out, stream); }},
        {"logLuminanceHistogram",
         {colours},
         [](auto& in, auto& out, auto& stream) { cuda::logLuminanceHistogram(in[0], out, 50, stream); }},
        {"logLuminancePercentiles",
         {colours},
         [](auto& in, auto& out, auto& stream) { cuda::logLuminancePercentiles(in[0], out, {5, 95}, stream); }},
        {"tonemapLocally",
         {colours},
         [](auto& in, auto& out, auto& stream) {
             cuda::tonemap(in[0], out, paramsFor(cv::imgstats::TONEMAP_LOCAL), cv::noArray(), stream);
         }},
        {"meterExposure",
         {colours, floats},
         [](auto& in, auto& out, auto& stream) {
             cuda::meterExposure(in, out, paramsFor(cv::imgstats::TONEMAP_HISTOGRAM), cv::noArray(), stream);
         }},
        {"tonemapMetered",
         {colours, {CV_32FC1, 6}},
         [](auto& in, auto& out, auto& stream) {
             cuda::tonemapMetered(in[0], out, in[1](cv::Rect(0, 0, 3, 1)), stream);
         }},
        {"TonemapReinhard",
         {colours},
         [](auto& in, auto& out, auto& stream) { cuda::createTonemapReinhard()->process(in[0], out, stream); }},
        {"MergeDebevec", std::vector(3, Input{CV_8UC3, 256}),
         [](auto& in, auto& out, auto& stream) {
             cuda::createMergeDebevec()->process(in, out, std::vector<float>{1, 2, 4}, stream);
         }},
        {"nanMedianOfFew", std::vector(5, floats), median},
        {"nanMedianOfMany", std::vector(260, Input{CV_8UC1, 256}), median},
        {"nanQuantile", std::vector(7, floats),
         [](auto& in, auto& out, auto& stream) { cuda::nanQuantile(in, out, 0.3, stream); }},
        {"nanMedianAxis",
         {floats},
         [](auto& in, auto& out, auto& stream) { cuda::nanMedianAxis(in[0], out, 1, {}, cv::Mat(), {}, stream); }},
        {"nanMedianOfImage",
         {colours},
         [](auto& in, auto& out, auto& stream) {
             cuda::nanMedianAxis(in[0].reshape(1), out, cv::imgstats::Axes::all(), stream);
         }},
        {"nanMean", std::vector(3, floats),
         [](auto& in, auto& out, auto& stream) {
             cv::imgstats::StackParams params;
             params.frameWeights = {1, 2, 3};
             cuda::nanMean(in, out, params, cv::noArray(), cv::noArray(), {}, stream);
         }},
        {"nanMedianAbsDeviation", std::vector(9, floats),
         [](auto& in, auto& out, auto& stream) { cuda::nanMedianAbsDeviation(in, out, stream); }},
        {"sigmaClippedMean", std::vector(40, floats),
         [](auto& in, auto& out, auto& stream) { cuda::sigmaClippedMean(in, out, stream); }},
        {"segmentPool",
         {{CV_8UC3, 256}, labels},
         [](auto& in, auto& out, auto& stream) { cuda::segmentPool(in[0], in[1], out, 40, POOL_MEAN, stream); }},
        {"segmentUnpool",
         {floats, labels},
         [](auto& in, auto& out, auto& stream) { cuda::segmentUnpool(in[0].colRange(0, 3), in[1], out, stream); }},
        {"gridPool",
         {floats, {CV_32SC2, 9}},
         [](auto& in, auto& out, auto& stream) {
             cuda::gridPool(in[0], in[1].rowRange(0, 2), out, {9, 9}, POOL_MAX, stream);
         }},
        {"segmentPoolOfIndices",
         {{CV_8UC3, 2}, labels},
         [](auto& in, auto& out, auto& stream) {
             cuda::segmentPool(in[0], in[1], out, 40, cv::imgstats::POOL_ARGMAX, stream);
         }},
        {"segmentPoolOfMedians",
         {colours, labels},
         [](auto& in, auto& out, auto& stream) {
             cuda::segmentPool(in[0], in[1], out, 40, cv::imgstats::POOL_MEDIAN, stream);
         }},
        {"gridPoolOfMeans",
         {{CV_8UC1, 256}, {CV_32FC2, 2}},
         [](auto& in, auto& out, auto& stream) {
             cuda::gridPool(in[0], in[1].rowRange(0, 2), out, {1, 2}, POOL_MEAN, stream);
         }},
        {"gridUnpool",
         {floats, {CV_32SC2, 32}},
         [](auto& in, auto& out, auto& stream) { cuda::gridUnpool(in[0], in[1].row(0), out, {150, 32}, stream); }},
        {"PoolPlan",
         {colours, labels},
         [](auto& in, auto& out, auto& stream) {
             // One for each thread, since an update must not overlap the plan's use.
             thread_local const auto plan = cuda::createPoolPlan(in[1], 40, {}, cv::noArray(), stream);
             plan->update(in[1], stream);
             plan->pool(in[0], out, POOL_MEAN, stream);
         }},
        {"segmentStats",
         {labels},
         [](auto& in, auto& out, auto& stream) { cuda::segmentStats(in[0], out, cv::noArray(), 40, stream); }},
        {"relabel", {{CV_32SC1, 1e6}}, [](auto& in, auto& out, auto& stream) { cuda::relabel(in[0], out, stream); }},
        {"slic", {{CV_8UC3, 256}}, [](auto& in, auto& out, auto& stream) { cuda::slic(in[0], out, 30, stream); }},
        {"sort",
         {floats},
         [](auto& in, auto& out, auto& stream) { cuda::sort(in[0], out, cv::SORT_EVERY_COLUMN, stream); }},
        {"sortIdx",
         {labels},
         [](auto& in, auto& out, auto& stream) { cuda::sortIdx(in[0], out, cv::SORT_EVERY_ROW, stream); }},
        {"gather",
         {colours, labels},
         [](auto& in, auto& out, auto& stream) {
             cuda::gather(in[0], in[1], out, cv::imgstats::RECORDS_WITHIN_ROWS, stream);
         }},
        {"topK",
         {{CV_32FC(15), 100}},
         [](auto& in, auto& out, auto& stream) { cuda::topK(in[0].reshape(1), cv::noArray(), out, 4, stream); }},
        {"sortByKey",
         {floats},
         [](auto& in, auto& out, auto& stream) { cuda::sortByKey(in[0], cv::noArray(), out, cv::noArray(), stream); }},
    };
}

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

//! An operation that has run once on a non-blocking stream.
struct Warm {
    Warm(const Operation& operation, int seed) : operation(operation), inputs(putAll<Gpu>(operation.makeInputs(seed)))
    {
        Stream::Null().waitForCompletion();
        enqueue();
        stream.waitForCompletion();
    }

    void enqueue() { operation.call(inputs, output, stream); }

    void refill(int seed)
    {
        const Mats mats = operation.makeInputs(seed);
        for (size_t i = 0; i < mats.size(); ++i)
            inputs[i].upload(mats[i], stream);
    }

    testing::AssertionResult holdsResultOf(int seed)
    {
        stream.waitForCompletion();
        return sameBits(Gpu::get(output), operation.resultOf(operation.makeInputs(seed)));
    }

    const Operation& operation;
    Stream stream{cudaStreamNonBlocking};
    GpuMats inputs;
    GpuMat output;
};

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
        for (int round = 0; round < 1000; ++round) {
            warm.enqueue();
            warm.output.download(result, warm.stream);
            warm.stream.waitForCompletion();
            wrong += sameBits(result, expected) ? 0 : 1;
        }
        return wrong == 0 && warm.holdsResultOf(seed);
    };
    auto other = std::async(std::launch::async, run, 1);
    EXPECT_TRUE(run(2));
    EXPECT_TRUE(other.get());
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

TEST_F(GpuCalls, TheCpuModuleRefusesAGpuMat)
{
    double lo = 0;
    EXPECT_TRUE(refuses([&] { cv::imgstats::nanMinMax(GpuMat(row({1})), &lo, nullptr); }, {"src", "cv::cuda"}));
}

} // namespace
