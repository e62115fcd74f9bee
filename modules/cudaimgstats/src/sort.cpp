#include "opencv2/cudaimgstats/sort.hpp"

#include "cuda/sort.hpp"
#include "device_call.hpp"

namespace cv::imgstats::gpu {
namespace {

Plane transposedScratch(Workspace& workspace, const Plane& model)
{
    return Plane{{model.cols, model.rows, model.type}, nullptr, 0, {}}.packedAt(
        workspace.allocate<uint8_t>(model.rowBytes() * model.rows));
}

void sortPart(Workspace& workspace, ArraySort part)
{
    // A warp that reads shorter columns in place still uses most of each sector, and one column needs no turning.
    constexpr int kLongestColumnInPlace = 8;
    if (!part.byColumns() || part.src.rows <= kLongestColumnInPlace || part.src.cols == 1)
        return sortRows(workspace, {part.job()}, Start::kInOrder);
    const Plane dst = std::exchange(part.dst, transposedScratch(workspace, part.dst));
    const Plane src = std::exchange(part.src, transposedScratch(workspace, part.src));
    part.flags &= ~SORT_EVERY_COLUMN;
    transpose(workspace, src, part.src, Start::kInOrder);
    sortRows(workspace, {part.job()}, Start::kEarly);
    transpose(workspace, part.dst, dst, Start::kEarly);
}

void sortArray(const char* function, InputArray src, OutputArray dst, int flags, bool givesIndices,
               cv::cuda::Stream& stream)
{
    DeviceCall call(function, stream);
    describeSort(call, src, dst, flags, givesIndices).forEachPart([&](const ArraySort& part) {
        Workspace workspace(call.stream());
        sortPart(workspace, part);
    });
    call.finish();
}

//! Small elements travel with the keys, word by word. Fetching them afterwards would take a sector for each.
bool addCargo(Sorting& sorting, const GatherJob& values)
{
    const auto words = static_cast<int>(values.src.pixelBytes() / sizeof(uint32_t));
    if (values.records != RECORDS_ELEMENTS || values.src.pixelBytes() % sizeof(uint32_t) != 0 ||
        sorting.words + words > Sorting::kMostWords || !values.src.isAligned(sizeof(uint32_t)) ||
        !values.dst.isAligned(sizeof(uint32_t)))
        return false;
    for (int64_t word = 0; word < words; ++word)
        sorting.cargo[sorting.words++] = {Sequence::of(values.src).shifted(4 * word),
                                          Sequence::of(values.dst).shifted(4 * word)};
    return true;
}

void sortKeyed(Workspace& workspace, KeyedSort keyed)
{
    Sorting sorting{keyed.job};
    const auto isCarried = [&](const GatherJob& values) { return addCargo(sorting, values); };
    if (std::ranges::all_of(keyed.values, isCarried) &&
        (sorting.words <= 1 || suitsBlocks(workspace.device(), sorting)))
        return sortRows(workspace, sorting, Start::kInOrder);

    sorting.words = 0;
    sorting.indices = {workspace.allocate<uint32_t>(sorting.length), sizeof(uint32_t)};
    sortRows(workspace, sorting, Start::kInOrder);
    for (GatherJob& values : keyed.values) {
        values.indices = sorting.indices;
        gather(workspace, values, Start::kEarly);
    }
}

} // namespace
} // namespace cv::imgstats::gpu

namespace cv::cuda {

namespace gpu = imgstats::gpu;

void sort(InputArray src, OutputArray dst, int flags, Stream& stream)
{
    gpu::sortArray("sort", src, dst, flags, false, stream);
}

void sortIdx(InputArray src, OutputArray dst, int flags, Stream& stream)
{
    gpu::sortArray("sortIdx", src, dst, flags, true, stream);
}

void sortByKey(InputArray keys, InputArrayOfArrays values, OutputArray sortedKeys, OutputArrayOfArrays sortedValues,
               const imgstats::SortParams& params, Stream& stream)
{
    gpu::DeviceCall call("sortByKey", stream);
    if (auto keyed = describeSortByKey(call, keys, values, sortedKeys, sortedValues, params); keyed.job.length > 0)
        gpu::sortKeyed(call, std::move(keyed));
    call.finish();
}

void gather(InputArray src, InputArray indices, OutputArray dst, imgstats::Records records, Stream& stream)
{
    gpu::DeviceCall call("gather", stream);
    gpu::gather(call, describeGather(call, src, indices, dst, records), gpu::Start::kInOrder);
    call.finish();
}

void topK(InputArray src, OutputArray values, OutputArray indices, int k, const imgstats::TopKParams& params,
          InputArray mask, OutputArray count, Stream& stream)
{
    gpu::DeviceCall call("topK", stream);
    for (const gpu::TopJob& job : describeTop(call, src, values, indices, k, params, mask, count)) {
        gpu::Workspace workspace(call.stream());
        gpu::findTop(workspace, job);
    }
    call.finish();
}

} // namespace cv::cuda
