#pragma once

// Each function draws one call of a family, makes it, and checks it against the reference.

#include "draw.hpp"
#include "pooling.hpp"
#include "reference.hpp"
#include "stack_outputs.hpp"
#include "tone_reference.hpp"
#include "tonemapping.hpp"

namespace cases {

//! For a result that only the reference can judge, since each module may round it in its own way.
constexpr double kNotCompared = -1;

template <class B>
void range(Draw<B>& draw)
{
    const int type = draw.type();
    const cv::Mat src = draw.values(draw.size(CV_MAT_CN(type)), type);
    const cv::Mat mask = draw.maskOrNone(src.size());
    RangeParams params;
    params.perChannel = draw.oneIn(2);
    const cv::Mat expected = reference::extremes(src, mask, params.perChannel);
    auto& ends = draw.output({2, expected.rows}, CV_64F);
    auto& count = draw.output({1, expected.rows}, CV_64F);
    auto& places = draw.output({2, expected.rows}, CV_32SC2);
    const bool counts = draw.oneIn(2);
    const bool locates = draw.oneIn(2);
    const auto image = draw.input(src);
    B::findNanMinMax(image, ends, params, draw.input(mask),
                     RangeOutputs{locates ? cv::_OutputArray(places) : cv::_OutputArray(),
                                  counts ? cv::_OutputArray(count) : cv::_OutputArray()});
    EXPECT_TRUE(sameValues(draw.result(ends), expected.colRange(0, 2)));
    if (counts) {
        EXPECT_TRUE(sameValues(draw.result(count), expected.col(2)));
    }
    if (locates) {
        EXPECT_TRUE(sameValues(draw.result(places).reshape(1), converted(expected.colRange(3, 7), CV_32S)));
    }
    cv::Mat_<double> numbers(1, 2);
    B::nanMinMax(image, &numbers(0), &numbers(1));
    EXPECT_TRUE(sameValues(numbers, reference::nanMinMax(src)));
}

template <class B>
cv::Mat radiance(Draw<B>& draw)
{
    const int type = draw.among(kRadianceTypes);
    return randomRadiance(draw.size(2 * CV_MAT_CN(type)), type, draw.random);
}

template <class B>
void spoil(Draw<B>& draw, const cv::Mat& image)
{
    for (int left = isFloating(image.depth()) ? draw.upTo(8) - 1 : 0; left > 0; --left) {
        const cv::Mat sample = row({draw.among({kNaN, -kNaN, kInf, -kInf, 0.0, -0.0, 1e-42})}, image.depth());
        const int y = draw.random.uniform(0, image.rows);
        sample.copyTo(image.row(y).reshape(1).col(draw.random.uniform(0, image.cols * image.channels())));
    }
}

template <class B>
void luminance(Draw<B>& draw)
{
    const cv::Mat src = radiance(draw);
    spoil(draw, src);
    const std::vector<double> logs = reference::logLuminances(src);
    const cv::Mat ends = logs.empty() ? row({kNaN, kNaN}, CV_64F) : row({logs.front(), logs.back()}, CV_64F);
    const auto image = draw.input(src);
    auto& found = draw.outputLike(ends);
    B::findLogLuminanceMinMax(image, found);
    EXPECT_TRUE(sameValues(draw.result(found, 1e-5), ends, 1e-5));
    B::logLuminancePercentiles(image, found, std::vector<double>{0, 100});
    EXPECT_TRUE(sameValues(draw.result(found, 1e-5), ends, 1e-5));
    auto& mean = draw.output({1, 1}, CV_64F);
    B::findLogLuminanceMean(image, mean);
    EXPECT_TRUE(sameValues(draw.result(mean, 1e-5), row({logs.empty() ? kNaN : cv::mean(logs)[0]}, CV_64F), 1e-5));
    auto& counts = draw.output({draw.upTo(8192), 1}, CV_64F);
    B::logLuminanceHistogram(image, counts, counts.cols);
    EXPECT_EQ(cv::sum(draw.result(counts, kNotCompared))[0], logs.size());
}

template <class B>
void tonemap(Draw<B>& draw)
{
    const cv::Mat src = radiance(draw);
    const TonemapOperator op = draw.among(kOperators);
    TonemapParams params = paramsFor(op, draw.among({CV_8U, CV_16U, CV_32F}));
    // With a fixed exposure, no bin of the metering can make the modules differ.
    params.exposure = op != TONEMAP_HISTOGRAM && draw.oneIn(2) ? (src.depth() == CV_16U ? 30 : 0.7) : 0;
    const bool isSpoilt = params.exposure > 0 && draw.oneIn(2);
    if (isSpoilt)
        spoil(draw, src);
    auto& dst = draw.output(src.size(), CV_MAKETYPE(params.depth, src.channels()));
    B::tonemap(draw.input(src), dst, params);
    const double tolerance = params.depth == CV_8U ? 1 : (params.depth == CV_16U ? 65 : 1e-3);
    const cv::Mat picture = draw.result(dst, params.exposure > 0 ? tolerance : kNotCompared);
    EXPECT_TRUE(cv::checkRange(picture));
    if (op != TONEMAP_LOCAL && !isSpoilt) {
        EXPECT_TRUE(reference::isPictureOf(picture, src, params)) << "operator " << op;
    }
}

template <class B>
void dropIn(Draw<B>& draw)
{
    const int type = draw.among({CV_32FC1, CV_32FC3, CV_16FC3});
    const cv::Mat src = randomRadiance(draw.size(4 * CV_MAT_CN(type)) + cv::Size(3, 0), type, draw.random);
    const auto check = [&](const cv::Ptr<cv::Tonemap>& tonemap, const cv::Mat& expected) {
        auto& dst = draw.output(src.size(), CV_32FC(src.channels()));
        tonemap->process(draw.input(src), dst);
        EXPECT_TRUE(sameValues(draw.result(dst, 2e-4), converted(expected, CV_32F), 1e-4));
    };
    const float amount = draw.among({0.5F, 1.0F});
    switch (draw.random(4)) {
    case 0:
        return check(B::createTonemap(2 * amount), reference::linear(src, 2 * amount));
    case 1:
        return check(B::createTonemapDrago(1.0F, amount), reference::drago(src, 1, amount, 0.85));
    case 2:
        return check(B::createTonemapReinhard(1.0F, 1.0F, amount, 1 - amount),
                     reference::reinhard(src, 1, 1, amount, 1 - amount));
    default:
        return check(B::createTonemapMantiuk(1.0F, 0.7F, amount), reference::mantiuk(src, 1, 0.7, amount));
    }
}

template <class B>
void merge(Draw<B>& draw)
{
    const int type = draw.among({CV_8UC1, CV_8UC3, CV_16UC1, CV_16UC3});
    const int count = draw.upTo(12);
    // Equal exposures for times whose product is 1 have their own level as the radiance.
    const cv::Mat exposure = draw.values(draw.size(count * CV_MAT_CN(type)), type);
    std::vector<double> times(count);
    for (int i = 0; i < count; ++i)
        times[i] = std::exp2(i - (count - 1) / 2.0);
    cv::Mat expected = converted(exposure, CV_32F);
    cv::max(expected.reshape(1), 1, expected.reshape(1));
    auto& dst = draw.outputLike(expected);
    B::createMergeDebevec()->process(draw.inputs(std::vector(count, exposure)), dst, times);
    EXPECT_TRUE(sameValues(draw.result(dst, kNotCompared), expected, cv::Mat(expected * 2e-5)));
}

//! `call(dst, outputs)`, with some of the outputs that the reference has.
template <class B, class Call>
void checkColumns(Draw<B>& draw, const reference::Results& expected, const Call& call)
{
    auto& dst = draw.outputLike(expected.result);
    StackOutputs outputs;
    std::vector<std::pair<typename B::Array*, cv::Mat>> wanted;
    for (const auto& [output, model] : {std::pair{&outputs.count, expected.count},
                                        {&outputs.index, expected.index},
                                        {&outputs.stdDev, expected.stdDev}})
        if (!model.empty() && draw.oneIn(3))
            *output = *wanted.emplace_back(&draw.outputLike(model), model).first;
    call(dst, outputs);
    EXPECT_TRUE(sameValues(draw.result(dst), expected.result, expected.tolerance));
    for (const auto& [array, model] : wanted)
        EXPECT_TRUE(sameValues(draw.result(*array), model, model.depth() == CV_32S ? row({0}) : expected.tolerance));
}

template <class B>
double quantileOf(Draw<B>& draw)
{
    return draw.among({0.5, 0.5, 0.5, 0.0, 1.0, 0.25, 0.875});
}

template <class B>
void stack(Draw<B>& draw)
{
    const int type = draw.type();
    const int count = draw.upTo(draw.oneIn(8) ? 3000 / CV_MAT_CN(type) : 100);
    const cv::Size size = draw.size(count * CV_MAT_CN(type));
    const unsigned statistic = draw.random(6);
    const bool isMean = statistic >= 4;
    const auto frames = statistic == 5 ? noisyFrames(count, size, type, draw.random)
                                       : randomStack(count, size, type, draw.among(kAllFills), draw.random);
    const auto masks = randomStack(draw.oneIn(4) ? count : 0, size, CV_8U, Fill::kFewValues, draw.random);
    const int weightType = CV_32FC(draw.oneIn(2) ? 1 : CV_MAT_CN(type));
    const auto weights =
        randomStack(isMean && draw.oneIn(3) ? count : 0, size, weightType, Fill::kFewValues, draw.random);
    StackParams params = draw.oneIn(2) ? StackParams() : randomParams(draw.random);
    if (isMean && draw.oneIn(3))
        params.frameWeights = samplesOf(randomMat({count, 1}, CV_64F, Fill::kFewValues, draw.random));
    // Irrational limits keep integer samples off them.
    params.sigmaLow = CV_PI;
    params.sigmaHigh = std::sqrt(5.3);
    params.scale = static_cast<ClipScale>(draw.random(3));
    const double q = quantileOf(draw);
    SCOPED_TRACE(cv::format("statistic %u of %d frames of %s", statistic, count, cv::typeToString(type).c_str()));

    const auto columns = reference::ofFrames(frames, params, masks, weights);
    const auto in = draw.inputs(frames);
    const auto marks = draw.inputs(masks);
    const auto factors = draw.inputs(weights);
    if (statistic < 3)
        checkColumns(draw, reference::quantile(columns, q, params),
                     [&](auto& dst, auto& more) { B::nanQuantile(in, dst, q, params, marks, more); });
    else if (statistic == 3)
        checkColumns(draw, reference::medianDeviation(columns, params),
                     [&](auto& dst, auto& more) { B::nanMedianAbsDeviation(in, dst, params, marks, more); });
    else if (statistic == 4)
        checkColumns(draw, reference::mean(columns, params),
                     [&](auto& dst, auto& more) { B::nanMean(in, dst, params, marks, factors, more); });
    else
        checkColumns(draw, reference::clippedMean(columns, params),
                     [&](auto& dst, auto& more) { B::sigmaClippedMean(in, dst, params, marks, factors, more); });
}

template <class B>
void axis(Draw<B>& draw)
{
    const int type = draw.type();
    const cv::Mat src = draw.values(draw.size(CV_MAT_CN(type)), type);
    const cv::Mat mask = draw.maskOrNone(src.size());
    const Axes axes = draw.among({Axes(0), Axes(1), Axes(0, 1)});
    const StackParams params = draw.oneIn(2) ? StackParams() : randomParams(draw.random);
    const double q = quantileOf(draw);
    const auto in = draw.input(src);
    checkColumns(draw, reference::quantile(reference::ofAxes(src, axes.first, axes.last, params, mask), q, params),
                 [&](auto& dst, auto& more) { B::nanQuantileAxis(in, dst, axes, q, params, draw.input(mask), more); });
}

//! `call(dst)`. Returns the result.
template <class B, class Call>
cv::Mat checkPooled(Draw<B>& draw, const reference::Grouped& expected, PoolOp op, cv::Size size, int channels,
                    const Call& call)
{
    auto& dst = draw.output(size, CV_MAKETYPE(reference::depthOf(op, expected.depth, expected.params), channels));
    call(dst);
    cv::Mat result = draw.result(dst, op == POOL_SUM || op == POOL_MEAN || op == POOL_VARIANCE ? kNotCompared : 0);
    EXPECT_TRUE(reference::pools(result, expected, op));
    return result;
}

template <class B>
cv::Mat labelsOf(Draw<B>& draw, cv::Size size, int segments)
{
    const int depth = draw.among({CV_8U, CV_16U, CV_32S, CV_32S});
    return draw.oneIn(4) ? skewedLabels(size, segments, draw.random)
                         : blockLabels(size, depth, draw.upTo(64), segments, draw.random);
}

template <class B>
void segments(Draw<B>& draw)
{
    const int type = draw.type();
    const cv::Mat src = draw.values(draw.size(CV_MAT_CN(type)), type);
    const int count = draw.upTo(draw.budget / 4 / src.channels());
    const cv::Mat labels = labelsOf(draw, src.size(), count);
    const cv::Mat mask = draw.maskOrNone(src.size());
    PoolParams params = randomPoolParams(draw.random);
    params.ignoreLabel = draw.random.uniform(-2, 2);
    const PoolOp op = draw.among(kAllOps);
    const auto image = draw.input(src);
    const auto map = draw.input(labels);
    checkPooled(draw, reference::bySegment(src, labels, count, params, mask), op, {src.channels(), count}, 1,
                [&](auto& dst) {
                    if (draw.oneIn(4))
                        B::createPoolPlan(map, count, params, draw.input(mask))->pool(image, dst, op);
                    else
                        B::segmentPool(image, map, dst, count, op, params, draw.input(mask));
                });
    const cv::Mat table = draw.values({src.channels(), count}, src.depth());
    auto& painted = draw.outputLike(src);
    B::segmentUnpool(draw.input(table), map, painted);
    EXPECT_TRUE(sameValues(draw.result(painted), reference::segmentUnpool(table, labels)));
}

template <class B>
void grid(Draw<B>& draw)
{
    const int maps = draw.upTo(4);
    const int planes = maps * draw.upTo(40);
    const int points = draw.size(planes).area();
    const cv::Size size = draw.size(4 * planes);
    const cv::Mat values = draw.values({points, planes}, draw.among(kAllDepths));
    const int coordinateType = draw.among({CV_32SC2, CV_32FC2, CV_64FC2});
    const cv::Mat coords = uniformMat({points, maps}, coordinateType, -1, draw.upTo(2 * size.width) + 1, draw.random);
    spoil(draw, coords);
    const cv::Mat mask = draw.maskOrNone(coords.size());
    const PoolParams params = randomPoolParams(draw.random);
    const PoolOp op = draw.among(kAllOps);
    const auto in = draw.input(values);
    const auto by = draw.input(coords);
    const cv::Mat pooled =
        checkPooled(draw, reference::byCell(values, coords, size, params, mask), op, {size.width, size.height * planes},
                    1, [&](auto& dst) { B::gridPool(in, by, dst, size, op, params, draw.input(mask)); });
    auto& painted = draw.output(values.size(), pooled.type());
    B::gridUnpool(draw.input(pooled), by, painted, size);
    const int plane = draw.random.uniform(0, planes);
    EXPECT_TRUE(sameValues(draw.result(painted, kNotCompared).row(plane),
                           reference::segmentUnpool(pooled.reshape(1, planes).row(plane).t(),
                                                    reference::cellsOf(coords, size).row(plane % maps))));
}

template <class B>
void labelImages(Draw<B>& draw)
{
    const cv::Size size = draw.size(16);
    const cv::Mat photo = draw.values({std::min(size.width, 65535), std::min(size.height, 65535)},
                                      draw.among({CV_8UC1, CV_8UC3, CV_16UC4, CV_16FC1, CV_32FC3}));
    const int most = draw.upTo(static_cast<int>(photo.total()));
    auto& labels = draw.output(photo.size(), CV_32S);
    auto& count = draw.output({1, 1}, CV_32S);
    B::slic(draw.input(photo), labels, most, SlicParams{10, draw.upTo(3)}, count);
    const cv::Mat found = draw.result(labels);
    const int segments = draw.result(count).template at<int>(0);
    ASSERT_LE(segments, most);

    auto& dense = draw.outputLike(found);
    B::relabel(draw.input(found * draw.upTo(INT_MAX / most)), dense, count);
    EXPECT_TRUE(sameBits(draw.result(dense), found));
    EXPECT_EQ(draw.result(count).template at<int>(0), segments);

    auto& stats = draw.output({5, segments}, CV_32S);
    B::segmentStats(labels, stats, cv::noArray(), segments);
    std::vector<cv::Rect> boxes(segments);
    cv::Mat_<int> expected(segments, 5, 0);
    for (int i = 0; i < static_cast<int>(found.total()); ++i) {
        const int label = found.at<int>(i / found.cols, i % found.cols);
        const cv::Rect box = boxes.at(label) |= cv::Rect(i % found.cols, i / found.cols, 1, 1);
        std::copy_n(std::array{box.x, box.y, box.width, box.height, expected(label, 4) + 1}.begin(), 5,
                    expected[label]);
    }
    EXPECT_TRUE(sameBits(draw.result(stats), expected));
}

template <class B>
void sort(Draw<B>& draw)
{
    const cv::Mat src = draw.values(draw.size(1), draw.among(kAllDepths));
    const int extent = draw.among({+cv::SORT_EVERY_ROW, +cv::SORT_EVERY_COLUMN, SORT_WHOLE});
    const bool descending = draw.oneIn(2);
    const auto inRows = [&](const cv::Mat& mat) {
        return extent == cv::SORT_EVERY_COLUMN ? cv::Mat(mat.t()) : mat.reshape(1, extent == SORT_WHOLE ? 1 : 0);
    };
    auto& sorted = draw.outputLike(src);
    auto& indices = draw.output(src.size(), CV_32S);
    const auto in = draw.input(src);
    B::sort(in, sorted, extent | (descending ? cv::SORT_DESCENDING : 0));
    B::sortIdx(in, indices, extent | (descending ? cv::SORT_DESCENDING : 0));
    const cv::Mat keys = inRows(src);
    const cv::Mat gotKeys = inRows(draw.result(sorted));
    const cv::Mat gotIndices = inRows(draw.result(indices));
    for (int y = 0; y < keys.rows; ++y) {
        ASSERT_TRUE(sameBits(gotKeys.row(y), reference::reorderByKey(keys.row(y), keys.row(y), descending)));
        ASSERT_EQ(std::vector<int>(gotIndices.row(y)), reference::sortingOrder(keys.row(y), descending));
    }
    auto& gathered = draw.outputLike(src);
    B::gather(in, indices, gathered, std::array{RECORDS_WITHIN_ROWS, RECORDS_WITHIN_COLUMNS, RECORDS_ELEMENTS}[extent]);
    EXPECT_TRUE(sameBits(inRows(draw.result(gathered)), gotKeys));
}

template <class B>
void sortByKey(Draw<B>& draw)
{
    const cv::Mat keys = draw.values(draw.size(2), draw.among(kAllDepths));
    const bool descending = draw.oneIn(2);
    std::vector<cv::Mat> values;
    std::vector<typename B::Array> in;
    std::vector<typename B::Array*> outputs;
    std::vector<typename B::Array> sorted;
    for (unsigned left = draw.random(4); left > 0; --left) {
        values.push_back(draw.values(keys.size(), draw.among({CV_32FC1, CV_32SC2, CV_8UC3, CV_16UC1, CV_64FC2})));
        in.push_back(draw.input(values.back()));
        sorted.push_back(*outputs.emplace_back(&draw.outputLike(values.back())));
    }
    auto& sortedKeys = draw.outputLike(keys);
    B::sortByKey(draw.input(keys), in, sortedKeys, sorted, descending ? cv::SORT_DESCENDING : cv::SORT_ASCENDING);
    EXPECT_TRUE(sameBits(draw.result(sortedKeys), reference::reorderByKey(keys, keys, descending)));
    for (size_t i = 0; i < values.size(); ++i)
        EXPECT_TRUE(sameBits(draw.result(*outputs[i]), reference::reorderByKey(keys, values[i], descending)));
}

template <class B>
void top(Draw<B>& draw)
{
    const cv::Mat src = draw.values(draw.size(1), draw.among(kAllDepths));
    const cv::Mat mask = draw.maskOrNone(src.size());
    const TopKParams params{draw.oneIn(2), draw.oneIn(2), false, draw.among({kNaN, kNaN, 2.0})};
    const int k = draw.upTo((params.whole ? static_cast<int>(src.total()) : src.cols) + 3);
    const reference::Top expected = reference::top(src, k, params, mask);
    auto& values = draw.outputLike(expected.values);
    auto& indices = draw.outputLike(expected.indices);
    auto& count = draw.outputLike(expected.count);
    const auto in = draw.input(src);
    B::topK(in, values, indices, k, params, draw.input(mask), count);
    EXPECT_TRUE(sameValues(draw.result(values), expected.values));
    EXPECT_TRUE(sameBits(draw.result(indices), expected.indices));
    EXPECT_TRUE(sameBits(draw.result(count), expected.count));
}

template <class B>
constexpr void (*kAll[])(Draw<B>&) = {range, luminance, tonemap,  dropIn, merge,       stack, stack,     stack, axis,
                                      axis,  segments,  segments, grid,   labelImages, sort,  sortByKey, top};

} // namespace cases
