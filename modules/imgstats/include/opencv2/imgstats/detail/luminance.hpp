#pragma once

// The statistics of log luminance, as passes.

#include <cmath>

#include "opencv2/imgstats/detail/pixels.hpp"
#include "opencv2/imgstats/luminance.hpp"
#include "opencv2/imgstats/median.hpp"

namespace cv::imgstats::detail {

constexpr float kDecadesPerStop = 0.30103F;

//! The value whose logarithm is the log luminance. The floor keeps that of black finite.
IMGSTATS_HOST_DEVICE float aboveFloor(float luminance)
{
    return greater(0.0F, luminance) + 1e-4F;
}

//! Log luminance to the base 2.
IMGSTATS_HOST_DEVICE float stopsOf(float luminance)
{
    return quickLog2(aboveFloor(luminance));
}

//! The logarithm is monotone, so luminance is reduced and only the two ends are converted.
struct RangeSurvey {
    static constexpr int kSums = 0;

    Weights weights;
    double* decades;
    Interval<float>* stops;

    IMGSTATS_HOST_DEVICE RangeSurvey prepared() const { return *this; }

    template <class Colour>
    IMGSTATS_HOST_DEVICE void operator()(const Colour& colour, Reading<float, kSums>& reading) const
    {
        const float luminance = weights.luminanceOf(colour);
        reading.range.include(multiplyAdd(luminance, 0.0F, luminance)); // an infinity times zero is NaN
    }

    IMGSTATS_HOST_DEVICE void conclude(const Reading<double, kSums>& reading) const
    {
        const Interval<float>& range = reading.range;
        if (stops != nullptr)
            *stops = (range.empty() ? range : Interval<float>{stopsOf(range.lo), stopsOf(range.hi)}).orMissing();
        if (decades != nullptr) {
            decades[0] = range.empty() ? missing<double>() : log10f(aboveFloor(range.lo));
            decades[1] = range.empty() ? missing<double>() : log10f(aboveFloor(range.hi));
        }
    }
};

struct MeanSurvey {
    static constexpr int kSums = 2;

    Weights weights;
    double* mean;

    IMGSTATS_HOST_DEVICE MeanSurvey prepared() const { return *this; }

    template <class Colour>
    IMGSTATS_HOST_DEVICE void operator()(const Colour& colour, Reading<float, kSums>& reading) const
    {
        if (const float luminance = weights.luminanceOf(colour); isFinite(luminance))
            reading.sums = reading.sums + Sums<float, kSums>{{stopsOf(luminance), 1}};
    }

    IMGSTATS_HOST_DEVICE void conclude(const Reading<double, kSums>& reading) const
    {
        const auto& [stops, count] = reading.sums.values;
        *mean = count > 0 ? stops / count * kDecadesPerStop : missing<double>();
    }
};

//! Equal steps of log luminance.
class LuminanceBins {
public:
    IMGSTATS_HOST_DEVICE LuminanceBins(Interval<float> stops, int count)
        : origin_(stops.lo), perStop_(stops.hi > stops.lo ? static_cast<float>(count) / (stops.hi - stops.lo) : 0),
          last_(static_cast<float>(count - 1))
    {}

    //! A valid bin for any input.
    IMGSTATS_HOST_DEVICE int of(float luminance) const
    {
        return static_cast<int>(lesser(last_, greater(0.0F, (stopsOf(luminance) - origin_) * perStop_)));
    }

private:
    float origin_;
    float perStop_;
    float last_;
};

struct LuminanceBinner {
    Weights weights;
    int bins;
    const Interval<float>* measuredStops;
    Interval<float> givenStops{};
    Interval<float> kept{0, kHighest<float>}; //!< Of aboveFloor.

    struct Prepared {
        Weights weights;
        LuminanceBins bins;
        Interval<float> kept;

        template <class Colour>
        IMGSTATS_HOST_DEVICE int operator()(const Colour& colour) const
        {
            const float luminance = weights.luminanceOf(colour);
            const bool counts =
                isFinite(luminance) & (aboveFloor(luminance) >= kept.lo) & (aboveFloor(luminance) <= kept.hi);
            return either(counts, bins.of(luminance), -1);
        }
    };

    IMGSTATS_HOST_DEVICE Prepared prepared() const
    {
        return {weights, {measuredStops != nullptr ? *measuredStops : givenStops, bins}, kept};
    }
};

//! Bins over the images' own range.
template <class Passes>
LuminanceBinner measuredBins(Passes& passes, const Images& images, Weights weights, int bins)
{
    auto* stops = passes.template allocate<Interval<float>>(1);
    passes.survey(images, RangeSurvey{weights, nullptr, stops});
    return {weights, bins, stops};
}

struct PublishCounts {
    const Count* counts;
    int bins;
    double* dst;

    template <class Team>
    IMGSTATS_HOST_DEVICE void operator()(const Team& team, int /*index*/) const
    {
        for (int bin = team.rank(); bin < bins; bin += Team::kSize)
            dst[bin] = static_cast<double>(counts[bin]);
    }
};

struct LogLuminancePainter {
    Weights weights;

    template <class Stage>
    IMGSTATS_HOST_DEVICE LogLuminancePainter prepared(Stage /*stage*/) const
    {
        return *this;
    }

    template <class Input>
    IMGSTATS_HOST_DEVICE Colour<1> operator()(const Input& colour, int /*x*/, int /*y*/) const
    {
        const float luminance = weights.luminanceOf(colour);
        return {{isFinite(luminance) ? stopsOf(luminance) * kDecadesPerStop : missing<float>()}};
    }
};

struct LuminanceJob {
    Images images; //!< None for an empty image.
    Weights weights;
};

template <class Call>
LuminanceJob describeLuminance(Call& call, InputArray src, const LuminanceParams& params, InputArray mask)
{
    const MaskedPlane masked = takeMasked(call, src, mask);
    for (const float weight : params.weights.val)
        call.require(std::isfinite(weight), "params.weights", "be finite", weight);
    if (masked.image.empty())
        return {{}, Weights::of(params.weights)};
    checkRadiance(call, masked.image);
    return {{masked}, Weights::of(params.weights)};
}

template <class Call>
double* rowOfDoubles(Call& call, OutputArray dst, const char* name, int length)
{
    return call.output(dst, name, {1, length, CV_64FC1}).template view<double>().data;
}

template <class Call, class Passes>
void runHistogram(Call& call, Passes& passes, InputArray src, OutputArray hist, int bins, const LuminanceParams& params,
                  InputArray mask)
{
    const LuminanceJob job = describeLuminance(call, src, params, mask);
    call.require(bins >= 1 && bins <= kMostBins, "bins", "be from 1 to 8192", bins);
    const double low = params.histogramLow;
    const double high = params.histogramHigh;
    const bool given = !std::isnan(low) || !std::isnan(high);
    call.require(!given || low >= -37, "params.histogramLow", "be at least -37, or NaN with histogramHigh", low);
    call.require(!given || (high >= low && high <= 38), "params.histogramHigh", "be from histogramLow to 38", high);
    double* dst = rowOfDoubles(call, hist, "hist", bins);

    // A range that was measured and rounded must still hold the pixels at its ends.
    constexpr double kTolerance = 1e-5;
    const auto stops = [](double decades) { return static_cast<float>(decades * std::log2(10.0)); };
    const auto linear = [](double decades) { return static_cast<float>(std::pow(10.0, decades)); };
    const LuminanceBinner binner = given ? LuminanceBinner{job.weights,
                                                           bins,
                                                           nullptr,
                                                           {stops(low), stops(high)},
                                                           {linear(low - kTolerance), linear(high + kTolerance)}}
                                         : measuredBins(passes, job.images, job.weights, bins);
    passes.template inTeams<1024>(1, PublishCounts{passes.tally(job.images, binner, bins), bins, dst});
    call.finish();
}

//! `quantiles(plane, results, q, params)` is the module's nanQuantileAxis over all axes, on its Matrix.
template <class Matrix, class Call, class Passes, class Quantiles>
void runPercentiles(Call& call, Passes& passes, InputArray src, OutputArray dst, std::vector<double> percents,
                    const LuminanceParams& params, InputArray mask, const Quantiles& quantiles)
{
    const LuminanceJob job = describeLuminance(call, src, params, mask);
    if (percents.empty())
        call.reject({"percents"}, "hold at least one number", "empty");
    for (double& percent : percents) {
        call.require(percent >= 0 && percent <= 100, "percents", "be from 0 to 100", percent);
        percent /= 100;
    }
    const Plane image = job.images.empty() ? Plane() : job.images[0].image;
    if (image.pixels() > UINT32_MAX)
        call.reject(image, "have fewer than 2^32 pixels");
    double* row = rowOfDoubles(call, dst, "dst", static_cast<int>(percents.size()));
    std::vector<Matrix> results;
    results.reserve(percents.size());
    for (size_t i = 0; i < percents.size(); ++i)
        results.emplace_back(1, 1, CV_64FC1, row + i);

    if (image.empty()) {
        for (size_t i = 0; i < percents.size(); ++i)
            passes.survey({}, MeanSurvey{job.weights, row + i});
    } else {
        const Plane plane = Plane{{image.rows, image.cols, CV_32FC1}, nullptr, 0, {}}.packedAt(
            reinterpret_cast<uint8_t*>(passes.template allocate<float>(image.pixels())));
        passes.paint(job.images[0], plane, LogLuminancePainter{job.weights});
        StackParams inDoubles;
        inDoubles.depth = CV_64F;
        quantiles(Matrix(plane.rows, plane.cols, plane.type, plane.data), results, percents, inDoubles);
    }
    call.finish();
}

} // namespace cv::imgstats::detail
