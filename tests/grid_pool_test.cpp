#include <climits>

#include "support/pooling.hpp"

namespace {

SUITE_ON_BOTH_BACKENDS(GridPool);

template <class Backend>
cv::Mat gridded(const cv::Mat& values, const cv::Mat& coords, cv::Size size, PoolOp op, const PoolParams& params = {})
{
    typename Backend::Array dst;
    Backend::gridPool(Backend::put(values), Backend::put(coords), dst, size, op, params);
    return Backend::get(dst);
}

TYPED_TEST(GridPool, ChecksXAndYSeparately)
{
    const cv::Mat coords = row({3, 0, -1, 1, 0, 2, 2, 1, INT_MIN, INT_MIN}, CV_32SC2);
    EXPECT_TRUE(sameValues(gridded<TypeParam>(row({1, 2, 3, 4, 5}), coords, {3, 2}, POOL_MAX),
                           row({kNaN, kNaN, kNaN, kNaN, kNaN, 4}).reshape(1, 2)));
}

TYPED_TEST(GridPool, FloorsCoordinates)
{
    const cv::Mat coords = row({-0.25, 0.75, 0.75, 0.75, kNaN, 0, 0, kInf, 2, 0, 4294967296, 0}, CV_32FC2);
    EXPECT_TRUE(sameValues(gridded<TypeParam>(row({1, 2, 4, 8, 16, 32}), coords, {2, 1}, POOL_SUM), row({2, 0})));
}

TYPED_TEST(GridPool, GivesEmptyCellsForNoPoints)
{
    const reference::Grouped nothing{std::vector<reference::Group>(6), CV_8U, {}};
    for (const PoolOp op : kAllOps) {
        const cv::Mat cells = gridded<TypeParam>(cv::Mat(), cv::Mat(), {3, 2}, op);
        EXPECT_EQ(cells.size(), cv::Size(3, 2));
        EXPECT_TRUE(reference::pools(cells, nothing, op));
    }
    typename TypeParam::Array dst;
    const typename TypeParam::Array none;
    TypeParam::createPoolPlan(none, cv::Size(3, 2))->pool(none, dst, POOL_COUNT);
    EXPECT_TRUE(reference::pools(TypeParam::get(dst), nothing, POOL_COUNT));
    TypeParam::gridUnpool(TypeParam::put(cv::Mat::zeros(2, 3, CV_32F)), none, dst, cv::Size(3, 2));
    EXPECT_TRUE(dst.empty());
}

TYPED_TEST(GridPool, KeepsTheMeanOfACrowdedCellAccurate)
{
    for (const int planes : {1, 8}) {
        const cv::Mat values(planes, 262144, CV_32F, cv::Scalar(0.1));
        EXPECT_TRUE(sameValues(gridded<TypeParam>(values, cv::Mat::zeros(1, values.cols, CV_32SC2), {1, 1}, POOL_MEAN),
                               values.col(0)));
    }
}

TYPED_TEST(GridPool, MatchesTheReferenceForEveryWayToShareCoordinates)
{
    cv::RNG random(5);
    for (const int depth : kAllDepths) {
        for (const auto& [planes, coordRows] :
             {std::pair{1, 1}, {6, 6}, {6, 3}, {8, 1}, {10, 2}, {26, 2}, {32, 1}, {70, 2}}) {
            const cv::Size size(random.uniform(1, 2 << random(5)), random.uniform(1, 30));
            const int points = random.uniform(1, 5000 / (1 + planes / 8));
            const cv::Mat values = randomMat({points, planes}, depth, kAllFills[random(3)], random);
            const int coordType = std::array{CV_32SC2, CV_32FC2, CV_64FC2}[random(3)];
            const cv::Mat coords = uniformMat({points, coordRows}, coordType, -1, 2 << random(5), random);
            const cv::Mat mask = random(3) == 0 ? randomMat(coords.size(), CV_8U, Fill::kFewValues, random) : cv::Mat();
            PoolParams params = randomPoolParams(random);
            if (random(2) == 0) {
                params.origin = {-0.5, 1};
                params.cellSize = {0.3, 2};
            }
            const reference::Grouped expected = reference::byCell(values, coords, size, params, mask);
            SCOPED_TRACE(testing::Message() << depth << " " << planes << " " << coordRows << size << points);

            const Guarded<TypeParam> src(values, 3);
            const Guarded<TypeParam> places(coords, 1);
            AllPooled<TypeParam> all;
            const auto plan = TypeParam::createPoolPlan(places.roi, size, params, TypeParam::put(mask));
            typename TypeParam::Array planned;
            plan->pool(src.roi, planned, POOL_SUM, all.outputs);
            all.expectToMatch(expected);
            for (size_t i = 0; i < std::size(kAllOps); ++i) {
                Guarded<TypeParam> dst({size.width, planes * size.height}, all.arrays[i].type(), 1);
                TypeParam::gridPool(src.roi, places.roi, dst.roi, size, kAllOps[i], params, TypeParam::put(mask));
                EXPECT_TRUE(reference::pools(dst.content(), expected, kAllOps[i]));
                plan->pool(src.roi, planned, kAllOps[i]);
                EXPECT_TRUE(reference::pools(TypeParam::get(planned), expected, kAllOps[i]));
            }
        }
    }
}

TYPED_TEST(GridPool, BroadcastsTheCoordinatesOfATensor)
{
    cv::RNG random(7);
    constexpr int kBatch = 5;
    constexpr int kChannels = 6;
    constexpr int kPoints = 300;
    const cv::Size size(7, 4);
    const cv::Mat parent = randomTensor({kBatch, kChannels + 1, kPoints + 3}, CV_32F, Fill::kAwkward, random);
    const std::vector<cv::Range> view{cv::Range::all(), {1, kChannels + 1}, {2, kPoints + 2}};
    const cv::Mat rows = parent(view).clone().reshape(1, {kBatch * kChannels, kPoints});
    for (const auto& [batch, channels] : {std::pair{1, 1}, {kBatch, 1}, {1, kChannels}, {kBatch, kChannels}}) {
        const cv::Mat coords = uniformMat({kPoints, batch * channels}, CV_32SC2, -1, 8, random);
        cv::Mat broadcast;
        for (int plane = 0; plane < rows.rows; ++plane)
            broadcast.push_back(coords.row(plane / kChannels % batch * channels + plane % kChannels % channels));
        const reference::Grouped expected = reference::byCell(rows, broadcast, size);
        const auto places = TypeParam::putTensor(coords.reshape(2, {batch, channels, kPoints}));

        typename TypeParam::Tensor dst;
        for (const PoolOp op : kAllOps) {
            TypeParam::gridPool(TypeParam::putTensor(parent)(view), places, dst, size, op);
            EXPECT_TRUE(reference::pools(TypeParam::getTensor(dst), expected, op)) << batch << " " << channels;
        }
        const cv::Mat grid = TypeParam::getTensor(dst);
        ASSERT_EQ(std::vector(grid.size.p, grid.size.p + grid.dims),
                  (std::vector{kBatch, kChannels, size.height, size.width}));

        typename TypeParam::Tensor values;
        TypeParam::gridUnpool(dst, places, values, size);
        const cv::Mat painted = TypeParam::getTensor(values).reshape(1, {rows.rows, kPoints});
        const cv::Mat planes = grid.reshape(1, {rows.rows, size.area()});
        for (int plane = 0; plane < rows.rows; ++plane)
            EXPECT_TRUE(sameValues(
                painted.row(plane),
                reference::segmentUnpool(planes.row(plane).t(), reference::cellsOf(broadcast.row(plane), size))));
    }
}

TYPED_TEST(GridPool, TakesACloudInEveryForm)
{
    cv::RNG random(8);
    const cv::Mat cloud = uniformMat({2400, 1}, CV_32FC4, -5, 5, random);
    const cv::Mat mask = randomMat(cloud.size(), CV_8U, Fill::kFewValues, random);
    const cv::Size size(17, 12);
    PoolParams params;
    params.origin = {-4, -3};
    params.cellSize = {0.5, 0.5};
    const cv::Mat cells = reference::cellsOf(cloud, size, params);
    const reference::Grouped expected = reference::bySegment(cloud, cells, size.area(), params, mask);
    for (const cv::Mat& form : {cloud, cloud.reshape(4, 2400), cloud.reshape(4, 40), cloud.reshape(1, 2400)}) {
        const Guarded<TypeParam> points(form, 1);
        const auto marks = TypeParam::put(mask.reshape(1, form.rows));
        typename TypeParam::Array dst;
        for (const PoolOp op : kAllOps) {
            TypeParam::gridPool(points.roi, points.roi, dst, size, op, params, marks);
            EXPECT_EQ(dst.size(), size);
            EXPECT_TRUE(reference::pools(TypeParam::get(dst), expected, op)) << form.size();
        }
        TypeParam::createPoolPlan(points.roi, size, params, marks)->pool(points.roi, dst, POOL_MEAN);
        const cv::Mat means = TypeParam::get(dst);
        EXPECT_TRUE(reference::pools(means, expected, POOL_MEAN));

        Guarded<TypeParam> values(form.size(), form.type(), 2);
        TypeParam::gridUnpool(dst, points.roi, values.roi, size, params);
        EXPECT_TRUE(
            sameValues(values.content().reshape(4, 1), reference::segmentUnpool(means.reshape(1, size.area()), cells)));
    }
}

TYPED_TEST(GridPool, UnpoolsPlanes)
{
    PoolParams params;
    params.emptyValue = -1;
    const cv::Mat planes = row({1, 2, 3, 4, 5, 6, 7, 8}, CV_16S).reshape(1, 4);
    const cv::Mat coords = row({1, 0, 0, 0, 2, 0, 0, 0, 0, 1, 1, 0}, CV_32SC2).reshape(2, 2);
    typename TypeParam::Array values;
    TypeParam::gridUnpool(TypeParam::put(planes), TypeParam::put(coords), values, cv::Size(2, 1), params);
    EXPECT_TRUE(sameBits(TypeParam::get(values), row({2, 1, -1, 3, -1, 4, 6, 5, -1, 7, -1, 8}, CV_16S).reshape(1, 4)));
}

// Large enough that the GPU takes several rounds, for its accumulators or for its interleaved copy.
TYPED_TEST(GridPool, KeepsPlanesApartOverSeveralRounds)
{
    cv::RNG random(6);
    for (const auto& [size, points, maps] :
         {std::tuple{cv::Size(700, 500), 3000, 4}, {{700, 500}, 3000, 20}, {{50, 40}, 1'100'000, 1}}) {
        const cv::Mat values = uniformMat({points, 40}, CV_8U, 1, 256, random);
        const cv::Mat coords = uniformMat({points, maps}, CV_32SC2, 0, size.height, random);
        cv::Mat_<uchar> highest = cv::Mat::zeros(size.height * values.rows, size.width, CV_8U);
        cv::Mat_<int> sums = cv::Mat::zeros(highest.size(), CV_32S);
        for (int plane = 0; plane < values.rows; ++plane) {
            for (int i = 0; i < values.cols; ++i) {
                const cv::Point cell = coords.at<cv::Point>(plane % maps, i) + cv::Point(0, plane * size.height);
                highest(cell) = std::max(highest(cell), values.at<uchar>(plane, i));
                sums(cell) += values.at<uchar>(plane, i);
            }
        }
        PoolParams params;
        params.depth = CV_32S;
        EXPECT_TRUE(sameBits(gridded<TypeParam>(values, coords, size, POOL_MAX), highest));
        EXPECT_TRUE(sameBits(gridded<TypeParam>(values, coords, size, POOL_SUM, params), sums));
    }
}

TYPED_TEST(GridPool, KeepsPlanesApartInAGridLargerThanTheCache)
{
    cv::RNG random(7);
    const cv::Size size(2048, 1024);
    const cv::Mat values = uniformMat({5000, 6}, CV_32F, -1, 1, random);
    const cv::Mat coords = uniformMat({values.cols, 2}, CV_32SC2, 960, size.height, random);
    for (const PoolOp op : {POOL_MAX, POOL_MIN, POOL_SUM}) {
        cv::Mat_<float> expected(size.height * values.rows, size.width, op == POOL_SUM ? 0 : NAN);
        for (int plane = 0; plane < values.rows; ++plane) {
            for (int i = 0; i < values.cols; ++i) {
                float& cell =
                    expected(coords.at<cv::Point>(plane % coords.rows, i) + cv::Point(0, plane * size.height));
                const float value = values.at<float>(plane, i);
                cell =
                    op == POOL_SUM ? cell + value : (op == POOL_MAX ? std::fmax(cell, value) : std::fmin(cell, value));
            }
        }
        EXPECT_TRUE(sameValues(gridded<TypeParam>(values, coords, size, op), expected, op == POOL_SUM ? 2e-6 : 0));
    }
}

} // namespace
