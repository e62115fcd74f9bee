#include "opencv2/imgstats/sort.hpp"

#include "buffer.hpp"
#include "host_call.hpp"
#include "sort_loops.hpp"
#include "spans.hpp"

namespace cv::imgstats {
namespace detail {
namespace {

//! Columns are turned into rows a strip at a time, so that each cache line is fetched once.
void sortPart(const ArraySort& part)
{
    constexpr int kStripBytes = 128;
    const auto stripCols = static_cast<int>(kStripBytes / part.src.pixelBytes());
    if (!part.byColumns() || part.src.cols < stripCols)
        return sortRows(part.job());
    const Mat src(part.src.rows, part.src.cols, part.src.type, part.src.data, part.src.step);
    const Mat dst(part.dst.rows, part.dst.cols, part.dst.type, part.dst.data, part.dst.step);
    forEachTask(1, src.cols, stripCols * ceilDiv<int64_t>(kItemsPerTask / 16, int64_t{stripCols} * src.rows),
                [&](const Task& task) {
                    const Range strip(static_cast<int>(task.first), static_cast<int>(task.last));
                    const Mat keys = src.colRange(strip).t();
                    const Mat sorted(keys.size(), dst.type());
                    ArraySort turned = part;
                    turned.src = Plane::of(keys, {});
                    turned.dst = Plane::of(sorted, {});
                    turned.flags &= ~SORT_EVERY_COLUMN;
                    sortRows(turned.job());
                    transpose(sorted, dst.colRange(strip));
                });
}

void sortArray(const char* function, InputArray src, OutputArray dst, int flags, bool givesIndices)
{
    HostCall call(function);
    describeSort(call, src, dst, flags, givesIndices).forEachPart(sortPart);
    call.finish();
}

} // namespace
} // namespace detail

void sort(InputArray src, OutputArray dst, int flags)
{
    detail::sortArray("sort", src, dst, flags, false);
}

void sortIdx(InputArray src, OutputArray dst, int flags)
{
    detail::sortArray("sortIdx", src, dst, flags, true);
}

void sortByKey(InputArray keys, InputArrayOfArrays values, OutputArray sortedKeys, OutputArrayOfArrays sortedValues,
               const SortParams& params)
{
    detail::HostCall call("sortByKey");
    auto [job, gathers] = describeSortByKey(call, keys, values, sortedKeys, sortedValues, params);
    const auto order = gathers.empty() ? nullptr : detail::makeBuffer<uint32_t>(job.length);
    job.indices = {order.get(), sizeof(uint32_t)};
    detail::sortRows(job);
    for (detail::GatherJob& gather : gathers) {
        gather.indices = job.indices;
        detail::gather(gather);
    }
    call.finish();
}

void gather(InputArray src, InputArray indices, OutputArray dst, Records records)
{
    detail::HostCall call("gather");
    detail::gather(describeGather(call, src, indices, dst, records));
    call.finish();
}

void topK(InputArray src, OutputArray values, OutputArray indices, int k, const TopKParams& params, InputArray mask,
          OutputArray count)
{
    detail::HostCall call("topK");
    for (const detail::TopJob& job : describeTop(call, src, values, indices, k, params, mask, count))
        detail::findTop(job);
    call.finish();
}

} // namespace cv::imgstats
