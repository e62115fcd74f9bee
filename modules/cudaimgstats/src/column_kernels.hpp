#pragma once

#include <vector>

#include "cuda/median.hpp"
#include "cuda/upload.hpp"
#include "opencv2/imgstats/detail/axis_job.hpp"

namespace cv::imgstats::gpu {

//! The GPU's engine for computeStack, and the one place that picks a strategy.
class ColumnKernels {
public:
    explicit ColumnKernels(Workspace& workspace) : workspace_(workspace) {}

    void compute(const Request& request, const StackArrays& arrays);
    void compute(const Request& request, const AxisJob& job);
    //! `columns` are the window of a TemporalMedian, and `arrays.frames` its slots in any order.
    void compute(const Request& request, const StackArrays& arrays, const Columns& columns);

    template <class T>
    const T* operator()(const std::vector<T>& items)
    {
        return static_cast<const T*>(
            uploadByArguments(workspace_, static_cast<const void*>(items.data()), items.size() * sizeof(T)));
    }

    void* allocate(size_t bytes) { return workspace_.allocate<uint8_t>(bytes); }

    void run(const Columns& columns, const Quantiles& quantiles);
    void run(const Columns& columns, const MedianDeviation& deviation) { bySorting(workspace_, columns, deviation); }
    void run(const Columns& columns, const Clipping& clipping) { bySorting(workspace_, columns, clipping); }
    void run(const Columns& columns, const Moments& moments) { sumMoments(workspace_, columns, moments); }

private:
    Workspace& workspace_;
};

} // namespace cv::imgstats::gpu
