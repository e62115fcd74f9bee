#include <climits>
#include <cmath>
#include <print>
#include <stdexcept>
#include <vector>

#include "support/align.hpp"
#include "support/device.hpp"
#include "support/files.hpp"

namespace {

constexpr const char* kHelp = R"(Usage: denoise_stack [OPTION...] [INPUT...] -o OUTPUT

Combines frames of one scene, which removes noise and anything that moves. NaN samples are skipped.
An INPUT is an image, a multi-page TIFF, a video, a folder of images, or a .txt file with a path on each line.
With none, a burst with noise, hot pixels and dropouts is made from a shipped photograph, and OUTPUT shows
one of its frames beside the result.

  --method NAME   median (the default), lower (a median that never averages, for depth maps), mean,
                  or clipped (a sigma-clipped mean, which is less noisy than the median)
  --sigma S       the limit of clipping; 3 by default
  --no-data V     a sample value that marks a hole, such as 0 in a depth map
  --align         shift and turn each frame onto the first; borders that it does not cover count as missing
  --every N       take only every Nth frame
  --float         write 32-bit float instead of the frames' own depth
)";

using cv::imgstats::StackParams;

class Combiner {
public:
    explicit Combiner(const sample::Arguments& arguments)
        : method_(arguments.has("method") ? arguments.options.at("method") : "median"), inFloat_(arguments.has("float"))
    {
        if (method_ != "median" && method_ != "lower" && method_ != "mean" && method_ != "clipped")
            throw std::runtime_error("--method must be median, lower, mean or clipped, but is '" + method_ + "'");
        params_.rule = method_ == "lower" ? cv::imgstats::QUANTILE_LOWER : cv::imgstats::QUANTILE_LINEAR;
        params_.sigmaLow = params_.sigmaHigh = arguments.number("sigma", params_.sigmaLow);
        params_.noData = arguments.number("no-data", params_.noData);
    }

    double noData() const { return params_.noData; }
    int resultType(const cv::Mat& frame) const { return inFloat_ ? CV_32FC(frame.channels()) : frame.type(); }

    cv::Mat operator()(const std::vector<cv::Mat>& frames, const std::vector<cv::Mat>& masks = {}) const
    {
        StackParams params = params_;
        params.depth = CV_MAT_DEPTH(resultType(frames[0]));
        cv::Mat result;
        if (method_ == "mean")
            ON_BEST_DEVICE(nanMean(frames, result, params, masks));
        else if (method_ == "clipped")
            ON_BEST_DEVICE(sigmaClippedMean(frames, result, params, masks));
        else
            ON_BEST_DEVICE(nanMedian(frames, result, params, masks));
        return result;
    }

private:
    std::string method_;
    bool inFloat_;
    StackParams params_;
};

cv::Mat denoiseFiles(const sample::Arguments& arguments, const Combiner& combine)
{
    const double every = arguments.number("every", 1);
    if (!(every >= 1 && every <= INT_MAX) || every != std::floor(every))
        throw std::runtime_error("--every must be a whole number of at least 1");
    const auto files = sample::listFiles(arguments.inputs);
    sample::refuseToOverwrite(files, arguments.output);
    sample::Frames frames = sample::readFrames(files, static_cast<int>(every), [&](const cv::Mat& first) {
        sample::requireWritable(arguments.output, combine.resultType(first));
    });
    const auto masks = arguments.has("align") ? sample::alignToFirst(frames, combine.noData()) : std::vector<cv::Mat>();
    std::println("Combining {} frames", frames.images.size());
    return combine(frames.images, masks);
}

cv::Mat spoil(const cv::Mat& photograph, cv::RNG& random)
{
    cv::Mat frame(photograph.size(), CV_32FC3);
    random.fill(frame, cv::RNG::NORMAL, 0, 20);
    cv::add(frame, photograph, frame, cv::noArray(), CV_32F);

    cv::Mat chance(photograph.size(), CV_32F);
    random.fill(chance, cv::RNG::UNIFORM, 0, 1);
    frame.setTo(cv::Scalar::all(255), chance < 0.01);
    for (int dropout = 0; dropout < 12; ++dropout) {
        const cv::Point corner(random.uniform(0, frame.cols - 80), random.uniform(0, frame.rows - 16));
        frame(cv::Rect(corner, cv::Size(80, 16))).setTo(cv::Scalar::all(NAN));
    }
    return frame;
}

cv::Mat denoiseMadeBurst(const Combiner& combine)
{
    const cv::Mat photograph = sample::readImage(sample::shipped("astronaut.png"));
    cv::RNG random(1);
    std::vector<cv::Mat> frames(15);
    for (cv::Mat& frame : frames)
        frame = spoil(photograph, random);

    cv::Mat after;
    combine(frames).convertTo(after, CV_8U);
    cv::Mat before;
    cv::patchNaNs(frames[0]);
    frames[0].convertTo(before, CV_8U);
    std::println("PSNR before: {:.1f} dB\nPSNR after: {:.1f} dB, from {} frames", cv::PSNR(before, photograph),
                 cv::PSNR(after, photograph), frames.size());
    cv::Mat sideBySide;
    cv::hconcat(before, after, sideBySide);
    return sideBySide;
}

void denoise(const sample::Arguments& arguments)
{
    const Combiner combine(arguments);
    sample::writeImage(arguments.output,
                       arguments.inputs.empty() ? denoiseMadeBurst(combine) : denoiseFiles(arguments, combine));
}

} // namespace

int main(int argc, char** argv)
{
    return sample::run(argc, argv, kHelp, denoise, {"method=", "sigma=", "no-data=", "align", "every=", "float"});
}
