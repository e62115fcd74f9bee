#pragma once

// Gives a function the fields of its parameter struct as keywords, and on the GPU a stream.

#include <array>
#include <mutex>
#include <shared_mutex>
#include <tuple>

#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "call.hpp"

namespace cv::imgstats::python {

using namespace nb::literals; // NOLINT(google-build-using-namespace): literals have no other way in

inline bool isAnything(PyObject* /*object*/)
{
    return true;
}

// NOLINTBEGIN: nanobind's macro. These differ only in what the type stubs call them.
#ifdef IMGSTATS_PYTHON_GPU
#define IMGSTATS_ARRAY_LIKE "typing.Any"
#define IMGSTATS_ARRAY "typing.Any"
#else
#define IMGSTATS_ARRAY_LIKE "numpy.typing.ArrayLike"
#define IMGSTATS_ARRAY "numpy.typing.NDArray[typing.Any]"
#endif

class ArrayLike : public nb::object {
    NB_OBJECT_DEFAULT(ArrayLike, object, IMGSTATS_ARRAY_LIKE, isAnything)
};

class Result : public nb::object {
    NB_OBJECT_DEFAULT(Result, object, IMGSTATS_ARRAY, isAnything)
    Result(nb::object object) : nb::object(std::move(object)) {}
};

class AnyResult : public nb::object {
    NB_OBJECT_DEFAULT(AnyResult, object, "typing.Any", isAnything)
    AnyResult(nb::object object) : nb::object(std::move(object)) {}
};

class StreamLike : public nb::object {
    NB_OBJECT_DEFAULT(StreamLike, object, "cv2.cuda.Stream", isAnything)
};
// NOLINTEND

//! How a field is written in Python.
template <class Field>
struct Keyword {
    using Type = Field;
    static Type from(const Field& field) { return field; }
    static Field to(Type value) { return value; }
};

//! Enums are integers, as everywhere in cv2.
template <class Field>
    requires std::is_enum_v<Field>
struct Keyword<Field> {
    using Type = int;
    static Type from(Field field) { return field; }
    static Field to(Type value) { return static_cast<Field>(value); }
};

template <>
struct Keyword<Vec3f> {
    using Type = std::array<float, 3>;
    static Type from(const Vec3f& field) { return {field[0], field[1], field[2]}; }
    static Vec3f to(const Type& value) { return Vec3f(value.data()); }
};

template <>
struct Keyword<Point2d> {
    using Type = std::array<double, 2>;
    static Type from(Point2d field) { return {field.x, field.y}; }
    static Point2d to(const Type& value) { return {value[0], value[1]}; }
};

template <>
struct Keyword<Size2d> {
    using Type = std::array<double, 2>;
    static Type from(Size2d field) { return {field.width, field.height}; }
    static Size2d to(const Type& value) { return {value[0], value[1]}; }
};

template <class Params, class Field>
struct Option {
    const char* name;
    Field Params::* field;
};

template <class Params, class Field>
Option(const char*, Field Params::*) -> Option<Params, Field>;

struct NoParams {};
constexpr std::tuple<> kNoOptions;

//! An argument that is None unless given.
inline auto optional(const char* name)
{
    return nb::arg(name).none() = nb::none();
}

namespace definition {

template <class Params, class Field>
auto keywordOf(Option<Params, Field> option)
{
    return nb::arg(option.name) = Keyword<Field>::from(Params{}.*option.field);
}

template <class Params, class... Fields, class... Values>
Params filled(const std::pair<Option<Params, Fields>, Values>&... settings)
{
    Params params;
    ((params.*settings.first.field = Keyword<Fields>::to(settings.second)), ...);
    return params;
}

//! For a function without arrays, and so without a stream.
template <class... Fields, class Params, class Returned, class... Arguments, class Emit>
void withOptions(Returned (*function)(const Params&, Arguments...), const Emit& emit, Option<Params, Fields>... options)
{
    emit(
        [=](Arguments... arguments, const Keyword<Fields>::Type&... values) {
            return function(filled<Params>(std::pair{options, values}...), arguments...);
        },
        keywordOf(options)...);
}

template <class... Fields, class Params, class Returned, class... Arguments, class Emit>
void withOptions(Returned (*function)(Call&, const Params&, Arguments...), const Emit& emit,
                 Option<Params, Fields>... options)
{
    const auto onStream = [=](Arguments... arguments, const Keyword<Fields>::Type&... values,
                              const StreamLike& stream) {
        Call call(stream);
        return function(call, filled<Params>(std::pair{options, values}...), arguments...);
    };
    if constexpr (kOnGpu)
        emit(onStream, keywordOf(options)..., optional("stream"));
    else
        emit([=](Arguments... arguments,
                 const Keyword<Fields>::Type&... values) { return onStream(arguments..., values..., {}); },
             keywordOf(options)...);
}

} // namespace definition

/** `function` takes a Call, the parameter struct and then the arguments, which `names` name. The options and the stream
come after them, and can only be given by keyword. */
template <class Scope, class Function, class Options, class... Annotations>
void define(Scope&& scope, const char* name, const char* summary, Function function, const Options& options,
            const Annotations&... names)
{
    const auto emit = [&](const auto& bound, const auto&... keywords) {
        if constexpr (sizeof...(keywords) == 0 || (std::is_same_v<Annotations, nb::kw_only> || ...))
            scope.def(name, bound, names..., keywords..., summary);
        else
            scope.def(name, bound, names..., nb::kw_only(), keywords..., summary);
    };
    std::apply([&](auto... each) { definition::withOptions(+function, emit, each...); }, options);
}

//! An object of the library, with where its last arrays were.
template <class Object>
struct Held {
    Ptr<Object> object;
    Call::Place place{};
    //! A call lets other threads run, and Python programs expect no crash of sharing an object.
    std::shared_ptr<std::shared_mutex> mutex = std::make_shared<std::shared_mutex>();

    //! Keeps other threads out until the end of the statement.
    auto alone() const { return Locked<std::unique_lock<std::shared_mutex>>{std::unique_lock(*mutex), object.get()}; }
    auto shared() const { return Locked<std::shared_lock<std::shared_mutex>>{std::shared_lock(*mutex), object.get()}; }

    template <class Lock>
    struct Locked {
        Lock lock;
        Object* object;

        Object* operator->() const { return object; }
    };
};

template <class Object>
void defineReset(nb::class_<Held<Object>>& scope)
{
    define(
        scope, "reset", "Forgets all earlier frames, as at a cut.",
        [](Call& call, const NoParams& /*params*/, Held<Object>& self) {
            call.resume(self.place);
            call.run([&](auto&... stream) { self.alone()->reset(stream...); });
        },
        kNoOptions);
}

inline void defineConstants(nb::module_& module, std::initializer_list<std::pair<const char*, int>> constants)
{
    // The GPU functions take those of cv2.imgstats, as in C++.
    if (!kOnGpu)
        for (const auto& [name, value] : constants)
            module.attr(name) = value;
}

#define IMGSTATS_CONSTANT(name) {#name, name}

void defineRanges(nb::module_& module);
void defineLuminance(nb::module_& module);
void defineTonemapping(nb::module_& module);
void defineDropIns(nb::module_& module);
void defineMedians(nb::module_& module);
void definePooling(nb::module_& module);
void defineSorting(nb::module_& module);

} // namespace cv::imgstats::python
