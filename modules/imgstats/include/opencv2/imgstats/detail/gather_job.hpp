#pragma once

// What gather accepts, and where each element of its result comes from.

#include <climits>

#include "opencv2/imgstats/detail/sequence.hpp"
#include "opencv2/imgstats/detail/sort_key.hpp"
#include "opencv2/imgstats/sort.hpp"

namespace cv::imgstats::detail {

struct GatherJob {
    Plane src;
    Plane dst;
    Sequence indices;
    Records records;
    uint32_t choices; //!< An index from this on has no record. Indices are read as unsigned.

    static int64_t countOf(const Shape& array, Records records)
    {
        return records == RECORDS_ELEMENTS
                   ? array.pixels()
                   : (records == RECORDS_ROWS || records == RECORDS_WITHIN_COLUMNS ? array.rows : array.cols);
    }

    //! Of a missing sample, repeated over 8 bytes.
    uint64_t filler() const
    {
        uint64_t bits = KeyOrder::of(src.depth()).codec<uint64_t>().filler();
        for (size_t width = 8 * src.sampleBytes(); width < 64; width *= 2)
            bits |= bits << width;
        return bits;
    }
};

//! A GatherJob as its loop sees it. A whole row of a record is one wide element.
struct Picker {
    Sequence elements;
    Sequence indices;
    View<const uint8_t> src;
    Records records;
    uint32_t choices;
    uint32_t width;
    size_t elementBytes;

    explicit Picker(const GatherJob& job)
        : elements(Sequence::of(job.src)), indices(job.indices), src(job.src.view<const uint8_t>()),
          records(job.records), choices(job.choices), width(job.records == RECORDS_ROWS ? 1 : job.dst.cols),
          elementBytes(job.records == RECORDS_ROWS ? job.dst.rowBytes() : job.dst.pixelBytes())
    {}

    IMGSTATS_HOST_DEVICE uint32_t indexAt(uint32_t y, uint32_t x) const
    {
        return *reinterpret_cast<const uint32_t*>(indices.at(records == RECORDS_COLUMNS ? x : y * width + x));
    }

    //! Null if there is no such record.
    IMGSTATS_HOST_DEVICE const uint8_t* sourceOf(uint32_t index, uint32_t y, uint32_t x) const
    {
        if (index >= choices)
            return nullptr;
        if (records == RECORDS_ELEMENTS)
            return elements.at(index);
        const bool picksRow = records == RECORDS_ROWS || records == RECORDS_WITHIN_COLUMNS;
        return src.row(picksRow ? index : y) + (picksRow ? x : index) * elementBytes;
    }
};

template <class Call>
GatherJob describeGather(Call& call, InputArray array, InputArray indexArray, OutputArray dst, Records records)
{
    const Plane src = call.input(array, "src");
    const Plane indices = call.input(indexArray, "indices");
    call.require(records >= RECORDS_ELEMENTS && records <= RECORDS_WITHIN_COLUMNS, "records", "be a Records", records);
    call.require(indices.type == CV_32SC1 || indices.empty(), indices, "be CV_32SC1");
    Shape shape{indices.rows, indices.cols, src.type};
    if (records == RECORDS_ROWS || records == RECORDS_COLUMNS) {
        call.require(indices.pixels() <= INT_MAX, indices, "have fewer than 2^31 elements");
        shape = src;
        (records == RECORDS_ROWS ? shape.rows : shape.cols) = static_cast<int>(indices.pixels());
    }
    call.require(indices.pixels() <= UINT32_MAX, indices, "have fewer than 2^32 elements");
    if (records == RECORDS_WITHIN_ROWS && indices.rows != src.rows)
        call.reject(indices, format("have the %d rows of src", src.rows));
    if (records == RECORDS_WITHIN_COLUMNS && indices.cols != src.cols)
        call.reject(indices, format("have the %d columns of src", src.cols));
    const auto choices = static_cast<uint32_t>(std::min(GatherJob::countOf(src, records), int64_t{INT_MAX} + 1));
    return {src, call.output(dst, "dst", shape), Sequence::of(indices), records, choices};
}

} // namespace cv::imgstats::detail
