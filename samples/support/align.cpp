#include "align.hpp"

#include <cfloat>
#include <cmath>
#include <format>

#include <opencv2/imgproc.hpp>
#include <opencv2/video/tracking.hpp>

#include "files.hpp"
#include "progress.hpp"

namespace sample {
namespace {

//! From 0 to 1, with the mean in place of what is not finite.
cv::Mat plainGrey(const cv::Mat& image)
{
    cv::Mat grey;
    image.convertTo(grey, CV_32F);
    if (grey.channels() > 1)
        cv::cvtColor(grey, grey, cv::COLOR_BGR2GRAY);
    cv::Mat finite;
    cv::inRange(grey, -FLT_MAX, FLT_MAX, finite);
    grey.setTo(cv::mean(grey, finite), ~finite);
    cv::normalize(grey, grey, 0, 1, cv::NORM_MINMAX);
    return grey;
}

//! From the reference's pixels to the frame's. Phase correlation finds a shift of any size, which ECC then refines.
cv::Mat motionBetween(const cv::Mat& reference, const cv::Mat& frame)
{
    cv::Mat window;
    cv::createHanningWindow(window, reference.size(), CV_32F);
    // It may write to its inputs.
    const cv::Point2d shift = cv::phaseCorrelate(reference.clone(), frame.clone(), window);
    cv::Mat motion(cv::Matx23f(cv::Matx23d(1, 0, shift.x, 0, 1, shift.y)));
    cv::findTransformECC(reference, frame, motion, cv::MOTION_EUCLIDEAN,
                         {cv::TermCriteria::COUNT | cv::TermCriteria::EPS, 50, 1e-5}, cv::noArray(), 5);
    return motion;
}

cv::Mat pixelsWithData(const cv::Mat& image, double noData)
{
    cv::Mat valid(image.size(), CV_8U, cv::Scalar(255));
    std::vector<cv::Mat> channels;
    if (!std::isnan(noData))
        cv::split(image, channels);
    for (const cv::Mat& channel : channels)
        valid.setTo(0, channel == noData);
    return valid;
}

cv::Mat warped(const cv::Mat& image, const cv::Mat& motion)
{
    cv::Mat result;
    cv::warpAffine(image, result, motion, image.size(), cv::INTER_LINEAR | cv::WARP_INVERSE_MAP);
    return result;
}

} // namespace

std::vector<cv::Mat> alignToFirst(Frames& frames, double noData)
{
    const cv::Mat reference = plainGrey(frames.images[0]);
    std::vector<cv::Mat> masks{cv::Mat(reference.size(), CV_8U, cv::Scalar(255))};
    Progress progress;
    for (size_t i = 1; i < frames.images.size(); ++i) {
        progress.report(std::format("Aligning frame {} of {}", i + 1, frames.images.size()));
        cv::Mat& image = frames.images[i];
        try {
            const cv::Mat motion = motionBetween(reference, plainGrey(image));
            masks.push_back(warped(pixelsWithData(image, noData), motion) == 255);
            image = warped(image, motion);
        } catch (const cv::Exception& error) {
            fail(frames.names[i], "it cannot be aligned with '" + frames.names[0] + "': " + error.err);
        }
    }
    return masks;
}

} // namespace sample
