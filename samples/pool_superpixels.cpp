#include <fstream>
#include <iomanip>
#include <print>
#include <stdexcept>

#include "support/device.hpp"
#include "support/files.hpp"

namespace {

constexpr const char* kHelp = R"(Usage: pool_superpixels [IMAGE [LABELS]] -o OUTPUT [OPTION...]

Cuts IMAGE into superpixels, and paints each in its mean colour. LABELS, a grey integer image of
the same size, gives the segments instead. With no inputs, a shipped photograph is used.

  --segments N      at most this many superpixels (600)
  --compactness C   higher makes them squarer (10)
  --boundaries      draws the segments' borders
  --csv FILE        writes each segment's place, size and colour statistics
)";

using cv::imgstats::INFER_SEGMENTS;

cv::Mat findSuperpixels(cv::Mat image, const sample::Arguments& arguments)
{
    // Stretched, so that a dim 16-bit micrograph or a float image spans the range that slic expects.
    if (image.depth() != CV_8U) {
        double low = 0;
        double high = 0;
        ON_BEST_DEVICE(nanMinMax(image, &low, &high));
        image.convertTo(image, CV_32F, 1 / (high - low), -low / (high - low));
    }
    cv::imgstats::SlicParams params;
    params.compactness = arguments.number("compactness", params.compactness);
    cv::Mat labels;
    ON_BEST_DEVICE(slic(image, labels, cv::saturate_cast<int>(arguments.number("segments", 600)), params));
    return labels;
}

void drawBoundaries(const cv::Mat& labels, cv::Mat& picture)
{
    for (const cv::Point next : {cv::Point(1, 0), cv::Point(0, 1)})
        if (const cv::Rect area(cv::Point(), labels.size() - cv::Size(next)); !area.empty())
            picture(area).setTo(0, labels(area) != labels(area + next));
}

//! `labels` are dense, and `given` are those that the user knows.
void writeStatistics(const std::string& path, const cv::Mat& image, const cv::Mat& labels, const cv::Mat& given)
{
    cv::Mat_<int> boxes;
    cv::Mat_<double> centroids;
    ON_BEST_DEVICE(segmentStats(labels, boxes, centroids, INFER_SEGMENTS));
    cv::imgstats::PoolParams params;
    params.depth = CV_64F;
    cv::Mat_<double> names;
    ON_BEST_DEVICE(segmentPool(given, labels, names, boxes.rows, cv::imgstats::POOL_MAX, params));
    cv::Mat_<double> mean;
    cv::Mat_<double> variance;
    cv::Mat_<double> low;
    cv::Mat_<double> high;
    cv::imgstats::PoolOutputs more;
    more.variance = variance;
    more.min = low;
    more.max = high;
    ON_BEST_DEVICE(segmentPool(image, labels, mean, boxes.rows, cv::imgstats::POOL_MEAN, params, cv::noArray(), more));

    std::ofstream csv(path);
    csv << std::setprecision(10) << "label,left,top,width,height,area,x,y";
    for (int c = 0; c < image.channels(); ++c)
        for (const char* statistic : {"_mean", "_std", "_min", "_max"})
            csv << ',' << (image.channels() == 1 ? "grey" : std::array{"blue", "green", "red", "alpha"}.at(c))
                << statistic;
    for (int k = 0; k < boxes.rows; ++k) {
        csv << '\n' << names(k);
        for (const int number : boxes.row(k))
            csv << ',' << number;
        csv << ',' << centroids(k, 0) << ',' << centroids(k, 1);
        for (int c = 0; c < image.channels(); ++c)
            csv << ',' << mean(k, c) << ',' << std::sqrt(variance(k, c)) << ',' << low(k, c) << ',' << high(k, c);
    }
    if (!(csv << '\n' << std::flush))
        sample::fail(path, "cannot be written");
    std::println("Wrote {}", path);
}

void paintMeanColours(const sample::Arguments& arguments)
{
    const std::vector<std::string>& paths = arguments.inputs;
    if (paths.size() > 2)
        throw std::runtime_error("there are at most two inputs, IMAGE and LABELS");
    if (arguments.has("csv"))
        sample::refuseToOverwrite(paths, arguments.options.at("csv"));
    const cv::Mat image = sample::readImage(paths.empty() ? sample::shipped("coffee.png") : paths[0]);
    const cv::Mat given = paths.size() == 2 ? sample::readImage(paths[1]) : findSuperpixels(image, arguments);
    if (given.size() != image.size())
        sample::fail(paths[1], "its size is not that of '" + paths[0] + "'");

    cv::Mat labels;
    ON_BEST_DEVICE(relabel(given, labels));
    cv::imgstats::PoolParams params;
    params.depth = image.depth();
    cv::Mat colours;
    ON_BEST_DEVICE(segmentPool(image, labels, colours, INFER_SEGMENTS, cv::imgstats::POOL_MEAN, params));
    cv::Mat painted;
    ON_BEST_DEVICE(segmentUnpool(colours, labels, painted));
    if (arguments.has("boundaries"))
        drawBoundaries(labels, painted);

    std::println("Pooled {} segments", colours.rows);
    sample::writeImage(arguments.output, painted);
    if (arguments.has("csv"))
        writeStatistics(arguments.options.at("csv"), image, labels, given);
}

} // namespace

int main(int argc, char** argv)
{
    return sample::run(argc, argv, kHelp, paintMeanColours, {"segments=", "compactness=", "boundaries", "csv="});
}
