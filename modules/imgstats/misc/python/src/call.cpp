#include "call.hpp"

#include <climits>

namespace cv::imgstats::python {
namespace {

bool isSequence(nb::handle object)
{
    return nb::isinstance<nb::list>(object) || nb::isinstance<nb::tuple>(object);
}

Mat matOf(const Input& input)
{
    const Header& header = input.header;
    if (input.array == nullptr)
        return {};
    return {static_cast<int>(header.sizes.size()), header.sizes.begin(), header.type, header.data,
            header.steps.begin()};
}

cuda::GpuMat gpuMatOf(const Input& input)
{
    const Header& header = input.header;
    if (input.array == nullptr)
        return cuda::GpuMat();
    return {header.sizes[0], header.sizes[1], header.type, header.data, header.steps[0]};
}

template <class Matrix>
std::vector<Matrix>& convert(const std::vector<Input>& inputs, std::list<std::vector<Matrix>>& kept,
                             Matrix (*matrixOf)(const Input&))
{
    std::vector<Matrix>& matrices = kept.emplace_back();
    matrices.reserve(inputs.size());
    for (const Input& input : inputs)
        matrices.push_back(matrixOf(input));
    return matrices;
}

} // namespace

void Input::requirePixelsOf(const Input& model, const char* name) const
{
    if (array != nullptr && model.array != nullptr && pixels != model.pixels)
        throw nb::value_error(format("%s must have the shape %s, apart from any channels, but is %s", name,
                                     describe(model.pixels).c_str(), describe(array->shape).c_str())
                                  .c_str());
}

const Array& Call::take(nb::handle object, const char* name)
{
    const Library& library = Library::of(object);
    const Array& array = arrays_.emplace_back(library.borrow(object, name));
    if (place_.library == nullptr)
        place_ = {&library, array.device};
    // Each library orders its work on a stream of its own.
    if (&library != place_.library)
        throw nb::type_error(format("%s must be of %s, as the first array is, but is of %s", name,
                                    place_.library->name(), library.name())
                                 .c_str());
    if (array.device != place_.device)
        throw nb::value_error(
            format("%s must be on device %d, as the first array is, but is on %d", name, place_.device, array.device)
                .c_str());
    return array;
}

const Array& Call::takeCoordinates(nb::handle object, const char* name)
{
    const Array& array = take(object, name);
    return isWideInteger(array.type) ? take(place_.library->convert(array.object, "float64"), name) : array;
}

const Array& Call::takeNumbers(nb::handle object, const char* name)
{
    const Array& array = take(object, name);
    if (!isWideInteger(array.type))
        return array;
    // PyTorch cannot clip unsigned numbers.
    const nb::object wide =
        array.type == nb::dtype<int64_t>() ? array.object : place_.library->convert(array.object, "float64");
    return take(place_.library->convert(wide.attr("clip")(-1, INT_MAX), "int32"), name);
}

Input Call::read(const Array& array, Reading reading, const char* name)
{
    const Header wanted = array.plan(reading, name);
    const Sizes pixels = array.pixels(reading);
    if (auto header = array.fit(wanted))
        return {&array, *header, pixels};
    const Array& packed = take(place_.library->pack(array.object), name);
    return {&packed, packed.fit(wanted).value(), pixels};
}

Input Call::image(nb::handle object, const char* name)
{
    const Array& array = take(object, name);
    return read(array, array.asImage(), name);
}

Input Call::mask(nb::handle object, const Input& image)
{
    if (object.is_none())
        return {};
    const Array& array = take(object, "mask");
    if (image.array == nullptr)
        return read(array, {}, "mask");
    const auto dimensions = static_cast<int>(image.pixels.size());
    const bool isMatrix = image.header.sizes.size() == 2;
    const Reading reading{isMatrix ? std::optional(std::max(dimensions - 1, 0)) : std::nullopt,
                          array.dimensions() > dimensions && array.shape.back() == 1};
    Input marks = read(array, reading, "mask");
    marks.requirePixelsOf(image, "mask");
    return marks;
}

std::vector<Input> Call::images(nb::handle objects, const char* name)
{
    std::vector<Input> inputs;
    if (isSequence(objects)) {
        inputs.reserve(nb::len(objects));
        for (const nb::handle object : objects)
            inputs.push_back(object.is_none() ? Input{} : image(object, name));
    } else if (!objects.is_none()) {
        const Array* stack = &take(objects, name);
        if (stack->channels > 0 || stack->dimensions() == 0)
            throw nb::type_error(format("%s must be a list of arrays, or an array of them", name).c_str());
        if (stack->shape[0] == 0)
            return {};
        const Array first = (*stack)[0];
        const Header wanted = first.plan(first.asImage(), name);
        if (!first.fit(wanted) || stack->byteStrides[0] % CV_ELEM_SIZE1(wanted.type) != 0)
            stack = &take(place_.library->pack(stack->object), name);
        Input frame{&arrays_.emplace_back((*stack)[0]), {}, first.pixels(first.asImage())};
        frame.header = frame->fit(wanted).value();
        for (int64_t i = 0; i < stack->shape[0]; ++i, frame.header.data += stack->byteStrides[0])
            inputs.push_back(frame);
    }
    return inputs;
}

_InputArray Call::operator()(const Input& input)
{
    if (input.array == nullptr)
        return {};
    if (place_.device == Array::kHost)
        return mats_.emplace_back(1, matOf(input))[0];
    return gpuMats_.emplace_back(1, gpuMatOf(input))[0];
}

_InputArray Call::operator()(const std::vector<Input>& inputs)
{
    if (inputs.empty())
        return {};
    if (place_.device == Array::kHost)
        return convert(inputs, mats_, matOf);
    return convert(inputs, gpuMats_, gpuMatOf);
}

Outputs& Call::output(nb::handle given, const Form& form)
{
    std::optional<Array> array;
    if (!given.is_none()) {
        array = take(given, "dst");
        if (place_.device == Array::kHost &&
            !(array->object.is(given) && nb::cast<bool>(given.attr("flags").attr("writeable"))))
            throw nb::value_error("dst must be a plain, writeable NumPy array in native byte order");
    }
    Outputs& made = outputs({});
    made.add(*place_.library, place_.device, form, std::move(array));
    return made;
}

Outputs& Call::outputs(const std::vector<Form>& forms)
{
    // A call without arrays is about to be refused.
    if (place_.library == nullptr)
        place_.library = &Library::of(nb::none());
    Outputs& made = outputs_.emplace_back(place_.device == Array::kHost);
    for (const Form& form : forms)
        made.add(*place_.library, place_.device, form);
    return made;
}

#ifdef IMGSTATS_PYTHON_GPU
cuda::GpuMatND Call::DeviceTensors::tensorOf(const Header& header)
{
    return {cuda::GpuMatND::SizeArray(header.sizes.begin(), header.sizes.end()),
            header.type,
            header.data,
            {header.steps.begin(), header.steps.end() - 1}};
}

cuda::GpuMatND Call::DeviceTensors::operator()(const Input& input) const
{
    return input.array != nullptr ? tensorOf(input.header) : cuda::GpuMatND();
}

cuda::Stream Call::findStream() const
{
    if (place_.device != Array::kHost && place_.device != cuda::getDevice())
        throw nb::value_error(
            format("The arrays must be on the current device, %d, but are on %d: make that one current",
                   cuda::getDevice(), place_.device)
                .c_str());
    const auto current = place_.library != nullptr ? place_.library->currentStream(place_.device) : std::nullopt;
    if (current && !stream_.is_none())
        throw nb::value_error(
            format("stream must be None, since %s arrays run on its current stream", place_.library->name()).c_str());
    // The same stream as the null one, on which a call would wait for its result.
    constexpr size_t kLegacyStream = 1;
    if (current)
        return cuda::wrapStream(*current != 0 ? *current : kLegacyStream);
    return stream_.is_none() ? cuda::Stream::Null() : cuda::wrapStream(nb::cast<size_t>(stream_.attr("cudaPtr")()));
}

void Call::Allocator::allocate(cuda::GpuMatND& array, const std::vector<int>& sizes, int type)
{
    for (const Outputs& outputs : call_.outputs_) {
        if (const Output* output = outputs.ownerOf(array)) {
            array = DeviceTensors::tensorOf(output->provide({{sizes.begin(), sizes.end()}, type, {}}));
            return;
        }
    }
    array.create(cuda::GpuMatND::SizeArray(sizes.begin(), sizes.end()), type);
}
#endif

Masked Masked::one(Call& call, nb::handle src, nb::handle mask)
{
    const Input image = call.image(src, "src");
    return {image->shape, call(image), call(call.mask(mask, image))};
}

Masked Masked::picture(Call& call, nb::handle src, nb::handle mask)
{
    Masked masked = one(call, src, mask);
    if (masked.shape.size() > 3 || (masked.shape.size() == 3 && masked.shape[2] > CV_CN_MAX))
        throw nb::value_error(("src must be one image, (H, W) or (H, W, C), but is " + describe(masked.shape)).c_str());
    return masked;
}

Masked Masked::oneOrMany(Call& call, nb::handle src, nb::handle mask, Masked (*ofOne)(Call&, nb::handle, nb::handle))
{
    if (!isSequence(src))
        return ofOne(call, src, mask);
    return {{}, call(call.images(src, "src")), call(call.images(mask, "mask"))};
}

void OptionalOutputs::check() const
{
    for (size_t i = 0; i < names_.size(); ++i) {
        if (made_[i].outputs != nullptr)
            continue;
        std::string message = "outputs must name some of";
        for (const char* name : offered_)
            message.append(" '").append(name).append("',");
        throw nb::value_error((message + " once each, but has '" + names_[i] + "'").c_str());
    }
}

nb::object OptionalOutputs::after(nb::object result) const
{
    if (made_.empty())
        return result;
    nb::list all;
    all.append(result);
    for (const auto& [outputs, isList] : made_)
        all.append(isList ? outputs->results() : outputs->result());
    return nb::tuple(all);
}

} // namespace cv::imgstats::python
