#include "define.hpp"

namespace cv::imgstats::python {
namespace {

template <class Create>
struct Created;

template <class Object, class... Parameters>
struct Created<Ptr<Object> (*)(Parameters...)> {
    using Type = Object;
};

//! One of OpenCV's tonemappers: `create` and the class of what it returns.
template <auto kCreate>
class DropIn {
public:
    using Object = Created<decltype(kCreate)>::Type;
    using Self = Held<Object>;

    DropIn(nb::module_& module, const std::string& name) : module_(module), name_(name), class_(module, name.c_str())
    {
        define(class_, "process", "Gives float32 from 0 to 1.", process, kNoOptions, "src"_a, optional("dst"));
        setting("Gamma", &Object::getGamma, &Object::setGamma);
    }

    template <class Base>
    DropIn& setting(const std::string& name, float (Base::*get)() const, void (Base::*set)(float))
    {
        class_.def(("get" + name).c_str(), [get](const Self& self) { return (*self.object.*get)(); });
        class_.def(("set" + name).c_str(), [set](Self& self, float value) { (*self.object.*set)(value); }, "value"_a);
        return *this;
    }

    //! Each of `names` has its default.
    template <class... Annotations>
    void creator(const Annotations&... names)
    {
        module_.def(("create" + name_).c_str(),
                    [](std::conditional_t<true, float, Annotations>... values) { return Self{kCreate(values...)}; },
                    names..., "As the function of this name in cv2, with its parameters and its picture.");
    }

private:
    static Result process(Call& call, const NoParams& /*params*/, Self& self, const ArrayLike& src,
                          const ArrayLike& dst)
    {
        const Masked in = Masked::picture(call, src);
        Outputs& result = call.output(dst, Form::shaped(in.shape));
        call.run([&](auto&... stream) { self.object->process(in.src, result.one(), stream...); });
        return result.result();
    }

    nb::module_& module_;
    std::string name_;
    nb::class_<Self> class_;
};

using Merger = Held<Created<decltype(&backend::createMergeDebevec)>::Type>;

Result merge(Call& call, const NoParams& /*params*/, Merger& self, const ArrayLike& src,
             const std::vector<double>& times, const ArrayLike& response, const ArrayLike& dst)
{
    const _InputArray exposures = call(call.images(src, "src"));
    const _InputArray curve = response.is_none() ? _InputArray() : call(call.image(response, "response"));
    Outputs& result = call.output(dst);
    call.run([&](auto&... stream) { self.object->process(exposures, result.one(), times, curve, stream...); });
    return result.result();
}

} // namespace

void defineDropIns(nb::module_& module)
{
    DropIn<backend::createTonemap>(module, "Tonemap").creator("gamma"_a = 1.0);
    DropIn<backend::createTonemapDrago>(module, "TonemapDrago")
        .setting("Saturation", &TonemapDrago::getSaturation, &TonemapDrago::setSaturation)
        .setting("Bias", &TonemapDrago::getBias, &TonemapDrago::setBias)
        .creator("gamma"_a = 1.0, "saturation"_a = 1.0, "bias"_a = 0.85);
    DropIn<backend::createTonemapReinhard>(module, "TonemapReinhard")
        .setting("Intensity", &TonemapReinhard::getIntensity, &TonemapReinhard::setIntensity)
        .setting("LightAdaptation", &TonemapReinhard::getLightAdaptation, &TonemapReinhard::setLightAdaptation)
        .setting("ColorAdaptation", &TonemapReinhard::getColorAdaptation, &TonemapReinhard::setColorAdaptation)
        .creator("gamma"_a = 1.0, "intensity"_a = 0.0, "light_adapt"_a = 1.0, "color_adapt"_a = 0.0);
    DropIn<backend::createTonemapMantiuk>(module, "TonemapMantiuk")
        .setting("Scale", &TonemapMantiuk::getScale, &TonemapMantiuk::setScale)
        .setting("Saturation", &TonemapMantiuk::getSaturation, &TonemapMantiuk::setSaturation)
        .creator("gamma"_a = 1.0, "scale"_a = 0.7, "saturation"_a = 1.0);

    define(nb::class_<Merger>(module, "MergeDebevec"), "process", "Merges exposures, taken for `times` seconds each.",
           merge, kNoOptions, "src"_a, "times"_a, optional("response"), optional("dst"));
    module.def(
        "createMergeDebevec", [] { return Merger{backend::createMergeDebevec()}; }, "As cv2.createMergeDebevec.");
}

} // namespace cv::imgstats::python
