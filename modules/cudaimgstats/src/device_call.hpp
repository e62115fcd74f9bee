#pragma once

#include <utility>
#include <vector>

#include <opencv2/core/cuda.hpp>

#include "opencv2/imgstats/detail/aliasing.hpp"
#include "opencv2/imgstats/detail/checker.hpp"
#include "workspace.hpp"

namespace cv::imgstats::gpu {

/** The arrays of one call, as planes in device memory. Take all inputs first: their memory is then kept alive even if
an output replaces it. An output that is on the host, or would overwrite an input, is computed in scratch memory and
copied by finish(). */
class DeviceCall : public Checker, public Workspace {
public:
    DeviceCall(const char* function, cv::cuda::Stream& stream);

    Plane input(InputArray array, const char* name);
    std::vector<Plane> inputs(InputArrayOfArrays arrays, const char* name);

    Plane output(OutputArray array, const char* name, const Shape& shape, Writes writes = Writes::kAnywhere);
    //! One output of the same shape as each model.
    std::vector<Plane> outputs(OutputArrayOfArrays arrays, const char* name, const std::vector<Plane>& models);

    //! Throws if the stream is being captured, since nothing would run that could be waited for.
    void requireWaitable(const char* reason) const;

    void finish();

private:
    Plane hold(const cv::cuda::GpuMat& mat, ArgumentName name);
    Plane hold(const Mat& mat, ArgumentName name);
    Plane upload(const Mat& mat, ArgumentName name);
    Plane scratchLike(const Plane& model);
    Plane writeDirectlyOrAside(const Plane& output, Writes writes);
    Plane writeAside(const Plane& output);
    void copy(const Plane& from, const Plane& to) const;

    bool waits_;
    std::vector<cv::cuda::GpuMat> heldOnDevice_;
    std::vector<Mat> heldOnHost_;
    std::vector<Plane> inputs_;
    std::vector<std::pair<Plane, Plane>> pendingCopies_;
};

} // namespace cv::imgstats::gpu
