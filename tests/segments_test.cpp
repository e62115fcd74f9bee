#include <climits>
#include <map>

#include <opencv2/imgproc.hpp>

#include "support/data.hpp"
#include "support/pooling.hpp"

namespace {

SUITE_ON_BOTH_BACKENDS(Segments);

struct Superpixels {
    cv::Mat labels;
    int count;
};

template <class Backend>
Superpixels superpixelsOf(const cv::Mat& image, int maxSegments, const SlicParams& params = {})
{
    Guarded<Backend> labels(image.size(), CV_32S, 1);
    typename Backend::Array count;
    Backend::slic(Guarded<Backend>(image, 3).roi, labels.roi, maxSegments, params, count);
    return {labels.content(), Backend::get(count).template at<int>(0)};
}

testing::AssertionResult areConnectedAndDense(const Superpixels& found)
{
    cv::Mat_<float> left = converted(found.labels, CV_32F);
    std::vector<int> pieces(found.count);
    for (int y = 0; y < left.rows; ++y) {
        for (int x = 0; x < left.cols; ++x) {
            if (left(y, x) == -kInf)
                continue;
            ++pieces.at(static_cast<size_t>(left(y, x)));
            cv::floodFill(left, {x, y}, -kInf);
        }
    }
    for (int label = 0; label < found.count; ++label)
        if (pieces[label] != 1)
            return testing::AssertionFailure() << "label " << label << " lies in " << pieces[label] << " pieces";
    return testing::AssertionSuccess();
}

//! The root mean square distance of the samples from their segment's mean.
double colourError(const cv::Mat& image, const cv::Mat& labels, int count)
{
    double squares = 0;
    for (const reference::Group& group : reference::bySegment(image, labels, count).groups) {
        cv::Scalar mean;
        cv::Scalar deviation;
        cv::meanStdDev(group.values, mean, deviation);
        squares += deviation[0] * deviation[0] * static_cast<double>(group.values.size());
    }
    return std::sqrt(squares / static_cast<double>(image.total() * image.channels()));
}

TYPED_TEST(Segments, StatsEqualThoseOfConnectedComponents)
{
    cv::RNG random(1);
    for (const cv::Size size : {cv::Size(1, 90), {2000, 1}, {333, 7}, {500, 301}}) {
        cv::Mat labels;
        cv::Mat expectedStats;
        cv::Mat expectedCentroids;
        const cv::Mat blobs = blockLabels(size, CV_32S, 1 << random(4), 9, random) > 4;
        cv::connectedComponentsWithStats(blobs, labels, expectedStats, expectedCentroids, 4);
        Guarded<TypeParam> stats(expectedStats.size(), CV_32S, 1);
        typename TypeParam::Array centroids;
        TypeParam::segmentStats(Guarded<TypeParam>(labels, 3).roi, stats.roi, centroids, INFER_SEGMENTS);
        EXPECT_TRUE(sameBits(stats.content(), expectedStats)) << size;
        EXPECT_TRUE(sameBits(TypeParam::get(centroids), expectedCentroids)) << size;
    }
}

TYPED_TEST(Segments, StatsLeaveOutWhatIsMaskedOrIgnored)
{
    PoolParams params;
    params.ignoreLabel = 0;
    const auto labels = TypeParam::put(row({0, 1, 1, 1, 9}, CV_8U));
    typename TypeParam::Array stats;
    typename TypeParam::Array centroids;
    TypeParam::segmentStats(labels, stats, centroids, 2, params, TypeParam::put(row({1, 0, 1, 1, 1}, CV_8U)));
    EXPECT_TRUE(sameBits(TypeParam::get(stats), row({0, 0, 0, 0, 0, 2, 0, 2, 1, 2}, CV_32S).reshape(1, 2)));
    EXPECT_TRUE(sameValues(TypeParam::get(centroids), row({kNaN, kNaN, 2.5, 0}, CV_64F).reshape(1, 2)));
    TypeParam::segmentStats(labels, stats, cv::noArray(), 1);
    EXPECT_TRUE(sameBits(TypeParam::get(stats), row({0, 0, 1, 1, 1}, CV_32S)));
}

TYPED_TEST(Segments, RelabelKeepsTheOrderAndMayWorkInPlace)
{
    auto labels = TypeParam::put(row({INT_MAX, 7, -5, 0, 7, INT_MIN}, CV_32S));
    cv::Mat count;
    TypeParam::relabel(labels, labels, count);
    EXPECT_TRUE(sameBits(TypeParam::get(labels), row({2, 1, -1, 0, 1, -1}, CV_32S)));
    EXPECT_TRUE(sameBits(count, row({3}, CV_32S)));
    TypeParam::relabel(TypeParam::put(row({-2}, CV_32S)), labels, count);
    EXPECT_TRUE(sameBits(TypeParam::get(labels), row({-1}, CV_32S)));
    EXPECT_TRUE(sameBits(count, row({0}, CV_32S)));
}

TYPED_TEST(Segments, RelabelMatchesAMapOnAnRoi)
{
    cv::RNG random(2);
    for (const int depth : {CV_8U, CV_16U, CV_32S}) {
        const cv::Mat labels = randomMat({301, 77}, depth, Fill::kAwkward, random);
        std::vector<double> expected = samplesOf(labels);
        std::map<double, int> numbers;
        for (const double label : expected)
            numbers[label] = -1;
        int count = 0;
        for (auto& [label, number] : numbers)
            number = label >= 0 ? count++ : -1;
        for (double& label : expected)
            label = numbers[label];

        Guarded<TypeParam> dst(labels.size(), CV_32S, 1);
        TypeParam::relabel(Guarded<TypeParam>(labels, 2).roi, dst.roi);
        EXPECT_TRUE(sameBits(dst.content(), fromSamples(expected, labels.size(), CV_32S))) << depth;
    }
}

// The shipped labels are ximgproc's.
TYPED_TEST(Segments, SlicFitsThePhotographsAsWellAsOpenCv)
{
    for (const auto& [name, theirCount] : {std::pair<std::string, int>{"astronaut", 662}, {"coffee", 589}}) {
        const cv::Mat image = decode(shippedPath(name + ".png"));
        const Superpixels ours = superpixelsOf<TypeParam>(image, theirCount);
        EXPECT_TRUE(areConnectedAndDense(ours));
        EXPECT_LE(ours.count, theirCount);
        EXPECT_GT(ours.count, 0.9 * theirCount);
        EXPECT_LT(colourError(image, ours.labels, ours.count),
                  1.05 * colourError(image, decode(shippedPath(name + "_slic_labels.png")), theirCount));
        EXPECT_TRUE(sameBits(ours.labels, superpixelsOf<Cpu>(image, theirCount).labels));
    }
}

// Noise shatters the clusters, so that most pieces touch none that is kept.
TYPED_TEST(Segments, SlicConnectsItsSegmentsOnAnyImage)
{
    cv::RNG random(3);
    for (const cv::Size size : {cv::Size(1, 1), {1, 70}, {300, 1}, {17, 190}, {211, 140}}) {
        for (const int type : {CV_8UC3, CV_16UC1, CV_16FC4, CV_32FC3}) {
            const cv::Mat image = randomMat(size, type, kAllFills[random(3)], random);
            const int most = std::array{1, 2, 7, 100, 1'000'000}[random(5)];
            const SlicParams params{std::array{0.1, 10.0, 100.0}[random(3)], random.uniform(1, 5)};
            const Superpixels found = superpixelsOf<TypeParam>(image, most, params);
            EXPECT_LE(found.count, most);
            EXPECT_TRUE(areConnectedAndDense(found)) << size << type << " " << most;
            EXPECT_TRUE(sameBits(found.labels, superpixelsOf<Cpu>(image, most, params).labels));
        }
    }
}

TYPED_TEST(Segments, SlicFollowsAnEdgeAndIgnoresTheDepth)
{
    cv::Mat image(120, 160, CV_8UC3, cv::Scalar(200, 30, 30));
    cv::circle(image, {77, 55}, 41, {20, 220, 90}, cv::FILLED);
    const Superpixels found = superpixelsOf<TypeParam>(image, 48);
    EXPECT_LT(colourError(image, found.labels, found.count), 1e-3);
    EXPECT_TRUE(sameBits(superpixelsOf<TypeParam>(converted(image, CV_16U) * 257, 48).labels, found.labels));
}

} // namespace
