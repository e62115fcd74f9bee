#include <opencv2/imgstats.hpp>

#ifdef WITH_CUDA
#include <opencv2/cudaimgstats.hpp>
#endif

int main()
{
    const std::vector<cv::Mat> frames{cv::Mat_<float>({1.0F}), cv::Mat_<float>({9.0F}), cv::Mat_<float>({2.0F})};
    cv::Mat_<float> median;
    cv::imgstats::nanMedian(frames, median);
    CV_Assert(median(0) == 2);
#ifdef WITH_CUDA
    if (cv::cuda::getCudaEnabledDeviceCount() > 0) {
        cv::cuda::nanQuantile(frames, median, 1.0);
        CV_Assert(median(0) == 9);
    }
#endif

    const cv::Ptr<cv::Tonemap> tonemap = cv::imgstats::createTonemapDrago();
    CV_Assert(tonemap.dynamicCast<cv::TonemapDrago>() != nullptr);
}
