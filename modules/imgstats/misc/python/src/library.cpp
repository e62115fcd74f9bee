#include "library.hpp"

#include <map>

#include <opencv2/core/cuda.hpp>

#include "backend.hpp"

namespace cv::imgstats::python {
namespace {

//! Never released, since the interpreter is gone by the time that statics are.
nb::handle keep(nb::object object)
{
    return object.release();
}

nb::object tupleOf(const Sizes& sizes)
{
    nb::object tuple = nb::steal(PyTuple_New(static_cast<Py_ssize_t>(sizes.size())));
    for (size_t i = 0; i < sizes.size(); ++i)
        PyTuple_SetItem(tuple.ptr(), static_cast<Py_ssize_t>(i), nb::int_(sizes[i]).release().ptr());
    return tuple;
}

//! Through DLPack. `exported` is a capsule, or an object that can make one.
std::optional<Array> lease(nb::handle object, nb::handle exported)
{
    Array array;
    if (!nb::try_cast(exported, array.lease, false))
        return {};
    const auto& lease = array.lease;
    array.object = nb::borrow(object);
    array.data = static_cast<uint8_t*>(const_cast<void*>(lease.data()));
    array.shape.append(lease.shape_ptr(), lease.shape_ptr() + lease.ndim());
    for (size_t axis = 0; axis < lease.ndim(); ++axis)
        array.byteStrides.append(lease.stride(axis) * static_cast<int64_t>(lease.itemsize()));
    array.type = lease.dtype();
    const bool onDevice =
        lease.device_type() == nb::device::cuda::value || lease.device_type() == nb::device::cuda_managed::value;
    array.device = onDevice ? lease.device_id() : Array::kHost;
    return array;
}

Array leaseOrThrow(nb::handle object, nb::handle exported, const char* argument)
{
    if (auto array = lease(object, exported))
        return *std::move(array);
    throw nb::type_error(
        format("%s must be an array of numbers, but is %s", argument, nb::inst_name(object).c_str()).c_str());
}

//! One whose module has `empty` and a name for each type.
class ModuleLibrary : public Library {
protected:
    explicit ModuleLibrary(const char* name)
        : module_(keep(nb::module_::import_(name))), empty_(keep(module_.attr("empty")))
    {}

    nb::handle module() const { return module_; }

    template <class... Options>
    Array empty(const Sizes& shape, DataType type, Options&&... options) const
    {
        nb::handle& known = types_[type.code << 8 | type.bits];
        if (!known.is_valid())
            known = keep(nb::getattr(module_, (nameOf(type) + "_").c_str(), module_.attr(nameOf(type).c_str())));
        return borrow(empty_(tupleOf(shape), nb::arg("dtype") = known, std::forward<Options>(options)...), "a result");
    }

private:
    nb::handle module_;
    nb::handle empty_;
    mutable std::map<int, nb::handle> types_;
};

class NumPy final : public ModuleLibrary {
public:
    NumPy() : ModuleLibrary("numpy"), plain_(keep(module().attr("ndarray"))) {}

    const char* name() const override { return "NumPy"; }

    Array borrow(nb::handle object, const char* argument) const override
    {
        if (object.type().is(plain_)) {
            if (auto array = lease(object, object))
                return *std::move(array);
        } else if (isMasked(object)) {
            throw nb::type_error(
                format("%s is a masked array: pass filled(numpy.nan), or its data and a mask", argument).c_str());
        }
        // FITS files hold big-endian numbers.
        nb::object plain = module().attr("asarray")(object);
        if (!nb::cast<bool>(plain.attr("dtype").attr("isnative")))
            plain = plain.attr("astype")(plain.attr("dtype").attr("newbyteorder")("="));
        if (auto array = lease(plain, plain))
            return *std::move(array);
        plain = pack(plain);
        Array array = leaseOrThrow(object, plain, argument);
        array.object = plain;
        return array;
    }

    Array create(const Sizes& shape, DataType type, int /*device*/, const Header& /*matrix*/) const override
    {
        return empty(shape, type);
    }

private:
    //! Or a list of them, whose masks asarray would drop too.
    bool isMasked(nb::handle object) const
    {
        const bool isList = nb::isinstance<nb::list>(object) || nb::isinstance<nb::tuple>(object);
        return isList ? nb::len(object) > 0 && isMasked(object[0])
                      : nb::isinstance(object, module().attr("ma").attr("MaskedArray"));
    }

    nb::handle plain_;
};

//! Tensor.__dlpack__ and torch.cuda.current_stream are written in Python, and each takes longer than a launch.
class Torch final : public ModuleLibrary {
public:
    Torch()
        : ModuleLibrary("torch"), export_(keep(nb::module_::import_("torch.utils.dlpack").attr("to_dlpack"))),
          stream_(keep(nb::getattr(module().attr("_C"), "_cuda_getCurrentRawStream", nb::none())))
    {}

    const char* name() const override { return "PyTorch"; }
    bool takes(nb::handle object) const override { return nb::cast<bool>(object.attr("is_cuda")); }

    Array borrow(nb::handle object, const char* argument) const override
    {
        if (nb::cast<bool>(object.attr("requires_grad")) && nb::cast<bool>(module().attr("is_grad_enabled")()))
            throw nb::value_error(format("%s requires a gradient, which no result has: detach it", argument).c_str());
        // DLPack cannot carry that mark.
        if (nb::cast<bool>(object.attr("is_neg")()))
            throw nb::value_error(format("%s is negated lazily: call resolve_neg()", argument).c_str());
        return leaseOrThrow(object, export_(object), argument);
    }

    Array create(const Sizes& shape, DataType type, int device, const Header& /*matrix*/) const override
    {
        nb::handle& known = devices_[device];
        if (!known.is_valid())
            known = keep(module().attr("device")("cuda", device));
        return empty(shape, type, nb::arg("device") = known);
    }

    nb::object pack(nb::handle object) const override { return object.attr("contiguous")(); }
    nb::object convert(nb::handle object, const char* type) const override
    {
        return object.attr("to")(module().attr(type));
    }
    std::optional<size_t> currentStream(int device) const override { return nb::cast<size_t>(stream_(device)); }

private:
    nb::handle export_;
    nb::handle stream_;
    mutable std::map<int, nb::handle> devices_;
};

class CuPy final : public ModuleLibrary {
public:
    CuPy() : ModuleLibrary("cupy"), stream_(keep(module().attr("cuda").attr("get_current_stream"))) {}

    const char* name() const override { return "CuPy"; }

    Array borrow(nb::handle object, const char* argument) const override
    {
        // The call runs on CuPy's own stream, so there is nothing to wait for.
        constexpr int kNoSynchronisation = -1;
        return leaseOrThrow(object, object.attr("__dlpack__")(nb::arg("stream") = kNoSynchronisation), argument);
    }

    Array create(const Sizes& shape, DataType type, int /*device*/, const Header& /*matrix*/) const override
    {
        return empty(shape, type);
    }

    std::optional<size_t> currentStream(int device) const override
    {
        return nb::cast<size_t>(stream_(device).attr("ptr"));
    }

private:
    nb::handle stream_;
};

class GpuMats final : public Library {
public:
    GpuMats() : class_(keep(nb::module_::import_("cv2.cuda").attr("GpuMat"))) {}

    const char* name() const override { return "GpuMat"; }

    Array borrow(nb::handle object, const char* /*argument*/) const override
    {
        const nb::object size = object.attr("size")();
        const int type = nb::cast<int>(object.attr("type")());
        return {nb::borrow(object),
                {},
                // NOLINTNEXTLINE(performance-no-int-to-ptr): that is how cv2 gives it
                reinterpret_cast<uint8_t*>(nb::cast<size_t>(object.attr("cudaPtr")())),
                {nb::cast<int>(size[1]), nb::cast<int>(size[0])},
                {nb::cast<int64_t>(object.attr("step")), CV_ELEM_SIZE(type)},
                dataTypeOf(CV_MAT_DEPTH(type)),
                cuda::getDevice(),
                CV_MAT_CN(type)};
    }

    Array create(const Sizes& /*shape*/, DataType /*type*/, int /*device*/, const Header& matrix) const override
    {
        if (matrix.sizes.size() != 2)
            throw nb::type_error("The result has more than two dimensions, which a GpuMat cannot hold: pass tensors");
        return borrow(class_(matrix.sizes[0], matrix.sizes[1], matrix.type), "a result");
    }

private:
    nb::handle class_;
};

//! Not a static object: an import lets go of the interpreter's lock, and a second thread would then deadlock.
template <class Known>
const Library& instance()
{
    static const Known* known = nullptr;
    if (known == nullptr)
        known = new Known;
    return *known;
}

//! Imports nothing: an object cannot come from a module that is not loaded.
bool isInstance(nb::handle object, const char* moduleName, const char* className)
{
    const nb::handle module = PyDict_GetItemString(PyImport_GetModuleDict(), moduleName);
    return module.is_valid() && nb::hasattr(module, className) && nb::isinstance(object, module.attr(className));
}

} // namespace

const Library& Library::of(nb::handle object)
{
    if (!kOnGpu)
        return instance<NumPy>();
    static std::map<PyObject*, const Library*> ofType;
    auto found = ofType.find(object.type().ptr());
    if (found == ofType.end()) {
        const Library& library = isInstance(object, "torch", "Tensor")      ? instance<Torch>()
                                 : isInstance(object, "cupy", "ndarray")    ? instance<CuPy>()
                                 : isInstance(object, "cv2.cuda", "GpuMat") ? instance<GpuMats>()
                                                                            : instance<NumPy>();
        found = ofType.emplace(object.type().inc_ref().ptr(), &library).first;
    }
    return found->second->takes(object) ? *found->second : instance<NumPy>();
}

} // namespace cv::imgstats::python
