#include <opencv2/cudaimgstats.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/imgstats.hpp>

#include "gpu_peers.hpp"

namespace perf {
namespace {

using namespace cv::imgstats; // NOLINT(google-build-using-namespace): for the statistics' names

constexpr int kSuperpixelSide = 64;

struct Superpixels {
    explicit Superpixels(cv::Size size)
        : count(cv::divUp(size.width, kSuperpixelSide) * cv::divUp(size.height, kSuperpixelSide)),
          labels(superpixelLabels(size, kSuperpixelSide))
    {}

    int count;
    GpuMat labels;
};

void poolGrid(Contest& contest, PoolOp op, bool planned)
{
    const cv::Size grid(512, 512);
    const GpuMat values = randomArray({1 << 20, 32 * 8}, CV_32F);
    const GpuMat coords = randomArray({values.cols, 8}, CV_32SC2, {0, 512});
    GpuMat ours(values.rows * grid.height, grid.width, CV_32F);
    GpuMat theirs(ours.size(), CV_32F);
    const auto plan = cv::cuda::createPoolPlan(coords, grid, {}, cv::noArray(), stream());
    contest.ours(bytesOf(values) + bytesOf(coords) + bytesOf(ours), [&] {
        planned ? plan->pool(values, ours, op, stream()) : cv::cuda::gridPool(values, coords, ours, grid, op, stream());
    });
    contest.peer("plain atomics", plainAtomicsGridPool(values, coords, theirs, grid, op == POOL_MEAN));
    contest.verify(download(ours), download(theirs), op == POOL_MEAN ? 2e-6 : 0);
}

void poolSegments(Contest& contest, cv::Size size, int type, PoolOp op, bool planned)
{
    const Superpixels by(size);
    const GpuMat src = randomArray(size, type);
    GpuMat table;
    const auto plan = cv::cuda::createPoolPlan(by.labels, by.count, {}, cv::noArray(), stream());
    contest.ours(bytesOf(src) + bytesOf(by.labels), [&] {
        planned ? plan->pool(src, table, op, stream())
                : cv::cuda::segmentPool(src, by.labels, table, by.count, op, stream());
    });
    cv::Mat expected;
    segmentPool(download(src), download(by.labels), expected, by.count, op);
    contest.verify(download(table), expected, op == POOL_MEAN || op == POOL_VARIANCE ? 1e-6 : 0);
}

void poolFeatures(Contest& contest, PoolOp op)
{
    const Superpixels by(k1080p);
    const cv::cuda::GpuMatND::SizeArray sizes{1, 768, 77, 137};
    const GpuMat memory = randomArray({sizes[1] * sizes[2] * sizes[3], 1}, CV_16F);
    const cv::cuda::GpuMatND features(sizes, CV_16F, memory.data);
    cv::cuda::GpuMatND table;
    PoolParams params;
    params.depth = CV_32F;
    contest.ours(bytesOf(memory) + bytesOf(by.labels), [&] {
        cv::cuda::segmentPool(features, by.labels, table, by.count, op, params, GpuMat(), {}, stream());
    });

    constexpr int kChecked = 2;
    cv::Mat expected;
    segmentPool(
        download(memory).reshape(1, sizes)({cv::Range::all(), {0, kChecked}, cv::Range::all(), cv::Range::all()}),
        download(by.labels), expected, by.count, op, params);
    contest.verify(download(GpuMat(by.count, sizes[1], CV_32F, table.getDevicePtr()).colRange(0, kChecked)),
                   expected.reshape(1, {by.count, kChecked}), 1e-6);
}

void unpoolSegments(Contest& contest)
{
    const Superpixels by(k4K);
    const GpuMat table = randomArray({3, by.count}, CV_32F);
    GpuMat dst(k4K, CV_32FC3);
    contest.ours(bytesOf(by.labels) + bytesOf(dst), [&] { cv::cuda::segmentUnpool(table, by.labels, dst, stream()); });
    cv::Mat expected;
    segmentUnpool(download(table), download(by.labels), expected);
    contest.verify(download(dst), expected);
}

void measureSegments(Contest& contest)
{
    const Superpixels by(k4K);
    GpuMat stats;
    GpuMat centroids;
    contest.ours(bytesOf(by.labels), [&] { cv::cuda::segmentStats(by.labels, stats, centroids, by.count, stream()); });
    cv::Mat expected;
    segmentStats(download(by.labels), expected, cv::noArray(), by.count);
    contest.verify(download(stats), expected);
}

void relabelSegments(Contest& contest)
{
    const Superpixels by(k4K);
    GpuMat dst;
    contest.ours(2 * bytesOf(by.labels), [&] { cv::cuda::relabel(by.labels, dst, stream()); });
    cv::Mat expected;
    relabel(download(by.labels), expected);
    contest.verify(download(dst), expected);
}

void findSuperpixels(Contest& contest)
{
    constexpr int kSegments = 2000;
    // Blotches with fine noise on them, which leaves about as many stray pieces as a photograph does.
    cv::Mat image;
    cv::resize(download(randomArray(k1080p / 20, CV_8UC3, {0, 224})), image, k1080p, 0, 0, cv::INTER_CUBIC);
    image += download(randomArray(k1080p, CV_8UC3, {0, 32}));
    const GpuMat src(image);
    GpuMat labels(k1080p, CV_32S);
    contest.ours(bytesOf(src) + bytesOf(labels), [&] { cv::cuda::slic(src, labels, kSegments, stream()); });
    cv::Mat expected;
    slic(image, expected, kSegments);
    contest.verify(download(labels), expected);
}

} // namespace

void addPoolWorkloads()
{
    for (const PoolOp op : {POOL_MAX, POOL_MEAN}) {
        for (const bool planned : {false, true}) {
            const auto name = [&](const char* pattern) {
                return cv::format(pattern, op == POOL_MAX ? "max" : "mean") + (planned ? ", with a plan" : "");
            };
            add(name("P1/grid %s, 32x8x2^20 values to 512x512"), poolGrid, op, planned);
            add(name("P2/segment %s, 4K 32FC3, 2040 superpixels"), poolSegments, k4K, CV_32FC3, op, planned);
            add(name("P3/segment %s, 1080p, 64 channels"), poolSegments, k1080p, CV_32FC(64), op, planned);
        }
    }
    add("P4/SLIC, 1080p, 2000 segments, 10 iterations", findSuperpixels);
    add("P5/segment variance, 4K 32FC3", poolSegments, k4K, CV_32FC3, POOL_VARIANCE, false);
    add("P5/segment median, 4K 32FC3", poolSegments, k4K, CV_32FC3, POOL_MEDIAN, false);
    add("P5/mean of 768x77x137 half features by 1080p labels", poolFeatures, POOL_MEAN);
    add("P5/max of 768x77x137 half features by 1080p labels", poolFeatures, POOL_MAX);
    add("P5/unpool, 4K 32FC3", unpoolSegments);
    add("P5/segmentStats, 4K", measureSegments);
    add("P5/relabel, 4K", relabelSegments);
}

} // namespace perf
