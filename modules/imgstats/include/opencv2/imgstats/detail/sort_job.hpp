#pragma once

// What the sorts accept. All come down to sorting rows of keys.

#include <string>
#include <vector>

#include "opencv2/imgstats/detail/gather_job.hpp"

namespace cv::imgstats::detail {

//! Arrays of `rows` times `length` elements, fewer than 2^32. Either output may be absent.
struct SortJob {
    KeyOrder order;
    uint32_t rows;
    uint32_t length;
    Sequence keys;
    Sequence sortedKeys;
    Sequence indices; //!< Within the row.
};

//! Of sort or sortIdx.
struct ArraySort {
    KeyOrder order;
    int flags;
    Plane src;
    Plane dst;
    bool givesIndices;

    bool byColumns() const { return (flags & SORT_EVERY_COLUMN) != 0; }

    //! Calls `visit(part)` for parts that are sorted by themselves, of about 2^28 elements at most unless a line is
    //! longer.
    template <class Visit>
    void forEachPart(const Visit& visit) const
    {
        const int lines = (flags & SORT_WHOLE) != 0 ? 1 : (byColumns() ? src.cols : src.rows);
        const int64_t perPart = src.empty() ? 0 : std::max<int64_t>((1 << 28) / (src.pixels() / lines), 1);
        for (int64_t first = 0; first < lines && !src.empty(); first += perPart) {
            ArraySort part = *this;
            for (Plane* plane : {&part.src, &part.dst}) {
                plane->data += first * (byColumns() ? plane->pixelBytes() : plane->step);
                if (lines > 1)
                    (byColumns() ? plane->cols : plane->rows) = static_cast<int>(std::min(perPart, lines - first));
            }
            visit(part);
        }
    }

    SortJob job() const
    {
        const auto sequenceOf = byColumns() ? Sequence::byColumns : Sequence::of;
        const uint32_t rows = (flags & SORT_WHOLE) != 0 ? 1 : (byColumns() ? src.cols : src.rows);
        return {order,
                rows,
                static_cast<uint32_t>(src.pixels() / rows),
                sequenceOf(src),
                givesIndices ? Sequence() : sequenceOf(dst),
                givesIndices ? sequenceOf(dst) : Sequence()};
    }
};

template <class Call>
ArraySort describeSort(Call& call, InputArray array, OutputArray dst, int flags, bool givesIndices)
{
    const Plane src = call.input(array, "src");
    const int extent = flags & ~(SORT_DESCENDING | SORT_UNSIGNED);
    call.require(extent == SORT_EVERY_ROW || extent == SORT_EVERY_COLUMN || extent == SORT_WHOLE, "flags",
                 "be SORT_EVERY_ROW, SORT_EVERY_COLUMN or SORT_WHOLE, with SORT_DESCENDING and SORT_UNSIGNED if wanted",
                 flags);
    const KeyOrder order = checkKeys(call, src, (flags & SORT_DESCENDING) != 0, (flags & SORT_UNSIGNED) != 0);
    if (extent == SORT_WHOLE && givesIndices)
        call.require(src.pixels() - 1 <= INT_MAX, src, "have at most 2^31 elements, as many as CV_32S can index");
    call.require(extent != SORT_WHOLE || src.pixels() <= UINT32_MAX, src, "have fewer than 2^32 elements");
    return {order, flags, src, call.output(dst, "dst", {src.rows, src.cols, givesIndices ? CV_32SC1 : src.type}),
            givesIndices};
}

//! Of sortByKey. The gathers lack their indices.
struct KeyedSort {
    SortJob job;
    std::vector<GatherJob> values;
};

inline Records recordsOf(const Checker& check, const Plane& array, int64_t keys, const std::vector<Records>& given)
{
    if (!given.empty()) {
        const Records records = given[array.name.index];
        check.require(records >= RECORDS_ELEMENTS && records <= RECORDS_COLUMNS, "params.records",
                      "hold RECORDS_ELEMENTS, RECORDS_ROWS or RECORDS_COLUMNS", records);
        if (GatherJob::countOf(array, records) != keys)
            check.reject(array, "have as many of its params.records as there are keys, " + std::to_string(keys));
        return array.pixels() == keys ? RECORDS_ELEMENTS : records;
    }
    if (array.pixels() == keys)
        return RECORDS_ELEMENTS;
    if (array.rows != keys && array.cols != keys)
        check.reject(array, "have as many elements, rows or columns as there are keys, " + std::to_string(keys));
    check.require(array.rows != array.cols, array,
                  "not be square, unless params.records says whether its rows or its columns move");
    return array.rows == keys ? RECORDS_ROWS : RECORDS_COLUMNS;
}

template <class Call>
KeyedSort describeSortByKey(Call& call, InputArray keyArray, InputArrayOfArrays valueArrays, OutputArray sortedKeys,
                            OutputArrayOfArrays sortedValues, const SortParams& params)
{
    const Plane keys = call.input(keyArray, "keys");
    const std::vector<Plane> values = call.inputs(valueArrays, "values");
    call.require((params.flags & ~(SORT_DESCENDING | SORT_UNSIGNED | SORT_WHOLE)) == 0, "flags",
                 "be SORT_ASCENDING or SORT_DESCENDING, with SORT_UNSIGNED if wanted", params.flags);
    const KeyOrder order =
        checkKeys(call, keys, (params.flags & SORT_DESCENDING) != 0, (params.flags & SORT_UNSIGNED) != 0);
    call.require(keys.pixels() <= UINT32_MAX, keys, "have fewer than 2^32 elements");
    call.require(params.records.empty() || params.records.size() == values.size(), "params.records",
                 "be empty or as long as values", static_cast<double>(params.records.size()));

    const auto count = static_cast<uint32_t>(keys.pixels());
    KeyedSort sort{{order, 1, count, Sequence::of(keys), {}, {}}, {}};
    for (const Plane& array : values)
        sort.values.push_back({array, {}, {}, recordsOf(call, array, count, params.records), count});
    const std::vector<Plane> outputs = call.outputs(sortedValues, "sortedValues", {values.begin(), values.end()});
    for (size_t i = 0; i < outputs.size(); ++i)
        sort.values[i].dst = outputs[i];
    if (sortedKeys.needed())
        sort.job.sortedKeys = Sequence::of(call.output(sortedKeys, "sortedKeys", keys));
    return sort;
}

} // namespace cv::imgstats::detail
