#include "support/stack_outputs.hpp"

namespace {

using cv::imgstats::StackParams;

SUITE_ON_BOTH_BACKENDS(Temporal);

std::vector<cv::Mat> window(const std::vector<cv::Mat>& frames, int pushed, int length)
{
    return {frames.begin() + std::max(pushed - length, 0), frames.begin() + pushed};
}

TYPED_TEST(Temporal, IsTheMedianOfTheLatestFramesFromTheFirstOn)
{
    cv::RNG random(1);
    for (const int type : {CV_8UC3, CV_16UC1, CV_32FC1, CV_16FC1}) {
        for (const int length : {1, 4, 9, 35, 66}) {
            const auto frames = randomStack(length + 4, {length == 66 ? 36 : 37, 2}, type, Fill::kAwkward, random);
            const auto temporal = TypeParam::createTemporalMedian(length);
            for (int pushed = 1; pushed <= length + 4; ++pushed) {
                auto image = Guarded<TypeParam>(frames[pushed - 1], pushed % 4).roi;
                temporal->push(image, image);
                ASSERT_TRUE(sameValues(TypeParam::get(image), reference::nanMedian(window(frames, pushed, length))))
                    << type << " " << length << " " << pushed;
            }
        }
    }
}

TYPED_TEST(Temporal, TakesTheOptionsOfNanQuantileAndAMaskAtAnyTime)
{
    cv::RNG random(2);
    for (const int length : {5, 40, 25000}) {
        const int count = std::min(length, 40) + 3;
        const auto frames = randomStack(count, {11, 3}, CV_16UC2, Fill::kFewValues, random);
        auto masks = randomStack(count, {11, 3}, CV_8UC1, Fill::kFewValues, random);
        const StackParams params = randomParams(random);
        const auto temporal = TypeParam::createTemporalMedian(length, 0.25, params);
        for (int pushed = 1; pushed <= count; ++pushed) {
            const bool masked = pushed % 3 == 0;
            if (!masked)
                masks[pushed - 1].setTo(1);
            const auto columns =
                reference::ofFrames(window(frames, pushed, length), params, window(masks, pushed, length));
            Collected<TypeParam> got(reference::quantile(columns, 0.25, params));
            temporal->push(TypeParam::put(frames[pushed - 1]), got.result,
                           TypeParam::put(masked ? masks[pushed - 1] : cv::Mat()), got.outputs);
            got.expectToMatch();
        }
    }
}

TYPED_TEST(Temporal, KeepsItsWindowThroughABadFrameAndForgetsItOnReset)
{
    const auto temporal = TypeParam::createTemporalMedian(3);
    const auto pushed = [&](const cv::Mat& frame) {
        typename TypeParam::Array dst;
        temporal->push(TypeParam::put(frame), dst);
        return TypeParam::get(dst);
    };
    pushed(row({10}));
    EXPECT_TRUE(refuses([&] { pushed(row({1, 2})); }, {"frame", "1x1", "reset"}));
    EXPECT_TRUE(sameValues(pushed(row({20})), row({15})));
    temporal->reset();
    EXPECT_TRUE(sameValues(pushed(row({3})), row({3})));
    temporal->reset();
    EXPECT_TRUE(sameValues(pushed(row({1, 2}, CV_8U)), row({1, 2}, CV_8U)));
}

TYPED_TEST(Temporal, ForgetsTheMaskOfAFirstPushThatFailed)
{
    const auto temporal = TypeParam::createTemporalMedian(3);
    cv::Mat_<uchar> ofAnotherType;
    EXPECT_THROW(temporal->push(TypeParam::put(row({1})), ofAnotherType, TypeParam::put(row({0}, CV_8U))),
                 cv::Exception);
    const cv::Mat larger(64, 64, CV_32F, cv::Scalar(7));
    typename TypeParam::Array dst;
    temporal->push(TypeParam::put(larger), dst);
    EXPECT_TRUE(sameValues(TypeParam::get(dst), larger));
}

} // namespace
