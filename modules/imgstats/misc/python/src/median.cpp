#include "define.hpp"

namespace cv::imgstats::python {
namespace {

using Quantiles = std::variant<double, std::vector<double>>;
using AxisChoice = std::optional<std::variant<int, std::vector<int>>>;
using Window = Held<backend::TemporalMedian>;

constexpr std::tuple kCommon{Option{"noData", &StackParams::noData}, Option{"minValid", &StackParams::minValid},
                             Option{"depth", &StackParams::depth}};
constexpr std::tuple kRule{Option{"rule", &StackParams::rule}};
constexpr std::tuple kBudget{Option{"memoryBudget", &StackParams::memoryBudget}};
constexpr std::tuple kFrameWeights{Option{"frameWeights", &StackParams::frameWeights}};
constexpr std::tuple kClipping{Option{"sigmaLow", &StackParams::sigmaLow}, Option{"sigmaHigh", &StackParams::sigmaHigh},
                               Option{"maxIterations", &StackParams::maxIterations},
                               Option{"center", &StackParams::center}, Option{"scale", &StackParams::scale}};

//! One array for a quantile, or a list for a list of them.
class QuantileResults {
public:
    QuantileResults(Call& call, const Quantiles& q, nb::handle dst, const Form& form)
        : many(std::get_if<std::vector<double>>(&q)),
          outputs(many != nullptr ? call.outputs(std::vector<Form>(many->size(), form)) : call.output(dst, form))
    {
        if (many != nullptr && !dst.is_none())
            throw nb::value_error("dst must be None for a list of quantiles");
    }

    nb::object get() const { return many != nullptr ? outputs.results() : outputs.result(); }

    const std::vector<double>* many;
    Outputs& outputs;
};

struct Stack {
    Stack(Call& call, const std::vector<Input>& inputs, const Names& names)
        : first(inputs.empty() ? Input{} : inputs[0]), frames(alike(call, inputs, "frames")),
          form(first.array == nullptr ? Form{} : Form::shaped(first->shape)), optional(call, names)
    {
        optional.offer("count", form, [&](Outputs& made) { outputs.count = made.one(); });
        optional.offer("index", form, [&](Outputs& made) { outputs.index = made.one(); });
        optional.offer("stdDev", form, [&](Outputs& made) { outputs.stdDev = made.one(); });
        optional.offer("rejected", form, [&](Outputs& made) { outputs.rejected = made.all(); }, inputs.size());
        optional.check();
    }

    _InputArray alike(Call& call, const std::vector<Input>& inputs, const char* name) const
    {
        for (const Input& input : inputs)
            input.requirePixelsOf(first, name);
        return call(inputs);
    }

    Input first;
    _InputArray frames;
    Form form;
    StackOutputs outputs;
    OptionalOutputs optional;
};

AnyResult quantile(Call& call, const StackParams& params, const ArrayLike& frames, const Quantiles& q,
                   const ArrayLike& dst, const ArrayLike& masks, const Names& names)
{
    const Stack stack(call, call.images(frames, "frames"), names);
    const _InputArray marks = stack.alike(call, call.images(masks, "masks"), "masks");
    const QuantileResults results(call, q, dst, stack.form);
    call.run([&](auto&... stream) {
        if (results.many != nullptr)
            backend::nanQuantile(stack.frames, results.outputs.all(), *results.many, params, marks, stack.outputs,
                                 stream...);
        else
            backend::nanQuantile(stack.frames, results.outputs.one(), std::get<double>(q), params, marks, stack.outputs,
                                 stream...);
    });
    return stack.optional.after(results.get());
}

//! `function(frames, dst, masks, weights, outputs, stream...)`
template <class Function>
AnyResult overFrames(Call& call, nb::handle frames, nb::handle dst, nb::handle masks, nb::handle weights,
                     const Names& names, const Function& function)
{
    const Stack stack(call, call.images(frames, "frames"), names);
    const _InputArray marks = stack.alike(call, call.images(masks, "masks"), "masks");
    const _InputArray factors = stack.alike(call, call.images(weights, "weights"), "weights");
    Outputs& result = call.output(dst, stack.form);
    call.run([&](auto&... stream) { function(stack.frames, result.one(), marks, factors, stack.outputs, stream...); });
    return stack.optional.after(result.result());
}

AnyResult median(Call& call, const StackParams& params, const ArrayLike& frames, const ArrayLike& dst,
                 const ArrayLike& masks, const Names& names)
{
    return overFrames(call, frames, dst, masks, nb::none(), names,
                      [&](InputArray src, OutputArray result, InputArray marks, InputArray /*weights*/, auto&... rest) {
                          backend::nanMedian(src, result, params, marks, rest...);
                      });
}

AnyResult deviation(Call& call, const StackParams& params, const ArrayLike& frames, const ArrayLike& dst,
                    const ArrayLike& masks, const Names& names)
{
    return overFrames(call, frames, dst, masks, nb::none(), names,
                      [&](InputArray src, OutputArray result, InputArray marks, InputArray /*weights*/, auto&... rest) {
                          backend::nanMedianAbsDeviation(src, result, params, marks, rest...);
                      });
}

AnyResult mean(Call& call, const StackParams& params, const ArrayLike& frames, const ArrayLike& dst,
               const ArrayLike& masks, const ArrayLike& weights, const Names& names)
{
    return overFrames(call, frames, dst, masks, weights, names, [&](InputArray src, OutputArray result, auto&... rest) {
        backend::nanMean(src, result, params, rest...);
    });
}

AnyResult clippedMean(Call& call, const StackParams& params, const ArrayLike& frames, const ArrayLike& dst,
                      const ArrayLike& masks, const ArrayLike& weights, const Names& names)
{
    return overFrames(call, frames, dst, masks, weights, names, [&](InputArray src, OutputArray result, auto&... rest) {
        backend::sigmaClippedMean(src, result, params, rest...);
    });
}

//! Counted from the end, so that it also holds for a matrix with leading dimensions of size 1.
Axes axesOf(const AxisChoice& choice, int dimensions)
{
    if (!choice)
        return {-std::max(dimensions, 1), -1};
    const int* one = std::get_if<int>(&*choice);
    std::vector<int> axes = one != nullptr ? std::vector<int>{*one} : std::get<std::vector<int>>(*choice);
    for (int& axis : axes) {
        if (axis < -dimensions || axis >= dimensions)
            throw nb::value_error(
                format("axis must be within the %d dimensions of src, but is %d", dimensions, axis).c_str());
        axis -= axis >= 0 ? dimensions : 0;
    }
    std::ranges::sort(axes);
    if (axes.empty() ||
        std::adjacent_find(axes.begin(), axes.end(), [](int a, int b) { return b != a + 1; }) != axes.end())
        throw nb::value_error("axis must be one axis or some adjacent ones");
    return {axes.front(), axes.back()};
}

AnyResult quantileAlong(Call& call, const StackParams& params, const ArrayLike& src, const Quantiles& q,
                        const AxisChoice& axis, const ArrayLike& dst, bool keepdims, const ArrayLike& mask,
                        const Names& names)
{
    const Input samples = call.read(call.take(src, "src"), {}, "src");
    const Input marks = call.mask(mask, samples);
    const Axes axes = axesOf(axis, samples->dimensions());
    Sizes shape;
    for (int dimension = -samples->dimensions(); dimension < 0; ++dimension) {
        const bool isReduced = dimension >= axes.first && dimension <= axes.last;
        if (!isReduced || keepdims)
            shape.append(isReduced ? 1 : samples->shape.end()[dimension]);
    }
    const Form form = Form::shaped(shape);
    const QuantileResults results(call, q, dst, form);
    OptionalOutputs optional(call, names);
    call.withTensors([&](auto tensors) {
        typename decltype(tensors)::StackOutputs outputs;
        optional.offer("count", form, [&](Outputs& made) { outputs.count = tensors.optional(made); });
        optional.offer("index", form, [&](Outputs& made) { outputs.index = tensors.optional(made); });
        optional.check();
        call.run([&](auto&... stream) {
            if (results.many != nullptr)
                backend::nanQuantileAxis(tensors(samples), tensors.all(results.outputs), axes, *results.many, params,
                                         tensors(marks), outputs, stream...);
            else
                backend::nanQuantileAxis(tensors(samples), tensors.one(results.outputs), axes, std::get<double>(q),
                                         params, tensors(marks), outputs, stream...);
        });
    });
    return optional.after(results.get());
}

AnyResult medianAlong(Call& call, const StackParams& params, const ArrayLike& src, const AxisChoice& axis,
                      const ArrayLike& dst, bool keepdims, const ArrayLike& mask, const Names& names)
{
    return quantileAlong(call, params, src, 0.5, axis, dst, keepdims, mask, names);
}

AnyResult push(Call& call, const NoParams& /*params*/, Window& self, const ArrayLike& frame, const ArrayLike& dst,
               const ArrayLike& mask, const Names& names)
{
    const Input input = call.image(frame, "frame");
    const Stack stack(call, {input}, names);
    const _InputArray src = call(input);
    const _InputArray marks = call(call.mask(mask, input));
    Outputs& result = call.output(dst, stack.form);
    self.place = call.place();
    call.run([&](auto&... stream) { self.alone()->push(src, result.one(), marks, stack.outputs, stream...); });
    return stack.optional.after(result.result());
}

} // namespace

void defineMedians(nb::module_& module)
{
    defineConstants(module, {IMGSTATS_CONSTANT(QUANTILE_LINEAR), IMGSTATS_CONSTANT(QUANTILE_LOWER),
                             IMGSTATS_CONSTANT(QUANTILE_HIGHER), IMGSTATS_CONSTANT(CLIP_ABOUT_MEDIAN),
                             IMGSTATS_CONSTANT(CLIP_ABOUT_MEAN), IMGSTATS_CONSTANT(CLIP_BY_CORRECTED_MAD),
                             IMGSTATS_CONSTANT(CLIP_BY_MAD), IMGSTATS_CONSTANT(CLIP_BY_STD_DEV)});
    const nb::kw_only keywords;
    const auto outputs = "outputs"_a = Names();
    const auto ofQuantiles = std::tuple_cat(kCommon, kRule);
    const auto ofMeans = std::tuple_cat(kCommon, kFrameWeights, kBudget);

    define(module, "nanMedian", "The median across frames, skipping NaN. outputs: 'count', 'index'.", median,
           std::tuple_cat(ofQuantiles, kBudget), "frames"_a, optional("dst"), keywords, optional("masks"), outputs);
    define(module, "nanQuantile", "As nanMedian, for a quantile from 0 to 1, or a list of them.", quantile,
           std::tuple_cat(ofQuantiles, kBudget), "frames"_a, "q"_a, optional("dst"), keywords, optional("masks"),
           outputs);
    define(module, "nanMedianAbsDeviation", "The median absolute deviation across frames, unscaled. outputs: 'count'.",
           deviation, std::tuple_cat(kCommon, kBudget), "frames"_a, optional("dst"), keywords, optional("masks"),
           outputs);
    define(module, "nanMean", "The weighted mean across frames, skipping NaN. outputs: 'count', 'stdDev'.", mean,
           ofMeans, "frames"_a, optional("dst"), keywords, optional("masks"), optional("weights"), outputs);
    define(module, "sigmaClippedMean", "As nanMean, after sigma clipping. outputs: 'count', 'stdDev', 'rejected'.",
           clippedMean, std::tuple_cat(ofMeans, kClipping), "frames"_a, optional("dst"), keywords, optional("masks"),
           optional("weights"), outputs);
    define(module, "nanMedianAxis", "The median along adjacent axes, or all for None. outputs: 'count', 'index'.",
           medianAlong, ofQuantiles, "src"_a, optional("axis"), optional("dst"), keywords, "keepdims"_a = false,
           optional("mask"), outputs);
    define(module, "nanQuantileAxis", "As nanMedianAxis, for a quantile from 0 to 1, or a list of them.", quantileAlong,
           ofQuantiles, "src"_a, "q"_a, optional("axis"), optional("dst"), keywords, "keepdims"_a = false,
           optional("mask"), outputs);

    nb::class_<Window> window(module, "TemporalMedian", "The median, or a quantile, of the latest frames of a video.");
    define(window, "push", "Adds a frame, and gives the result for the window. outputs: 'count', 'index'.", push,
           kNoOptions, "frame"_a, optional("dst"), keywords, optional("mask"), outputs);
    defineReset(window);
    define(
        module, "createTemporalMedian", "A TemporalMedian with a window of `length` frames.",
        [](const StackParams& params, int length, double q) {
            return Window{backend::createTemporalMedian(length, q, params)};
        },
        ofQuantiles, "length"_a, "q"_a = 0.5);
}

} // namespace cv::imgstats::python
