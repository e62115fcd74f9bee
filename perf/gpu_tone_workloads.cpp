#include <opencv2/cudaimgstats.hpp>
#include <opencv2/imgstats.hpp>

#include "gpu_bench.hpp"

namespace perf {
namespace {

using namespace cv::imgstats; // NOLINT(google-build-using-namespace): for the operators' names

//! Crowded towards black, as radiance is.
const Distribution kRadiance{0, 100, 0, 0, false, 4};

//! A pixel on the edge of a bin of the histogram operator may change sides.
double toleranceFor(TonemapOperator op)
{
    return op == TONEMAP_HISTOGRAM ? 4 : 1;
}

void tonemapOnce(Contest& contest, TonemapOperator op, cv::Size size, int type)
{
    TonemapParams params;
    params.op = op;
    const GpuMat src = randomArray(size, type, kRadiance);
    GpuMat dst(size, CV_8UC(src.channels()));
    contest.ours(bytesOf(src) + bytesOf(dst), [&] { cv::cuda::tonemap(src, dst, params, cv::noArray(), stream()); });
    cv::Mat expected;
    tonemap(download(src), expected, params);
    contest.verify(download(dst), expected, toleranceFor(op));
}

template <class OnGpu>
void addDropIn(const std::string& name, const OnGpu& onGpu, const cv::Ptr<cv::Tonemap>& onCpu)
{
    add("T2/drop-in " + name + ", 4K 32FC3", [=](Contest& contest) {
        const GpuMat src = randomArray(k4K, CV_32FC3, {0, 100});
        GpuMat dst;
        contest.ours(2 * bytesOf(src), [&] { onGpu->process(src, dst, stream()); });
        cv::Mat expected;
        onCpu->process(download(src), expected);
        contest.verify(download(dst), expected, 1e-4);
    });
}

void mergeBracket(Contest& contest, int count, int type, bool hasResponse)
{
    const int levels = CV_MAT_DEPTH(type) == CV_8U ? 256 : 65536;
    const GpuMat response = hasResponse ? randomArray({levels, 1}, CV_32FC3, {0.5, 1}) : GpuMat();
    std::vector<GpuMat> bracket;
    std::vector<cv::Mat> onHost;
    std::vector<float> times;
    for (int i = 0; i < count; ++i) {
        bracket.push_back(randomArray(k4K, type, {0, static_cast<float>(levels)}));
        onHost.push_back(download(bracket.back()));
        times.push_back(static_cast<float>((hasResponse ? 1 : levels) << i));
    }
    const auto merge = cv::cuda::createMergeDebevec();
    GpuMat dst(k4K, CV_32FC3);
    contest.ours(count * bytesOf(bracket[0]) + bytesOf(dst),
                 [&] { merge->process(bracket, dst, times, response, stream()); });
    cv::Mat expected;
    cv::imgstats::createMergeDebevec()->process(onHost, expected, times, hasResponse ? download(response) : cv::Mat());
    contest.verify(download(dst), expected, 1e-5);
}

//! Both calls take (src, dst), and give dst this depth. They are compared on a corner only.
template <class OnGpu, class OnCpu>
void sweepSize(Contest& contest, cv::Size size, int depth, OnGpu onGpu, OnCpu onCpu, double tolerance)
{
    const GpuMat memory(size + cv::Size(4, 1), CV_32FC3);
    const GpuMat pictures(memory.size(), CV_MAKETYPE(depth, 3));
    const auto time = [&](const char* name, cv::Size area, int from, int to) {
        GpuMat dst = pictures({{to, 0}, area});
        contest.variant(name, [&] { onGpu(memory({{from, 0}, area}), dst); });
    };
    for (const auto& [name, distribution] : {std::pair<const char*, Distribution>{"random", kRadiance},
                                             {"constant", {1, 1}},
                                             {"few values", {0, 1, 0, 2}},
                                             {"sorted", {0, 1, 0, 0, true}},
                                             {"narrow", {1, 1.00003F}},
                                             {"NaN", {0, 1, 0.5F}}}) {
        fillRandomly(memory, distribution);
        time(name, size, 0, 0);
    }
    fillRandomly(memory, kRadiance);
    time("unaligned input", size, 1, 0);
    time("unaligned ROIs", size, 1, 3);
    time("odd size", size + cv::Size(1, 1), 0, 0);

    const GpuMat corner = memory({0, 0, 64, 64});
    GpuMat ours;
    cv::Mat expected;
    onGpu(corner, ours);
    onCpu(download(corner), expected);
    contest.verify(download(ours), expected, tolerance);
}

} // namespace

void addToneWorkloads()
{
    add("T1/default tonemap, 4K 32FC3 to 8UC3", tonemapOnce, TONEMAP_FILMIC, k4K, CV_32FC3);
    add("T1/histogram tonemap, 4K 32FC3 to 8UC3", tonemapOnce, TONEMAP_HISTOGRAM, k4K, CV_32FC3);
    add("T3/Reinhard tonemap, 4K 32FC3 to 8UC3", tonemapOnce, TONEMAP_REINHARD, k4K, CV_32FC3);
    add("T3/Drago tonemap, 4K 32FC3 to 8UC3", tonemapOnce, TONEMAP_DRAGO, k4K, CV_32FC3);
    add("T3/local tonemap, 4K 32FC3 to 8UC3", tonemapOnce, TONEMAP_LOCAL, k4K, CV_32FC3);
    add("T3/default tonemap, 4K 16FC4 to 8UC4", tonemapOnce, TONEMAP_FILMIC, k4K, CV_16FC4);
    add("T3/default tonemap, VGA 32FC3 to 8UC3", tonemapOnce, TONEMAP_FILMIC, cv::Size(640, 480), CV_32FC3);
    addDropIn("Reinhard", cv::cuda::createTonemapReinhard(2.2F), cv::imgstats::createTonemapReinhard(2.2F));
    addDropIn("Drago", cv::cuda::createTonemapDrago(2.2F), cv::imgstats::createTonemapDrago(2.2F));
    addDropIn("Mantiuk", cv::cuda::createTonemapMantiuk(2.2F), cv::imgstats::createTonemapMantiuk(2.2F));
    add("T4/merge of 3 exposures, 4K 8UC3", mergeBracket, 3, CV_8UC3, false);
    add("T4/merge of 3 exposures, 4K 8UC3, with a response", mergeBracket, 3, CV_8UC3, true);
    add("T4/merge of 7 exposures, 4K 8UC3", mergeBracket, 7, CV_8UC3, false);
    add("T4/merge of 3 exposures, 4K 16UC3", mergeBracket, 3, CV_16UC3, false);
}

void addToneSweeps()
{
    for (const cv::Size size : {cv::Size(64, 64), {256, 256}, {640, 480}, k1080p, k4K, k8K, k8K * 2}) {
        const auto name = [&](const char* what) {
            return cv::format("Sweep/tone %s, %dx%d", what, size.width, size.height);
        };
        for (const auto& [op, what] :
             {std::pair{TONEMAP_FILMIC, "default"}, {TONEMAP_LOCAL, "local"}, {TONEMAP_HISTOGRAM, "histogram"}}) {
            TonemapParams params;
            params.op = op;
            add(name(what), [=](Contest& contest) {
                sweepSize(
                    contest, size, CV_8U,
                    [&](const GpuMat& src, GpuMat& dst) {
                        cv::cuda::tonemap(src, dst, params, cv::noArray(), stream());
                    },
                    [&](const cv::Mat& src, cv::Mat& dst) { tonemap(src, dst, params); }, toleranceFor(params.op));
            });
        }
        add(name("drop-in Reinhard"), [=](Contest& contest) {
            const auto onGpu = cv::cuda::createTonemapReinhard(2.2F);
            sweepSize(
                contest, size, CV_32F, [&](const GpuMat& src, GpuMat& dst) { onGpu->process(src, dst, stream()); },
                [](const cv::Mat& src, cv::Mat& dst) { cv::imgstats::createTonemapReinhard(2.2F)->process(src, dst); },
                1e-4);
        });
    }
}

} // namespace perf
