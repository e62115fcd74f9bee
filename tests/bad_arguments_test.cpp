#include "support/backends.hpp"

#define EXPECT_REFUSED(call, ...) EXPECT_TRUE(refuses([&] { TypeParam::call; }, {__VA_ARGS__}))

namespace {

using cv::imgstats::POOL_MAX;
using cv::imgstats::StackParams;

SUITE_ON_BOTH_BACKENDS(BadArguments);

template <class Backend>
Backend::Array zeros(int rows, int cols, int type)
{
    return Backend::put(cv::Mat::zeros(rows, cols, type));
}

TYPED_TEST(BadArguments, Range)
{
    double lo = 0;
    EXPECT_REFUSED(logLuminanceMinMax(zeros<TypeParam>(2, 2, CV_8UC3), &lo, nullptr), "src", "CV_32F", "CV_8UC3");
    EXPECT_REFUSED(logLuminanceMinMax(zeros<TypeParam>(2, 2, CV_32FC2), &lo, nullptr), "src", "1, 3 or 4");
    EXPECT_REFUSED(nanMinMax(cv::Mat(std::vector{2, 2, 2}, CV_32F), &lo, nullptr), "src", "two dimensions");
    EXPECT_REFUSED(nanMinMax(putAll<TypeParam>({row({1})}), &lo, nullptr), "src", "one array");
}

TYPED_TEST(BadArguments, MisalignedForeignPointer)
{
    double lo = 0;
    const auto bytes = zeros<TypeParam>(1, 64, CV_8U);
    EXPECT_REFUSED(nanMinMax(typename TypeParam::Array(1, 4, CV_32F, bytes.data + 1), &lo, nullptr), "src",
                   "misaligned");
}

TYPED_TEST(BadArguments, Tonemap)
{
    const auto src = zeros<TypeParam>(2, 2, CV_32FC3);
    typename TypeParam::Array dst;
    EXPECT_REFUSED(tonemap(typename TypeParam::Array(), dst), "src", "empty");
    EXPECT_REFUSED(tonemap(src, cv::noArray()), "dst");
    cv::imgstats::TonemapParams params;
    params.depth = CV_32S;
    EXPECT_REFUSED(tonemap(src, dst, params), "params.depth", "CV_8U, CV_16U or CV_32F");
    for (const double gamma : {0.0, kNaN}) {
        params = {};
        params.gamma = gamma;
        EXPECT_REFUSED(tonemap(src, dst, params), "gamma");
    }
    params = {};
    EXPECT_REFUSED(tonemap(src, dst, params, zeros<TypeParam>(9, 9, CV_8U)), "mask", "size of src");
    EXPECT_REFUSED(tonemapMetered(src, dst, zeros<TypeParam>(1, 9, CV_32F)), "metering", "meterExposure");
    EXPECT_REFUSED(meterExposure(putAll<TypeParam>({}), dst), "src", "at least one");
    EXPECT_REFUSED(createTonemapper(params, -1.0), "adaptationSeconds");
    EXPECT_REFUSED(createTonemapper()->process(src, dst, kNaN), "seconds");
    EXPECT_REFUSED(logLuminanceHistogram(src, dst, 8193), "bins", "8192");
    EXPECT_REFUSED(logLuminancePercentiles(src, dst, std::vector{101.0}), "percents");
    EXPECT_REFUSED(findNanMinMax(putAll<TypeParam>({row({1}), row({1}, CV_8U)}), dst), "src[1]", "type");
    params.weights = {0, 0, 0};
    EXPECT_REFUSED(tonemap(src, dst, params), "params.weights");
    params = {};
    params.op = cv::imgstats::TONEMAP_HISTOGRAM;
    params.exposure = 1;
    EXPECT_REFUSED(tonemap(src, dst, params), "params.exposure", "TONEMAP_HISTOGRAM");
}

TYPED_TEST(BadArguments, Median)
{
    typename TypeParam::Array dst;
    EXPECT_REFUSED(nanMedian(putAll<TypeParam>({}), dst), "frames", "at least one");
    EXPECT_REFUSED(nanMedian(zeros<TypeParam>(2, 2, CV_32F), dst), "frames", "std::vector");
    EXPECT_REFUSED(nanMedian(putAll<TypeParam>({row({1}), row({1}), row({1, 2})}), dst), "frames[2]", "1x1", "2x1");
    EXPECT_REFUSED(nanMedian(putAll<TypeParam>({row({1}), row({1}, CV_8U)}), dst), "frames[1]", "CV_32FC1", "CV_8UC1");
}

TYPED_TEST(BadArguments, StackOptions)
{
    const auto frames = putAll<TypeParam>({row({1}, CV_8U), row({2}, CV_8U)});
    typename TypeParam::Array dst;
    std::vector<typename TypeParam::Array> several;
    const auto with = [](auto StackParams::* field, const auto& value) {
        StackParams params;
        params.*field = value;
        return params;
    };
    EXPECT_REFUSED(nanQuantile(frames, dst, 1.5), "q", "1.5");
    EXPECT_REFUSED(nanQuantile(frames, dst, kNaN), "q", "nan");
    EXPECT_REFUSED(nanQuantile(frames, several, std::vector<double>()), "q", "at least one");
    EXPECT_REFUSED(nanQuantile(frames, dst, std::vector{0.1, 0.2}), "dst", "std::vector");
    EXPECT_REFUSED(nanMedian(frames, dst, with(&StackParams::noData, -1)), "params.noData", "CV_8U");
    EXPECT_REFUSED(nanMedian(putAll<TypeParam>({row({0})}), dst, with(&StackParams::noData, 1e-60)), "params.noData");
    EXPECT_REFUSED(nanMedian(frames, dst, with(&StackParams::minValid, 0)), "params.minValid");
    EXPECT_REFUSED(nanMedian(frames, dst, with(&StackParams::depth, 99)), "params.depth");
    EXPECT_REFUSED(nanMedian(frames, dst, with(&StackParams::frameWeights, std::vector{1.0, 2.0})),
                   "params.frameWeights");
    EXPECT_REFUSED(nanMean(frames, dst, with(&StackParams::frameWeights, std::vector{1.0})), "params.frameWeights",
                   "2");
    EXPECT_REFUSED(nanMean(frames, dst, with(&StackParams::frameWeights, std::vector{1.0, -2.0})),
                   "params.frameWeights", "-2");
    EXPECT_REFUSED(sigmaClippedMean(frames, dst, with(&StackParams::sigmaLow, kNaN)), "params.sigmaLow");
    EXPECT_REFUSED(sigmaClippedMean(std::vector(7501, frames[0]), dst), "frames", "7500");
    EXPECT_REFUSED(nanMedian(frames, dst, StackParams(), std::vector{frames[0]}), "masks", "2");
    EXPECT_REFUSED(nanMedian(frames, dst, StackParams(), putAll<TypeParam>({row({1}), row({1})})), "masks[0]",
                   "CV_8UC1");
    EXPECT_REFUSED(nanMean(frames, dst, StackParams(), cv::noArray(), frames), "weights[0]", "CV_32F");
    cv::imgstats::StackOutputs outputs;
    outputs.index = dst;
    EXPECT_REFUSED(nanMean(frames, dst, StackParams(), cv::noArray(), cv::noArray(), outputs), "outputs.index");
    EXPECT_REFUSED(createTemporalMedian(0), "length");
}

TYPED_TEST(BadArguments, Axes)
{
    const auto src = zeros<TypeParam>(2, 3, CV_32F);
    typename TypeParam::Array dst;
    EXPECT_REFUSED(nanMedianAxis(src, dst, 2), "axes", "2 dimensions");
    EXPECT_REFUSED(nanMedianAxis(src, dst, -3), "axes", "-3");
    EXPECT_REFUSED(nanMedianAxis(src, dst, cv::imgstats::Axes(1, 0)), "axes", "1 to 0");
    EXPECT_REFUSED(nanMedianAxis(typename TypeParam::Array(), dst, 0), "src", "empty");
    EXPECT_REFUSED(nanMedianAxis(src, dst, 0, StackParams(), zeros<TypeParam>(3, 2, CV_8U)), "mask", "[2, 3]",
                   "[3, 2]");
    const typename TypeParam::Array tooMany(65536, 65536, CV_8U, src.data);
    EXPECT_REFUSED(nanMedianAxis(tooMany, dst, cv::imgstats::Axes::all()), "axes", "2^32");
}

TYPED_TEST(BadArguments, SegmentPool)
{
    const auto src = zeros<TypeParam>(2, 3, CV_32F);
    const auto labels = zeros<TypeParam>(2, 3, CV_32S);
    typename TypeParam::Array dst;
    EXPECT_REFUSED(segmentPool(src, src, dst, 1, POOL_MAX), "labels", "CV_32S, CV_16U or CV_8U");
    EXPECT_REFUSED(segmentPool(src, zeros<TypeParam>(2, 3, CV_8UC3), dst, 1, POOL_MAX), "labels", "one channel");
    EXPECT_REFUSED(segmentPool(src, zeros<TypeParam>(3, 2, CV_32S), dst, 1, POOL_MAX), "labels", "3x2", "2x3");
    EXPECT_REFUSED(segmentPool(src, labels, dst, -2, POOL_MAX), "numSegments", "-2");
    EXPECT_REFUSED(segmentPool(src, labels, dst, 1, static_cast<cv::imgstats::PoolOp>(9)), "op", "9");
    cv::imgstats::PoolParams params;
    EXPECT_REFUSED(segmentPool(src, labels, dst, 1, POOL_MAX, params, labels), "mask", "CV_8UC1");
    params.noData = -1;
    EXPECT_REFUSED(segmentPool(zeros<TypeParam>(2, 3, CV_8U), labels, dst, 1, POOL_MAX, params), "noData", "CV_8U");
    typename TypeParam::Tensor table;
    const auto features = TypeParam::putTensor(cv::Mat(std::vector{2, 4, 2, 2}, CV_32F, cv::Scalar(0)));
    EXPECT_REFUSED(segmentPool(features, labels, table, 1, POOL_MAX), "src", "1 x C x h x w", "[2, 4, 2, 2]");
    const auto other = zeros<TypeParam>(3, 2, CV_32S);
    EXPECT_REFUSED(createPoolPlan(labels, 1)->pool(other, dst, POOL_MAX), "src", "3x2");
    EXPECT_REFUSED(createPoolPlan(labels, 1)->update(other), "labelsOrCoords", "2x3");
    EXPECT_REFUSED(segmentUnpool(zeros<TypeParam>(1, 768, CV_32F), labels, dst), "table", "columns");
}

TYPED_TEST(BadArguments, GridPool)
{
    const auto values = zeros<TypeParam>(4, 5, CV_32F);
    const auto coords = zeros<TypeParam>(2, 5, CV_32SC2);
    const cv::Size size(2, 2);
    typename TypeParam::Array dst;
    EXPECT_REFUSED(gridPool(values, zeros<TypeParam>(2, 5, CV_8UC2), dst, size, POOL_MAX), "coords", "CV_32S, CV_32F");
    EXPECT_REFUSED(gridPool(values, zeros<TypeParam>(3, 5, CV_32SC2), dst, size, POOL_MAX), "coords",
                   "multiple of its 3 rows");
    EXPECT_REFUSED(gridPool(values, zeros<TypeParam>(2, 6, CV_32SC2), dst, size, POOL_MAX), "coords", "columns");
    EXPECT_REFUSED(gridPool(values, coords, dst, cv::Size(0, 2), POOL_MAX), "gridSize", "0x2");
    EXPECT_REFUSED(gridPool(values, coords, dst, cv::Size(65536, 65536), POOL_MAX), "gridSize");
    EXPECT_REFUSED(gridPool(values, coords, dst, cv::Size(1, 1 << 30), POOL_MAX), "gridSize");
    EXPECT_REFUSED(gridPool(values, zeros<TypeParam>(1, 7, CV_32FC4), dst, size, POOL_MAX), "values", "7 points");
    EXPECT_REFUSED(gridUnpool(values, coords, dst, size), "grid", "2x2", "5x4");
    cv::imgstats::PoolParams params;
    params.cellSize.height = 0;
    EXPECT_REFUSED(gridPool(values, coords, dst, size, POOL_MAX, params), "cellSize");
}

TYPED_TEST(BadArguments, Segments)
{
    const auto floats = zeros<TypeParam>(2, 3, CV_32F);
    typename TypeParam::Array dst;
    EXPECT_REFUSED(segmentStats(floats, dst, cv::noArray(), 1), "labels", "CV_32FC1");
    EXPECT_REFUSED(relabel(floats, dst), "labels", "CV_32FC1");
    EXPECT_REFUSED(slic(floats, dst, 0), "maxSegments");
    EXPECT_REFUSED(slic(floats, dst, 1, cv::imgstats::SlicParams{kNaN, 10}), "compactness");
    EXPECT_REFUSED(slic(floats, dst, 1, cv::imgstats::SlicParams{10, 0}), "iterations");
    EXPECT_REFUSED(slic(zeros<TypeParam>(2, 3, CV_8UC2), dst, 1), "src", "1, 3 or 4");
    EXPECT_REFUSED(slic(zeros<TypeParam>(1, 65536, CV_8U), dst, 1), "src", "65535");
}

TYPED_TEST(BadArguments, SortByKey)
{
    const auto keys = zeros<TypeParam>(2, 3, CV_32F);
    typename TypeParam::Array dst;
    auto sorted = putAll<TypeParam>({});
    EXPECT_REFUSED(sortByKey(zeros<TypeParam>(2, 3, CV_32FC2), cv::noArray(), dst, sorted), "keys", "one channel");
    EXPECT_REFUSED(sortByKey(keys, putAll<TypeParam>({row({1})}), dst, sorted), "values[0]", "6");
    EXPECT_REFUSED(sortByKey(keys, std::vector{keys}, dst, cv::noArray()), "sortedValues");
    EXPECT_REFUSED(sortByKey(keys, cv::noArray(), dst, sorted, cv::SORT_EVERY_COLUMN), "flags");
    // Refused from its header alone.
    const typename TypeParam::Array tooMany(65536, 65536, CV_8U, keys.data);
    EXPECT_REFUSED(sortByKey(tooMany, cv::noArray(), dst, sorted), "keys", "2^32");
}

TYPED_TEST(BadArguments, LeaveTheOutputAsItWas)
{
    auto dst = TypeParam::put(row({1, 2, 3}));
    EXPECT_REFUSED(segmentPool(dst, zeros<TypeParam>(1, 3, CV_32S), dst, 0, POOL_MAX), "numSegments");
    EXPECT_TRUE(sameBits(TypeParam::get(dst), row({1, 2, 3})));
}

} // namespace
