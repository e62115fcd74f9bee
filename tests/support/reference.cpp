#include "reference.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "arrays.hpp"

namespace reference {
namespace {

using Values = std::vector<double>;

Values sortedValid(Values values)
{
    std::erase_if(values, [](double v) { return std::isnan(v); });
    std::ranges::sort(values);
    return values;
}

cv::Mat endsOf(const Values& values)
{
    const Values valid = sortedValid(values);
    return valid.empty() ? row({kNaN, kNaN}, CV_64F) : row({valid.front(), valid.back()}, CV_64F);
}

} // namespace

cv::Mat nanMinMax(const cv::Mat& src)
{
    return endsOf(samplesOf(src));
}

cv::Mat extremes(const cv::Mat& src, const cv::Mat& mask, bool perChannel)
{
    const Values samples = samplesOf(src);
    const int groups = perChannel ? src.channels() : 1;
    cv::Mat_<double> found = cv::repeat(row({kNaN, kNaN, 0, -1, -1, -1, -1}, CV_64F), groups, 1);
    for (int i = 0; i < static_cast<int>(samples.size()); ++i) {
        const cv::Point pixel(i / src.channels() % src.cols, i / src.channels() / src.cols);
        if (std::isnan(samples[i]) || (!mask.empty() && mask.at<uchar>(pixel) == 0))
            continue;
        double* own = found[i % groups];
        for (const int end : {0, 1}) {
            if (own[2] == 0 || (end == 0 ? samples[i] < own[0] : samples[i] > own[1])) {
                own[end] = samples[i];
                own[3 + 2 * end] = pixel.x;
                own[4 + 2 * end] = pixel.y;
            }
        }
        ++own[2];
    }
    return found;
}

bool precedes(double a, double b, bool descending)
{
    return !std::isnan(a) && (std::isnan(b) || (descending ? a > b : a < b));
}

std::vector<int> sortingOrder(const cv::Mat& keys, bool descending)
{
    const Values values = samplesOf(keys);
    std::vector<int> order(values.size());
    std::ranges::iota(order, 0);
    std::ranges::stable_sort(order, [&](int a, int b) { return precedes(values[a], values[b], descending); });
    return order;
}

cv::Mat reorderByKey(const cv::Mat& keys, const cv::Mat& array, bool descending)
{
    const std::vector<int> order = sortingOrder(keys, descending);
    cv::Mat result(array.size(), array.type());
    for (size_t i = 0; i < order.size(); ++i)
        std::memcpy(result.data + i * array.elemSize(), array.ptr(order[i] / array.cols, order[i] % array.cols),
                    array.elemSize());
    return result;
}

Top top(cv::Mat src, int k, const cv::imgstats::TopKParams& params, cv::Mat mask)
{
    if (params.whole) {
        src = src.reshape(1, 1);
        mask = mask.empty() ? mask : mask.reshape(1, 1);
    }
    Top found{cv::repeat(row({isFloating(src.depth()) ? kNaN : 0}, src.depth()), src.rows, k),
              cv::Mat(src.rows, k, CV_32S, cv::Scalar(-1)), cv::Mat::zeros(src.rows, 1, CV_32S)};
    for (int y = 0; y < src.rows; ++y) {
        const std::vector<double> samples = samplesOf(src.row(y));
        int& count = found.count.at<int>(y);
        for (const int x : sortingOrder(src.row(y), !params.smallest)) {
            const bool fails = params.smallest ? samples[x] > params.threshold : samples[x] < params.threshold;
            if (count == k || std::isnan(samples[x]) || fails || (!mask.empty() && mask.at<uchar>(y, x) == 0))
                continue;
            memcpy(found.values.ptr(y, count), src.ptr(y, x), src.elemSize());
            found.indices.at<int>(y, count++) = x;
        }
    }
    return found;
}

} // namespace reference
