#include <iostream>
#include <stdexcept>

#include "support/device.hpp"
#include "support/files.hpp"

namespace {

constexpr const char* kHelp = R"(Usage: pool_superpixels [IMAGE LABELS] -o OUTPUT

Paints each segment of IMAGE in its mean colour. LABELS is a grey integer image of the same size
that holds each pixel's segment number. With no inputs, a shipped photograph is used.
)";

// Far above any real count, and keeps one stray label from asking for gigabytes.
constexpr int kMostSegments = 1 << 26;

int countSegments(const cv::Mat& labels, const std::string& path)
{
    double highest = 0;
    ON_BEST_DEVICE(nanMinMax(labels, nullptr, &highest));
    if (!(highest >= 0 && highest < kMostSegments))
        sample::fail(path,
                     cv::format("its highest label must be from 0 to %d, but is %.0f", kMostSegments - 1, highest));
    return static_cast<int>(highest) + 1;
}

void paintMeanColours(const sample::Arguments& arguments)
{
    std::vector<std::string> paths = arguments.inputs;
    if (paths.empty())
        paths = {sample::shipped("coffee.png"), sample::shipped("coffee_slic_labels.png")};
    if (paths.size() != 2)
        throw std::runtime_error("two inputs are needed, IMAGE and LABELS");
    const cv::Mat image = sample::readImage(paths[0]);
    const cv::Mat labels = sample::readImage(paths[1]);
    const int segments = countSegments(labels, paths[1]);

    cv::Mat colours;
    ON_BEST_DEVICE(segmentPool(image, labels, colours, segments, cv::imgstats::POOL_MEAN));
    colours.convertTo(colours, image.depth());
    cv::Mat painted;
    ON_BEST_DEVICE(segmentUnpool(colours, labels, painted));

    std::cout << "Pooled labels 0 to " << segments - 1 << '\n';
    sample::writeImage(arguments.output, painted);
}

} // namespace

int main(int argc, char** argv)
{
    return sample::run(argc, argv, kHelp, paintMeanColours);
}
