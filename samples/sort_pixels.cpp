#include <vector>

#include <opencv2/imgproc.hpp>

#include "support/device.hpp"
#include "support/files.hpp"

namespace {

constexpr const char* kHelp = R"(Usage: sort_pixels [INPUT...] -o OUTPUT

Sorts an image's pixels from the darkest, at the top left, to the brightest.
With a folder or several inputs, OUTPUT is a folder of TIFF files. With none, a shipped photograph is used.
)";

cv::Mat sortByBrightness(const std::string& path)
{
    const cv::Mat image = sample::readImage(path);
    cv::Mat brightness;
    image.convertTo(brightness, CV_32F);
    if (image.channels() > 1)
        cv::cvtColor(brightness, brightness, cv::COLOR_BGR2GRAY);

    // The image could travel as one array of pixels too. As planes, it shows several arrays following one key.
    std::vector<cv::Mat> planes;
    cv::split(image, planes);
    ON_BEST_DEVICE(sortByKey(brightness, planes, brightness, planes));

    cv::Mat sorted;
    cv::merge(planes, sorted);
    return sorted;
}

} // namespace

int main(int argc, char** argv)
{
    return sample::run(argc, argv, kHelp, [](const sample::Arguments& arguments) {
        sample::convertEach(arguments, sample::shipped("astronaut.png"), ".tif", sortByBrightness);
    });
}
