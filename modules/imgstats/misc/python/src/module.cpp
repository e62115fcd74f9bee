#include "define.hpp"

namespace cv::imgstats::python {
namespace {

void raiseAsCv2Error(const std::exception_ptr& thrown, void* /*payload*/)
{
    try {
        std::rethrow_exception(thrown);
    } catch (const Exception& exception) {
        const nb::object type = nb::module_::import_("cv2").attr("error");
        const nb::object error = type(exception.what());
        error.attr("code") = static_cast<int>(exception.code); // An enum since OpenCV 5.
        error.attr("err") = exception.err;
        error.attr("func") = exception.func;
        error.attr("msg") = exception.msg;
        PyErr_SetObject(type.ptr(), error.ptr());
    }
}

void defineAll(nb::module_& module)
{
    nb::register_exception_translator(raiseAsCv2Error);
    defineRanges(module);
    defineLuminance(module);
    defineTonemapping(module);
    defineDropIns(module);
    defineMedians(module);
    definePooling(module);
    defineSorting(module);
#ifdef IMGSTATS_PYTHON_GPU
    module.def("getImgStatsScratchSize", cuda::getImgStatsScratchSize, "The bytes of scratch memory on this device.");
    module.def("trimImgStatsScratch", cuda::trimImgStatsScratch, "Returns unused scratch memory to the system.");
#endif
}

} // namespace
} // namespace cv::imgstats::python

NB_MODULE(_imgstats, module) // NOLINT: nanobind's macro
{
    cv::imgstats::python::defineAll(module);
}
