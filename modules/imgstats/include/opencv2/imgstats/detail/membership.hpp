#pragma once

// From the labels or coordinates of a call to its Labeller.

#include <algorithm>
#include <climits>
#include <string>
#include <vector>

#include "opencv2/imgstats/detail/option_checks.hpp"
#include "opencv2/imgstats/detail/pool_arrays.hpp"
#include "opencv2/imgstats/detail/tensor.hpp"

namespace cv::imgstats::detail {

//! Leaves room for one more group, and for the end of that.
constexpr int kMostSegments = INT_MAX - 2;

inline void require(const Checker& check, bool holds, const Tensor& tensor, const std::string& accepted)
{
    if (!holds)
        check.reject(tensor.name, accepted, tensor.dims() == 2 ? describe(tensor.planes()[0]) : describe(tensor));
}

template <class Accepted>
void requireDepth(const Checker& check, const Tensor& tensor)
{
    if (!Accepted::contains(tensor.element().depth()))
        require(check, false, tensor, "have depth " + alternatives(Accepted::kCodes, depthToString));
}

//! `roles` says of each axis whether it counts maps, items or channels. An element's own channels come first.
inline Layout layoutOf(const Checker& check, const Tensor& tensor, const std::string& roles)
{
    const Shape element = tensor.element();
    Lattice maps;
    Lattice items;
    Lattice channels;
    channels.enclose(element.channels(), static_cast<int64_t>(element.sampleBytes()));
    for (int axis = tensor.empty() ? -1 : tensor.dims() - 1; axis >= 0; --axis)
        (roles[axis] == 'm' ? maps : (roles[axis] == 'i' ? items : channels))
            .enclose(tensor.sizes[axis], static_cast<int64_t>(tensor.steps[axis]));
    if (!Pitch<int64_t>::holds(maps) || !Pitch<uint32_t>::holds(items) || !Pitch<int64_t>::holds(channels))
        require(check, false, tensor, "have gaps of less than 4 GB between its rows; clone it");
    return {tensor.data, element.depth(), Pitch<int64_t>(maps), Pitch<uint32_t>(items), Pitch<int64_t>(channels)};
}

//! The first axis as several, of these sizes.
inline Tensor withRowsAs(Tensor tensor, const std::vector<int>& sizes)
{
    tensor.sizes[0] = sizes.back();
    for (auto size = sizes.rbegin() + 1; size != sizes.rend(); ++size) {
        tensor.steps.insert(tensor.steps.begin(), tensor.steps[0] * tensor.sizes[0]);
        tensor.sizes.insert(tensor.sizes.begin(), *size);
    }
    return tensor;
}

enum class Form : uint8_t {
    kLabels,
    kPlanes,     //!< Rows of points, each a map.
    kTensor,     //!< [B or 1] x [C or 1] x N points.
    kCloud,      //!< Each element is a point.
    kCloudOfRows //!< Each row is.
};

//! A Labeller, and what decides the shapes of the other arrays.
struct Membership {
    Labeller labeller;
    Form form = Form::kLabels;
    std::vector<int> sizes; //!< Of the labels or the coordinates.
    Size gridSize;
    PoolParams params;

    bool isCloud() const { return form == Form::kCloud || form == Form::kCloudOfRows; }
};

inline void checkPoolParams(const Checker& check, const PoolParams& params)
{
    checkDepthAndRule(check, params.depth, params.rule);
    check.require(params.sampling == SAMPLE_BILINEAR || params.sampling == SAMPLE_NEAREST, "params.sampling",
                  "be a FeatureSampling", params.sampling);
    for (const double place : {params.origin.x, params.origin.y})
        check.require(std::isfinite(place), "params.origin", "be finite", place);
    for (const double side : {params.cellSize.width, params.cellSize.height})
        check.require(std::isfinite(side) && side > 0, "params.cellSize", "be finite and positive", side);
}

//! `sizes` and `roles` are those of the array of points.
inline Labeller labellerOf(const Checker& check, const Tensor& source, const Tensor& mask,
                           const std::vector<int>& sizes, const std::string& roles)
{
    int64_t maps = 1;
    int64_t points = source.empty() ? 0 : 1;
    for (size_t axis = 0; axis < sizes.size(); ++axis)
        (roles[axis] == 'm' ? maps : points) *= std::max(sizes[axis], 1);
    require(check, points <= UINT32_MAX && maps <= INT_MAX, source, "have fewer than 2^32 points in a map");

    Labeller labeller;
    labeller.maps = static_cast<int>(maps);
    labeller.points = static_cast<uint32_t>(points);
    labeller.source = layoutOf(check, source, roles);
    if (mask.empty())
        return labeller;
    // A list of points may be marked by a row or by a column.
    const bool isList = sizes.size() == 2 && maps == 1 && std::min(sizes[0], sizes[1]) == 1;
    if (mask.type != CV_8UC1 || (mask.sizes != sizes && !(isList && mask.sizes == std::vector{sizes[1], sizes[0]})))
        require(check, false, mask,
                "be CV_8UC1 with an element for each point of " + describe(source.name) + ", " + describe(source));
    labeller.mask = layoutOf(check, mask, mask.sizes == sizes ? roles : "ii");
    return labeller;
}

inline void checkLabels(const Checker& check, const Tensor& labels, int mostDims)
{
    require(check, !labels.empty(), labels, "not be empty");
    requireDepth<LabelDepths>(check, labels);
    require(check, labels.element().channels() == 1, labels, "have one channel");
    require(check, labels.dims() >= 2 && labels.dims() <= mostDims, labels,
            mostDims == 2 ? "have two dimensions" : "have two or three dimensions");
}

//! With INFER_SEGMENTS, every label is kept until settleSegments.
inline Membership byLabels(const Checker& check, const Tensor& labels, const Tensor& mask, int numSegments,
                           const PoolParams& params)
{
    checkPoolParams(check, params);
    checkLabels(check, labels, 3);
    check.require((numSegments > 0 && numSegments <= kMostSegments) || numSegments == INFER_SEGMENTS, "numSegments",
                  "be from 1 to 2^31 - 3, or INFER_SEGMENTS", numSegments);
    Membership membership{labellerOf(check, labels, mask, labels.sizes, labels.dims() == 2 ? "ii" : "mii"),
                          Form::kLabels,
                          labels.sizes,
                          {},
                          params};
    membership.labeller.segments = numSegments == INFER_SEGMENTS ? INT_MIN : numSegments;
    membership.labeller.ignored = params.ignoreLabel;
    return membership;
}

//! Infers the number of segments if that was asked for. `highestLabel(labeller)` gives -1 if it keeps none.
template <class HighestLabel>
void settleSegments(const Checker& check, Labeller& labeller, const HighestLabel& highestLabel)
{
    // As an unsigned bound, INT_MIN lets every label from 0 up through.
    if (labeller.segments != INT_MIN)
        return;
    const int highest = highestLabel(labeller);
    const int64_t limit = std::clamp<int64_t>(labeller.points, UINT16_MAX, kMostSegments - 1);
    if (highest > limit)
        check.fail(format("labels must be at most %lld for numSegments to be inferred, but reach %d; relabel them",
                          static_cast<long long>(limit), highest));
    labeller.segments = std::max(highest + 1, 1);
}

//! `interleavedValues` makes a cloud of two-channel coordinates.
inline Membership byPoints(const Checker& check, const Tensor& coords, const Tensor& mask, Size gridSize,
                           const PoolParams& params, bool interleavedValues)
{
    checkPoolParams(check, params);
    if (gridSize.empty() || int64_t{gridSize.width} * gridSize.height > kMostSegments)
        check.reject({"gridSize"}, "have from 1 to 2^31 - 3 cells", describe(gridSize));

    const int channels = coords.element().channels();
    Membership membership{{}, Form::kPlanes, coords.sizes, gridSize, params};
    std::vector<int> pointSizes = coords.sizes;
    std::string roles = "mi";
    if (!coords.empty()) {
        requireDepth<CoordinateDepths>(check, coords);
        require(check, coords.dims() == 2 || (coords.dims() == 3 && channels == 2), coords,
                "have two dimensions, or three and two channels");
        require(check, channels > 1 || coords.sizes[1] > 1, coords, "have x and y as channels or as columns");
    }
    if (coords.dims() == 3) {
        membership.form = Form::kTensor;
        roles = "mmi";
    } else if (channels == 1 && !coords.empty()) {
        membership.form = Form::kCloudOfRows;
        pointSizes[1] = 1;
        roles = "ic";
    } else if (channels > 2 || interleavedValues) {
        membership.form = Form::kCloud;
        roles = "ii";
    }
    Labeller& labeller = membership.labeller = labellerOf(check, coords, mask, pointSizes, roles);
    labeller.segments = gridSize.area();
    labeller.x = {gridSize.width, params.origin.x, params.cellSize.width};
    labeller.y = {gridSize.height, params.origin.y, params.cellSize.height};
    return membership;
}

//! What a plan is updated to.
inline Membership likewise(const Checker& check, const Membership& model, const Tensor& source, const Tensor& mask)
{
    Membership membership = model.form == Form::kLabels
                                ? byLabels(check, source, mask, model.labeller.segments, model.params)
                                : byPoints(check, source, mask, model.gridSize, model.params, false);
    if (membership.sizes != model.sizes || membership.form != model.form)
        require(check, false, source, "have the size and the form that the plan was made from");
    return membership;
}

} // namespace cv::imgstats::detail
