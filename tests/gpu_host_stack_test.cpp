// Stacks in host memory, which the GPU module takes in strips.

#include "support/backends.hpp"

namespace {

using cv::imgstats::StackOutputs;
using cv::imgstats::StackParams;
using GpuHostStack = GpuTest;

StackParams withBudget(size_t bytes)
{
    StackParams params;
    params.memoryBudget = bytes;
    return params;
}

std::vector<cv::Mat> asRois(const std::vector<cv::Mat>& frames)
{
    std::vector<cv::Mat> rois;
    rois.reserve(frames.size());
    for (const cv::Mat& frame : frames)
        rois.push_back(Guarded<Cpu>(frame, 3).roi);
    return rois;
}

TEST_F(GpuHostStack, GivesTheSameMedianAsInOnePiece)
{
    cv::RNG random(1);
    for (const int type : {CV_8UC3, CV_32FC1}) {
        for (const int count : {4, 70}) {
            const auto frames = randomStack(count, {131, 57}, type, Fill::kAwkward, random);
            cv::cuda::GpuMat whole;
            cv::cuda::nanMedian(putAll<Gpu>(frames), whole);
            for (const size_t budget : {count * 2000, count * 20000, 1 << 30}) {
                Guarded<Cpu> dst(frames[0].size(), type, 1);
                cv::cuda::nanMedian(asRois(frames), dst.roi, withBudget(budget));
                EXPECT_TRUE(sameBits(dst.content(), Gpu::get(whole))) << type << " " << count << " " << budget;
            }
        }
    }
}

TEST_F(GpuHostStack, GivesTheCpusClippedMeanWithArraysOnEitherSide)
{
    cv::RNG random(2);
    const auto frames = randomStack(12, {90, 40}, CV_32FC3, Fill::kAwkward, random);
    const auto masks = randomStack(12, {90, 40}, CV_8UC1, Fill::kFewValues, random);
    const auto weights = randomStack(12, {90, 40}, CV_32FC1, Fill::kOrdinary, random);
    cv::Mat means[2];
    std::vector<cv::Mat> rejected[2];
    cv::Mat stdDevOnHost;
    cv::cuda::GpuMat stdDevOnDevice;
    cv::imgstats::sigmaClippedMean(frames, means[0], {}, masks, weights, {{}, {}, stdDevOnHost, rejected[0]});
    cv::cuda::sigmaClippedMean(frames, means[1], withBudget(500'000), putAll<Gpu>(masks), asRois(weights),
                               {{}, {}, stdDevOnDevice, rejected[1]});
    EXPECT_TRUE(sameValues(means[1], means[0]));
    EXPECT_TRUE(sameValues(Gpu::get(stdDevOnDevice), stdDevOnHost));
    for (size_t k = 0; k < frames.size(); ++k)
        EXPECT_TRUE(sameBits(rejected[1].at(k), rejected[0].at(k)));
}

TEST_F(GpuHostStack, StaysWithinItsBudgetOnPinnedFrames)
{
    constexpr size_t kBudget = 64 << 20;
    cv::RNG random(3);
    std::vector<cv::cuda::HostMem> pinned(3);
    std::vector<cv::Mat> frames;
    for (cv::cuda::HostMem& memory : pinned) {
        memory.create(2500, 3001, CV_32F);
        random.fill(frames.emplace_back(memory.createMatHeader().colRange(1, 3001)), cv::RNG::UNIFORM, 0, 1);
    }
    cv::cuda::trimImgStatsScratch();
    cv::Mat median;
    cv::cuda::nanMedian(frames, median, withBudget(kBudget));
    EXPECT_LE(cv::cuda::getImgStatsScratchSize(), kBudget);
    cv::Mat expected;
    cv::imgstats::nanMedian(frames, expected);
    EXPECT_TRUE(sameBits(median, expected));
}

TEST_F(GpuHostStack, MayOverwriteRowsThatALaterStripReads)
{
    cv::RNG random(4);
    const cv::Mat parent = randomMat({64, 300}, CV_32F, Fill::kOrdinary, random);
    const std::vector frames{parent.rowRange(0, 100), parent.rowRange(100, 200), parent.rowRange(200, 300)};
    cv::Mat expected;
    cv::imgstats::nanMedian(frames, expected);
    cv::Mat dst = parent.rowRange(50, 150);
    cv::cuda::nanMedian(frames, dst, withBudget(20'000));
    EXPECT_TRUE(sameBits(parent.rowRange(50, 150), expected));
}

TEST_F(GpuHostStack, RefusesABudgetTooSmallForOnePixel)
{
    cv::Mat dst;
    EXPECT_TRUE(refuses([&] { cv::cuda::nanMedian(std::vector(9, row({1})), dst, withBudget(100)); },
                        {"params.memoryBudget", "at least"}));
}

} // namespace
