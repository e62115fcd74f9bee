#include "gpu_operations.hpp"

#include "tonemapping.hpp"

std::vector<Operation> operations()
{
    namespace cuda = cv::cuda;
    using cv::imgstats::POOL_MAX;
    using cv::imgstats::POOL_MEAN;
    const Input floats{CV_32FC1, 100};
    const Input colours{CV_32FC3, 100};
    const Input labels{CV_32SC1, 40};
    const auto median = [](auto& in, auto& out, auto& stream) { cuda::nanMedian(in, out, stream); };
    return {
        {"findNanMinMax", {floats}, [](auto& in, auto& out, auto& stream) { cuda::findNanMinMax(in[0], out, stream); }},
        {"findLogLuminanceMinMax",
         {colours},
         [](auto& in, auto& out, auto& stream) { cuda::findLogLuminanceMinMax(in[0], out, stream); }},
        {"tonemap", {colours}, [](auto& in, auto& out, auto& stream) { cuda::tonemap(in[0], out, stream); }},
        {"findNanMinMaxOfMany", std::vector(3, colours),
         [](auto& in, auto& out, auto& stream) { cuda::findNanMinMax(in, out, stream); }},
        {"findLogLuminanceMean",
         {colours},
         [](auto& in, auto& out, auto& stream) { cuda::findLogLuminanceMean(in[0], out, stream); }},
        {"logLuminanceHistogram",
         {colours},
         [](auto& in, auto& out, auto& stream) { cuda::logLuminanceHistogram(in[0], out, 50, stream); }},
        {"logLuminancePercentiles",
         {colours},
         [](auto& in, auto& out, auto& stream) { cuda::logLuminancePercentiles(in[0], out, {5, 95}, stream); }},
        {"tonemapLocally",
         {colours},
         [](auto& in, auto& out, auto& stream) {
             cuda::tonemap(in[0], out, paramsFor(cv::imgstats::TONEMAP_LOCAL), cv::noArray(), stream);
         }},
        {"meterExposure",
         {colours, floats},
         [](auto& in, auto& out, auto& stream) {
             cuda::meterExposure(in, out, paramsFor(cv::imgstats::TONEMAP_HISTOGRAM), cv::noArray(), stream);
         }},
        {"tonemapMetered",
         {colours, {CV_32FC1, 6}},
         [](auto& in, auto& out, auto& stream) {
             cuda::tonemapMetered(in[0], out, in[1](cv::Rect(0, 0, 3, 1)), stream);
         }},
        {"TonemapReinhard",
         {colours},
         [](auto& in, auto& out, auto& stream) { cuda::createTonemapReinhard()->process(in[0], out, stream); }},
        {"MergeDebevec", std::vector(3, Input{CV_8UC3, 256}),
         [](auto& in, auto& out, auto& stream) {
             cuda::createMergeDebevec()->process(in, out, std::vector<float>{1, 2, 4}, stream);
         }},
        {"nanMedianOfFew", std::vector(5, floats), median},
        {"nanMedianOfMany", std::vector(260, Input{CV_8UC1, 256}), median},
        {"nanQuantile", std::vector(7, floats),
         [](auto& in, auto& out, auto& stream) { cuda::nanQuantile(in, out, 0.3, stream); }},
        {"nanMedianAxis",
         {floats},
         [](auto& in, auto& out, auto& stream) { cuda::nanMedianAxis(in[0], out, 1, {}, cv::Mat(), {}, stream); }},
        {"nanMedianOfImage",
         {colours},
         [](auto& in, auto& out, auto& stream) {
             cuda::nanMedianAxis(in[0].reshape(1), out, cv::imgstats::Axes::all(), stream);
         }},
        {"nanMean", std::vector(3, floats),
         [](auto& in, auto& out, auto& stream) {
             cv::imgstats::StackParams params;
             params.frameWeights = {1, 2, 3};
             cuda::nanMean(in, out, params, cv::noArray(), cv::noArray(), {}, stream);
         }},
        {"nanMedianAbsDeviation", std::vector(9, floats),
         [](auto& in, auto& out, auto& stream) { cuda::nanMedianAbsDeviation(in, out, stream); }},
        {"sigmaClippedMean", std::vector(40, floats),
         [](auto& in, auto& out, auto& stream) { cuda::sigmaClippedMean(in, out, stream); }},
        {"segmentPool",
         {{CV_8UC3, 256}, labels},
         [](auto& in, auto& out, auto& stream) { cuda::segmentPool(in[0], in[1], out, 40, POOL_MEAN, stream); }},
        {"segmentUnpool",
         {floats, labels},
         [](auto& in, auto& out, auto& stream) { cuda::segmentUnpool(in[0].colRange(0, 3), in[1], out, stream); }},
        {"gridPool",
         {floats, {CV_32SC2, 9}},
         [](auto& in, auto& out, auto& stream) {
             cuda::gridPool(in[0], in[1].rowRange(0, 2), out, {9, 9}, POOL_MAX, stream);
         }},
        {"segmentPoolOfIndices",
         {{CV_8UC3, 2}, labels},
         [](auto& in, auto& out, auto& stream) {
             cuda::segmentPool(in[0], in[1], out, 40, cv::imgstats::POOL_ARGMAX, stream);
         }},
        {"segmentPoolOfMedians",
         {colours, labels},
         [](auto& in, auto& out, auto& stream) {
             cuda::segmentPool(in[0], in[1], out, 40, cv::imgstats::POOL_MEDIAN, stream);
         }},
        {"gridPoolOfMeans",
         {{CV_8UC1, 256}, {CV_32FC2, 2}},
         [](auto& in, auto& out, auto& stream) {
             cuda::gridPool(in[0], in[1].rowRange(0, 2), out, {1, 2}, POOL_MEAN, stream);
         }},
        {"gridUnpool",
         {floats, {CV_32SC2, 32}},
         [](auto& in, auto& out, auto& stream) { cuda::gridUnpool(in[0], in[1].row(0), out, {150, 32}, stream); }},
        {"PoolPlanObject",
         {colours, labels},
         [](auto& in, auto& out, auto& stream) {
             // One for each thread, since an update must not overlap the plan's use.
             thread_local const auto plan = cuda::createPoolPlan(in[1], 40, {}, cv::noArray(), stream);
             plan->update(in[1], stream);
             plan->pool(in[0], out, POOL_MEAN, stream);
         }},
        {"TemporalMedianObject",
         {floats, floats},
         [](auto& in, auto& out, auto& stream) {
             thread_local const auto window = cuda::createTemporalMedian(2);
             thread_local GpuMat earlier;
             window->push(in[0], earlier, stream);
             window->push(in[1], out, stream);
         }},
        {"TonemapperObject",
         {colours},
         [](auto& in, auto& out, auto& stream) {
             thread_local const auto video = cuda::createTonemapper();
             video->reset(stream);
             video->process(in[0], out, 0.04, stream);
         }},
        {"TonemapLinear",
         {colours},
         [](auto& in, auto& out, auto& stream) { cuda::createTonemap()->process(in[0], out, stream); }},
        {"TonemapDrago",
         {colours},
         [](auto& in, auto& out, auto& stream) { cuda::createTonemapDrago()->process(in[0], out, stream); }},
        {"TonemapMantiuk",
         {colours},
         [](auto& in, auto& out, auto& stream) { cuda::createTonemapMantiuk()->process(in[0], out, stream); }},
        {"segmentStats",
         {labels},
         [](auto& in, auto& out, auto& stream) { cuda::segmentStats(in[0], out, cv::noArray(), 40, stream); }},
        {"relabel", {{CV_32SC1, 1e6}}, [](auto& in, auto& out, auto& stream) { cuda::relabel(in[0], out, stream); }},
        {"slic", {{CV_8UC3, 256}}, [](auto& in, auto& out, auto& stream) { cuda::slic(in[0], out, 30, stream); }},
        {"sort",
         {floats},
         [](auto& in, auto& out, auto& stream) { cuda::sort(in[0], out, cv::SORT_EVERY_COLUMN, stream); }},
        {"sortIdx",
         {labels},
         [](auto& in, auto& out, auto& stream) { cuda::sortIdx(in[0], out, cv::SORT_EVERY_ROW, stream); }},
        {"gather",
         {colours, labels},
         [](auto& in, auto& out, auto& stream) {
             cuda::gather(in[0], in[1], out, cv::imgstats::RECORDS_WITHIN_ROWS, stream);
         }},
        {"topK",
         {{CV_32FC(15), 100}},
         [](auto& in, auto& out, auto& stream) { cuda::topK(in[0].reshape(1), cv::noArray(), out, 4, stream); }},
        {"sortByKey",
         {floats},
         [](auto& in, auto& out, auto& stream) { cuda::sortByKey(in[0], cv::noArray(), out, cv::noArray(), stream); }},
    };
}
