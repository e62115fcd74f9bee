#pragma once

// The tonemapping calls: their checks, and the passes that they make.

#include <utility>

#include "opencv2/imgstats/detail/aliasing.hpp"
#include "opencv2/imgstats/detail/local_tone.hpp"
#include "opencv2/imgstats/tonemap.hpp"

namespace cv::imgstats::detail {

//! Checked options.
class ToneSettings {
public:
    ToneSettings(const Checker& check, const TonemapParams& params) : params_(params)
    {
        check.require(params.op >= TONEMAP_FILMIC && params.op <= TONEMAP_HISTOGRAM, "params.op",
                      "be a TonemapOperator", params.op);
        check.require(params.transfer >= TRANSFER_SRGB && params.transfer <= TRANSFER_GAMMA, "params.transfer",
                      "be a TransferFunction", params.transfer);
        check.require(params.gamma >= FLT_MIN && params.gamma <= FLT_MAX, "params.gamma", "be finite and positive",
                      params.gamma);
        check.requireDepth<DisplayDepths>("params.depth", params.depth);
        check.require(params.exposure >= 0 && std::isfinite(params.exposure), "params.exposure",
                      "be finite and positive, or 0 for metering", params.exposure);
        check.require(meters() || !equalises(), "params.exposure", "be 0 for TONEMAP_HISTOGRAM", params.exposure);
        check.require(std::abs(params.bias) <= 64, "params.bias", "be from -64 to 64", params.bias);
        const double total = sum(params.weights)[0];
        for (const float weight : params.weights.val)
            check.require(weight >= 0 && total > 0 && std::isfinite(total), "params.weights",
                          "be finite, not negative and not all 0", weight);
        weights_ = Weights::of(Vec3d(params.weights) / total);
        // An infinite colour times 0 would be NaN, and come out black.
        for (float& weight : weights_.values)
            weight = std::max(weight, FLT_MIN);
    }

    bool meters() const { return params_.exposure == 0; }
    bool equalises() const { return params_.op == TONEMAP_HISTOGRAM; }
    int meteringLength() const { return equalises() ? Equalise::kLength : Exposure::kLength; }

    template <class Call>
    Plane createPicture(Call& call, const Plane& image, OutputArray dst) const
    {
        return call.output(dst, "dst", {image.rows, image.cols, CV_MAKETYPE(params_.depth, image.channels())},
                           Writes::kPixelByPixel);
    }

    template <class Passes>
    void meter(Passes& passes, const Images& images, Readout readout) const
    {
        if (equalises()) {
            const LuminanceBinner binner = measuredBins(passes, images, weights_, Equalise::kBins);
            passes.template inTeams<kMeteringTeam>(
                1, Equalise{binner.measuredStops, passes.tally(images, binner, binner.bins), readout});
        } else {
            passes.template inTeams<kMeteringTeam>(
                1, MeterStops{passes.tally(images, StopBinner{weights_}, kMostBins), readout});
        }
    }

    template <class Passes>
    void draw(Passes& passes, const Plane& image, const Plane& picture, const float* metering) const
    {
        const double middle = kMiddleGrey / (meters() ? 1 : params_.exposure);
        const ExposureSource exposure{meters() ? metering : nullptr, static_cast<float>(std::log2(middle)),
                                      static_cast<float>(params_.bias)};
        const Transfer transfer = params_.transfer == TRANSFER_SRGB
                                      ? Transfer::srgb()
                                      : Transfer::gamma(params_.transfer == TRANSFER_GAMMA ? params_.gamma : 1);
        const auto paint = [&]<class Curve>(Tag<Curve>, const auto& source) {
            passes.paint({image, {}}, picture, TonePainter<Curve>{weights_, transfer, source});
        };
        if (params_.op == TONEMAP_FILMIC)
            paint(Tag<FilmicCurve>{}, exposure);
        else if (params_.op == TONEMAP_REINHARD)
            paint(Tag<ReinhardCurve>{}, exposure);
        else if (params_.op == TONEMAP_DRAGO)
            paint(Tag<DragoCurve>{}, exposure);
        else if (params_.op == TONEMAP_LOCAL)
            paint(Tag<LocalCurve>{}, findLighting(passes, image, weights_, exposure));
        else
            paint(Tag<HistogramCurve>{}, exposure);
    }

private:
    TonemapParams params_;
    Weights weights_{};
};

//! `readout` has no values unless they are kept between calls.
template <class Call, class Passes>
void runTonemap(Call& call, Passes& passes, InputArray src, OutputArray dst, const ToneSettings& settings,
                InputArray mask, Readout readout = {nullptr})
{
    const MaskedPlane masked = takeMasked(call, src, mask);
    checkRadiance(call, masked.image);
    const Plane picture = settings.createPicture(call, masked.image, dst);
    if (settings.meters()) {
        if (readout.values == nullptr)
            readout.values = passes.template allocate<float>(settings.meteringLength());
        settings.meter(passes, {masked}, readout);
    }
    settings.draw(passes, masked.image, picture, readout.values);
    call.finish();
}

inline ToneSettings meteredSettings(const Checker& check, const TonemapParams& params)
{
    check.require(params.exposure == 0, "params.exposure", "be 0 where there is a metering", params.exposure);
    return {check, params};
}

template <class Call, class Passes>
void runMeterExposure(Call& call, Passes& passes, InputArray src, OutputArray metering, const TonemapParams& params,
                      InputArray mask)
{
    const ToneSettings settings = meteredSettings(call, params);
    const Images images = takeAllMasked(call, src, mask);
    for (const MaskedPlane& masked : images)
        checkRadiance(call, masked.image);
    const Plane row = call.output(metering, "metering", {1, settings.meteringLength(), CV_32FC1});
    settings.meter(passes, images, {row.view<float>().data});
    call.finish();
}

template <class Call, class Passes>
void runTonemapMetered(Call& call, Passes& passes, InputArray src, OutputArray dst, InputArray metering,
                       const TonemapParams& params)
{
    const ToneSettings settings = meteredSettings(call, params);
    const Plane image = call.input(src, "src");
    const Plane row = call.input(metering, "metering");
    checkRadiance(call, image);
    call.require(row.type == CV_32FC1 && row.rows == 1 && row.cols == settings.meteringLength(), row,
                 "be what meterExposure gives for this operator");
    settings.draw(passes, image, settings.createPicture(call, image, dst), row.view<const float>().data);
    call.finish();
}

//! A Tonemapper but for its memory, which has kLength floats, all NaN after a reset.
class Adaptation {
public:
    static constexpr int kLength = std::max(Exposure::kLength, Equalise::kLength);

    Adaptation(const TonemapParams& params, double seconds)
        : settings_(Checker("createTonemapper"), params), seconds_(seconds)
    {
        Checker("createTonemapper")
            .require(seconds >= 0 && std::isfinite(seconds), "adaptationSeconds", "be finite and not negative",
                     seconds);
    }

    //! Returns whether the memory still holds an exposure that serves.
    bool setParams(const TonemapParams& params)
    {
        const ToneSettings old = std::exchange(settings_, {Checker("Tonemapper::setParams"), params});
        return old.meters() && old.equalises() == settings_.equalises();
    }

    template <class Call, class Passes>
    void process(Call& call, Passes& passes, InputArray src, OutputArray dst, double seconds, InputArray mask,
                 float* memory) const
    {
        call.require(seconds >= 0, "seconds", "not be negative", seconds);
        const double rate = seconds_ > 0 ? -std::expm1(-seconds / seconds_) : 1;
        runTonemap(call, passes, src, dst, settings_, mask, {memory, static_cast<float>(rate)});
    }

private:
    ToneSettings settings_;
    double seconds_;
};

} // namespace cv::imgstats::detail
