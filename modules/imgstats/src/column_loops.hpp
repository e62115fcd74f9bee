#pragma once

#include <memory>
#include <vector>

#include "opencv2/imgstats/detail/moments.hpp"
#include "opencv2/imgstats/detail/robust.hpp"

namespace cv::imgstats::detail {

//! For a Quantiles, a MedianDeviation or a Clipping.
template <class Statistic>
void sortByNetworks(const Columns& columns, const Statistic& statistic);

template <class Statistic>
void selectOneByOne(const Columns& columns, const Statistic& statistic);

//! The CPU's engine for computeStack.
class ColumnLoops {
public:
    template <class T>
    const T* operator()(const std::vector<T>& items)
    {
        const auto copy = std::make_shared<std::vector<T>>(items);
        kept_.push_back(copy);
        return copy->data();
    }

    void* allocate(size_t bytes);

    static void run(const Columns& columns, const Quantiles& quantiles);
    static void run(const Columns& columns, const MedianDeviation& deviation);
    static void run(const Columns& columns, const Clipping& clipping);
    static void run(const Columns& columns, const Moments& moments);

private:
    std::vector<std::shared_ptr<void>> kept_;
};

} // namespace cv::imgstats::detail
