// What is timed where there is no GPU: the CPU twin beside OpenCV's nearest function.

#include <opencv2/imgstats.hpp>

#include "contest.hpp"

namespace perf {
namespace {

cv::Mat randomFloats(cv::Size size)
{
    cv::Mat samples(size, CV_32F);
    cv::randu(samples, 0, 1);
    return samples;
}

void minMax(Contest& contest)
{
    const cv::Mat src = randomFloats(k4K);
    cv::Mat_<double> ours(1, 2);
    cv::Mat_<double> theirs(1, 2);
    contest.ours(bytesOf(src), [&] { cv::imgstats::nanMinMax(src, &ours(0), &ours(1)); });
    contest.peer("cv::minMaxLoc", [&] { cv::minMaxLoc(src, &theirs(0), &theirs(1)); });
    contest.verify(ours, theirs);
}

void sortKeys(Contest& contest)
{
    const cv::Mat keys = randomFloats({1'000'000, 1});
    cv::Mat ours;
    cv::Mat theirs;
    contest.ours(2 * bytesOf(keys), [&] { cv::imgstats::sortByKey(keys, cv::noArray(), ours, cv::noArray()); });
    contest.peer("cv::sort", [&] { cv::sort(keys, theirs, cv::SORT_EVERY_ROW); });
    contest.verify(ours, theirs);
}

} // namespace

void addCpuWorkloads()
{
    const cv::Mat from = randomFloats(k8K);
    cv::Mat to;
    const double seconds = medianSeconds(wallClock, [&] { from.copyTo(to); });
    benchmark::AddCustomContext("device", "CPU, " + std::to_string(cv::getNumThreads()) + " threads");
    benchmark::AddCustomContext("copy_bytes_per_second", std::to_string(2 * bytesOf(from) / seconds));

    addWorkload("CPU/min and max, 4K 32F", wallClock, minMax);
    addWorkload("CPU/sort 1 million floats", wallClock, sortKeys);
}

} // namespace perf
