#pragma once

// Results are made by the caller's library, at the moment that the C++ function creates them. So only that function
// works out their sizes, and PyTorch's and CuPy's caching allocators spare the call a cudaMalloc.

#include <exception>
#include <memory>
#include <vector>

#include <opencv2/core/cuda.hpp>

#include "library.hpp"

namespace cv::imgstats::python {

//! What Python sees of a result.
struct Form {
    //! Without it, the matrix's sizes, followed by its channels if there are several.
    std::optional<Sizes> shape;
    std::optional<DataType> type;
    bool isFlat = false;

    static Form shaped(const Sizes& shape, std::optional<DataType> type = {}) { return {shape, type}; }
    static Form like(const Array& model) { return {model.shape, model.type}; }
    static Form flat() { return {{}, {}, true}; }
};

class Output final : MatAllocator, cuda::GpuMat::Allocator {
public:
    //! `given` is the caller's own array for the result.
    Output(const Library& library, int device, const Form& form, std::optional<Array> given = {});
    Output(const Output&) = delete;
    Output& operator=(const Output&) = delete;

    //! Headers that will take their memory from here.
    void attach(Mat& mat) { mat.allocator = this; }
    void attach(cuda::GpuMat& mat) { mat.allocator = this; }

    //! Takes the interpreter's lock.
    Header provide(const Header& wanted) const;

    //! Why a Mat could not be created, if so.
    void rethrowFailure() const;

    //! `header` is what the function left, which matters if it was empty and so asked for no memory.
    nb::object result(const Header& header) const;

private:
    UMatData* allocate(int dims, const int* sizes, int type, void* data, size_t* steps, AccessFlag flags,
                       UMatUsageFlags usage) const override;
    bool allocate(UMatData* data, AccessFlag flags, UMatUsageFlags usage) const override;
    void deallocate(UMatData* data) const override;
    bool allocate(cuda::GpuMat* mat, int rows, int cols, size_t elementBytes) override;
    void free(cuda::GpuMat* mat) override;

    const Library& library_;
    int device_;
    Form form_;
    mutable std::optional<Array> array_;
    mutable UMatData memory_{this};
    mutable bool provided_ = false;
    mutable std::exception_ptr failure_;
};

//! Some results, as each kind of header that a function may ask for.
class Outputs {
public:
    explicit Outputs(bool onHost) : onHost_(onHost) {}

    template <class... Arguments>
    void add(Arguments&&... arguments)
    {
        Output& output = *outputs_.emplace_back(std::make_unique<Output>(std::forward<Arguments>(arguments)...));
        if (onHost_)
            output.attach(mats_.emplace_back());
        else
            output.attach(gpuMats_.emplace_back());
    }

    _OutputArray one() { return onHost_ ? _OutputArray(mats_[0]) : _OutputArray(gpuMats_[0]); }
    _OutputArray all() { return onHost_ ? _OutputArray(mats_) : _OutputArray(gpuMats_); }
    std::vector<cuda::GpuMatND>& tensors();

    //! Null if the tensor is not one of these.
    const Output* ownerOf(const cuda::GpuMatND& tensor) const;

    void rethrowFailure() const;
    nb::object result(size_t index = 0) const;
    nb::list results() const;

private:
    bool onHost_;
    std::vector<std::unique_ptr<Output>> outputs_;
    std::vector<Mat> mats_;
    std::vector<cuda::GpuMat> gpuMats_;
    std::vector<cuda::GpuMatND> tensors_;
};

} // namespace cv::imgstats::python
