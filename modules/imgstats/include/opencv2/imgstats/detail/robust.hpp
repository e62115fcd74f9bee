#pragma once

// The median absolute deviation and sigma clipping. In a sorted column the samples still kept are one stretch, so a
// round of clipping takes a binary search instead of two more selections.

#include <cmath>
#include <cstdint>

#include "opencv2/imgstats/detail/quantile.hpp"

namespace cv::imgstats::detail {

//! A column of doubles this long fits the shared memory of every supported card.
constexpr size_t kMostRobustFrames = 7500;

template <class Sorted>
struct Stretch {
    const Sorted& sorted;
    int begin;
    int end;

    IMGSTATS_HOST_DEVICE int size() const { return end - begin; }
    IMGSTATS_HOST_DEVICE double at(int i) const { return sorted[i]; }

    IMGSTATS_HOST_DEVICE void keepWithin(double low, double high)
    {
        while (begin < end && at(begin) < low)
            ++begin;
        while (begin < end && at(end - 1) > high)
            --end;
    }

    IMGSTATS_HOST_DEVICE double median() const
    {
        return midpoint(at(begin + (size() - 1) / 2), at(begin + size() / 2));
    }

    IMGSTATS_HOST_DEVICE double medianDeviation(double center) const
    {
        // The half of the values that is nearest the centre is a window, which is slid into place by bisection.
        const auto beyond = [](double a, double b) { return a == b ? 0 : a - b; }; // equal infinities are 0 apart
        const int width = (size() + 1) / 2;
        int first = begin;
        for (int last = end - width; first < last;) {
            const int middle = (first + last) / 2;
            if (beyond(center, at(middle)) > beyond(at(middle + width), center))
                first = middle + 1;
            else
                last = middle;
        }
        const auto deviation = [&](int i) {
            return i < begin || i >= end ? kHighest<double> : std::abs(beyond(at(i), center));
        };
        const double lower = greater(deviation(first), deviation(first + width - 1));
        return size() % 2 == 1 ? lower : midpoint(lower, lesser(deviation(first - 1), deviation(first + width)));
    }

    //! `add(sum, value)` folds the values, and the sum is divided by their number.
    template <class Add>
    IMGSTATS_HOST_DEVICE double average(Add add) const
    {
        double sum = 0;
        for (int i = begin; i < end; ++i)
            sum = add(sum, at(i));
        return sum / size();
    }
};

struct MedianDeviation {
    uint32_t minValid;
    Sink validCount;
    Sink result;

    template <class Sorted>
    IMGSTATS_HOST_DEVICE void putFromSorted(int64_t column, const Sorted& sorted, uint32_t valid) const
    {
        const Stretch<Sorted> all{sorted, 0, static_cast<int>(valid)};
        const double median = valid < minValid ? missing<double>() : all.median();
        result.put(column, std::isnan(median) ? median : all.medianDeviation(median));
        validCount.putInteger(column, valid);
    }
};

//! Finds the lowest and the highest value that each column keeps, in the Wide type of its samples.
struct Clipping {
    double sigmaLow;
    double sigmaHigh;
    int maxIterations;
    ClipCenter center;
    ClipScale scale;
    void* keptEnds; //!< Two for each column; the first is the greater if nothing is kept.

    template <class Sorted>
    IMGSTATS_HOST_DEVICE void putFromSorted(int64_t column, const Sorted& sorted, uint32_t valid) const
    {
        Stretch<Sorted> finite{sorted, 0, static_cast<int>(valid)};
        constexpr double kLargest = std::numeric_limits<double>::max();
        finite.keepWithin(-kLargest, kLargest);

        Stretch<Sorted> kept = finite;
        Limits limits{};
        for (int round = 0, before = 0; round < maxIterations && kept.size() > 0 && kept.size() != before; ++round) {
            before = kept.size();
            limits = limitsOf(kept);
            kept.keepWithin(limits.low, limits.high);
        }
        finite.keepWithin(limits.low, limits.high);

        using V = std::decay_t<decltype(sorted[0])>;
        V* ends = static_cast<V*>(keptEnds) + 2 * column;
        ends[0] = finite.size() > 0 ? sorted[finite.begin] : V{1};
        ends[1] = finite.size() > 0 ? sorted[finite.end - 1] : V{0};
    }

private:
    struct Limits {
        double low;
        double high;
    };

    template <class Sorted>
    IMGSTATS_HOST_DEVICE Limits limitsOf(const Stretch<Sorted>& kept) const
    {
        const double median = kept.median();
        const bool constant = kept.at(kept.begin) == kept.at(kept.end - 1);
        const bool needsMean = !constant && (center == CLIP_ABOUT_MEAN || scale == CLIP_BY_STD_DEV);
        const double mean = needsMean ? kept.average([](double sum, double value) { return sum + value; }) : median;
        const double sigma = constant ? 0 : sigmaOf(kept, median, mean);
        const double middle = center == CLIP_ABOUT_MEAN ? mean : median;
        // No limit times no spread is NaN, beyond which nothing lies.
        return {std::fma(-sigmaLow, sigma, middle), std::fma(sigmaHigh, sigma, middle)};
    }

    template <class Sorted>
    IMGSTATS_HOST_DEVICE double sigmaOf(const Stretch<Sorted>& kept, double median, double mean) const
    {
        // For Gaussian noise.
        constexpr double kSigmaPerMedianDeviation = 1.482602218505602;
        constexpr double kSigmaPerMeanDeviation = 1.2533141373155;
        // The MAD of a few samples is both low and unsteady. With this, 5 rounds at 3 sigma reject under 2.5% of
        // simulated Gaussian noise at every length from 3 up; without, 9% at 5.
        constexpr double kLostSamples = 2.4;
        // Rounding hides noise below a count from the MAD, and clipping single counts would bias the mean.
        constexpr double kLeastIntegerSigma = 0.75;

        if (scale == CLIP_BY_STD_DEV)
            return std::sqrt(
                kept.average([=](double sum, double value) { return std::fma(value - mean, value - mean, sum); }));
        const double sigma = kSigmaPerMedianDeviation * kept.medianDeviation(median);
        if (scale == CLIP_BY_MAD)
            return sigma;
        const double count = greater(kept.size(), 3);
        const auto addDeviation = [=](double sum, double value) { return sum + std::abs(value - median); };
        const double corrected =
            sigma > 0 ? sigma * count / (count - kLostSamples) : kSigmaPerMeanDeviation * kept.average(addDeviation);
        return std::is_integral_v<std::decay_t<decltype(kept.sorted[0])>> ? greater(corrected, kLeastIntegerSigma)
                                                                          : corrected;
    }
};

} // namespace cv::imgstats::detail
