#include "define.hpp"

namespace cv::imgstats::python {
namespace {

using Video = Held<backend::Tonemapper>;

constexpr std::tuple kOptions{Option{"op", &TonemapParams::op},
                              Option{"transfer", &TonemapParams::transfer},
                              Option{"gamma", &TonemapParams::gamma},
                              Option{"depth", &TonemapParams::depth},
                              Option{"exposure", &TonemapParams::exposure},
                              Option{"bias", &TonemapParams::bias},
                              Option{"weights", &TonemapParams::weights}};

Result mapImage(Call& call, const TonemapParams& params, const ArrayLike& src, const ArrayLike& dst,
                const ArrayLike& mask)
{
    const Masked in = Masked::picture(call, src, mask);
    Outputs& result = call.output(dst, Form::shaped(in.shape));
    call.run([&](auto&... stream) { backend::tonemap(in.src, result.one(), params, in.mask, stream...); });
    return result.result();
}

Result meter(Call& call, const TonemapParams& params, const ArrayLike& src, const ArrayLike& dst, const ArrayLike& mask)
{
    const Masked in = Masked::oneOrMany(call, src, mask, Masked::picture);
    Outputs& result = call.output(dst, Form::flat());
    call.run([&](auto&... stream) { backend::meterExposure(in.src, result.one(), params, in.mask, stream...); });
    return result.result();
}

Result mapMetered(Call& call, const TonemapParams& params, const ArrayLike& src, const ArrayLike& metering,
                  const ArrayLike& dst)
{
    const Masked in = Masked::picture(call, src);
    const _InputArray metered = call(call.image(metering, "metering"));
    Outputs& result = call.output(dst, Form::shaped(in.shape));
    call.run([&](auto&... stream) { backend::tonemapMetered(in.src, result.one(), metered, params, stream...); });
    return result.result();
}

Result mapFrame(Call& call, const NoParams& /*params*/, Video& self, const ArrayLike& src, double seconds,
                const ArrayLike& dst, const ArrayLike& mask)
{
    const Masked in = Masked::picture(call, src, mask);
    Outputs& result = call.output(dst, Form::shaped(in.shape));
    self.place = call.place();
    call.run([&](auto&... stream) { self.alone()->process(in.src, result.one(), seconds, in.mask, stream...); });
    return result.result();
}

} // namespace

void defineTonemapping(nb::module_& module)
{
    defineConstants(module, {IMGSTATS_CONSTANT(TONEMAP_FILMIC), IMGSTATS_CONSTANT(TONEMAP_REINHARD),
                             IMGSTATS_CONSTANT(TONEMAP_DRAGO), IMGSTATS_CONSTANT(TONEMAP_LOCAL),
                             IMGSTATS_CONSTANT(TONEMAP_HISTOGRAM), IMGSTATS_CONSTANT(TRANSFER_SRGB),
                             IMGSTATS_CONSTANT(TRANSFER_LINEAR), IMGSTATS_CONSTANT(TRANSFER_GAMMA)});
    const nb::kw_only keywords;
    define(module, "tonemap", "Turns a linear HDR image into a picture, 8-bit sRGB by default.", mapImage, kOptions,
           "src"_a, optional("dst"), keywords, optional("mask"));
    define(module, "meterExposure", "Meters an image, or a list of them as one scene, for tonemapMetered.", meter,
           kOptions, "src"_a, optional("dst"), keywords, optional("mask"));
    define(module, "tonemapMetered", "As tonemap, with the result of meterExposure.", mapMetered, kOptions, "src"_a,
           "metering"_a, optional("dst"));

    nb::class_<Video> video(module, "Tonemapper", "Tonemaps video, with an exposure that follows the scene smoothly.");
    define(video, "process", "As tonemap, `seconds` after the last frame.", mapFrame, kNoOptions, "src"_a, "seconds"_a,
           optional("dst"), keywords, optional("mask"));
    defineReset(video);
    define(
        video, "setParams", "Sets all options for the frames to come. Those not given return to their defaults.",
        [](const TonemapParams& params, Video& self) {
            const nb::gil_scoped_release unlocked;
            self.alone()->setParams(params);
        },
        kOptions);
    define(
        module, "createTonemapper", "The exposure covers 63% of a change every adaptationSeconds.",
        [](const TonemapParams& params, double seconds) { return Video{backend::createTonemapper(params, seconds)}; },
        kOptions, "adaptationSeconds"_a = 0.5);
}

} // namespace cv::imgstats::python
