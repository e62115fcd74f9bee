#include <iostream>

#include "support/device.hpp"
#include "support/files.hpp"

namespace {

constexpr const char* kHelp = R"(Usage: tonemap_hdr [INPUT...] -o OUTPUT

Turns linear HDR images (EXR, Radiance, PFM, float TIFF) into 8-bit sRGB pictures.
With several inputs, OUTPUT is a folder of PNG files. With none, a shipped panorama is used.
)";

cv::Mat toDisplay(const cv::Mat& image)
{
    cv::Mat radiance;
    image.convertTo(radiance, CV_32F);

    double darkest = 0;
    double brightest = 0;
    ON_BEST_DEVICE(logLuminanceMinMax(radiance, &darkest, &brightest));
    std::cout << "log10 luminance from " << darkest << " to " << brightest << '\n';

    cv::Mat picture;
    ON_BEST_DEVICE(tonemap(radiance, picture));
    return picture;
}

} // namespace

int main(int argc, char** argv)
{
    return sample::run(argc, argv, kHelp, [](const sample::Arguments& arguments) {
        sample::convertEach(arguments, sample::shipped("interior.hdr"), ".png", toDisplay);
    });
}
