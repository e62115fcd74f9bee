// Each result is checked against the CPU twin or a peer.

#include <opencv2/core/cuda_stream_accessor.hpp>
#include <opencv2/cudaimgstats.hpp>
#include <opencv2/imgstats.hpp>
#include <opencv2/opencv_modules.hpp>

#ifdef HAVE_OPENCV_CUDAARITHM
#include <opencv2/cudaarithm.hpp>
#endif

#include "gpu_peers.hpp"

namespace perf {
namespace {

using cv::imgstats::POOL_MAX;
using cv::imgstats::POOL_MEAN;
using cv::imgstats::PoolOp;

void minMaxToHost(Contest& contest)
{
    const GpuMat src = randomArray({100'000, 1}, CV_32F);
    cv::Mat_<double> ours(1, 2);
    contest.ours(bytesOf(src), [&] { cv::cuda::nanMinMax(src, &ours(0), &ours(1), stream()); });

    GpuMat ends(1, 2, CV_32F);
    cv::cuda::HostMem pinned(1, 2, CV_32F);
    const Call reduce = cubMinMax(src, ends);
    contest.peer("CUB + copy", [&] {
        reduce();
        ends.download(pinned, stream());
        stream().waitForCompletion();
    });
    contest.verify(ours, cv::Mat_<double>(pinned.createMatHeader()));
#ifdef HAVE_OPENCV_CUDAARITHM
    contest.peer("cuda::minMax", [&] { cv::cuda::minMax(src, &ours(0), &ours(1)); });
#endif
}

void logLuminance(Contest& contest, cv::Size size, int left)
{
    const GpuMat src = randomRoi(size, CV_32FC3, {0, 100}, left);
    GpuMat ours;
    contest.ours(bytesOf(src), [&] { cv::cuda::findLogLuminanceMinMax(src, ours, stream()); });
    cv::Mat_<double> expected(1, 2);
    cv::imgstats::logLuminanceMinMax(download(src), &expected(0), &expected(1));
    contest.verify(download(ours), expected, 1e-5);
    if (src.isContinuous()) {
        GpuMat ends(1, 2, CV_32F);
        contest.peer("CUB", cubLogLuminanceMinMax(src, ends));
        contest.verify(cv::Mat_<double>(download(ends)), expected, 1e-5);
    }
}

void tonemap(Contest& contest, Distribution distribution, int left)
{
    const GpuMat src = randomRoi(k4K, CV_32FC3, distribution, left);
    GpuMat dst = randomRoi(k4K, CV_8UC3, {}, left);
    contest.ours(bytesOf(src) + bytesOf(dst), [&] { cv::cuda::tonemap(src, dst, stream()); });
    cv::Mat expected;
    cv::imgstats::tonemap(download(src), expected);
    contest.verify(download(dst), expected, 3); // a pixel on the edge of a bin may change sides
}

void gridPool(Contest& contest, PoolOp op)
{
    const cv::Size grid(512, 512);
    const GpuMat values = randomArray({1 << 20, 32 * 8}, CV_32F);
    const GpuMat coords = randomArray({values.cols, 8}, CV_32SC2, {0, 512});
    GpuMat ours(values.rows * grid.height, grid.width, CV_32F);
    GpuMat theirs(ours.size(), CV_32F);
    contest.ours(bytesOf(values) + bytesOf(coords) + bytesOf(ours),
                 [&] { cv::cuda::gridPool(values, coords, ours, grid, op, stream()); });
    contest.peer("plain atomics", plainAtomicsGridPool(values, coords, theirs, grid, op == POOL_MEAN));
    contest.verify(download(ours), download(theirs), op == POOL_MEAN ? 2e-6 : 0);
}

void segmentPool(Contest& contest, cv::Size size, int type, PoolOp op, bool oneSegment)
{
    int count = 0;
    GpuMat labels = superpixelLabels(size, count);
    if (oneSegment)
        labels.setTo(0);
    const GpuMat src = randomArray(size, type, {0, 255});
    GpuMat table;
    contest.ours(bytesOf(src) + bytesOf(labels),
                 [&] { cv::cuda::segmentPool(src, labels, table, count, op, stream()); });
    cv::Mat expected;
    cv::imgstats::segmentPool(download(src), download(labels), expected, count, op);
    contest.verify(download(table), expected, op == POOL_MEAN ? 1e-4 : 0);
}

void segmentUnpool(Contest& contest)
{
    int count = 0;
    const GpuMat labels = superpixelLabels(k4K, count);
    const GpuMat table = randomArray({3, count}, CV_32F);
    GpuMat dst(k4K, CV_32FC3);
    contest.ours(bytesOf(labels) + bytesOf(dst), [&] { cv::cuda::segmentUnpool(table, labels, dst, stream()); });
    cv::Mat expected;
    cv::imgstats::segmentUnpool(download(table), download(labels), expected);
    contest.verify(download(dst), expected);
}

void sortByKey(Contest& contest, int count)
{
    const auto array = [&] { return randomArray({count, 1}, CV_32F); };
    const GpuMat keys = array();
    const std::vector<GpuMat> values{array(), array()};
    GpuMat sortedKeys = array();
    std::vector<GpuMat> ours;
    std::vector<GpuMat> theirs{array(), array()};
    contest.ours(6 * bytesOf(keys), [&] { cv::cuda::sortByKey(keys, values, sortedKeys, ours, stream()); });
    contest.peer("CUB + gather", cubSortAndGather(keys, values, sortedKeys, theirs));
    contest.verify(download(ours[1]), download(theirs[1]));
}

void describeDevice()
{
    const GpuMat from = randomArray({1 << 28, 1}, CV_32F);
    const GpuMat to(from.size(), from.type());
    const double seconds = medianSeconds(deviceClock, [&] {
        CV_Assert(cudaMemcpyAsync(to.data, from.data, from.step, cudaMemcpyDeviceToDevice,
                                  cv::cuda::StreamAccessor::getStream(stream())) == cudaSuccess);
    });
    benchmark::AddCustomContext("device",
                                cv::cuda::DeviceInfo().name() + std::string(", compiled for " IMGSTATS_ARCHITECTURES));
    benchmark::AddCustomContext("copy_bytes_per_second", std::to_string(2 * bytesOf(from) / seconds));
}

} // namespace

void addGpuWorkloads()
{
    describeDevice();

    addWorkload("R1/min and max of 100,000 floats, to the host", coldWallClock, minMaxToHost);
    add("R2/log-luminance range, 4K 32FC3", logLuminance, k4K, 0);
    add("R2/log-luminance range, 8K 32FC3", logLuminance, k8K, 0);
    add("R2/log-luminance range, 4K 32FC3, unaligned ROI", logLuminance, k4K, 1);

    add("T1/histogram tonemap, 4K 32FC3 to 8UC3", tonemap, Distribution{0, 100}, 0);
    add("T1/histogram tonemap, constant image", tonemap, Distribution{1, 1}, 0);
    add("T1/histogram tonemap, unaligned ROIs", tonemap, Distribution{0, 100}, 1);

    addMedianWorkloads();
    addMedianSweeps();

    for (const PoolOp op : {POOL_MAX, POOL_MEAN}) {
        const std::string name = op == POOL_MAX ? "max" : "mean";
        add("P1/grid " + name + ", 32x8x2^20 values to 512x512", gridPool, op);
        add("P2/segment " + name + ", 4K 32FC3, 2040 superpixels", segmentPool, k4K, CV_32FC3, op, false);
        add("P2/segment " + name + ", 4K 32FC3, one segment", segmentPool, k4K, CV_32FC3, op, true);
        add("P3/segment " + name + ", 1080p, 64 channels", segmentPool, k1080p, CV_32FC(64), op, false);
    }
    add("P2/unpool, 4K 32FC3, 2040 superpixels", segmentUnpool);

    add("S1/sort by key with two arrays, 100,000", sortByKey, 100'000);
    add("S2/sort by key with two arrays, 1 million", sortByKey, 1'000'000);
    add("S2/sort by key with two arrays, 10 million", sortByKey, 10'000'000);
}

} // namespace perf
