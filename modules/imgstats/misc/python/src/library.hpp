#pragma once

#include "array.hpp"

namespace cv::imgstats::python {

//! What a call needs of NumPy, PyTorch, CuPy or cv2.cuda.GpuMat. Results belong to the library of the first array.
class Library {
public:
    //! NumPy takes whatever no other does.
    static const Library& of(nb::handle object);

    virtual ~Library() = default;

    virtual const char* name() const = 0;
    //! Of an object of the library's own class.
    virtual bool takes(nb::handle /*object*/) const { return true; }
    virtual Array borrow(nb::handle object, const char* argument) const = 0;

    //! `matrix` is the same array as OpenCV would have it.
    virtual Array create(const Sizes& shape, DataType type, int device, const Header& matrix) const = 0;

    //! A copy without gaps.
    virtual nb::object pack(nb::handle object) const { return object.attr("copy")(); }
    virtual nb::object convert(nb::handle object, const char* type) const { return object.attr("astype")(type); }

    //! Nothing if the library has no such notion.
    virtual std::optional<size_t> currentStream(int /*device*/) const { return {}; }
};

} // namespace cv::imgstats::python
