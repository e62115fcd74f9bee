#include <numeric>

#include "support/stack_outputs.hpp"

namespace {

using cv::imgstats::Axes;
using cv::imgstats::StackParams;

SUITE_ON_BOTH_BACKENDS(Axis);

TYPED_TEST(Axis, TakesARunOfAxesOfAMat)
{
    std::vector<float> values(24);
    std::iota(values.begin(), values.end(), 0.0F);
    cv::Mat medians;
    TypeParam::nanMedianAxis(cv::Mat(std::vector{2, 3, 4}, CV_32F, values.data()), medians, Axes(1, 2));
    EXPECT_TRUE(sameValues(medians, row({5.5, 17.5}).reshape(1, {2, 1, 1})));
}

TYPED_TEST(Axis, TakesARowLongerThanFloatCounts)
{
    cv::Mat_<float> values(1, (1 << 24) + 1);
    for (int i = 0; i < values.cols; ++i)
        values(i) = static_cast<float>(i);
    typename TypeParam::Array median;
    TypeParam::nanMedianAxis(TypeParam::put(values), median, -1);
    EXPECT_TRUE(sameValues(TypeParam::get(median), row({8388608})));
}

TYPED_TEST(Axis, MatchesTheReferenceOnRowsColumnsAndWholeImages)
{
    cv::RNG random(1);
    for (const int depth : kAllDepths) {
        for (const cv::Size size :
             {cv::Size(1, 1), {3, 70}, {70, 33}, {400, 21}, {41, 1100}, {5000, 3}, {9000, 2}, {25000, 2}}) {
            const int channels = std::array{1, 1, 3, 6}[random(4)];
            const cv::Mat src = randomMat(size, CV_MAKETYPE(depth, channels), kAllFills[random(3)], random);
            const cv::Mat mask = random(2) == 0 ? cv::Mat() : randomMat(size, CV_8U, Fill::kFewValues, random);
            for (const Axes axes : {Axes(0), Axes(1), Axes(0, 1)}) {
                const StackParams params = randomParams(random);
                const double q = std::array{0.0, 0.5, 0.5, 0.75, 1.0}[random(5)];
                SCOPED_TRACE(testing::Message() << size << cv::typeToString(src.type()) << " axes " << axes.first
                                                << axes.last << " q " << q);

                Collected<TypeParam> got(
                    reference::quantile(reference::ofAxes(src, axes.first, axes.last, params, mask), q, params));
                TypeParam::nanQuantileAxis(Guarded<TypeParam>(src, 1).roi, got.result, axes, q, params,
                                           TypeParam::put(mask), got.outputs);
                got.expectToMatch();
            }
        }
    }
}

// With no index and no mask, the GPU keeps such rows in registers.
TYPED_TEST(Axis, MatchesTheReferenceOnPlainRowsOfFloats)
{
    cv::RNG random(8);
    for (const int length : {32, 33, 64, 65, 128, 129, 256, 257, 400, 512, 513, 1024, 1025}) {
        for (const Fill fill : kAllFills) {
            cv::Mat src = randomMat({length, 45}, CV_32F, fill, random);
            src.row(0) = NAN;
            src.row(1) = cv::abs(src.row(1)) * -1;
            cv::randu(src.row(2), 1, 1.00003);
            src.row(3).colRange(0, 9).reshape(1).forEach<int>([](int& bits, const int*) { bits = 0x7F800001; });
            StackParams params = randomParams(random);
            params.noData = NAN;
            const double q = std::array{0.0, 0.5, 0.5, 0.9, 1.0}[random(5)];
            SCOPED_TRACE(testing::Message() << length << " q " << q);

            const reference::Results expected = reference::quantile(reference::ofAxes(src, 1, 1), q, params);
            // Enough rows, once, that a team takes several.
            const int copies = length == 400 && fill == Fill::kAwkward ? 4000 : 1;
            typename TypeParam::Array result;
            TypeParam::nanQuantileAxis(Guarded<TypeParam>(cv::repeat(src, copies, 1), 1).roi, result, 1, q, params);
            Collected<TypeParam> got(expected);
            TypeParam::nanQuantileAxis(TypeParam::put(src), got.result, 1, q, params, cv::noArray(), got.outputs);
            got.expectToMatch();
            EXPECT_TRUE(sameValues(TypeParam::get(result), cv::repeat(TypeParam::get(got.result), copies, 1)));
        }
    }
}

TYPED_TEST(Axis, TellsApartDoublesThatDifferInOneLowBit)
{
    cv::RNG random(7);
    for (const int length : {40, 200, 1000, 5000, 30000}) {
        cv::Mat_<double> src(80, length);
        for (int y = 0; y < src.rows; ++y)
            for (int x = 0; x < length; ++x)
                src(y, x) = 1.1 + random(2) + (y < 40 ? random(2) * std::ldexp(1, y - 52) : 0);
        Collected<TypeParam> got(reference::quantile(reference::ofAxes(src, 1, 1), 0.5));
        got.expected.tolerance = 0;
        TypeParam::nanMedianAxis(TypeParam::put(src), got.result, 1, StackParams(), cv::noArray(), got.outputs);
        got.expectToMatch();
    }
}

// Enough of them that the GPU gives each block whole columns.
TYPED_TEST(Axis, MatchesTheReferenceOnManyLongRows)
{
    cv::RNG random(6);
    for (const int type : {CV_8UC3, CV_16SC1, CV_32FC1, CV_64FC1}) {
        const cv::Mat distinct = randomMat({24600, 3}, type, Fill::kAwkward, random);
        reference::Results expected = reference::quantile(reference::ofAxes(distinct, 1, 1), 0.5);
        for (cv::Mat* result : {&expected.result, &expected.tolerance, &expected.count, &expected.index})
            *result = cv::repeat(*result, 70, 1);
        Collected<TypeParam> got(expected);
        TypeParam::nanMedianAxis(TypeParam::put(cv::repeat(distinct, 70, 1)), got.result, 1, StackParams(),
                                 cv::noArray(), got.outputs);
        got.expectToMatch();
    }
}

TYPED_TEST(Axis, TakesPlainMediansDownAFewWideRowsIntoAnRoi)
{
    cv::RNG random(2);
    for (const int type : {CV_8UC3, CV_16UC1, CV_32FC1, CV_32FC(70)}) {
        const cv::Mat src = randomMat({CV_MAT_CN(type) > 3 ? 9 : 201, 12}, type, Fill::kAwkward, random);
        for (const int axis : {0, 1}) {
            const cv::Mat expected = reference::quantile(reference::ofAxes(src, axis, axis), 0.5).result;
            Guarded<TypeParam> dst(expected.size(), type, 1);
            TypeParam::nanMedianAxis(Guarded<TypeParam>(src, 3).roi, dst.roi, axis);
            EXPECT_TRUE(sameValues(dst.content(), expected)) << type << " " << axis;
        }
    }
}

TYPED_TEST(Axis, MayOverwriteARowOfItsInput)
{
    cv::RNG random(3);
    const cv::Mat src = randomMat({50, 300}, CV_32F, Fill::kOrdinary, random);
    const auto image = TypeParam::put(src);
    std::vector<typename TypeParam::Array> results{image.row(0), image.row(1)};
    TypeParam::nanQuantileAxis(image, results, 0, std::vector{0.0, 1.0});
    EXPECT_TRUE(sameValues(TypeParam::get(image.row(0)), reference::quantile(reference::ofAxes(src, 0, 0), 0).result));
    EXPECT_TRUE(sameValues(TypeParam::get(image.row(1)), reference::quantile(reference::ofAxes(src, 0, 0), 1).result));
}

//! Calls `check(parent, view's ranges, axes, expected)` for every run of axes of a view with gaps in every dimension.
template <class Check>
void forEachRunOfAxes(const Check& check)
{
    cv::RNG random(4);
    const std::vector<cv::Range> ranges{{1, 4}, {0, 9}, {2, 7}, {1, 71}};
    for (const int type : {CV_8UC1, CV_32FC2}) {
        const cv::Mat parent = randomTensor({5, 10, 8, 73}, type, Fill::kAwkward, random);
        for (int first = 0; first < 4; ++first) {
            for (int last = first; last < 4; ++last) {
                SCOPED_TRACE(testing::Message() << type << " axes " << first << last);
                check(parent, ranges, Axes(first, last),
                      reference::quantile(reference::ofAxes(parent(ranges), first, last), 0.5));
            }
        }
    }
}

TYPED_TEST(Axis, MatchesTheReferenceOnAViewOfAMatIntoAView)
{
    forEachRunOfAxes([](const cv::Mat& parent, const auto& ranges, Axes axes, const reference::Results& expected) {
        std::vector<cv::Range> within(4);
        for (int axis = 0; axis < 4; ++axis)
            within[axis] = {1, 1 + expected.result.size[axis]};
        cv::Mat wanted = parent.clone();
        expected.result.copyTo(wanted(within));
        cv::Mat got = parent.clone();
        cv::Mat dst = got(within);
        TypeParam::nanMedianAxis(parent(ranges), dst, axes);
        EXPECT_TRUE(sameValues(got, wanted));
    });
}

#ifdef IMGSTATS_WITH_CUDA
using GpuTensor = GpuTest;
using cv::cuda::GpuMatND;

GpuMatND putTensor(const cv::Mat& mat)
{
    GpuMatND tensor;
    tensor.upload(mat);
    return tensor;
}

cv::Mat getTensor(const GpuMatND& tensor)
{
    cv::Mat mat;
    tensor.download(mat);
    return mat;
}

TEST_F(GpuTensor, MatchesTheReferenceOnEveryRunOfAxes)
{
    forEachRunOfAxes([](const cv::Mat& parent, const auto& ranges, Axes axes, const reference::Results& expected) {
        GpuMatND plain;
        cv::cuda::nanMedianAxis(putTensor(parent(ranges).clone()), plain, axes);
        EXPECT_TRUE(sameValues(getTensor(plain), expected.result));

        GpuMatND dst;
        GpuMatND count;
        GpuMatND index;
        cv::cuda::nanMedianAxis(putTensor(parent)(ranges), dst, axes, {}, {}, {&count, &index});
        EXPECT_TRUE(sameValues(getTensor(dst), expected.result));
        EXPECT_TRUE(sameValues(getTensor(count), expected.count));
        EXPECT_TRUE(sameValues(getTensor(index), expected.index));
    });
}

TEST_F(GpuTensor, TakesAMaskAndWritesSeveralQuantilesIntoViews)
{
    cv::RNG random(5);
    const cv::Mat src = randomTensor({4, 50, 6}, CV_16SC1, Fill::kOrdinary, random);
    const cv::Mat mask = randomTensor({4, 50, 6}, CV_8UC1, Fill::kFewValues, random);
    const GpuMatND both(GpuMatND::SizeArray{4, 2, 6}, CV_16SC1);
    const auto half = [](int i) { return std::vector<cv::Range>{cv::Range::all(), {i, i + 1}, cv::Range::all()}; };
    std::vector<GpuMatND> results{both(half(0)), both(half(1))};
    cv::cuda::nanQuantileAxis(putTensor(src), results, 1, {0.25, 0.75}, {}, putTensor(mask));
    for (const int i : {0, 1})
        EXPECT_TRUE(sameValues(getTensor(both)(half(i)),
                               reference::quantile(reference::ofAxes(src, 1, 1, {}, mask), 0.25 + i / 2.0).result));
}
#endif

} // namespace
