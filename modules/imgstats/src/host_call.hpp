#pragma once

#include <utility>
#include <vector>

#include <opencv2/core.hpp>

#include "opencv2/imgstats/detail/aliasing.hpp"
#include "opencv2/imgstats/detail/checker.hpp"

namespace cv::imgstats::detail {

/** The arrays of one call. Take all inputs first: their memory is then kept alive even if an output replaces it, and an
output that would overwrite them is computed aside until finish(). */
class HostCall : public Checker {
public:
    using Checker::Checker;

    Plane input(InputArray array, const char* name);
    std::vector<Plane> inputs(InputArrayOfArrays arrays, const char* name);
    Tensor tensorInput(InputArray array, const char* name);

    Plane output(OutputArray array, const char* name, const Shape& shape, Writes writes = Writes::kAnywhere);
    std::vector<Plane> outputs(OutputArrayOfArrays arrays, const char* name, const std::vector<Shape>& shapes);

    void resizeOutputs(OutputArrayOfArrays arrays, const char* name, size_t count) const;
    //! Continuous unless it has two dimensions. A name with an index stands for that element of a resized vector.
    Tensor tensorOutput(OutputArray array, ArgumentName name, const std::vector<int>& sizes, int type);

    void finish();

private:
    void requireOnHost(const _InputArray& array, const char* name) const;
    void requireOneOutput(const _OutputArray& array, const char* name) const;
    Plane hold(const Mat& mat, ArgumentName name);
    Tensor holdTensor(const Mat& mat, ArgumentName name);
    void noteVector(const _InputArray& array);
    Mat createOutput(OutputArray array, const std::vector<int>& sizes, int type, int index);
    Plane create(OutputArray array, ArgumentName name, const Shape& shape, Writes writes);
    const Mat& writeAside(const Mat& output);

    std::vector<Mat> held_;
    std::vector<Footprint> inputs_;
    std::vector<std::pair<Mat, Mat>> pendingCopies_;
    //! No header can keep the memory of a std::vector alive, so one that is also an input is resized last.
    std::vector<const void*> inputVectors_;
    std::vector<std::pair<Mat, _OutputArray>> pendingVectors_;
};

} // namespace cv::imgstats::detail
