#pragma once

// What the order statistics accept, over frames and along axes alike.

#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "opencv2/imgstats/detail/option_checks.hpp"
#include "opencv2/imgstats/median.hpp"

namespace cv::imgstats::detail {

enum class Statistic : uint8_t { kQuantiles, kMean, kMedianDeviation, kClippedMean };

//! What a call computes.
struct Request {
    Statistic statistic;
    StackParams params;
    std::vector<double> quantiles = {}; // NOLINT(readability-redundant-member-init): lets braces leave it out
    bool intoVector = false;            //!< Whether dst is a vector of arrays, one for each quantile.

    bool isMean() const { return statistic == Statistic::kMean || statistic == Statistic::kClippedMean; }
    size_t resultCount() const { return intoVector ? quantiles.size() : 1; }

    int resultType(int inputType) const
    {
        const int depth = CV_MAT_DEPTH(inputType);
        const int usual = statistic == Statistic::kQuantiles || depth == CV_64F ? depth : CV_32F;
        return CV_MAKETYPE(params.depth < 0 ? usual : params.depth, CV_MAT_CN(inputType));
    }
};

inline Request quantileRequest(double q, const StackParams& params)
{
    return {Statistic::kQuantiles, params, {q}};
}

inline Request quantileRequest(const std::vector<double>& q, const StackParams& params)
{
    return {Statistic::kQuantiles, params, q, true};
}

inline void checkRequest(const Checker& check, const Request& request)
{
    const StackParams& params = request.params;
    check.require(params.minValid >= 1, "params.minValid", "be at least 1", params.minValid);
    checkDepthAndRule(check, params.depth, params.rule);
    if (request.statistic == Statistic::kQuantiles && request.quantiles.empty())
        check.reject({"q"}, "hold at least one quantile", "empty");
    for (const double q : request.quantiles)
        check.require(q >= 0 && q <= 1, "q", "be from 0 to 1", q);
    if (!request.isMean() && !params.frameWeights.empty())
        check.reject({"params.frameWeights"}, "be empty, since only the means are weighted", "not");
    for (const double weight : params.frameWeights)
        check.require(weight >= 0 && std::isfinite(weight), "params.frameWeights", "be finite and at least 0", weight);
    check.require(params.sigmaLow > 0, "params.sigmaLow", "be positive", params.sigmaLow);
    check.require(params.sigmaHigh > 0, "params.sigmaHigh", "be positive", params.sigmaHigh);
    check.require(params.maxIterations >= 1, "params.maxIterations", "be at least 1", params.maxIterations);
    check.require(params.center == CLIP_ABOUT_MEDIAN || params.center == CLIP_ABOUT_MEAN, "params.center",
                  "be a ClipCenter", params.center);
    check.require(params.scale >= CLIP_BY_CORRECTED_MAD && params.scale <= CLIP_BY_STD_DEV, "params.scale",
                  "be a ClipScale", params.scale);
}

inline void checkOutputsExist(const Checker& check, const Request& request, bool index, bool stdDev, bool rejected)
{
    const auto requireExists = [&](bool wanted, bool exists, const char* name, const char* owner) {
        if (wanted && !exists)
            check.reject({name}, std::string("be left out, since only ") + owner + " has it", "asked for");
    };
    requireExists(index, request.quantiles.size() == 1, "outputs.index", "a median or a single quantile");
    requireExists(stdDev, request.isMean(), "outputs.stdDev", "a mean");
    requireExists(rejected, request.statistic == Statistic::kClippedMean, "outputs.rejected", "a clipped mean");
}

inline void checkOutputsExist(const Checker& check, const Request& request, const StackOutputs& outputs)
{
    checkOutputsExist(check, request, outputs.index.needed(), outputs.stdDev.needed(), outputs.rejected.needed());
}

inline void checkFrame(const Checker& check, const Plane& frame, const Request& request)
{
    check.requireNotEmpty(frame);
    check.requireDepth<AllDepths>(frame);
    checkNoData(check, request.params.noData, frame.depth());
}

inline void checkMask(const Checker& check, const Plane& mask, const Plane& frame)
{
    check.require(mask.type == CV_8UC1, mask, "have type CV_8UC1");
    check.requireSizeOf(frame, mask);
}

inline void checkWindow(const Checker& check, int length, const Request& request)
{
    constexpr int kLongestWindow = 65536;
    check.require(length >= 1 && length <= kLongestWindow, "length", "be from 1 to 65536", length);
    checkRequest(check, request);
}

//! `window` is the shape of the frames pushed so far, and empty if there are none.
inline void checkPush(const Checker& check, const Plane& frame, const Plane& mask, const Shape& window,
                      const Request& request, const StackOutputs& outputs)
{
    checkFrame(check, frame, request);
    if (!window.empty())
        check.requireShapeOf({window, nullptr, 0, {"the frames since the last reset"}}, frame);
    if (!mask.empty())
        checkMask(check, mask, frame);
    checkOutputsExist(check, request, outputs);
}

} // namespace cv::imgstats::detail
