#include <climits>
#include <numeric>

#include "support/data.hpp"
#include "support/pooling.hpp"

namespace {

SUITE_ON_BOTH_BACKENDS(SegmentPool);

template <class Backend>
cv::Mat pooled(const cv::Mat& src, const cv::Mat& labels, int segments, PoolOp op, const PoolParams& params = {})
{
    typename Backend::Array table;
    Backend::segmentPool(Backend::put(src), Backend::put(labels), table, segments, op, params);
    return Backend::get(table);
}

template <class Backend>
cv::Mat ofOneSegment(const cv::Mat& src, PoolOp op)
{
    return pooled<Backend>(src, cv::Mat::zeros(src.size(), CV_8U), 1, op);
}

TYPED_TEST(SegmentPool, TakesTheExtremesOfNegatives)
{
    const cv::Mat src = row({-0.1, -0.2, -0.3});
    const cv::Mat labels = row({0, 1, 0}, CV_32S);
    EXPECT_TRUE(sameValues(pooled<TypeParam>(src, labels, 2, POOL_MAX), row({-0.1, -0.2}).t()));
    EXPECT_TRUE(sameValues(pooled<TypeParam>(src, labels, 2, POOL_ARGMAX), row({0, 1}, CV_32S).t()));
    EXPECT_TRUE(sameValues(ofOneSegment<TypeParam>(row({-1, 2}), POOL_MIN), row({-1})));
    EXPECT_TRUE(sameValues(ofOneSegment<TypeParam>(row({-1, 2}), POOL_MAX), row({2})));
}

TYPED_TEST(SegmentPool, TellsAnEmptySegmentFromTheLowestValue)
{
    const cv::Mat src = row({5, -kInf});
    const cv::Mat labels = row({0, 2}, CV_32S);
    EXPECT_TRUE(sameValues(pooled<TypeParam>(src, labels, 3, POOL_MAX), row({5, kNaN, -kInf}).t()));
    EXPECT_TRUE(sameValues(pooled<TypeParam>(src, labels, 3, POOL_ARGMAX), row({0, -1, 1}, CV_32S).t()));
    EXPECT_TRUE(sameValues(pooled<TypeParam>(src, labels, 3, POOL_COUNT), row({1, 0, 1}, CV_32S).t()));
    EXPECT_TRUE(sameValues(pooled<TypeParam>(row({INT_MAX, INT_MIN}, CV_32S), labels, 3, POOL_MAX),
                           row({INT_MAX, 0, INT_MIN}, CV_32S).t()));
}

TYPED_TEST(SegmentPool, LeavesOutLabelsWithNoRow)
{
    EXPECT_TRUE(sameValues(pooled<TypeParam>(row({1, 2, 4}), row({-100, 0, 9}, CV_32S), 2, POOL_SUM), row({2, 0}).t()));
}

TYPED_TEST(SegmentPool, KeepsSumsAndMeansAccurate)
{
    const auto meanOf = [](const cv::Mat& src) { return ofOneSegment<TypeParam>(src, POOL_MEAN); };
    EXPECT_TRUE(sameValues(meanOf(cv::Mat(512, 512, CV_32F, cv::Scalar(0.1))), row({0.1})));
    EXPECT_TRUE(sameValues(meanOf(cv::Mat(4320, 7680, CV_32F, cv::Scalar(0.1))), row({0.1})));
    EXPECT_TRUE(sameValues(meanOf(row({200, 200}, CV_8U)), row({200})));
    EXPECT_TRUE(sameValues(meanOf(cv::repeat(row({1, 3}, CV_16F), 1, 5000)), row({2})));
    EXPECT_TRUE(sameValues(meanOf(row({3e38, 3e38})), row({3e38})));
    EXPECT_TRUE(sameValues(meanOf(row({1e-42, 1e-42})), row({1e-42})));
    EXPECT_TRUE(
        sameValues(ofOneSegment<TypeParam>(row({INT_MAX, INT_MAX, 1}, CV_32S), POOL_SUM), row({4294967295}, CV_64F)));
}

TYPED_TEST(SegmentPool, KeepsATinyVarianceBesideAHugeMean)
{
    const cv::Mat steps = cv::repeat(row({16777214, 16777216}), 300, 200);
    EXPECT_TRUE(sameValues(ofOneSegment<TypeParam>(steps, POOL_VARIANCE), row({1}), 1e-6));
    const cv::Mat microseconds = cv::repeat(row({1.8e15, 1.8e15 + 1}, CV_64F), 300, 200);
    EXPECT_TRUE(sameValues(ofOneSegment<TypeParam>(microseconds, POOL_VARIANCE), row({0.25}, CV_64F), 1e-9));
    EXPECT_TRUE(sameValues(ofOneSegment<TypeParam>(cv::Mat(300, 400, CV_64F, cv::Scalar(0.1)), POOL_VARIANCE),
                           row({0}, CV_64F)));
}

TYPED_TEST(SegmentPool, InfersTheCountFromTheLabelsThatItKeeps)
{
    PoolParams params;
    params.ignoreLabel = INT_MAX;
    const cv::Mat src = row({1, 2, 4});
    EXPECT_TRUE(sameValues(pooled<TypeParam>(src, row({2, INT_MAX, 0}, CV_32S), INFER_SEGMENTS, POOL_SUM, params),
                           row({4, 0, 1}).t()));
    EXPECT_TRUE(sameValues(pooled<TypeParam>(src, row({-1, -2, -3}, CV_32S), INFER_SEGMENTS, POOL_SUM), row({0})));
    EXPECT_TRUE(refuses([&] { pooled<TypeParam>(src, row({2, INT_MAX, 0}, CV_32S), INFER_SEGMENTS, POOL_SUM); },
                        {"labels", "2147483647", "relabel"}));
}

TYPED_TEST(SegmentPool, ReturnsTheInputWhenEachPixelIsASegment)
{
    cv::RNG random(1);
    const cv::Mat src = randomMat({512, 512}, CV_32F, Fill::kAwkward, random);
    cv::Mat_<int> labels(src.size());
    std::ranges::iota(labels, 0);
    for (const PoolOp op : {POOL_MAX, POOL_MIN, POOL_MEAN, POOL_MEDIAN})
        EXPECT_TRUE(sameValues(pooled<TypeParam>(src, labels, 512 * 512, op), src.reshape(1, 512 * 512)));
}

TYPED_TEST(SegmentPool, MatchesTheReferenceOnAnRoi)
{
    cv::RNG random(2);
    for (const int depth : kAllDepths) {
        for (const int channels : {1, 2, 3, 4, 5, 8, 31, 32, 70, 99}) {
            const cv::Size size(random.uniform(1, 90), random.uniform(1, 70));
            const int segments = random.uniform(1, 2 << random(8));
            const cv::Mat src = randomMat(size, CV_MAKETYPE(depth, channels), kAllFills[random(3)], random);
            const cv::Mat labels =
                blockLabels(size, std::array{CV_8U, CV_16U, CV_32S}[random(3)], 1 << random(6), segments, random);
            const cv::Mat mask = random(3) == 0 ? randomMat(size, CV_8U, Fill::kFewValues, random) : cv::Mat();
            PoolParams params = randomPoolParams(random);
            params.ignoreLabel = random.uniform(-1, 3);
            const reference::Grouped expected = reference::bySegment(src, labels, segments, params, mask);
            SCOPED_TRACE(testing::Message() << size << cv::typeToString(src.type()) << " by " << segments);

            const Guarded<TypeParam> image(src, 3);
            const Guarded<TypeParam> map(labels, 1);
            AllPooled<TypeParam> all;
            typename TypeParam::Array sums;
            TypeParam::segmentPool(image.roi, map.roi, sums, segments, POOL_SUM, params, TypeParam::put(mask),
                                   all.outputs);
            all.expectToMatch(expected);
            for (size_t i = 0; i < std::size(kAllOps); ++i) {
                Guarded<TypeParam> table({channels, segments}, all.arrays[i].type(), 1);
                TypeParam::segmentPool(image.roi, map.roi, table.roi, segments, kAllOps[i], params,
                                       TypeParam::put(mask));
                EXPECT_TRUE(reference::pools(table.content(), expected, kAllOps[i]));
            }
        }
    }
}

// Segments of every size, and a table that is larger than the GPU's cache.
TYPED_TEST(SegmentPool, MatchesTheReferenceOnSkewedLabelsWithAndWithoutAPlan)
{
    cv::RNG random(7);
    for (const auto& [size, channels, segments] : {std::tuple{cv::Size(700, 500), 1, 3},
                                                   {{1, 200'001}, 3, 5000},
                                                   {{200'001, 1}, 4, 900'000},
                                                   {{300, 200}, 12, 20'000},
                                                   {{150, 100}, 136, 700}}) {
        const cv::Mat src = randomMat(size, CV_32FC(channels), Fill::kOrdinary, random);
        const cv::Mat labels = skewedLabels(size, segments, random);
        const reference::Grouped expected = reference::bySegment(src, labels, segments);
        const auto plan = TypeParam::createPoolPlan(TypeParam::put(labels), segments);
        for (const PoolOp op : {POOL_MIN, POOL_MEAN, POOL_ARGMAX}) {
            EXPECT_TRUE(reference::pools(pooled<TypeParam>(src, labels, segments, op), expected, op)) << size;
            typename TypeParam::Array table;
            plan->pool(TypeParam::put(src), table, op);
            EXPECT_TRUE(reference::pools(TypeParam::get(table), expected, op)) << size;
        }
    }
}

// The GPU gathers these in the table itself.
TYPED_TEST(SegmentPool, TakesFloatExtremesIntoALongTableWithoutPadding)
{
    cv::RNG random(12);
    const cv::Size size(300, 200);
    for (const int channels : {1, 3, 4, 7, 64}) {
        for (const int segments : {2100, 40'000}) {
            const cv::Mat src = randomMat(size, CV_32FC(channels), Fill::kAwkward, random);
            const cv::Mat labels = blockLabels(size, CV_32S, 1 + random(5), segments, random);
            const reference::Grouped expected = reference::bySegment(src, labels, segments);
            for (const PoolOp op : {POOL_MAX, POOL_MIN}) {
                typename TypeParam::Array table;
                TypeParam::segmentPool(TypeParam::put(src), TypeParam::put(labels), table, segments, op);
                EXPECT_TRUE(table.isContinuous());
                EXPECT_TRUE(reference::pools(TypeParam::get(table), expected, op)) << channels << " " << segments;
            }
        }
    }
}

// So many pixels that the GPU passes over those which cannot beat what it has found.
TYPED_TEST(SegmentPool, FindsTheExtremesOfCrowdedScatteredSegments)
{
    constexpr int kSegments = 3000;
    cv::RNG random(14);
    for (const int type : {CV_32FC1, CV_32FC3, CV_32FC4, CV_16SC4}) {
        const cv::Size size(1001, CV_MAT_CN(type) == 1 ? 2500 : 1200);
        const cv::Mat labels = uniformMat(size, CV_32S, -2, kSegments + 2, random);
        cv::Mat src = randomMat(size, type, Fill::kOrdinary, random);
        src.row(size.height / 2).setTo(kNaN);
        const reference::Grouped grouped = reference::bySegment(src, labels, kSegments);
        for (const PoolOp op : {POOL_MAX, POOL_MIN}) {
            Guarded<TypeParam> padded({src.channels(), kSegments}, src.depth(), 1);
            TypeParam::segmentPool(TypeParam::put(src), TypeParam::put(labels), padded.roi, kSegments, op);
            EXPECT_TRUE(reference::pools(padded.content(), grouped, op)) << type;
            EXPECT_TRUE(reference::pools(pooled<TypeParam>(src, labels, kSegments, op), grouped, op)) << type;
            const typename TypeParam::Array memory(1, kSegments * src.channels() + 1, src.depth());
            auto unaligned = memory.colRange(1, memory.cols).reshape(1, kSegments);
            TypeParam::segmentPool(TypeParam::put(src), TypeParam::put(labels), unaligned, kSegments, op);
            EXPECT_TRUE(reference::pools(TypeParam::get(unaligned), grouped, op)) << type;
        }
    }
}

TYPED_TEST(SegmentPool, TakesTheMedianOfSegmentsOfEverySize)
{
    cv::RNG random(11);
    std::vector<int> sizes{1023, 1024, 1025, 2048, 2049, 8192, 8193, 70'000};
    for (int size = 0; size < 70; ++size)
        sizes.push_back(size);
    std::vector<int> ids;
    for (size_t segment = 0; segment < sizes.size(); ++segment)
        ids.insert(ids.end(), sizes[segment], static_cast<int>(segment));
    const auto segments = static_cast<int>(sizes.size());
    cv::Mat labels(1, static_cast<int>(ids.size()), CV_32S, ids.data());
    cv::randShuffle(labels, 1, &random);
    for (const int depth : kAllDepths) {
        for (const Fill fill : kAllFills) {
            const cv::Mat src = randomMat(labels.size(), CV_MAKETYPE(depth, 2), fill, random);
            const PoolParams params = randomPoolParams(random);
            EXPECT_TRUE(reference::pools(pooled<TypeParam>(src, labels, segments, POOL_MEDIAN, params),
                                         reference::bySegment(src, labels, segments, params), POOL_MEDIAN))
                << depth;
        }
    }
}

TYPED_TEST(SegmentPool, GivesTheSameBitsByEveryPlanOfTheSameLabels)
{
    cv::RNG random(8);
    // Magnitudes so unequal that even a double sum shows the order of its additions.
    cv::Mat src;
    cv::exp(uniformMat({500, 400}, CV_32FC3, -30, 30, random), src);
    const cv::Mat labels = skewedLabels(src.size(), 300, random);
    PoolParams params;
    params.depth = CV_64F;
    std::vector<cv::Mat> sums;
    for (int round = 0; round < 4; ++round) {
        const auto plan =
            TypeParam::createPoolPlan(TypeParam::put(round % 2 == 0 ? labels : cv::Mat(labels * 0)), 300, params);
        if (round % 2 == 1)
            plan->update(TypeParam::put(labels));
        typename TypeParam::Array table;
        plan->pool(TypeParam::put(src), table, POOL_SUM);
        sums.push_back(TypeParam::get(table));
        EXPECT_TRUE(sameBits(sums.back(), sums[0]));
    }
    EXPECT_TRUE(reference::pools(sums[0], reference::bySegment(src, labels, 300, params), POOL_SUM));
}

TYPED_TEST(SegmentPool, MatchesTheReferenceOnRealSuperpixels)
{
    const cv::Mat src = cv::repeat(decode(shippedPath("coffee.png")), 3, 1);
    const cv::Mat labels = cv::repeat(decode(shippedPath("coffee_slic_labels.png")), 3, 1);
    const reference::Grouped expected = reference::bySegment(src, labels, 589);
    for (const PoolOp op : kAllOps)
        EXPECT_TRUE(reference::pools(pooled<TypeParam>(src, labels, INFER_SEGMENTS, op), expected, op));
}

TYPED_TEST(SegmentPool, SamplesFeaturesOfAnotherResolution)
{
    cv::RNG random(9);
    const cv::Size size(61, 40);
    constexpr int kSegments = 30;
    for (const auto& [maps, channels, low] : {std::tuple{1, 1, cv::Size(7, 5)},
                                              {3, 5, {16, 10}},
                                              {2, 70, {4, 3}},
                                              {2, 8, {1, 1}},
                                              {3, 64, {1, 2}},
                                              {1, 65, {13, 8}},
                                              {2, 66, {100, 3}},
                                              {1, 64, {30, 20}},
                                              {2, 3, size},
                                              {1, 33, size},
                                              {1, 6, {100, 90}}}) {
        const int depth = random(2) == 0 ? CV_16F : CV_32F;
        // Sometimes a view, whose planes have gaps.
        const int gap = static_cast<int>(random(2));
        const cv::Mat parent =
            randomTensor({maps, channels, low.height, low.width + gap}, depth, Fill::kFewValues, random);
        const cv::Mat flat = parent.reshape(1, {1, static_cast<int>(parent.total())});
        for (int i = 0; i < flat.cols / 100; ++i)
            row({i % 4 == 0 ? kInf : kNaN}, depth).copyTo(flat.col(random.uniform(0, flat.cols)));
        const std::vector<cv::Range> view{cv::Range::all(), cv::Range::all(), cv::Range::all(), {0, low.width}};
        const cv::Mat planes = parent(view).clone().reshape(1, {maps * channels, low.area()});
        const cv::Mat labels =
            blockLabels({size.width, maps * size.height}, CV_16U, channels % 2 == 0 ? 9 : 2, kSegments, random);

        for (const FeatureSampling sampling : {SAMPLE_BILINEAR, SAMPLE_NEAREST}) {
            PoolParams params;
            params.sampling = sampling;
            params.depth = CV_32F;
            reference::Grouped expected{{}, depth, params, sampling == SAMPLE_BILINEAR ? 1e-5 : 0};
            for (int map = 0; map < maps; ++map) {
                const cv::Mat image =
                    cv::Mat(planes.rowRange(map * channels, (map + 1) * channels).t()).reshape(channels, low.height);
                expected.append(reference::bySegment(reference::resampled(image, size, sampling),
                                                     labels.rowRange(map * size.height, (map + 1) * size.height),
                                                     kSegments));
            }
            const auto features = TypeParam::putTensor(parent)(view);
            const auto batch = TypeParam::putTensor(labels.reshape(1, {maps, size.height, size.width}));
            const auto plan = TypeParam::createPoolPlan(batch, kSegments, params);
            for (const PoolOp op : kAllOps) {
                if (sampling == SAMPLE_BILINEAR && (op == POOL_ARGMAX || op == POOL_ARGMIN))
                    continue;
                SCOPED_TRACE(testing::Message() << channels << low << " sampling " << sampling);
                typename TypeParam::Tensor table;
                if (maps == 1)
                    TypeParam::segmentPool(features, TypeParam::put(labels), table, kSegments, op, params);
                else
                    TypeParam::segmentPool(features, batch, table, kSegments, op, params);
                const cv::Mat result = TypeParam::getTensor(table);
                EXPECT_EQ(std::vector(result.size.p, result.size.p + result.dims),
                          (std::vector{maps, kSegments, channels}));
                EXPECT_TRUE(reference::pools(result, expected, op));
                plan->pool(features, table, op);
                EXPECT_TRUE(reference::pools(TypeParam::getTensor(table), expected, op));
            }
        }
    }
}

TYPED_TEST(SegmentPool, KeepsTheFeaturesOfLargeMapsApartOverSeveralRounds)
{
    constexpr int kMaps = 3;
    constexpr int kChannels = 64;
    constexpr int kSide = 2000;
    // Each map has its border elsewhere, and its own value in each channel.
    cv::Mat labels = cv::Mat::zeros(kMaps * kSide, kSide, CV_8U);
    cv::Mat_<float> values(kMaps * kChannels, 1);
    std::iota(values.begin(), values.end(), 1.0F);
    std::vector<double> sums;
    for (int map = 0; map < kMaps; ++map) {
        const int border = 501 * (map + 1);
        labels(cv::Rect(border, map * kSide, kSide - border, kSide)) = 1;
        for (const int width : {border, kSide - border})
            for (int c = 0; c < kChannels; ++c)
                sums.push_back(1.0 * width * kSide * values(map * kChannels + c));
    }
    const auto features = TypeParam::putTensor(cv::repeat(values, 1, 100).reshape(1, {kMaps, kChannels, 10, 10}));
    const auto batch = TypeParam::putTensor(labels.reshape(1, {kMaps, kSide, kSide}));
    PoolParams params;
    params.depth = CV_64F;
    typename TypeParam::Tensor tables[2];
    TypeParam::segmentPool(features, batch, tables[0], 2, POOL_SUM, params);
    TypeParam::createPoolPlan(batch, 2, params)->pool(features, tables[1], POOL_SUM);
    for (const auto& table : tables)
        EXPECT_EQ(samplesOf(TypeParam::getTensor(table).reshape(1, {kMaps * 2, kChannels})), sums);
}

TYPED_TEST(SegmentPool, TakesABatchOfImages)
{
    cv::RNG random(10);
    const cv::Mat src = randomMat({50, 3 * 40}, CV_8UC3, Fill::kOrdinary, random);
    const cv::Mat labels = blockLabels(src.size(), CV_32S, 8, 12, random);
    reference::Grouped expected{{}, CV_8U, {}};
    for (int top = 0; top < src.rows; top += 40)
        expected.append(reference::bySegment(src.rowRange(top, top + 40), labels.rowRange(top, top + 40), 12));
    for (const PoolOp op : kAllOps) {
        typename TypeParam::Tensor table;
        TypeParam::segmentPool(TypeParam::putTensor(src.reshape(0, {3, 40, 50})),
                               TypeParam::putTensor(labels.reshape(0, {3, 40, 50})), table, 12, op);
        EXPECT_TRUE(reference::pools(TypeParam::getTensor(table), expected, op));
    }
}

TYPED_TEST(SegmentPool, UnpoolMatchesTheReferenceOnAnRoi)
{
    cv::RNG random(3);
    for (const int depth : kAllDepths) {
        for (const int channels : {1, 3, 40}) {
            const cv::Size size(random.uniform(1, 90), random.uniform(1, 70));
            const cv::Mat table = randomMat({channels, 20}, depth, Fill::kAwkward, random);
            const cv::Mat labels = blockLabels(size, std::array{CV_8U, CV_16U, CV_32S}[random(3)], 3, 20, random);
            Guarded<TypeParam> dst(size, CV_MAKETYPE(depth, channels), 1);
            TypeParam::segmentUnpool(Guarded<TypeParam>(table, 2).roi, Guarded<TypeParam>(labels, 3).roi, dst.roi);
            EXPECT_TRUE(sameValues(dst.content(), reference::segmentUnpool(table, labels))) << depth << " " << channels;
        }
    }
}

TYPED_TEST(SegmentPool, UnpoolPaintsTheEmptyValueWhereNothingBelongs)
{
    PoolParams params;
    params.ignoreLabel = 0;
    params.emptyValue = 9;
    typename TypeParam::Array dst;
    TypeParam::segmentUnpool(TypeParam::put(row({4, 5}, CV_8U).t()), TypeParam::put(row({0, 1, 2, -1}, CV_32S)), dst,
                             params);
    EXPECT_TRUE(sameBits(TypeParam::get(dst), row({9, 5, 9, 9}, CV_8U)));
}

TYPED_TEST(SegmentPool, UnpoolMayOverwriteItsLabels)
{
    cv::RNG random(4);
    const cv::Mat table = randomMat({1, 50}, CV_32S, Fill::kOrdinary, random);
    const cv::Mat labels = blockLabels({300, 200}, CV_32S, 4, 50, random);
    auto image = TypeParam::put(labels);
    TypeParam::segmentUnpool(TypeParam::put(table), image, image);
    EXPECT_TRUE(sameBits(TypeParam::get(image), reference::segmentUnpool(table, labels)));
}

} // namespace
