#include <map>
#include <stdexcept>

#include "support/device.hpp"
#include "support/files.hpp"

namespace {

constexpr const char* kHelp = R"(Usage: tonemap_hdr [INPUT...] -o OUTPUT [OPTION...]

Turns linear HDR images (EXR, Radiance, PFM, float or 16-bit TIFF, 16-bit PNG) into sRGB pictures.
With a folder or several inputs, OUTPUT is a folder of PNG files. With none, a shipped panorama is used.

  --operator NAME   filmic (the default), reinhard, drago, local or histogram
  --bias STOPS      brighter if positive, darker if negative
  --exposure E      multiplies the scene by E instead of metering it
  --gamma G         encodes with this gamma instead of sRGB
  --16-bit          writes 16 bits a sample instead of 8
)";

cv::imgstats::TonemapParams paramsOf(const sample::Arguments& arguments)
{
    const std::map<std::string, cv::imgstats::TonemapOperator> operators{
        {"filmic", cv::imgstats::TONEMAP_FILMIC},
        {"reinhard", cv::imgstats::TONEMAP_REINHARD},
        {"drago", cv::imgstats::TONEMAP_DRAGO},
        {"local", cv::imgstats::TONEMAP_LOCAL},
        {"histogram", cv::imgstats::TONEMAP_HISTOGRAM}};
    cv::imgstats::TonemapParams params;
    if (arguments.has("operator")) {
        const std::string& name = arguments.options.at("operator");
        if (!operators.contains(name))
            throw std::runtime_error("--operator must be filmic, reinhard, drago, local or histogram, but is '" + name +
                                     "'");
        params.op = operators.at(name);
    }
    params.bias = arguments.number("bias", params.bias);
    params.exposure = arguments.number("exposure", params.exposure);
    params.gamma = arguments.number("gamma", params.gamma);
    params.transfer = arguments.has("gamma") ? cv::imgstats::TRANSFER_GAMMA : params.transfer;
    params.depth = arguments.has("16-bit") ? CV_16U : params.depth;
    return params;
}

void tonemapEach(const sample::Arguments& arguments)
{
    const cv::imgstats::TonemapParams params = paramsOf(arguments);
    sample::convertEach(arguments, sample::shipped("interior.hdr"), ".png", [&](const std::string& path) {
        cv::Mat picture;
        ON_BEST_DEVICE(tonemap(sample::readRadiance(path), picture, params));
        return picture;
    });
}

} // namespace

int main(int argc, char** argv)
{
    return sample::run(argc, argv, kHelp, tonemapEach, {"operator=", "bias=", "exposure=", "gamma=", "16-bit"});
}
