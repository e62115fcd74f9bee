#include "define.hpp"

namespace cv::imgstats::python {
namespace {

using Ends = std::pair<double, double>;
using Location = std::pair<int, int>;

constexpr std::tuple kNoData{Option{"noData", &RangeParams::noData}};
constexpr std::tuple kWeights{Option{"weights", &LuminanceParams::weights}};

AnyResult minMax(Call& call, const RangeParams& params, const ArrayLike& src, const ArrayLike& mask, bool returnCount)
{
    const Masked in = Masked::one(call, src, mask);
    Ends ends;
    int64 count = 0;
    call.run([&](auto&... stream) {
        backend::nanMinMax(in.src, &ends.first, &ends.second, params, in.mask, returnCount ? &count : nullptr,
                           stream...);
    });
    return nb::object(returnCount ? nb::make_tuple(ends.first, ends.second, count) : nb::cast(ends));
}

std::tuple<double, double, Location, Location> minMaxLoc(Call& call, const RangeParams& params, const ArrayLike& src,
                                                         const ArrayLike& mask)
{
    const Masked in = Masked::one(call, src, mask);
    Ends ends;
    Point low;
    Point high;
    call.run([&](auto&... stream) {
        backend::nanMinMaxLoc(in.src, &ends.first, &ends.second, &low, &high, params, in.mask, nullptr, stream...);
    });
    return {ends.first, ends.second, {low.x, low.y}, {high.x, high.y}};
}

AnyResult findMinMax(Call& call, const RangeParams& params, const ArrayLike& src, const ArrayLike& dst,
                     const ArrayLike& mask, const Names& names)
{
    const Masked in = Masked::oneOrMany(call, src, mask, Masked::one);
    Outputs& result = call.output(dst);
    RangeOutputs outputs;
    OptionalOutputs optional(call, names);
    optional.offer("locations", {}, [&](Outputs& made) { outputs.locations = made.one(); });
    optional.offer("count", Form::flat(), [&](Outputs& made) { outputs.count = made.one(); });
    optional.check();
    call.run(
        [&](auto&... stream) { backend::findNanMinMax(in.src, result.one(), params, in.mask, outputs, stream...); });
    return optional.after(result.result());
}

Ends luminanceMinMax(Call& call, const LuminanceParams& params, const ArrayLike& src, const ArrayLike& mask)
{
    const Masked in = Masked::picture(call, src, mask);
    Ends ends;
    call.run([&](auto&... stream) {
        backend::logLuminanceMinMax(in.src, &ends.first, &ends.second, params, in.mask, stream...);
    });
    return ends;
}

double luminanceMean(Call& call, const LuminanceParams& params, const ArrayLike& src, const ArrayLike& mask)
{
    const Masked in = Masked::picture(call, src, mask);
    double mean = 0;
    call.run([&](auto&... stream) { mean = backend::logLuminanceMean(in.src, params, in.mask, stream...); });
    return mean;
}

//! `function(src, dst, mask, stream...)` gives one row.
template <class Function>
Result intoRow(Call& call, nb::handle src, nb::handle dst, nb::handle mask, const Function& function)
{
    const Masked in = Masked::picture(call, src, mask);
    Outputs& result = call.output(dst, Form::flat());
    call.run([&](auto&... stream) { function(in.src, result.one(), in.mask, stream...); });
    return result.result();
}

Result findLuminanceMinMax(Call& call, const LuminanceParams& params, const ArrayLike& src, const ArrayLike& dst,
                           const ArrayLike& mask)
{
    return intoRow(call, src, dst, mask, [&](InputArray image, OutputArray row, InputArray marks, auto&... stream) {
        backend::findLogLuminanceMinMax(image, row, params, marks, stream...);
    });
}

Result findLuminanceMean(Call& call, const LuminanceParams& params, const ArrayLike& src, const ArrayLike& dst,
                         const ArrayLike& mask)
{
    return intoRow(call, src, dst, mask, [&](InputArray image, OutputArray row, InputArray marks, auto&... stream) {
        backend::findLogLuminanceMean(image, row, params, marks, stream...);
    });
}

Result histogram(Call& call, const LuminanceParams& params, const ArrayLike& src, int bins, const ArrayLike& dst,
                 const ArrayLike& mask)
{
    return intoRow(call, src, dst, mask, [&](InputArray image, OutputArray row, InputArray marks, auto&... stream) {
        backend::logLuminanceHistogram(image, row, bins, params, marks, stream...);
    });
}

Result percentiles(Call& call, const LuminanceParams& params, const ArrayLike& src, const std::vector<double>& percents,
                   const ArrayLike& dst, const ArrayLike& mask)
{
    return intoRow(call, src, dst, mask, [&](InputArray image, OutputArray row, InputArray marks, auto&... stream) {
        backend::logLuminancePercentiles(image, row, percents, params, marks, stream...);
    });
}

} // namespace

void defineRanges(nb::module_& module)
{
    const nb::kw_only keywords;
    define(module, "nanMinMax", "The least and the greatest value, skipping NaN, and on request how many are valid.",
           minMax, kNoData, "src"_a, keywords, optional("mask"), "returnCount"_a = false);
    define(module, "nanMinMaxLoc", "As nanMinMax, with the first (x, y) that has each value.", minMaxLoc, kNoData,
           "src"_a, keywords, optional("mask"));
    define(module, "findNanMinMax",
           "The range of an image, or of each in a list, as rows of an array. outputs: 'locations', 'count'.",
           findMinMax, std::tuple_cat(kNoData, std::tuple{Option{"perChannel", &RangeParams::perChannel}}), "src"_a,
           optional("dst"), keywords, optional("mask"), "outputs"_a = Names());
}

void defineLuminance(nb::module_& module)
{
    const nb::kw_only keywords;
    if (!kOnGpu) {
        module.def("bgrWeights", [] { return Keyword<Vec3f>::from(bgrWeights()); }, "Rec. 709, for blue first.");
        module.def("rgbWeights", [] { return Keyword<Vec3f>::from(rgbWeights()); }, "Rec. 709, for red first.");
    }
    define(module, "logLuminanceMinMax", "The range of log10(max(Y, 0) + 1e-4).", luminanceMinMax, kWeights, "src"_a,
           keywords, optional("mask"));
    define(module, "findLogLuminanceMinMax", "As logLuminanceMinMax, into an array.", findLuminanceMinMax, kWeights,
           "src"_a, optional("dst"), keywords, optional("mask"));
    define(module, "logLuminanceMean", "The mean of log luminance.", luminanceMean, kWeights, "src"_a, keywords,
           optional("mask"));
    define(module, "findLogLuminanceMean", "As logLuminanceMean, into an array.", findLuminanceMean, kWeights, "src"_a,
           optional("dst"), keywords, optional("mask"));
    define(module, "logLuminanceHistogram", "Counts the pixels in equal steps of log luminance.", histogram,
           std::tuple_cat(kWeights, std::tuple{Option{"histogramLow", &LuminanceParams::histogramLow},
                                               Option{"histogramHigh", &LuminanceParams::histogramHigh}}),
           "src"_a, "bins"_a, optional("dst"), keywords, optional("mask"));
    define(module, "logLuminancePercentiles", "Percentiles of log luminance, from 0 to 100.", percentiles, kWeights,
           "src"_a, "percents"_a, optional("dst"), keywords, optional("mask"));
}

} // namespace cv::imgstats::python
