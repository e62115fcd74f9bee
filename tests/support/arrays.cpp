#include "arrays.hpp"

#include <array>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstring>
#include <numeric>

namespace {

struct Limits {
    double lowest;
    double highest;
    double smallest;
};

Limits limitsOf(int depth)
{
    switch (depth) {
    case CV_8U:
        return {0, UINT8_MAX, 1};
    case CV_8S:
        return {INT8_MIN, INT8_MAX, 1};
    case CV_16U:
        return {0, UINT16_MAX, 1};
    case CV_16S:
        return {INT16_MIN, INT16_MAX, 1};
    case CV_32S:
        return {INT_MIN, INT_MAX, 1};
    case CV_16F:
        return {-65504, 65504, 0x1p-24};
    case CV_32F:
        return {-FLT_MAX, FLT_MAX, FLT_TRUE_MIN};
    default:
        return {-DBL_MAX, DBL_MAX, DBL_TRUE_MIN};
    }
}

testing::AssertionResult sameShape(const cv::Mat& actual, const cv::Mat& expected)
{
    if (actual.size == expected.size && actual.type() == expected.type())
        return testing::AssertionSuccess();
    return testing::AssertionFailure() << "got " << actual.size << " " << cv::typeToString(actual.type())
                                       << " instead of " << expected.size << " " << cv::typeToString(expected.type());
}

} // namespace

bool isFloating(int depth)
{
    return depth == CV_16F || depth == CV_32F || depth == CV_64F;
}

cv::Mat converted(const cv::Mat& mat, int depth)
{
    cv::Mat result;
    mat.convertTo(result, depth);
    return result;
}

cv::Mat fromSamples(const std::vector<double>& samples, cv::Size size, int type)
{
    return converted(cv::Mat(samples).reshape(CV_MAT_CN(type), size.height), CV_MAT_DEPTH(type));
}

cv::Mat row(const std::vector<double>& samples, int type)
{
    return fromSamples(samples, {static_cast<int>(samples.size()) / CV_MAT_CN(type), 1}, type);
}

std::vector<double> samplesOf(const cv::Mat& mat)
{
    const cv::Mat doubles = converted(mat, CV_64F);
    return {doubles.ptr<double>(), doubles.ptr<double>() + doubles.total() * doubles.channels()};
}

cv::Mat randomMat(cv::Size size, int type, Fill fill, cv::RNG& random)
{
    const bool floating = isFloating(CV_MAT_DEPTH(type));
    const Limits limits = limitsOf(CV_MAT_DEPTH(type));
    std::vector<double> awkward{0, limits.lowest, limits.highest, limits.smallest};
    if (floating)
        awkward.insert(awkward.end(), {kNaN, -kNaN, kNaN, -kNaN, kInf, -kInf, -0.0, -limits.smallest});

    std::vector<double> samples(static_cast<size_t>(size.area()) * CV_MAT_CN(type));
    for (double& sample : samples) {
        if (fill == Fill::kFewValues)
            sample = random.uniform(0, 4);
        else if (fill == Fill::kAwkward && random.uniform(0, 2) == 0)
            sample = awkward[random(awkward.size())];
        else
            sample = floating ? random.uniform(-1000.0, 1000.0) : random.uniform(limits.lowest, limits.highest);
    }
    return fromSamples(samples, size, type);
}

std::vector<cv::Mat> randomStack(int count, cv::Size size, int type, Fill fill, cv::RNG& random)
{
    std::vector<cv::Mat> frames(count);
    for (cv::Mat& frame : frames)
        frame = randomMat(size, type, fill, random);
    return frames;
}

std::vector<cv::Mat> noisyFrames(int count, cv::Size size, int type, cv::RNG& random)
{
    std::vector<cv::Mat> frames(count);
    for (cv::Mat& frame : frames) {
        std::vector<double> samples(static_cast<size_t>(size.area()) * CV_MAT_CN(type));
        for (double& sample : samples) {
            sample = 60 + random.gaussian(random(8) == 0 ? 25 : 3);
            if (isFloating(CV_MAT_DEPTH(type)) && random(30) == 0)
                sample = std::array{kNaN, kInf, -kInf}[random(3)];
        }
        frame = fromSamples(samples, size, type);
    }
    return frames;
}

cv::Mat randomTensor(const std::vector<int>& sizes, int type, Fill fill, cv::RNG& random)
{
    const int total = std::accumulate(sizes.begin(), sizes.end(), 1, std::multiplies<>());
    return randomMat({total, 1}, type, fill, random).reshape(0, sizes);
}

cv::Mat uniformMat(cv::Size size, int type, double low, double high, cv::RNG& random)
{
    const int depth = CV_MAT_DEPTH(type);
    cv::Mat samples(size.height, size.width * CV_MAT_CN(type), depth == CV_16F ? CV_32F : depth);
    random.fill(samples, cv::RNG::UNIFORM, low, high);
    return converted(samples, depth).reshape(CV_MAT_CN(type));
}

cv::Mat guardPattern(cv::Size size, int type)
{
    cv::Mat pattern(size, type);
    std::memset(pattern.data, 0x7B, pattern.total() * pattern.elemSize());
    return pattern;
}

testing::AssertionResult sameBits(const cv::Mat& actual, const cv::Mat& expected)
{
    if (const auto shape = sameShape(actual, expected); !shape)
        return shape;
    for (int y = 0; y < actual.rows; ++y)
        if (std::memcmp(actual.ptr(y), expected.ptr(y), actual.cols * actual.elemSize()) != 0)
            return testing::AssertionFailure() << "row " << y << " differs; " << sameValues(actual, expected).message();
    return testing::AssertionSuccess();
}

testing::AssertionResult sameValues(const cv::Mat& actual, const cv::Mat& expected, const cv::Mat& tolerances)
{
    if (const auto shape = sameShape(actual, expected); !shape)
        return shape;
    const std::vector<double> got = samplesOf(actual);
    const std::vector<double> wanted = samplesOf(expected);
    const std::vector<double> slack = samplesOf(tolerances);
    for (size_t i = 0; i < got.size(); ++i) {
        const bool finiteAndClose = std::isfinite(wanted[i]) && std::abs(got[i] - wanted[i]) <= slack[i % slack.size()];
        if (got[i] != wanted[i] && !finiteAndClose && !(std::isnan(got[i]) && std::isnan(wanted[i])))
            return testing::AssertionFailure() << "sample " << i << " is " << got[i] << " instead of " << wanted[i];
    }
    return testing::AssertionSuccess();
}

testing::AssertionResult sameValues(const cv::Mat& actual, const cv::Mat& expected, double tolerance)
{
    return sameValues(actual, expected, row({tolerance}, CV_64F));
}

testing::AssertionResult refuses(const std::function<void()>& call, const std::vector<std::string>& words)
{
    try {
        call();
    } catch (const cv::Exception& error) {
        for (const std::string& word : words)
            if (!error.err.contains(word))
                return testing::AssertionFailure() << "'" << word << "' is not in: " << error.err;
        return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "nothing was thrown";
}
