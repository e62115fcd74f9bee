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

    Plane output(OutputArray array, const char* name, const Shape& shape, Writes writes = Writes::kAnywhere);
    //! One output of the same shape as each model.
    std::vector<Plane> outputs(OutputArrayOfArrays arrays, const char* name, const std::vector<Plane>& models);

    void finish();

private:
    void requireOnHost(const _InputArray& array, const char* name) const;
    Plane hold(const Mat& mat, ArgumentName name);
    Plane create(OutputArray array, ArgumentName name, const Shape& shape, Writes writes);

    std::vector<Mat> held_;
    std::vector<Plane> inputs_;
    std::vector<std::pair<Mat, Mat>> pendingCopies_;
};

} // namespace cv::imgstats::detail
