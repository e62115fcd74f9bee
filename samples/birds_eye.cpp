#include <stdexcept>

#include <opencv2/imgproc.hpp>

#include "support/clouds.hpp"
#include "support/device.hpp"
#include "support/files.hpp"

namespace {

constexpr const char* kHelp = R"(Usage: birds_eye [CLOUD] -o OUTPUT [OPTION...]

Draws the height of the highest point in each cell of a grid round the origin, with y upwards.
CLOUD is a .pcd file, or a KITTI .bin file. With none, some made-up hills are used.
A .tif OUTPUT holds the heights themselves, and NaN where no point fell.

  --reach R   the distance from the origin to each side (25)
  --cell C    the side of a cell (0.1)
)";

cv::Mat hills()
{
    cv::Mat_<cv::Vec3f> points(1, 1'000'000);
    cv::randn(points, cv::Scalar::all(0), cv::Scalar::all(9));
    for (cv::Vec3f& point : points)
        point[2] = std::sin(point[0] / 3) * std::cos(point[1] / 4);
    return points;
}

cv::Mat coloured(const cv::Mat& heights)
{
    // Quantiles, so that a few stray returns do not flatten the rest.
    std::vector<cv::Mat_<float>> ends;
    ON_BEST_DEVICE(nanQuantileAxis(heights, ends, cv::imgstats::Axes::all(), std::vector{0.01, 0.99}));
    cv::Mat picture;
    heights.convertTo(picture, CV_8U, 255 / (ends[1](0) - ends[0](0)), 255 * ends[0](0) / (ends[0](0) - ends[1](0)));
    cv::applyColorMap(picture, picture, cv::COLORMAP_TURBO);
    return picture.setTo(0, ~(heights >= -HUGE_VAL));
}

void drawHeights(const sample::Arguments& arguments)
{
    constexpr int kMostCellsPerSide = 16384;
    const double reach = arguments.number("reach", 25);
    const double cell = arguments.number("cell", 0.1);
    const double side = std::round(2 * reach / cell);
    if (!(side >= 1 && side <= kMostCellsPerSide))
        throw std::runtime_error("--reach and --cell must give from 1 to 16384 cells a side");
    if (arguments.inputs.size() > 1)
        throw std::runtime_error("there is at most one input, CLOUD");
    const cv::Mat cloud = arguments.inputs.empty() ? hills() : sample::readCloud(arguments.inputs[0]);

    cv::imgstats::PoolParams params;
    params.origin = {-reach, -reach};
    params.cellSize = {cell, cell};
    cv::Mat highest;
    ON_BEST_DEVICE(gridPool(cloud, cloud, highest, cv::Size(cv::Size2d(side, side)), cv::imgstats::POOL_MAX, params));

    cv::Mat heights;
    cv::extractChannel(highest, heights, 2);
    cv::flip(heights, heights, 0);
    const bool keepsNumbers = sample::extensionOf(arguments.output).starts_with(".tif");
    sample::writeImage(arguments.output, keepsNumbers ? heights : coloured(heights));
}

} // namespace

int main(int argc, char** argv)
{
    return sample::run(argc, argv, kHelp, drawHeights, {"reach=", "cell="});
}
