#include <opencv2/imgproc.hpp>
#include <opencv2/photo.hpp>

#include "support/device.hpp"
#include "support/files.hpp"

namespace {

constexpr const char* kHelp = R"(Usage: compare_tonemaps [INPUT...] -o OUTPUT

Draws a contact sheet with a column for each HDR image: the operators of imgstats with their defaults,
and below them OpenCV's with a gamma of 2.2. With no inputs, the shipped panoramas are used.
)";

cv::Mat captioned(const cv::Mat& picture, const std::string& caption)
{
    const cv::Size tile(400, 200);
    cv::Mat small;
    cv::resize(picture, small, tile, 0, 0, cv::INTER_AREA);
    cv::copyMakeBorder(small, small, 22, 0, 1, 1, cv::BORDER_CONSTANT, cv::Scalar::all(255));
    cv::putText(small, caption, {4, 16}, cv::FONT_HERSHEY_SIMPLEX, 0.5, cv::Scalar::all(0), 1, cv::LINE_AA);
    return small;
}

cv::Mat columnFor(const std::string& path)
{
    cv::Mat radiance;
    sample::readRadiance(path).convertTo(radiance, CV_32F);
    if (radiance.channels() == 1)
        cv::cvtColor(radiance, radiance, cv::COLOR_GRAY2BGR);

    cv::Mat column;
    cv::Mat picture;
    cv::imgstats::TonemapParams params;
    for (const auto& [op, caption] : {std::pair{cv::imgstats::TONEMAP_FILMIC, "imgstats, default"},
                                      std::pair{cv::imgstats::TONEMAP_LOCAL, "imgstats, local"}}) {
        params.op = op;
        ON_BEST_DEVICE(tonemap(radiance, picture, params));
        column.push_back(captioned(picture, caption));
    }
    const auto addOpenCv = [&](const cv::Ptr<cv::Tonemap>& tonemapper, const char* caption) {
        tonemapper->process(radiance, picture);
        picture.convertTo(picture, CV_8U, 255);
        column.push_back(captioned(picture, caption));
    };
    addOpenCv(cv::createTonemapDrago(2.2F), "OpenCV, Drago");
    addOpenCv(cv::createTonemapReinhard(2.2F), "OpenCV, Reinhard");
    addOpenCv(cv::createTonemapMantiuk(2.2F), "OpenCV, Mantiuk");
    return column;
}

void drawSheet(const sample::Arguments& arguments)
{
    std::vector<std::string> paths = arguments.inputs;
    if (paths.empty())
        paths = {sample::shipped("interior.hdr"), sample::shipped("night.hdr"), sample::shipped("sunrise.hdr")};
    std::vector<cv::Mat> columns(paths.size());
    std::ranges::transform(paths, columns.begin(), columnFor);
    cv::Mat sheet;
    cv::hconcat(columns, sheet);
    sample::writeImage(arguments.output, sheet);
}

} // namespace

int main(int argc, char** argv)
{
    return sample::run(argc, argv, kHelp, drawSheet);
}
