#include <iostream>
#include <stdexcept>
#include <vector>

#include "support/device.hpp"
#include "support/files.hpp"

namespace {

constexpr const char* kHelp = R"(Usage: denoise_stack [FRAME...] -o OUTPUT

Takes the median of aligned frames, which removes noise and anything that moves. NaN samples are skipped.
With no frames, a burst with noise, hot pixels and dropouts is made from a shipped photograph, and
OUTPUT shows one of its frames beside the median.
)";

cv::Mat medianOf(const std::vector<cv::Mat>& frames)
{
    cv::Mat median;
    ON_BEST_DEVICE(nanMedian(frames, median));
    return median;
}

cv::Mat denoiseFiles(const std::vector<std::string>& paths)
{
    std::vector<cv::Mat> frames;
    for (const std::string& path : paths) {
        frames.push_back(sample::readImage(path));
        if (frames.back().size() != frames[0].size() || frames.back().type() != frames[0].type())
            throw std::runtime_error("'" + path + "': its size, depth or channels differ from '" + paths[0] + "'");
    }
    const int depth = frames[0].depth();
    if (depth == CV_32S || depth == CV_64F)
        throw std::runtime_error("'" + paths[0] + "': frames must have 8 or 16 bits, or be 32-bit float");
    if (depth != CV_8U)
        for (cv::Mat& frame : frames)
            frame.convertTo(frame, CV_32F);
    cv::Mat median;
    medianOf(frames).convertTo(median, depth);
    return median;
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

cv::Mat denoiseMadeBurst()
{
    const cv::Mat photograph = sample::readImage(sample::shipped("astronaut.png"));
    cv::RNG random(1);
    std::vector<cv::Mat> frames(15);
    for (cv::Mat& frame : frames)
        frame = spoil(photograph, random);

    cv::Mat after;
    medianOf(frames).convertTo(after, CV_8U);
    cv::Mat before;
    cv::patchNaNs(frames[0]);
    frames[0].convertTo(before, CV_8U);
    std::cout << cv::format("PSNR before: %.1f dB\nPSNR after: %.1f dB, from %zu frames\n",
                            cv::PSNR(before, photograph), cv::PSNR(after, photograph), frames.size());
    cv::Mat sideBySide;
    cv::hconcat(before, after, sideBySide);
    return sideBySide;
}

} // namespace

int main(int argc, char** argv)
{
    return sample::run(argc, argv, kHelp, [](const sample::Arguments& arguments) {
        sample::writeImage(arguments.output,
                           arguments.inputs.empty() ? denoiseMadeBurst() : denoiseFiles(arguments.inputs));
    });
}
