#pragma once

// The formulas of OpenCV's tonemappers. Each stretches the image's samples to 0..1, applies its curve, and stretches
// again.

#include "opencv2/imgstats/detail/aliasing.hpp"
#include "opencv2/imgstats/detail/tone_curves.hpp"

namespace cv::imgstats::detail::drop_in {

//! OpenCV's, which take channel 0 for red.
template <class Colour>
IMGSTATS_HOST_DEVICE float greyOf(const Colour& colour)
{
    return Weights{{0.299F, 0.587F, 0.114F}}.luminanceOf(colour);
}

IMGSTATS_HOST_DEVICE float flooredStops(float grey)
{
    return quickLog2(greater(1e-4F, grey));
}

//! Takes a range to 0..1, or only clips if there is none. In halves, which cannot overflow.
struct Stretch {
    float halfLow;
    float scale;

    IMGSTATS_HOST_DEVICE static Stretch of(Interval<float> range)
    {
        const float halfSpan = 0.5F * range.hi - 0.5F * range.lo;
        return halfSpan > 0 ? Stretch{0.5F * range.lo, 1 / halfSpan} : Stretch{0, 2};
    }

    IMGSTATS_HOST_DEVICE float operator()(float value) const
    {
        return clipToUnit(multiplyAdd(0.5F, value, -halfLow) * scale);
    }
};

//! What the passes find. All but `input` are of the stretched image.
struct Scene {
    Stretch input;
    Stretch result;
    Interval<float> greys;
    float meanStops;
    Colour<3> mean;
};

//! As the ratio of a colour to its grey, raised to a power. The usual power of 1 needs no logarithm.
template <class Colour>
IMGSTATS_HOST_DEVICE Colour recoloured(const Colour& colour, float grey, float saturation, float level)
{
    const float perGrey = quickReciprocal(grey);
    const Colour ratios = colour.changed([&](float value) { return value * perGrey; });
    const Colour raised =
        saturation == 1 ? ratios : ratios.changed([&](float ratio) { return quickPower(ratio, saturation); });
    return raised.changed([&](float ratio) { return grey >= FLT_MIN ? ratio * level : 0; });
}

struct Linear {
    static constexpr bool kNeedsMeans = false;

    IMGSTATS_HOST_DEVICE Linear curveFor(const Scene& /*scene*/) const { return {}; }

    template <class Colour>
    IMGSTATS_HOST_DEVICE Colour operator()(const Colour& colour) const
    {
        return colour;
    }
};

struct Drago {
    static constexpr bool kNeedsMeans = true;

    float saturation;
    float bias;

    struct Curve {
        float saturation;
        float perMean;
        AdaptiveLogarithm logarithm;

        template <class Colour>
        IMGSTATS_HOST_DEVICE Colour operator()(const Colour& colour) const
        {
            // OpenCV divides by the scaled grey instead. That is a constant factor, which the last stretch removes.
            const float grey = greyOf(colour);
            return recoloured(colour, grey, saturation, logarithm(grey * perMean));
        }
    };

    IMGSTATS_HOST_DEVICE Curve curveFor(const Scene& scene) const
    {
        const float perMean = quickExp2(-scene.meanStops);
        return {saturation, perMean, {scene.greys.hi * perMean, bias}};
    }
};

struct Reinhard {
    static constexpr bool kNeedsMeans = true;

    float intensity;
    float light;
    float colour;

    struct Curve {
        float ofColour;
        float ofGrey;
        Colour<3> global;
        float exponent;
        float offset;
        bool adaptsEachColour; //!< Otherwise, as by default, one power serves all channels.

        template <class Colour>
        IMGSTATS_HOST_DEVICE Colour operator()(const Colour& colour) const
        {
            const float fromGrey = ofGrey * greyOf(colour);
            const auto halfFor = [&](float value, int c) {
                const float adapted = multiplyAdd(ofColour, value, fromGrey + global.values[c]);
                return quickExp2(multiplyAdd(exponent, quickLog2(adapted), offset));
            };
            const float first = halfFor(colour.values[0], 0);
            int c = 0;
            const Colour halves =
                adaptsEachColour ? colour.changed([&](float value) { return c++ > 0 ? halfFor(value, c - 1) : first; })
                                 : colour.changed([&](float /*value*/) { return first; });
            c = 0;
            return colour.changed([&](float value) {
                const float half = halves.values[c++];
                return value >= FLT_MIN ? value * quickReciprocal(value + half) : 0;
            });
        }
    };

    IMGSTATS_HOST_DEVICE Curve curveFor(const Scene& scene) const
    {
        const float top = flooredStops(scene.greys.hi);
        const float span = top - flooredStops(scene.greys.lo);
        const float key = span > 0 ? clipToUnit((top - scene.meanStops) * quickReciprocal(span)) : 0;
        const float exponent = multiplyAdd(0.7F, quickPower(key, 1.4F), 0.3F);
        const float meanGrey = greyOf(scene.mean);
        return {light * colour,
                light * (1 - colour),
                scene.mean.changed([&](float mean) { return (1 - light) * between(meanGrey, mean, colour); }),
                exponent,
                -intensity * kLog2E * exponent,
                colour != 0};
    }
};

//! Its mapping of contrast is linear, so the equations that OpenCV solves by conjugate gradients have this closed form.
struct Mantiuk {
    static constexpr bool kNeedsMeans = false;

    float exponent;
    float saturation;

    static Mantiuk of(float scale, float saturation) { return {std::pow(scale, 1 / 0.4185F), saturation}; }

    IMGSTATS_HOST_DEVICE Mantiuk curveFor(const Scene& /*scene*/) const { return *this; }

    template <class Colour>
    IMGSTATS_HOST_DEVICE Colour operator()(const Colour& colour) const
    {
        const float grey = greyOf(colour);
        return recoloured(colour, grey, saturation, quickExp2(exponent * flooredStops(grey)));
    }
};

struct InputSurvey {
    static constexpr int kSums = 0;

    Scene* scene;

    IMGSTATS_HOST_DEVICE InputSurvey prepared() const { return *this; }

    template <class Colour>
    IMGSTATS_HOST_DEVICE void operator()(const Colour& colour, Reading<float, kSums>& reading) const
    {
        if (isFinite(greyOf(colour)))
            reading.range.merge(colour.range());
    }

    IMGSTATS_HOST_DEVICE void conclude(const Reading<double, kSums>& reading) const
    {
        *scene = {Stretch::of(reading.range), Stretch::of({}), {}, 0, {}};
    }
};

struct MeansSurvey {
    static constexpr int kSums = 5;

    Scene* scene;
    Stretch input{};

    IMGSTATS_HOST_DEVICE MeansSurvey prepared() const { return {scene, scene->input}; }

    template <class Colour>
    IMGSTATS_HOST_DEVICE void operator()(const Colour& radiance, Reading<float, kSums>& reading) const
    {
        if (!isFinite(greyOf(radiance)))
            return;
        const Colour colour = radiance.changed(input);
        const float* values = colour.values;
        const float grey = greyOf(colour);
        reading.range.include(grey);
        reading.sums = reading.sums + Sums<float, kSums>{{1, flooredStops(grey), values[0], values[Colour::kSize / 2],
                                                          values[Colour::kSize - 1]}};
    }

    IMGSTATS_HOST_DEVICE void conclude(const Reading<double, kSums>& reading) const
    {
        const auto meanOf = [&](int i) {
            return static_cast<float>(reading.sums.values[i]) / static_cast<float>(reading.sums.values[0]);
        };
        scene->greys = reading.range;
        scene->meanStops = meanOf(1);
        scene->mean = {{meanOf(2), meanOf(3), meanOf(4)}};
    }
};

//! Both the survey of an operator's results and their painter.
template <class Operator>
struct Mapping {
    static constexpr int kSums = 0;

    Operator op;
    Scene* scene;
    Transfer transfer;

    struct Prepared {
        Stretch input;
        Stretch result;
        Transfer transfer;
        decltype(std::declval<Operator>().curveFor({})) curve;

        template <class Colour>
        IMGSTATS_HOST_DEVICE void operator()(const Colour& radiance, Reading<float, kSums>& reading) const
        {
            const Interval<float> range = curve(radiance.changed(input)).range();
            if (isFinite(greyOf(radiance)))
                reading.range.merge(range);
        }

        template <class Colour>
        IMGSTATS_HOST_DEVICE Colour operator()(const Colour& radiance, int /*x*/, int /*y*/) const
        {
            const float grey = greyOf(radiance);
            const float otherwise = grey == kHighest<float> ? 1 : 0;
            return curve(radiance.changed(input)).changed([&](float value) {
                return transfer(isFinite(grey) ? result(value) : otherwise);
            });
        }
    };

    IMGSTATS_HOST_DEVICE Prepared prepared() const
    {
        return {scene->input, scene->result, transfer, op.curveFor(*scene)};
    }

    template <class Stage>
    IMGSTATS_HOST_DEVICE Prepared prepared(Stage /*stage*/) const
    {
        return prepared();
    }

    IMGSTATS_HOST_DEVICE void conclude(const Reading<double, kSums>& reading) const
    {
        scene->result = Stretch::of(reading.range);
    }
};

template <class Call, class Passes, class Operator>
void run(Call& call, Passes& passes, InputArray src, OutputArray dst, const Operator& op, float gamma)
{
    const Images images{{call.input(src, "src"), {}}};
    const Plane& image = images[0].image;
    checkRadiance(call, image);
    const Plane picture =
        call.output(dst, "dst", {image.rows, image.cols, CV_32FC(image.channels())}, Writes::kPixelByPixel);
    const Mapping<Operator> mapping{op, passes.template allocate<Scene>(1), Transfer::gamma(gamma)};
    passes.survey(images, InputSurvey{mapping.scene});
    if constexpr (Operator::kNeedsMeans)
        passes.survey(images, MeansSurvey{mapping.scene});
    if constexpr (!std::is_same_v<Operator, Linear>)
        passes.survey(images, mapping);
    passes.paint(images[0], picture, mapping);
    call.finish();
}

} // namespace cv::imgstats::detail::drop_in
