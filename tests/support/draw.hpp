#pragma once

// The choices of one random case of the differential tests.

#include <array>
#include <cmath>
#include <list>

#include "backends.hpp"

template <class Backend>
class Draw {
public:
    using Array = Backend::Array;

    //! The inputs have at most about `budget` samples.
    Draw(uint64_t seed, int budget) : random(seed * 0x9E3779B97F4A7C15 + 1), budget(budget) {}

    bool oneIn(unsigned count) { return random(count) == 0; }

    template <class Items>
    auto among(const Items& items)
    {
        return std::data(items)[random(std::size(items))];
    }

    template <class T>
    T among(std::initializer_list<T> items)
    {
        return items.begin()[random(items.size())];
    }

    //! Even in its logarithm, and often next to a power of two, where strategies change.
    int upTo(int most)
    {
        const double bits = random.uniform(0.0, std::log2(std::max(most, 1) + 1.0));
        const int number =
            oneIn(4) ? (1 << static_cast<int>(bits)) + random.uniform(-1, 2) : static_cast<int>(std::exp2(bits));
        return std::clamp(number, 1, std::max(most, 1));
    }

    //! Of an image that has `share` samples for each pixel.
    cv::Size size(int share)
    {
        const int most = std::max(budget / share, 1);
        const int area = oneIn(2) ? upTo(most) : random.uniform(1, most + 1);
        const int width = upTo(area);
        return {width, area / width};
    }

    int channels() { return oneIn(2) ? 1 : (oneIn(4) ? upTo(100) : 2 + static_cast<int>(random(3))); }
    int type()
    {
        const int depth = among(kAllDepths);
        return CV_MAKETYPE(depth, channels());
    }

    cv::Mat values(cv::Size size, int type) { return randomMat(size, type, among(kAllFills), random); }
    cv::Mat maskOrNone(cv::Size size)
    {
        return oneIn(3) ? randomMat(size, CV_8U, Fill::kFewValues, random) : cv::Mat();
    }

    //! Whole, or an ROI among values that would spoil the result.
    Array input(const cv::Mat& mat)
    {
        return mat.empty() || oneIn(2) ? Backend::put(mat) : Guarded<Backend>(mat, static_cast<int>(random(6))).roi;
    }

    std::vector<Array> inputs(const std::vector<cv::Mat>& mats)
    {
        if (mats.size() > 12 || oneIn(2))
            return putStack<Backend>(mats);
        std::vector<Array> arrays;
        arrays.reserve(mats.size());
        for (const cv::Mat& mat : mats)
            arrays.push_back(input(mat));
        return arrays;
    }

    Array& output(cv::Size size, int type)
    {
        return outputs_.emplace_back(size, type, static_cast<int>(random(4))).roi;
    }
    Array& outputLike(const cv::Mat& model) { return output(model.size(), model.type()); }

    //! Having checked its guard zone. Both modules must agree on it to within the tolerance.
    cv::Mat result(const Array& output, double tolerance = 0)
    {
        for (const Guarded<Backend>& guarded : outputs_)
            if (&guarded.roi == &output)
                return results.emplace_back(guarded.content(), tolerance).first;
        throw std::logic_error("not an output of this case");
    }

    cv::RNG random;
    const int budget;
    std::vector<std::pair<cv::Mat, double>> results;

private:
    std::list<Guarded<Backend>> outputs_;
};
