#pragma once

// What the range functions accept, measure and report.

#include <cstdint>

#include "opencv2/imgstats/detail/interval.hpp"
#include "opencv2/imgstats/detail/masked_planes.hpp"
#include "opencv2/imgstats/detail/option_checks.hpp"
#include "opencv2/imgstats/range.hpp"

namespace cv::imgstats::detail {

//! A range, and the first pixels that have its ends. Missing samples arrive as NaN.
template <class V, class Index>
struct Extremes {
    static constexpr Index kNowhere = ~Index{0};

    Interval<V> range;
    Index loAt = kNowhere;
    Index hiAt = kNowhere;
    Index count = 0;

    //! In ascending order of pixels.
    IMGSTATS_HOST_DEVICE void add(V sample, Index pixel)
    {
        loAt = sample < range.lo ? pixel : loAt;
        hiAt = sample > range.hi ? pixel : hiAt;
        range.include(sample);
        count += isMissing(sample) ? 0 : 1;
    }

    //! After the last add. `pixelOf` gives an index its final form.
    template <class PixelOf>
    IMGSTATS_HOST_DEVICE Extremes<double, uint64_t> settled(PixelOf pixelOf) const
    {
        if (count == 0)
            return {};
        // An end that never moved is an infinity that all samples share.
        return {range.inDoubles(), pixelOf(loAt != kNowhere ? loAt : hiAt), pixelOf(hiAt != kNowhere ? hiAt : loAt),
                count};
    }

    IMGSTATS_HOST_DEVICE void merge(const Extremes& other)
    {
        if (other.range.lo < range.lo || (other.range.lo == range.lo && other.loAt < loAt))
            loAt = other.loAt;
        if (other.range.hi > range.hi || (other.range.hi == range.hi && other.hiAt < hiAt))
            hiAt = other.hiAt;
        range.merge(other.range);
        count += other.count;
    }
};

using SettledExtremes = Extremes<double, uint64_t>;

//! The results for one image, as the forms that return numbers receive them.
struct RangeNumbers {
    Interval<double> range;
    double count = 0;
    int locations[4] = {};

    void deliverTo(double* minVal, double* maxVal, Point* minLoc, Point* maxLoc, int64* valid) const
    {
        deliver(range, minVal, maxVal);
        if (minLoc != nullptr)
            *minLoc = {locations[0], locations[1]};
        if (maxLoc != nullptr)
            *maxLoc = {locations[2], locations[3]};
        if (valid != nullptr)
            *valid = static_cast<int64>(count);
    }
};

//! A row for each image and group of channels. Those that are not wanted have no data.
struct RangeResults {
    View<double> ranges{};
    View<double> counts{};
    View<int> locations{};

    static RangeResults into(RangeNumbers* numbers)
    {
        return {{&numbers->range.lo, 0, 1, 2}, {&numbers->count, 0, 1, 1}, {numbers->locations, 0, 1, 4}};
    }

    IMGSTATS_HOST_DEVICE void put(int64_t row, const SettledExtremes& found, int width) const
    {
        ranges.row(row)[0] = found.range.orMissing().lo;
        ranges.row(row)[1] = found.range.orMissing().hi;
        if (counts.data != nullptr)
            counts.row(row)[0] = static_cast<double>(found.count);
        for (int end = 0; end < 2 && locations.data != nullptr; ++end) {
            const uint64_t pixel = end == 0 ? found.loAt : found.hiAt;
            locations.row(row)[2 * end] = found.count > 0 ? static_cast<int>(pixel % width) : -1;
            locations.row(row)[2 * end + 1] = found.count > 0 ? static_cast<int>(pixel / width) : -1;
        }
    }
};

struct RangeJob {
    std::vector<MaskedPlane> images;
    int type = CV_32F; //!< Of those that are not empty.
    int groups = 1;    //!< Of channels: 1, or their number.
    double noData = missing<double>();
    RangeResults results;

    //! Whether it is the commonest job, which has a loop of its own: only the range of all samples of one image.
    bool isPlain() const
    {
        return images.size() == 1 && !images[0].image.empty() && images[0].mask.empty() && groups == 1 &&
               std::isnan(noData) && results.counts.data == nullptr && results.locations.data == nullptr;
    }
};

//! Without its results.
inline RangeJob checkRange(const Checker& check, std::vector<MaskedPlane> images, const RangeParams& params)
{
    RangeJob job;
    const Plane* model = nullptr;
    for (const auto& [image, mask] : images) {
        if (image.empty())
            continue;
        model = model != nullptr ? model : &image;
        check.requireDepth<AllDepths>(image);
        if (image.type != model->type)
            check.reject(image, "have the type of " + describe(model->name) + ", " + typeToString(model->type));
    }
    if (model != nullptr) {
        job.type = model->type;
        job.groups = params.perChannel ? model->channels() : 1;
        checkNoData(check, params.noData, model->depth());
        job.noData = std::isnan(params.noData) ? params.noData : roundedTo(model->depth(), params.noData);
    }
    job.images = std::move(images);
    return job;
}

template <class Call>
RangeJob describeRangeOfOne(Call& call, InputArray src, const RangeParams& params, InputArray mask)
{
    if (params.perChannel)
        call.reject({"params.perChannel"}, "be false for a call that returns one range; use findNanMinMax", "true");
    return checkRange(call, {takeMasked(call, src, mask)}, params);
}

template <class Call>
RangeJob describeRanges(Call& call, InputArray src, OutputArray dst, const RangeParams& params, InputArray mask,
                        const RangeOutputs& outputs)
{
    RangeJob job = checkRange(call, takeAllMasked(call, src, mask), params);
    const auto rows = static_cast<int>(job.images.size()) * job.groups;
    job.results.ranges = call.output(dst, "dst", {rows, 2, CV_64FC1}).template view<double>();
    if (outputs.count.needed())
        job.results.counts = call.output(outputs.count, "outputs.count", {rows, 1, CV_64FC1}).template view<double>();
    if (outputs.locations.needed())
        job.results.locations =
            call.output(outputs.locations, "outputs.locations", {rows, 2, CV_32SC2}).template view<int>();
    return job;
}

} // namespace cv::imgstats::detail
