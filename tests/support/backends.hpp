#pragma once

// The two modules behind one face, so that each test is written once.

#include <utility>
#include <vector>

#include <gtest/gtest.h>
#include <opencv2/imgstats.hpp>

#ifdef IMGSTATS_WITH_CUDA
#include <opencv2/cudaimgstats.hpp>
#endif

#include "arrays.hpp"

#define FORWARD(space, function)                                                                                       \
    template <class... Arguments>                                                                                      \
    static auto function(Arguments&&... arguments)                                                                     \
    {                                                                                                                  \
        return space::function(std::forward<Arguments>(arguments)...);                                                 \
    }

#define FORWARD_ALL(space)                                                                                             \
    FORWARD(space, nanMinMax)                                                                                          \
    FORWARD(space, nanMinMaxLoc)                                                                                       \
    FORWARD(space, findNanMinMax)                                                                                      \
    FORWARD(space, logLuminanceMinMax)                                                                                 \
    FORWARD(space, findLogLuminanceMinMax)                                                                             \
    FORWARD(space, logLuminanceMean)                                                                                   \
    FORWARD(space, findLogLuminanceMean)                                                                               \
    FORWARD(space, logLuminanceHistogram)                                                                              \
    FORWARD(space, logLuminancePercentiles)                                                                            \
    FORWARD(space, tonemap)                                                                                            \
    FORWARD(space, meterExposure)                                                                                      \
    FORWARD(space, tonemapMetered)                                                                                     \
    FORWARD(space, createTonemapper)                                                                                   \
    FORWARD(space, createTonemap)                                                                                      \
    FORWARD(space, createTonemapDrago)                                                                                 \
    FORWARD(space, createTonemapReinhard)                                                                              \
    FORWARD(space, createTonemapMantiuk)                                                                               \
    FORWARD(space, createMergeDebevec)                                                                                 \
    FORWARD(space, nanMedian)                                                                                          \
    FORWARD(space, nanQuantile)                                                                                        \
    FORWARD(space, nanMedianAxis)                                                                                      \
    FORWARD(space, nanQuantileAxis)                                                                                    \
    FORWARD(space, nanMean)                                                                                            \
    FORWARD(space, nanMedianAbsDeviation)                                                                              \
    FORWARD(space, sigmaClippedMean)                                                                                   \
    FORWARD(space, createTemporalMedian)                                                                               \
    FORWARD(space, segmentPool)                                                                                        \
    FORWARD(space, segmentUnpool)                                                                                      \
    FORWARD(space, gridPool)                                                                                           \
    FORWARD(space, gridUnpool)                                                                                         \
    FORWARD(space, createPoolPlan)                                                                                     \
    FORWARD(space, segmentStats)                                                                                       \
    FORWARD(space, relabel)                                                                                            \
    FORWARD(space, slic)                                                                                               \
    FORWARD(space, sort)                                                                                               \
    FORWARD(space, sortIdx)                                                                                            \
    FORWARD(space, gather)                                                                                             \
    FORWARD(space, topK)                                                                                               \
    FORWARD(space, sortByKey)

struct Cpu {
    using Array = cv::Mat;
    using Tensor = cv::Mat;

    static void require() {}
    static Array put(const cv::Mat& mat) { return mat.clone(); }
    static cv::Mat get(const Array& array) { return array.clone(); }
    static void copy(const cv::Mat& from, Array to) { from.copyTo(to); }
    static Tensor putTensor(const cv::Mat& mat) { return mat.clone(); }
    static cv::Mat getTensor(const Tensor& tensor) { return tensor.clone(); }
    FORWARD_ALL(cv::imgstats)
};

#ifdef IMGSTATS_WITH_CUDA
struct Gpu {
    using Array = cv::cuda::GpuMat;
    using Tensor = cv::cuda::GpuMatND;

    //! Skips the test if there is no GPU, or fails it if IMGSTATS_REQUIRE_GPU is set.
    static void require();
    static Array put(const cv::Mat& mat) { return mat.empty() ? Array() : Array(mat); }
    static cv::Mat get(const Array& array) { return array.empty() ? cv::Mat() : cv::Mat(array); }
    static void copy(const cv::Mat& from, Array to) { to.upload(from); }

    static Tensor putTensor(const cv::Mat& mat)
    {
        Tensor tensor;
        tensor.upload(mat);
        return tensor;
    }

    static cv::Mat getTensor(const Tensor& tensor)
    {
        cv::Mat mat;
        tensor.download(mat);
        return mat;
    }

    FORWARD_ALL(cv::cuda)
};

class GpuTest : public testing::Test {
protected:
    void SetUp() override { Gpu::require(); }
};

using Backends = testing::Types<Cpu, Gpu>;
#else
using Backends = testing::Types<Cpu>;
#endif

struct BackendName {
    template <class Backend>
    static std::string GetName(int /*index*/) // NOLINT(readability-identifier-naming): GoogleTest calls it
    {
        return std::is_same_v<Backend, Cpu> ? "Cpu" : "Gpu";
    }
};

// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a class
#define SUITE_ON_BOTH_BACKENDS(Suite)                                                                                  \
    template <class Backend>                                                                                           \
    class Suite : public testing::Test {                                                                               \
        void SetUp() override { Backend::require(); }                                                                  \
    };                                                                                                                 \
    TYPED_TEST_SUITE(Suite, Backends, BackendName)
// NOLINTEND(bugprone-macro-parentheses)

template <class Backend>
std::vector<typename Backend::Array> putAll(const std::vector<cv::Mat>& mats)
{
    std::vector<typename Backend::Array> arrays;
    arrays.reserve(mats.size());
    for (const cv::Mat& mat : mats)
        arrays.push_back(Backend::put(mat));
    return arrays;
}

//! Each value is a frame of one pixel.
template <class Backend>
std::vector<typename Backend::Array> pixelStack(const std::vector<double>& values, int depth = CV_32F)
{
    const auto all = Backend::put(row(values, depth));
    std::vector<typename Backend::Array> frames;
    frames.reserve(values.size());
    for (int i = 0; i < all.cols; ++i)
        frames.push_back(all.col(i));
    return frames;
}

//! The frames as slices of one array, which is quick to make. Out of order there, they are not evenly spaced.
template <class Backend>
std::vector<typename Backend::Array> putStack(const std::vector<cv::Mat>& frames)
{
    if (frames.empty())
        return {};
    std::vector<cv::Mat> rotated(frames.begin() + 1, frames.end());
    rotated.push_back(frames[0]);
    cv::Mat all;
    cv::vconcat(rotated, all);
    const auto parent = Backend::put(all);
    std::vector<typename Backend::Array> slices(frames.size());
    for (int i = 0, rows = frames[0].rows; i < static_cast<int>(frames.size()); ++i)
        slices[(i + 1) % frames.size()] = parent.rowRange(i * rows, (i + 1) * rows);
    return slices;
}

//! An ROI inside a parent full of a loud value, which spoils a result if it is read and shows if it is overwritten.
template <class Backend>
class Guarded {
public:
    Guarded(const cv::Mat& content, int left) : area_(left, 1, content.cols, content.rows)
    {
        cv::Mat parent = guardPattern({content.cols + left + 5, content.rows + 2}, content.type());
        content.copyTo(parent(area_));
        parent_ = Backend::put(parent);
        roi = parent_(area_);
    }

    Guarded(cv::Size size, int type, int left) : Guarded(guardPattern(size, type), left) {}

    //! The ROI, having checked that all round it is untouched.
    cv::Mat content() const
    {
        cv::Mat parent = Backend::get(parent_);
        cv::Mat inside = parent(area_).clone();
        guardPattern(area_.size(), parent.type()).copyTo(parent(area_));
        EXPECT_TRUE(sameBits(parent, guardPattern(parent.size(), parent.type()))) << "written outside the ROI";
        return inside;
    }

    Backend::Array roi;

private:
    cv::Rect area_;
    Backend::Array parent_;
};
