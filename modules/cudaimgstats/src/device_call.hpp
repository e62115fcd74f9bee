#pragma once

#include <utility>
#include <vector>

#include <opencv2/core/cuda.hpp>

#include "opencv2/imgstats/detail/aliasing.hpp"
#include "opencv2/imgstats/detail/checker.hpp"
#include "workspace.hpp"

namespace cv::imgstats::gpu {

constexpr const char* kReturnsNumbers = "it returns numbers to the host, which its find... form does not";

//! Shows a call by its name in a profiler.
class ProfiledRange {
public:
    explicit ProfiledRange(const char* name);
    ProfiledRange(const ProfiledRange&) = delete;
    ProfiledRange& operator=(const ProfiledRange&) = delete;
    ~ProfiledRange();
};

/** The arrays of one call, as planes in device memory. Take all inputs first: their memory is then kept alive even if
an output replaces it. An output that is on the host, or would overwrite an input, is computed in scratch memory and
copied by finish(). */
class DeviceCall : public Checker, public Workspace {
public:
    DeviceCall(const char* function, cv::cuda::Stream& stream);

    //! From now on, planes in host memory are handed out as they are, for a caller that transfers them itself.
    void leavePlanesOnHost() { leavesPlanesOnHost_ = true; }

    Plane input(InputArray array, const char* name);
    std::vector<Plane> inputs(InputArrayOfArrays arrays, const char* name);
    Tensor tensorInput(InputArray array, const char* name);
    Tensor tensorInput(const cv::cuda::GpuMatND& array, const char* name);

    Plane output(OutputArray array, const char* name, const Shape& shape, Writes writes = Writes::kAnywhere);
    std::vector<Plane> outputs(OutputArrayOfArrays arrays, const char* name, const std::vector<Shape>& shapes);

    void resizeOutputs(OutputArrayOfArrays arrays, const char* name, size_t count) const;
    //! Continuous unless it has two dimensions. A name with an index stands for that element of a resized vector.
    Tensor tensorOutput(OutputArray array, ArgumentName name, const std::vector<int>& sizes, int type);
    Tensor tensorOutput(cv::cuda::GpuMatND& array, ArgumentName name, const std::vector<int>& sizes, int type);

    //! Throws if the stream is being captured, since nothing would run that could be waited for.
    void requireWaitable(const char* reason) const;

    void finish();

private:
    Plane hold(const cv::cuda::GpuMat& mat, ArgumentName name);
    Plane hold(const Mat& mat, ArgumentName name);
    Tensor hold(const cv::cuda::GpuMatND& array, ArgumentName name);
    Plane take(const cv::cuda::GpuMat& mat, ArgumentName name);
    Plane take(const Mat& mat, ArgumentName name);
    Plane create(OutputArray array, ArgumentName name, const Shape& shape, Writes writes);
    Tensor writeAside(const Tensor& output);
    void requireOneOutput(const _OutputArray& array, const char* name) const;

    ProfiledRange range_;
    bool waits_;
    bool leavesPlanesOnHost_ = false;
    std::vector<cv::cuda::GpuMat> heldOnDevice_;
    std::vector<cv::cuda::GpuMatND> heldTensors_;
    std::vector<Mat> heldOnHost_;
    std::vector<Footprint> inputs_;
    std::vector<std::pair<Plane, Plane>> pendingCopies_;
};

} // namespace cv::imgstats::gpu
