#pragma once

#include <list>

#include "backend.hpp"
#include "output.hpp"

namespace cv::imgstats::python {

//! Names of optional outputs, as the `outputs` keyword has them.
using Names = std::vector<std::string>;

//! An array with its reading, or None.
struct Input {
    const Array* array = nullptr;
    Header header;
    Sizes pixels; //!< The shape without the channels.

    const Array* operator->() const { return array; }

    //! Matrices of equal size can come from different shapes.
    void requirePixelsOf(const Input& model, const char* name) const;
};

//! The arrays and the stream of one call from Python. The first array decides the library, the device and the stream.
class Call {
public:
    //! `stream` is None or a cv2.cuda.Stream.
    explicit Call(nb::handle stream) : stream_(stream) {}

    //! Where an object last had its arrays, for its calls that have none.
    struct Place {
        const Library* library = nullptr;
        int device = Array::kHost;
    };

    Place place() const { return place_; }
    void resume(Place place) { place_ = place; }

    const Array& take(nb::handle object, const char* name);
    //! Labels or indices. Wide ones are clipped to 32 bits, since whatever lies beyond is left out alike.
    const Array& takeNumbers(nb::handle object, const char* name);
    //! Wide integers become doubles.
    const Array& takeCoordinates(nb::handle object, const char* name);

    //! Copies only an array whose elements OpenCV cannot address.
    Input read(const Array& array, Reading reading, const char* name);
    Input image(nb::handle object, const char* name);
    //! With an element for each pixel of `image`, or without a check if there is none.
    Input mask(nb::handle object, const Input& image = {});

    //! A sequence of images, or an array of them along its first dimension. Empty for None.
    std::vector<Input> images(nb::handle objects, const char* name);

    _InputArray operator()(const Input& input);
    _InputArray operator()(const std::vector<Input>& inputs);

    //! `given` is None or the caller's array.
    Outputs& output(nb::handle given, const Form& form = {});
    Outputs& outputs(const std::vector<Form>& forms);

    //! Calls `function(stream)`, or `function()` on the CPU, without the interpreter's lock.
    template <class Function>
    void run(const Function& function)
    {
        try {
#ifdef IMGSTATS_PYTHON_GPU
            Allocator allocator(*this);
            cuda::Stream stream = findStream();
            const nb::gil_scoped_release unlocked;
            function(stream);
#else
            const nb::gil_scoped_release unlocked;
            function();
#endif
        } catch (const Exception&) {
            for (const Outputs& outputs : outputs_)
                outputs.rethrowFailure();
            throw;
        }
    }

    //! Calls `function(tensors)` with the way to pass arrays of any number of dimensions, for those of this call.
    template <class Function>
    void withTensors(const Function& function)
    {
#ifdef IMGSTATS_PYTHON_GPU
        if (place_.device != Array::kHost)
            return function(DeviceTensors{});
#endif
        function(HostTensors{*this});
    }

private:
    struct HostTensors {
        using StackOutputs = imgstats::StackOutputs;
        using PoolOutputs = imgstats::PoolOutputs;

        Call& call;

        _InputArray operator()(const Input& input) const { return call(input); }
        static _OutputArray one(Outputs& outputs) { return outputs.one(); }
        static _OutputArray all(Outputs& outputs) { return outputs.all(); }
        static _OutputArray optional(Outputs& outputs) { return outputs.one(); }
    };

#ifdef IMGSTATS_PYTHON_GPU
    struct DeviceTensors {
        using StackOutputs = cuda::TensorOutputs;
        using PoolOutputs = cuda::TensorPoolOutputs;

        static cuda::GpuMatND tensorOf(const Header& header);
        cuda::GpuMatND operator()(const Input& input) const;
        static cuda::GpuMatND& one(Outputs& outputs) { return outputs.tensors()[0]; }
        static std::vector<cuda::GpuMatND>& all(Outputs& outputs) { return outputs.tensors(); }
        static cuda::GpuMatND* optional(Outputs& outputs) { return &one(outputs); }
    };

    class Allocator final : cuda::TensorAllocator {
    public:
        explicit Allocator(const Call& call) : call_(call) {}

    private:
        void allocate(cuda::GpuMatND& array, const std::vector<int>& sizes, int type) override;

        const Call& call_;
    };

    cuda::Stream findStream() const;
#endif

    nb::handle stream_;
    Place place_;
    std::list<Array> arrays_;
    std::list<Outputs> outputs_;
    std::list<std::vector<Mat>> mats_;
    std::list<std::vector<cuda::GpuMat>> gpuMats_;
};

//! An image and its mask, whose dimensions must be read alike.
struct Masked {
    static Masked one(Call& call, nb::handle src, nb::handle mask);
    //! For a function that mixes colours, which a further dimension would make greys.
    static Masked picture(Call& call, nb::handle src, nb::handle mask = nb::none());
    //! Or lists of them.
    static Masked oneOrMany(Call& call, nb::handle src, nb::handle mask,
                            Masked (*ofOne)(Call&, nb::handle, nb::handle));

    Sizes shape;
    _InputArray src;
    _InputArray mask;
};

//! The optional outputs that a call's `outputs` keyword names.
class OptionalOutputs {
public:
    OptionalOutputs(Call& call, const Names& names) : call_(call), names_(names), made_(names.size()) {}

    //! Calls `attach(outputs)` if the output is wanted. With a `count`, it is a list of so many.
    template <class Attach>
    void offer(const char* name, const Form& form, const Attach& attach, std::optional<size_t> count = {})
    {
        if (!names_.empty())
            offered_.push_back(name);
        const auto found = std::find(names_.begin(), names_.end(), name);
        if (found == names_.end())
            return;
        Outputs& outputs = call_.outputs(std::vector<Form>(count.value_or(1), form));
        made_[found - names_.begin()] = {&outputs, count.has_value()};
        attach(outputs);
    }

    //! Throws if a name was not offered.
    void check() const;

    //! The result alone, or a tuple of it and the optional ones.
    nb::object after(nb::object result) const;

private:
    struct Made {
        const Outputs* outputs;
        bool isList;
    };

    Call& call_;
    const Names& names_;
    std::vector<const char*> offered_;
    std::vector<Made> made_;
};

} // namespace cv::imgstats::python
