#include "define.hpp"

namespace cv::imgstats::python {
namespace {

using GridSize = std::array<int, 2>;

constexpr std::tuple kIgnored{Option{"ignoreLabel", &PoolParams::ignoreLabel}};
constexpr std::tuple kEmpty{Option{"emptyValue", &PoolParams::emptyValue}};
constexpr std::tuple kSampling{Option{"sampling", &PoolParams::sampling}};
constexpr std::tuple kCells{Option{"origin", &PoolParams::origin}, Option{"cellSize", &PoolParams::cellSize}};
constexpr std::tuple kValues{Option{"noData", &PoolParams::noData}, Option{"depth", &PoolParams::depth},
                             Option{"rule", &PoolParams::rule}};

//! Labels or coordinates, and how the arrays that go with them are read.
struct Guide {
    static constexpr int kFeatureDimensions = 4;

    bool isGrid;
    int dimensions;

    //! Points in rows have their coordinates as columns. All others have them as channels.
    Reading own() const { return {{}, isGrid && dimensions > 2}; }

    Reading ofValues(const Array& values) const
    {
        if (isGrid)
            return {{}, dimensions == 3 && values.dimensions() == 3};
        return {{}, values.dimensions() == dimensions + 1 && values.dimensions() < kFeatureDimensions};
    }

    //! Values without channels give a table without columns.
    Form formFor(const Array& values) const
    {
        return !isGrid && values.dimensions() == dimensions && dimensions < 3 ? Form::flat() : Form{};
    }
};

struct Guided {
    Guided(Call& call, bool isGrid, nb::handle object, nb::handle maskObject)
    {
        const char* name = isGrid ? "coords" : "labels";
        const Array& array = isGrid ? call.takeCoordinates(object, name) : call.takeNumbers(object, name);
        guide = {isGrid, array.dimensions()};
        input = call.read(array, guide.own(), name);
        mask = call.mask(maskObject);
    }

    Guide guide{};
    Input input;
    Input mask;
};

struct Plan : Held<backend::PoolPlan> {
    Guide guide;
};

//! `function(tensors, src, dst, outputs, stream...)`
template <class Function>
AnyResult poolBy(Call& call, const Guide& guide, const Array& values, nb::handle dst, const Names& names,
                 const Function& function)
{
    const Input src = call.read(values, guide.ofValues(values), guide.isGrid ? "values" : "src");
    const Form form = guide.formFor(values);
    Outputs& result = call.output(dst, form);
    OptionalOutputs optional(call, names);
    call.withTensors([&](auto tensors) {
        typename decltype(tensors)::PoolOutputs all;
        for (const auto& [name, array] : {std::pair{"max", &all.max},
                                          {"min", &all.min},
                                          {"median", &all.median},
                                          {"sum", &all.sum},
                                          {"mean", &all.mean},
                                          {"variance", &all.variance},
                                          {"count", &all.count},
                                          {"argmax", &all.argmax},
                                          {"argmin", &all.argmin}})
            optional.offer(name, form, [&, array = array](Outputs& made) { *array = tensors.optional(made); });
        optional.check();
        call.run([&](auto&... stream) { function(tensors, tensors(src), tensors.one(result), all, stream...); });
    });
    return optional.after(result.result());
}

AnyResult poolSegments(Call& call, const PoolParams& params, const ArrayLike& src, const ArrayLike& labels,
                       int segments, int op, const ArrayLike& dst, const ArrayLike& mask, const Names& names)
{
    const Array& values = call.take(src, "src");
    const Guided by(call, false, labels, mask);
    return poolBy(call, by.guide, values, dst, names, [&](auto tensors, const auto& in, auto&& out, auto&... rest) {
        backend::segmentPool(in, tensors(by.input), out, segments, static_cast<PoolOp>(op), params, tensors(by.mask),
                             rest...);
    });
}

AnyResult poolCells(Call& call, const PoolParams& params, const ArrayLike& src, const ArrayLike& coords, GridSize size,
                    int op, const ArrayLike& dst, const ArrayLike& mask, const Names& names)
{
    const Array& values = call.take(src, "values");
    const Guided by(call, true, coords, mask);
    return poolBy(call, by.guide, values, dst, names, [&](auto tensors, const auto& in, auto&& out, auto&... rest) {
        backend::gridPool(in, tensors(by.input), out, {size[0], size[1]}, static_cast<PoolOp>(op), params,
                          tensors(by.mask), rest...);
    });
}

AnyResult poolByPlan(Call& call, const NoParams& /*params*/, const Plan& self, const ArrayLike& src, int op,
                     const ArrayLike& dst, const Names& names)
{
    return poolBy(call, self.guide, call.take(src, "src"), dst, names,
                  [&](auto /*tensors*/, const auto& in, auto&& out, auto&... rest) {
                      self.shared()->pool(in, out, static_cast<PoolOp>(op), rest...);
                  });
}

void updatePlan(Call& call, const NoParams& /*params*/, Plan& self, const ArrayLike& source, const ArrayLike& mask)
{
    const Guided by(call, self.guide.isGrid, source, mask);
    call.withTensors([&](auto tensors) {
        call.run([&](auto&... stream) { self.alone()->update(tensors(by.input), tensors(by.mask), stream...); });
    });
}

Plan createPlan(Call& call, const PoolParams& params, const ArrayLike& source, const std::variant<int, GridSize>& size,
                const ArrayLike& mask)
{
    const auto* grid = std::get_if<GridSize>(&size);
    const Guided by(call, grid != nullptr, source, mask);
    Plan plan{{}, by.guide};
    call.withTensors([&](auto tensors) {
        call.run([&](auto&... stream) {
            const auto create = [&](auto extent) {
                return backend::createPoolPlan(tensors(by.input), extent, params, tensors(by.mask), stream...);
            };
            plan.object = grid != nullptr ? create(Size((*grid)[0], (*grid)[1])) : create(std::get<int>(size));
        });
    });
    return plan;
}

Result paintSegments(Call& call, const PoolParams& params, const ArrayLike& table, const ArrayLike& labels,
                     const ArrayLike& dst)
{
    const Array& rows = call.take(table, "table");
    const Array& map = call.takeNumbers(labels, "labels");
    const _InputArray in = call(call.read(rows, {1}, "table"));
    const _InputArray by = call(call.read(map, map.asRows(), "labels"));
    Sizes shape = map.shape;
    shape.append(rows.shape.begin() + std::min(rows.dimensions(), 1), rows.shape.end());
    Outputs& result = call.output(dst, Form::shaped(shape, rows.type));
    call.run([&](auto&... stream) { backend::segmentUnpool(in, by, result.one(), params, stream...); });
    return result.result();
}

Result paintPoints(Call& call, const PoolParams& params, const ArrayLike& grid, const ArrayLike& coords, GridSize size,
                   const ArrayLike& dst)
{
    const Array& cells = call.take(grid, "grid");
    const Guided by(call, true, coords, nb::none());
    const Input src = call.read(cells, {{}, cells.dimensions() == 3}, "grid");
    const bool givesOneEach = by.guide.dimensions == 2 && cells.dimensions() == 2;
    Outputs& result = call.output(dst, givesOneEach ? Form::flat() : Form{});
    call.withTensors([&](auto tensors) {
        call.run([&](auto&... stream) {
            backend::gridUnpool(tensors(src), tensors(by.input), tensors.one(result), {size[0], size[1]}, params,
                                stream...);
        });
    });
    return result.result();
}

std::pair<Result, Result> measure(Call& call, const PoolParams& params, const ArrayLike& labels, int segments,
                                  const ArrayLike& mask)
{
    const Guided by(call, false, labels, mask);
    if (by.guide.dimensions > 2)
        throw nb::value_error("labels must have at most two dimensions");
    Outputs& stats = call.output(nb::none());
    Outputs& centroids = call.output(nb::none());
    call.run([&](auto&... stream) {
        backend::segmentStats(call(by.input), stats.one(), centroids.one(), segments, params, call(by.mask), stream...);
    });
    return {stats.result(), centroids.result()};
}

std::pair<Result, Result> renumber(Call& call, const NoParams& /*params*/, const ArrayLike& labels,
                                   const ArrayLike& dst)
{
    const Array& given = call.take(labels, "labels");
    // Clipping would join the labels past the limit.
    if (isWideInteger(given.type) && productOf(given.shape) > 0 &&
        nb::cast<double>(given.object.attr("max")().attr("item")()) > INT_MAX)
        throw nb::value_error("labels must be below 2^31");
    const Array& map = call.takeNumbers(given.object, "labels");
    const _InputArray in = call(call.read(map, map.asRows(), "labels"));
    Outputs& result = call.output(dst, Form::shaped(map.shape));
    Outputs& count = call.output(nb::none(), Form::shaped({}));
    call.run([&](auto&... stream) { backend::relabel(in, result.one(), count.one(), stream...); });
    return {result.result(), count.result()};
}

std::pair<Result, Result> superpixels(Call& call, const SlicParams& params, const ArrayLike& src, int segments,
                                      const ArrayLike& dst)
{
    const _InputArray in = call(call.image(src, "src"));
    Outputs& result = call.output(dst);
    Outputs& count = call.output(nb::none(), Form::shaped({}));
    call.run([&](auto&... stream) { backend::slic(in, result.one(), segments, params, count.one(), stream...); });
    return {result.result(), count.result()};
}

} // namespace

void definePooling(nb::module_& module)
{
    defineConstants(module,
                    {IMGSTATS_CONSTANT(POOL_MAX), IMGSTATS_CONSTANT(POOL_MIN), IMGSTATS_CONSTANT(POOL_MEDIAN),
                     IMGSTATS_CONSTANT(POOL_SUM), IMGSTATS_CONSTANT(POOL_MEAN), IMGSTATS_CONSTANT(POOL_VARIANCE),
                     IMGSTATS_CONSTANT(POOL_COUNT), IMGSTATS_CONSTANT(POOL_ARGMAX), IMGSTATS_CONSTANT(POOL_ARGMIN),
                     IMGSTATS_CONSTANT(SAMPLE_BILINEAR), IMGSTATS_CONSTANT(SAMPLE_NEAREST),
                     IMGSTATS_CONSTANT(INFER_SEGMENTS)});
    const nb::kw_only keywords;
    const auto outputs = "outputs"_a = Names();
    const auto ofSegments = std::tuple_cat(kIgnored, kEmpty, kValues, kSampling);

    define(module, "segmentPool", "A statistic of each segment. outputs: more of them, such as 'mean' or 'argmax'.",
           poolSegments, ofSegments, "src"_a, "labels"_a, "numSegments"_a, "op"_a, optional("dst"), keywords,
           optional("mask"), outputs);
    define(module, "gridPool", "As segmentPool, of the points in each cell. gridSize is (width, height).", poolCells,
           std::tuple_cat(kEmpty, kValues, kCells), "values"_a, "coords"_a, "gridSize"_a, "op"_a, optional("dst"),
           keywords, optional("mask"), outputs);
    define(module, "segmentUnpool", "Paints each pixel with its segment's row of a table.", paintSegments,
           std::tuple_cat(kIgnored, kEmpty), "table"_a, "labels"_a, optional("dst"));
    define(module, "gridUnpool", "Gives each point the value of its cell.", paintPoints, std::tuple_cat(kEmpty, kCells),
           "grid"_a, "coords"_a, "gridSize"_a, optional("dst"));

    nb::class_<Plan> plan(module, "PoolPlan", "Labels or points, taken once, by which many arrays can be pooled.");
    define(plan, "pool", "As segmentPool or gridPool.", poolByPlan, kNoOptions, "src"_a, "op"_a, optional("dst"),
           keywords, outputs);
    define(plan, "update", "Takes other labels or coordinates of the same size.", updatePlan, kNoOptions,
           "labelsOrCoords"_a, keywords, optional("mask"));
    define(module, "createPoolPlan", "A plan by labels and their number, or by coordinates and a (width, height).",
           createPlan, std::tuple_cat(ofSegments, kCells), "labelsOrCoords"_a, "size"_a, keywords, optional("mask"));

    define(module, "segmentStats", "The stats and the centroids, as cv2.connectedComponentsWithStats has them.",
           measure, kIgnored, "labels"_a, "numSegments"_a, keywords, optional("mask"));
    define(module, "relabel", "The labels numbered from 0 without a gap, and their count.", renumber, kNoOptions,
           "labels"_a, optional("dst"));
    define(module, "slic", "The labels of SLIC superpixels, and their count.", superpixels,
           std::tuple{Option{"compactness", &SlicParams::compactness}, Option{"iterations", &SlicParams::iterations}},
           "src"_a, "maxSegments"_a, optional("dst"));
}

} // namespace cv::imgstats::python
