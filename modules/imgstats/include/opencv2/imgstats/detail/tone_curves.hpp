#pragma once

// What tonemap does to one pixel. A curve is made from a metering and a bias, and takes a brightness to a level on the
// display.

#include "opencv2/imgstats/detail/metering.hpp"

namespace cv::imgstats::detail {

constexpr float kMiddleGrey = 0.18F;

//! A straight line up to the knee, and a power from there.
struct Transfer {
    float knee;
    float slope;
    float exponent;
    float scale;

    static Transfer srgb() { return {0.0031308F, 12.92F, 1 / 2.4F, 1.055F}; }
    static Transfer gamma(double gamma) { return {gamma == 1 ? 1.0F : 0.0F, 1, static_cast<float>(1 / gamma), 1}; }

    IMGSTATS_HOST_DEVICE float operator()(float unit) const
    {
#ifndef __CUDA_ARCH__
        // Vectors work out both sides of the next choice. This one is made outside their loop.
        if (knee == 1)
            return unit;
#endif
        return unit <= knee ? slope * unit : multiplyAdd(scale, quickPowerOfFraction(unit, exponent), 1 - scale);
    }
};

//! The exposure in memory if there is one and it is not NaN, and otherwise a fixed one.
struct ExposureSource {
    const float* metered;
    float fixedMiddle;
    float bias;

    //! `highlights` and `shadows` become distances from the middle, which the bias does not change.
    IMGSTATS_HOST_DEVICE Exposure read() const
    {
        if (metered == nullptr || isMissing(metered[0]))
            return {fixedMiddle - bias, 4, -4};
        return {metered[0] - bias, metered[1] - metered[0], metered[2] - metered[0]};
    }
};

//! In stops above the middle, with room to spare over the highlights.
IMGSTATS_HOST_DEVICE float whiteFor(float highlights)
{
    return greater(3.5F, highlights + 1);
}

//! From stops to a level: a logistic curve through middle grey at 0 and 1 at white.
class Sigmoid {
public:
    IMGSTATS_HOST_DEVICE Sigmoid(float contrast, float white)
        : contrast_(contrast), scale_((1 / kMiddleGrey - 1) * quickReciprocal(1 - quickExp2(-contrast * white)))
    {}

    IMGSTATS_HOST_DEVICE float operator()(float stops) const
    {
        return quickReciprocal(multiplyAdd(scale_, quickExp2(-contrast_ * stops), 1 / kMiddleGrey - scale_));
    }

private:
    float contrast_;
    float scale_;
};

enum class ColourRule : uint8_t {
    kClip, //!< Colours are scaled with luminance, and clipped.
    kFit,  //!< Likewise, but they give up saturation rather than hue to stay on the display.
    kFilm  //!< Likewise, but a strong colour counts as brighter, and highlights fade to white.
};

class FilmicCurve {
public:
    using Source = ExposureSource;
    static constexpr ColourRule kRule = ColourRule::kFilm;

    template <class Stage>
    IMGSTATS_HOST_DEVICE FilmicCurve(const Source& source, Stage /*stage*/) : FilmicCurve(source.read())
    {}

    IMGSTATS_HOST_DEVICE float operator()(float brightness, int /*x*/, int /*y*/) const
    {
        return sigmoid_(quickLog2(brightness) - middle_);
    }

private:
    static constexpr float kDisplayedStops = 9.5F;

    IMGSTATS_HOST_DEVICE explicit FilmicCurve(const Exposure& exposure)
        : middle_(exposure.middle),
          sigmoid_(lesser(1.3F, greater(0.85F, kDisplayedStops * quickReciprocal(greater(1.0F, exposure.highlights -
                                                                                                   exposure.shadows)))),
                   whiteFor(exposure.highlights))
    {}

    float middle_;
    Sigmoid sigmoid_;
};

//! Takes the middle to `grey`, and stops at white.
struct ExposedScale {
    float gain;
    float white;

    IMGSTATS_HOST_DEVICE ExposedScale(const Exposure& exposure, float grey)
        : gain(quickExp2(quickLog2(grey) - exposure.middle)), white(grey * quickExp2(whiteFor(exposure.highlights)))
    {}

    IMGSTATS_HOST_DEVICE float operator()(float luminance) const { return lesser(white, gain * luminance); }
};

class ReinhardCurve {
public:
    using Source = ExposureSource;
    static constexpr ColourRule kRule = ColourRule::kFit;

    template <class Stage>
    IMGSTATS_HOST_DEVICE ReinhardCurve(const Source& source, Stage /*stage*/)
        : scale_(source.read(), kMiddleGrey), burn_(quickReciprocal(scale_.white * scale_.white))
    {}

    IMGSTATS_HOST_DEVICE float operator()(float luminance, int /*x*/, int /*y*/) const
    {
        const float exposed = scale_(luminance);
        return exposed * multiplyAdd(exposed, burn_, 1) * quickReciprocal(1 + exposed);
    }

private:
    ExposedScale scale_;
    float burn_;
};

//! The logarithm of 1 + x, to a base that rises from 2 to 10 as x nears its highest.
class AdaptiveLogarithm {
public:
    IMGSTATS_HOST_DEVICE AdaptiveLogarithm(float highest, float bias)
        : perHighest_(quickReciprocal(highest)), exponent_(-quickLog2(bias))
    {}

    IMGSTATS_HOST_DEVICE float operator()(float x) const
    {
        const float base = multiplyAdd(8, quickPower(x * perHighest_, exponent_), 2);
        return quickLog2OfOnePlus(x) * quickReciprocal(quickLog2(base));
    }

private:
    float perHighest_;
    float exponent_;
};

class DragoCurve {
public:
    using Source = ExposureSource;
    static constexpr ColourRule kRule = ColourRule::kFit;

    //! This curve is darker in the middle than Reinhard's, by about a stop.
    template <class Stage>
    IMGSTATS_HOST_DEVICE DragoCurve(const Source& source, Stage /*stage*/)
        : scale_(source.read(), 2 * kMiddleGrey), logarithm_(scale_.white, 0.85F),
          perWhite_(quickReciprocal(logarithm_(scale_.white)))
    {}

    IMGSTATS_HOST_DEVICE float operator()(float luminance, int /*x*/, int /*y*/) const
    {
        return logarithm_(scale_(luminance)) * perWhite_;
    }

private:
    ExposedScale scale_;
    AdaptiveLogarithm logarithm_;
    float perWhite_;
};

class HistogramCurve {
public:
    using Source = ExposureSource;
    static constexpr ColourRule kRule = ColourRule::kClip;

    template <class Stage>
    IMGSTATS_HOST_DEVICE HistogramCurve(const Source& source, Stage stage)
        : bins_({source.metered[0], source.metered[1]}, Equalise::kBins), gain_(quickExp2(source.bias)),
          levels_(stage(source.metered + 2))
    {}

    IMGSTATS_HOST_DEVICE float operator()(float luminance, int /*x*/, int /*y*/) const
    {
        // With nothing metered, the scene is shown as it is.
        const float level = levels_[bins_.of(luminance)];
        return gain_ * (isMissing(level) ? luminance : level);
    }

private:
    LuminanceBins bins_;
    float gain_;
    const float* levels_;
};

//! Lossy files and wide gamuts have negative colours, whose luminance can be near 0 while the pixel is bright.
template <class Colour>
IMGSTATS_HOST_DEVICE Colour withoutNegatives(const Colour& colour)
{
    return colour.changed([](float value) { return greater(0.0F, value); });
}

//! What a curve of ColourRule::kFilm takes.
template <class Colour>
IMGSTATS_HOST_DEVICE float filmBrightnessOf(const Colour& colour, const Weights& weights)
{
    return multiplyAdd(0.5F, weights.luminanceOf(colour), 0.5F * colour.range().hi);
}

template <class Curve>
struct ToneBrush {
    Weights weights;
    Transfer transfer;
    Curve curve;

    template <class Colour>
    IMGSTATS_HOST_DEVICE Colour operator()(const Colour& radiance, int x, int y) const
    {
        constexpr ColourRule kRule = Curve::kRule;
        const float luminance = weights.luminanceOf(radiance);
        const Colour colour = kRule == ColourRule::kClip ? radiance : withoutNegatives(radiance);
        const float brightness =
            kRule == ColourRule::kFilm ? filmBrightnessOf(colour, weights) : weights.luminanceOf(colour);
        const float level = clipToUnit(curve(brightness, x, y));

        float gain = level * quickReciprocal(brightness);
        if (kRule == ColourRule::kFilm)
            gain *= multiplyAdd(-0.5F * level * level, level * level, 1);
        if (kRule != ColourRule::kClip)
            gain = lesser(gain, (1 - level) * quickReciprocal(greater(0.0F, colour.range().hi - brightness)));

        const bool isOrdinary = isFinite(luminance) && brightness >= FLT_MIN;
        const float otherwise = luminance == kHighest<float> ? 1 : 0;
        const float atBlack = multiplyAdd(-brightness, gain, level);
        return colour.changed([&](float value) {
            const float shown = Colour::kSize == 1 ? level : clipToUnit(multiplyAdd(value, gain, atBlack));
            return transfer(isOrdinary ? shown : otherwise);
        });
    }
};

template <class Curve>
struct TonePainter {
    Weights weights;
    Transfer transfer;
    Curve::Source source;

    template <class Stage>
    IMGSTATS_HOST_DEVICE ToneBrush<Curve> prepared(Stage stage) const
    {
        return {weights, transfer, Curve(source, stage)};
    }
};

} // namespace cv::imgstats::detail
