#include "define.hpp"

namespace cv::imgstats::python {
namespace {

constexpr DataType kIndexType = nb::dtype<int32_t>();

//! Down the first dimension for columns, and otherwise along the last.
Input keysOf(Call& call, nb::handle src, int flags)
{
    const Array& keys = call.take(src, "src");
    return call.read(keys, (flags & SORT_EVERY_COLUMN) != 0 ? Reading{1} : keys.asRows(), "src");
}

Result sortKeys(Call& call, const NoParams& /*params*/, const ArrayLike& src, int flags, const ArrayLike& dst)
{
    const Input keys = keysOf(call, src, flags);
    Outputs& result = call.output(dst, Form::like(*keys.array));
    call.run([&](auto&... stream) { backend::sort(call(keys), result.one(), flags, stream...); });
    return result.result();
}

Result sortIndices(Call& call, const NoParams& /*params*/, const ArrayLike& src, int flags, const ArrayLike& dst)
{
    const Input keys = keysOf(call, src, flags);
    Outputs& result = call.output(dst, Form::shaped(keys->shape, kIndexType));
    call.run([&](auto&... stream) { backend::sortIdx(call(keys), result.one(), flags, stream...); });
    return result.result();
}

Reading opaque(Reading reading)
{
    reading.isOpaque = true;
    return reading;
}

//! A row for each key, if the leading dimensions have as many.
Reading recordsOf(const Array& values, int64_t keys)
{
    int64_t rows = 1;
    for (int dimensions = 1; dimensions < values.dimensions(); ++dimensions) {
        rows *= values.shape[dimensions - 1];
        if (rows == keys)
            return {dimensions};
    }
    return values.asRows();
}

std::pair<Result, nb::typed<nb::list, Result>> sortByKeys(Call& call, const NoParams& /*params*/, const ArrayLike& src,
                                                          const nb::typed<nb::list, ArrayLike>& values, int flags,
                                                          const std::vector<int>& records)
{
    const Input keys = keysOf(call, src, SORT_EVERY_ROW);
    SortParams params(flags);
    for (const int kind : records)
        params.records.push_back(static_cast<Records>(kind));
    std::vector<Input> inputs;
    std::vector<Form> forms;
    for (const nb::handle object : values) {
        const Array& array = call.take(object, "values");
        const bool areColumns = inputs.size() < records.size() && records[inputs.size()] == RECORDS_COLUMNS;
        inputs.push_back(
            call.read(array, opaque(areColumns ? array.asRows() : recordsOf(array, productOf(keys->shape))), "values"));
        forms.push_back(Form::like(array));
    }
    Outputs& sortedKeys = call.output(nb::none(), Form::like(*keys.array));
    Outputs& sortedValues = call.outputs(forms);
    call.run([&](auto&... stream) {
        backend::sortByKey(call(keys), call(inputs), sortedKeys.one(), sortedValues.all(), params, stream...);
    });
    return {sortedKeys.result(), sortedValues.results()};
}

Result pick(Call& call, const NoParams& /*params*/, const ArrayLike& src, const ArrayLike& indices, int records,
            const ArrayLike& dst)
{
    const Array& from = call.take(src, "src");
    const Array& places = call.takeNumbers(indices, "indices");
    const bool downwards = records == RECORDS_ROWS || records == RECORDS_WITHIN_COLUMNS;
    const Input in = call.read(from, opaque(downwards ? Reading{1} : from.asRows()), "src");
    const Input by = call.read(places, downwards ? Reading{1} : places.asRows(), "indices");
    const auto others = [&](const Sizes& all) {
        return all.empty() ? all : Sizes(all.begin() + (downwards ? 1 : 0), all.end() - (downwards ? 0 : 1));
    };
    if ((records == RECORDS_WITHIN_ROWS || records == RECORDS_WITHIN_COLUMNS) &&
        others(places.shape) != others(from.shape))
        throw nb::value_error(("indices must have the other dimensions of src, " + describe(from.shape) + ", but is " +
                               describe(places.shape))
                                  .c_str());
    Sizes shape;
    if (records == RECORDS_COLUMNS && from.dimensions() > 0)
        shape.append(from.shape.begin(), from.shape.end() - 1);
    shape.append(places.shape.begin(), places.shape.end());
    if (records == RECORDS_ROWS && from.dimensions() > 0)
        shape.append(from.shape.begin() + 1, from.shape.end());
    Outputs& result = call.output(dst, Form::shaped(shape, from.type));
    call.run([&](auto&... stream) {
        backend::gather(call(in), call(by), result.one(), static_cast<Records>(records), stream...);
    });
    return result.result();
}

AnyResult findTop(Call& call, const TopKParams& params, const ArrayLike& src, int k, const ArrayLike& mask,
                  bool returnCount)
{
    const Input keys = keysOf(call, src, SORT_EVERY_ROW);
    const Input marks = call.mask(mask, keys);
    Sizes shape(keys->shape.begin(), params.whole || keys->shape.empty() ? keys->shape.begin() : keys->shape.end() - 1);
    Outputs& count = call.output(nb::none(), Form::shaped(shape, kIndexType));
    shape.append(k);
    Outputs& values = call.output(nb::none(), Form::shaped(shape, keys->type));
    Outputs& indices = call.output(nb::none(), Form::shaped(shape, kIndexType));
    call.run([&](auto&... stream) {
        backend::topK(call(keys), values.one(), indices.one(), k, params, call(marks),
                      returnCount ? count.one() : _OutputArray(), stream...);
    });
    return nb::object(returnCount ? nb::make_tuple(values.result(), indices.result(), count.result())
                                  : nb::make_tuple(values.result(), indices.result()));
}

} // namespace

void defineSorting(nb::module_& module)
{
    defineConstants(module, {IMGSTATS_CONSTANT(SORT_WHOLE), IMGSTATS_CONSTANT(SORT_UNSIGNED),
                             IMGSTATS_CONSTANT(RECORDS_ELEMENTS), IMGSTATS_CONSTANT(RECORDS_ROWS),
                             IMGSTATS_CONSTANT(RECORDS_COLUMNS), IMGSTATS_CONSTANT(RECORDS_WITHIN_ROWS),
                             IMGSTATS_CONSTANT(RECORDS_WITHIN_COLUMNS)});
    const nb::kw_only keywords;
    const auto flags = "flags"_a = 0;
    define(module, "sort", "Sorts stably, with NaN last: along the last dimension, or as the flags say.", sortKeys,
           kNoOptions, "src"_a, flags, optional("dst"));
    define(module, "sortIdx", "As sort, but gives where each key came from.", sortIndices, kNoOptions, "src"_a, flags,
           optional("dst"));
    define(module, "sortByKey", "The sorted keys, and a list of the value arrays in the same order.", sortByKeys,
           kNoOptions, "keys"_a, "values"_a, flags, keywords, "records"_a = std::vector<int>());
    define(module, "gather", "Picks records by their indices. -1 gives NaN, or 0 in an integer array.", pick,
           kNoOptions, "src"_a, "indices"_a, "records"_a, optional("dst"));
    define(module, "topK", "The k best values along the last dimension, their indices, and on request how many count.",
           findTop,
           std::tuple{Option{"smallest", &TopKParams::smallest}, Option{"whole", &TopKParams::whole},
                      Option{"unsignedKeys", &TopKParams::unsignedKeys}, Option{"threshold", &TopKParams::threshold}},
           "src"_a, "k"_a, keywords, optional("mask"), "returnCount"_a = false);
}

} // namespace cv::imgstats::python
