#include <climits>
#include <numeric>

#include "support/backends.hpp"
#include "support/data.hpp"
#include "support/reference.hpp"

namespace {

using cv::imgstats::POOL_MAX;
using cv::imgstats::POOL_MEAN;
using cv::imgstats::PoolOp;

constexpr int kPoolDepths[] = {CV_8U, CV_8S, CV_16U, CV_16S, CV_32S, CV_16F, CV_32F};

SUITE_ON_BOTH_BACKENDS(SegmentPool);
SUITE_ON_BOTH_BACKENDS(GridPool);

template <class Backend>
cv::Mat pooled(const cv::Mat& src, const cv::Mat& labels, int segments, PoolOp op)
{
    typename Backend::Array table;
    Backend::segmentPool(Backend::put(src), Backend::put(labels), table, segments, op);
    return Backend::get(table);
}

template <class Backend>
cv::Mat gridded(const cv::Mat& values, const cv::Mat& coords, cv::Size size, PoolOp op)
{
    typename Backend::Array dst;
    Backend::gridPool(Backend::put(values), Backend::put(coords), dst, size, op);
    return Backend::get(dst);
}

//! Maxima are exact, and means within 2e-6 of the mean magnitude. `poolByReference` takes the values.
template <class Reference>
testing::AssertionResult agrees(const cv::Mat& actual, const cv::Mat& values, PoolOp op,
                                const Reference& poolByReference)
{
    if (op == POOL_MAX)
        return sameValues(actual, poolByReference(values));
    const cv::Mat magnitudes = cv::Mat(cv::abs(converted(values, CV_64F).reshape(1))).reshape(values.channels());
    return sameValues(actual, poolByReference(values), converted(poolByReference(magnitudes), CV_64F) * 2e-6);
}

//! Blocks of `side` pixels with random labels, of which some are out of range.
cv::Mat blockLabels(cv::Size size, int depth, int side, int segments, cv::RNG& random)
{
    const cv::Mat blocks = uniformMat(size, CV_32S, -2, segments + 2, random);
    cv::Mat_<int> labels(size);
    for (int y = 0; y < size.height; ++y)
        for (int x = 0; x < size.width; ++x)
            labels(y, x) = blocks.at<int>(y / side, (x + y / 3) / side % size.width);
    return converted(labels, depth);
}

TYPED_TEST(SegmentPool, TakesTheMaximumOfNegatives)
{
    EXPECT_TRUE(sameValues(pooled<TypeParam>(row({-0.1, -0.2, -0.3}), row({0, 1, 0}, CV_32S), 2, POOL_MAX),
                           row({-0.1, -0.2}).t()));
    EXPECT_TRUE(sameValues(pooled<TypeParam>(row({-1, 2}), row({0, 0}, CV_32S), 1, POOL_MAX), row({2})));
}

TYPED_TEST(SegmentPool, TellsAnEmptySegmentFromTheLowestValue)
{
    const cv::Mat labels = row({0, 2}, CV_32S);
    EXPECT_TRUE(sameValues(pooled<TypeParam>(row({5, -kInf}), labels, 3, POOL_MAX), row({5, kNaN, -kInf}).t()));
    EXPECT_TRUE(sameValues(pooled<TypeParam>(row({INT_MAX, INT_MIN}, CV_32S), labels, 3, POOL_MAX),
                           row({INT_MAX, 0, INT_MIN}, CV_32S).t()));
}

TYPED_TEST(SegmentPool, LeavesOutLabelsWithNoRow)
{
    EXPECT_TRUE(
        sameValues(pooled<TypeParam>(row({1, 2, 4}), row({-100, 0, 9}, CV_32S), 2, POOL_MEAN), row({2, kNaN}).t()));
}

TYPED_TEST(SegmentPool, KeepsMeansAccurate)
{
    const auto meanOf = [](const cv::Mat& src) {
        return pooled<TypeParam>(src, cv::Mat::zeros(src.size(), CV_8U), 1, POOL_MEAN);
    };
    EXPECT_TRUE(sameValues(meanOf(cv::Mat(512, 512, CV_32F, cv::Scalar(0.1))), row({0.1})));
    EXPECT_TRUE(sameValues(meanOf(row({200, 200}, CV_8U)), row({200})));
    EXPECT_TRUE(sameValues(meanOf(cv::repeat(row({1, 3}, CV_16F), 1, 5000)), row({2})));
    EXPECT_TRUE(sameValues(meanOf(row({3e38, 3e38})), row({3e38})));
    EXPECT_TRUE(sameValues(meanOf(row({1e-42, 1e-42})), row({1e-42})));
}

TYPED_TEST(SegmentPool, ReturnsTheInputWhenEachPixelIsASegment)
{
    cv::RNG random(1);
    const cv::Mat src = randomMat({512, 512}, CV_32F, Fill::kAwkward, random);
    cv::Mat_<int> labels(src.size());
    std::iota(labels.begin(), labels.end(), 0);
    for (const PoolOp op : {POOL_MAX, POOL_MEAN})
        EXPECT_TRUE(sameValues(pooled<TypeParam>(src, labels, 512 * 512, op), src.reshape(1, 512 * 512)));
}

TYPED_TEST(SegmentPool, MatchesTheReferenceOnAnRoi)
{
    cv::RNG random(2);
    for (const int depth : kPoolDepths) {
        for (const int channels : {1, 2, 3, 5, 31, 32, 70}) {
            const cv::Size size(random.uniform(1, 90), random.uniform(1, 70));
            const int segments = random.uniform(1, 200);
            const cv::Mat src = randomMat(size, CV_MAKETYPE(depth, channels), kAllFills[random(3)], random);
            const cv::Mat labels =
                blockLabels(size, std::array{CV_8U, CV_16U, CV_32S}[random(3)], 1 << random(6), segments, random);
            for (const PoolOp op : {POOL_MAX, POOL_MEAN}) {
                Guarded<TypeParam> table({channels, segments}, op == POOL_MAX ? depth : CV_32F, 1);
                TypeParam::segmentPool(Guarded<TypeParam>(src, 3).roi, Guarded<TypeParam>(labels, 1).roi, table.roi,
                                       segments, op);
                EXPECT_TRUE(
                    agrees(table.content(), src, op,
                           [&](const cv::Mat& values) { return reference::segmentPool(values, labels, segments, op); }))
                    << size << cv::typeToString(src.type()) << " op " << op;
            }
        }
    }
}

TYPED_TEST(SegmentPool, MatchesTheReferenceOnRealSuperpixels)
{
    const cv::Mat src = cv::repeat(decode(shippedPath("coffee.png")), 3, 1);
    const cv::Mat labels = cv::repeat(decode(shippedPath("coffee_slic_labels.png")), 3, 1);
    for (const PoolOp op : {POOL_MAX, POOL_MEAN})
        EXPECT_TRUE(sameValues(pooled<TypeParam>(src, labels, 589, op), reference::segmentPool(src, labels, 589, op)));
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

TYPED_TEST(SegmentPool, UnpoolMayOverwriteItsLabels)
{
    cv::RNG random(4);
    const cv::Mat table = randomMat({1, 50}, CV_32S, Fill::kOrdinary, random);
    const cv::Mat labels = blockLabels({300, 200}, CV_32S, 4, 50, random);
    auto image = TypeParam::put(labels);
    TypeParam::segmentUnpool(TypeParam::put(table), image, image);
    EXPECT_TRUE(sameBits(TypeParam::get(image), reference::segmentUnpool(table, labels)));
}

TYPED_TEST(GridPool, ChecksXAndYSeparately)
{
    const cv::Mat coords = row({3, 0, -1, 1, 0, 2, 2, 1, INT_MIN, INT_MIN}, CV_32SC2);
    EXPECT_TRUE(sameValues(gridded<TypeParam>(row({1, 2, 3, 4, 5}), coords, {3, 2}, POOL_MAX),
                           row({kNaN, kNaN, kNaN, kNaN, kNaN, 4}).reshape(1, 2)));
}

TYPED_TEST(GridPool, GivesEmptyCellsForNoPoints)
{
    EXPECT_TRUE(sameValues(gridded<TypeParam>(cv::Mat(), cv::Mat(), {3, 2}, POOL_MEAN),
                           cv::Mat(2, 3, CV_32F, cv::Scalar(kNaN))));
}

TYPED_TEST(GridPool, KeepsTheMeanOfACrowdedCellAccurate)
{
    const cv::Mat values(1, 262144, CV_32F, cv::Scalar(0.1));
    EXPECT_TRUE(
        sameValues(gridded<TypeParam>(values, cv::Mat::zeros(values.size(), CV_32SC2), {1, 1}, POOL_MEAN), row({0.1})));
}

TYPED_TEST(GridPool, MatchesTheReferenceForEveryWayToShareCoordinates)
{
    cv::RNG random(5);
    for (const int depth : kPoolDepths) {
        for (const auto& [planes, coordRows] : {std::pair{1, 1}, {6, 6}, {6, 3}, {8, 1}, {18, 2}, {32, 1}, {70, 2}}) {
            const cv::Size size(random.uniform(1, 40), random.uniform(1, 30));
            const int points = random.uniform(1, 5000 / (1 + planes / 8));
            const cv::Mat values = randomMat({points, planes}, depth, kAllFills[random(3)], random);
            const cv::Mat coords = uniformMat({points, coordRows}, CV_32SC2, -1, 32, random);
            for (const PoolOp op : {POOL_MAX, POOL_MEAN}) {
                Guarded<TypeParam> dst({size.width, planes * size.height}, op == POOL_MAX ? depth : CV_32F, 1);
                TypeParam::gridPool(Guarded<TypeParam>(values, 3).roi, Guarded<TypeParam>(coords, 1).roi, dst.roi, size,
                                    op);
                EXPECT_TRUE(agrees(dst.content(), values, op,
                                   [&, size = size](const cv::Mat& samples) {
                                       return reference::gridPool(samples, coords, size, op);
                                   }))
                    << depth << " " << planes << " " << coordRows << " op " << op;
            }
        }
    }
}

// Large enough that the GPU reuses its accumulators for several rounds.
TYPED_TEST(GridPool, KeepsPlanesApartOnALargeGrid)
{
    cv::RNG random(6);
    const cv::Size size(700, 500);
    const cv::Mat values = uniformMat({3000, 40}, CV_8U, 1, 256, random);
    const cv::Mat coords = uniformMat({3000, 4}, CV_32SC2, 0, 500, random);
    cv::Mat expected = cv::Mat::zeros(size.height * values.rows, size.width, CV_8U);
    for (int plane = 0; plane < values.rows; ++plane) {
        for (int i = 0; i < values.cols; ++i) {
            auto& cell = expected.at<uchar>(coords.at<cv::Point>(plane % 4, i) + cv::Point(0, plane * size.height));
            cell = std::max(cell, values.at<uchar>(plane, i));
        }
    }
    EXPECT_TRUE(sameBits(gridded<TypeParam>(values, coords, size, POOL_MAX), expected));
}

} // namespace
