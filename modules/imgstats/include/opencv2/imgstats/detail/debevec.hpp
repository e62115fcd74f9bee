#pragma once

// Merges an exposure bracket: the mean of each exposure's log radiance, weighted by its distance from black and white.

#include <cfloat>

#include "opencv2/imgstats/detail/aliasing.hpp"
#include "opencv2/imgstats/detail/pixels.hpp"

namespace cv::imgstats::detail {

using BracketDepths = Depths<uint8_t, uint16_t, float>;
using BracketChannels = Choices<1, 3>;

//! So many fit a kernel's arguments.
constexpr int kMostExposures = 128;

//! Floats are rounded to 16 bits.
template <class T>
constexpr int kLevels = sizeof(T) == 1 ? 256 : 65536;

template <class T, int kChannels>
class BracketPixel {
public:
    //! `response` has the radiance of each level and channel, or is null for the level itself.
    IMGSTATS_HOST_DEVICE void add(const T* samples, float stopsOfTime, const float* response)
    {
        constexpr float kTop = kLevels<T> - 1;
        // A pixel that is black or white in every exposure still gets their mean.
        constexpr float kLeastWeight = 1e-6F;
        float stops[kChannels];
        float weight = 0;
        bool isValid = true;
        IMGSTATS_UNROLL
        for (int c = 0; c < kChannels; ++c) {
            uint16_t index = 0;
            if constexpr (std::is_integral_v<T>)
                index = samples[c];
            else
                index = quantise<uint16_t>(clipToUnit(samples[c]));
            const float level = toFloat(index);
            isValid = isValid && !isMissing(samples[c]);
            weight += greater(kLeastWeight, lesser(level, kTop - level));
            stops[c] = quickLog2(response != nullptr ? greater(FLT_MIN, response[index * kChannels + c])
                                                     : greater(1.0F, level));
        }
        weight = isValid ? weight : 0;
        weight_ += weight;
        time_ = multiplyAdd(weight, stopsOfTime, time_);
        IMGSTATS_UNROLL
        for (int c = 0; c < kChannels; ++c)
            stops_[c] = multiplyAdd(weight, stops[c], stops_[c]);
    }

    IMGSTATS_HOST_DEVICE void put(float* radiance) const
    {
        IMGSTATS_UNROLL
        for (int c = 0; c < kChannels; ++c)
            radiance[c] = quickExp2((stops_[c] - time_) * quickReciprocal(weight_));
    }

private:
    float stops_[kChannels] = {};
    float time_ = 0;
    float weight_ = 0;
};

struct Bracket {
    std::vector<Plane> exposures;
    std::vector<float> stopsOfTimes;
    Plane response;
    Plane dst;

    //! Calls `visit(Tag<T>{}, std::integral_constant<int, channels>{})`.
    template <class Visit>
    void dispatch(const Visit& visit) const
    {
        BracketDepths::dispatch(exposures[0].depth(), [&](auto depth) {
            BracketChannels::dispatch(dst.channels(), [&](auto channels) { visit(depth, channels); });
        });
    }
};

inline std::vector<float> stopsOfTimes(const Checker& check, InputArray times, size_t count)
{
    if (times.isGpuMat() || isVectorOfArrays(times))
        check.reject({"times"}, "be numbers in host memory", times.isGpuMat() ? "a GpuMat" : "a vector of arrays");
    const Mat given = times.getMat();
    if (given.total() != count || (given.type() != CV_32FC1 && given.type() != CV_64FC1))
        check.reject(planeOf(check, given, {"times"}),
                     format("hold %zu floats or doubles, one for each exposure", count));
    std::vector<float> stops;
    for (const double time : Mat_<double>(given)) {
        check.require(time > 0 && std::isfinite(time), "times", "be finite and positive", time);
        stops.push_back(static_cast<float>(std::log2(time)));
    }
    return stops;
}

template <class Call>
Bracket describeBracket(Call& call, InputArrayOfArrays src, OutputArray dst, InputArray times, InputArray response)
{
    Bracket bracket{call.inputs(src, "src"), {}, call.input(response, "response"), {}};
    const size_t count = bracket.exposures.size();
    call.require(count >= 1 && count <= kMostExposures, "src", "hold from 1 to 128 exposures",
                 static_cast<double>(count));
    const Plane& first = bracket.exposures[0];
    call.requireNotEmpty(first);
    call.template requireDepth<BracketDepths>(first);
    call.template requireChannels<BracketChannels>(first);
    for (const Plane& exposure : bracket.exposures)
        call.requireShapeOf(first, exposure);
    bracket.stopsOfTimes = stopsOfTimes(call, times, count);

    const Plane& curve = bracket.response;
    const int levels = first.depth() == CV_8U ? kLevels<uint8_t> : kLevels<uint16_t>;
    const int type = CV_32FC(first.channels());
    if (!curve.empty() && (curve.type != type || curve.pixels() != levels || !curve.isContinuous()))
        call.reject(curve, format("be empty, or %d elements of %s without gaps", levels, typeToString(type).c_str()));
    if (curve.empty())
        bracket.response = {};
    bracket.dst = call.output(dst, "dst", {first.rows, first.cols, type}, Writes::kPixelByPixel);
    return bracket;
}

} // namespace cv::imgstats::detail
