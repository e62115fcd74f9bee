#pragma once

// What topK accepts, which elements count, and how a result is written.

#include <climits>

#include "opencv2/imgstats/detail/masked_planes.hpp"
#include "opencv2/imgstats/detail/option_checks.hpp"
#include "opencv2/imgstats/detail/sequence.hpp"
#include "opencv2/imgstats/detail/sort_key.hpp"
#include "opencv2/imgstats/sort.hpp"

namespace cv::imgstats::detail {

//! Fewer than 2^32 elements in each array. The lowest keys win.
struct TopJob {
    KeyOrder order;
    uint32_t rows;
    uint32_t length;
    uint32_t k;
    uint64_t worstKey; //!< That counts.
    bool admitsNothing;
    Sequence src;
    Sequence mask;
    Sequence values;
    Sequence indices;
    Sequence counts;

    template <class Key>
    IMGSTATS_HOST_DEVICE bool admits(Key key, uint32_t element) const
    {
        return key <= static_cast<Key>(worstKey) && !admitsNothing && (!mask.given() || *mask.at(element) != 0);
    }

    //! `index` is -1 for padding.
    template <class Key>
    IMGSTATS_HOST_DEVICE void put(const KeyCodec<Key>& codec, uint32_t row, uint32_t rank, int index) const
    {
        if (values.given())
            codec.store(values.at(row * k + rank),
                        index >= 0 ? codec.load(src.at(row * length + index)) : codec.filler());
        if (indices.given())
            *reinterpret_cast<int*>(indices.at(row * k + rank)) = index;
    }

    IMGSTATS_HOST_DEVICE void putCount(uint32_t row, uint32_t count) const
    {
        if (counts.given())
            *reinterpret_cast<uint32_t*>(counts.at(row)) = count;
    }
};

//! Sets the worst key, by bisection among the keys that are not NaN.
inline void applyThreshold(TopJob& job, double threshold)
{
    const auto codec = job.order.codec<uint64_t>();
    const auto [best, worst] =
        codec.isFloating() ? std::pair<uint64_t, uint64_t>(
                                 std::minmax(codec.encode(codec.infinity), codec.encode(codec.infinity | codec.sign)))
                           : std::pair<uint64_t, uint64_t>(0, codec.top);
    const auto passes = [&](uint64_t key) {
        return std::isnan(threshold) ||
               (job.order.descending ? job.order.valueOf(key) >= threshold : job.order.valueOf(key) <= threshold);
    };
    job.admitsNothing = !passes(best);
    job.worstKey = best;
    for (uint64_t last = worst; job.worstKey < last;) {
        const uint64_t middle = last - (last - job.worstKey) / 2;
        if (passes(middle))
            job.worstKey = middle;
        else
            last = middle - 1;
    }
}

//! A job for each stretch of rows.
template <class Call>
std::vector<TopJob> describeTop(Call& call, InputArray array, OutputArray values, OutputArray indices, int k,
                                const TopKParams& params, InputArray maskArray, OutputArray count)
{
    const auto [src, mask] = takeMasked(call, array, maskArray);
    const KeyOrder order = checkKeys(call, src, !params.smallest, params.unsignedKeys);
    call.require(k >= 1, "k", "be at least 1", k);
    call.require(!params.whole || src.pixels() <= INT_MAX, src, "have fewer than 2^31 elements");
    // These fill every key, and leave none for a masked element.
    call.require(mask.empty() || order.bytes < 8 || order.kind == KeyOrder::Kind::kFloating, src,
                 "not be of 64-bit integers if there is a mask");

    const int rows = params.whole ? 1 : src.rows;
    const auto optional = [&](OutputArray dst, const char* name, int cols, int type) {
        return dst.needed() ? call.output(dst, name, {rows, cols, type}) : Plane();
    };
    const Plane planes[] = {src, mask, optional(values, "values", k, src.type),
                            optional(indices, "indices", k, CV_32SC1), optional(count, "count", 1, CV_32SC1)};
    TopJob job{order,
               0,
               static_cast<uint32_t>(params.whole ? src.pixels() : src.cols),
               static_cast<uint32_t>(k),
               0,
               false,
               {},
               {},
               {},
               {},
               {}};
    const bool isRounded = src.depth() == CV_32F || src.depth() == CV_16F;
    applyThreshold(job, isRounded ? roundedTo(src.depth(), params.threshold) : params.threshold);

    std::vector<TopJob> jobs;
    const int64_t perJob = std::max<int64_t>((1 << 28) / std::max(job.length, job.k), 1);
    for (int64_t first = 0; first < rows; first += perJob) {
        job.rows = static_cast<uint32_t>(std::min(perJob, rows - first));
        const Plane* plane = planes;
        for (Sequence* sequence : {&job.src, &job.mask, &job.values, &job.indices, &job.counts}) {
            *sequence =
                plane->empty() ? Sequence() : Sequence::of(*plane).shifted(first * static_cast<int64_t>(plane->step));
            ++plane;
        }
        jobs.push_back(job);
    }
    return jobs;
}

} // namespace cv::imgstats::detail
