// Quantiles of columns that fit in shared memory. A block reads its tile once, into bit planes, and selects from those.

#include "plane_team.cuh"

namespace cv::imgstats::gpu {
namespace {

constexpr int kMostThreads = 256;

// Small tiles let many blocks share a multiprocessor, so that some load while others select.
constexpr int kUsualSlices = 256;

// What a tile takes of each frame. Below half a sector, it wastes as much traffic as four radix passes make.
constexpr int kUsualSegmentBytes = 64;
constexpr int kShortestSegmentBytes = 16;

// A block asks the L2 cache for the tile of one that starts a few microseconds later. That does not pay for short rows,
// for long ones, whose tiles would crowd the cache, or for frames.
constexpr int kPrefetchLeadPerMultiprocessor = 3;
constexpr uint32_t kShortestPrefetchedBytes = 1024;

// More slices a lane save shuffles, and fewer keep more lanes busy. A lane takes more only once its team is a whole
// warp.
constexpr int kUsualSlicesPerLane = 4;
using LongSlicesPerLane = Choices<6, 8, 12, 16, 24>;
using TeamSizes = Choices<1, 2, 4, 8, 16, kWarpSize>;

//! The two samples are read again, from the L2 cache as a rule, which is cheaper than putting their bits together.
template <class Bits, Access kAccess>
__device__ void putChoice(const Columns& columns, const Quantiles& quantiles, int i, int64_t index, Choice choice)
{
    quantiles.validCount.putInteger(index, choice.valid);
    if (choice.valid < quantiles.minValid)
        return quantiles.putNone(i, index);
    const Track<kAccess> samples(columns.samples, index);
    const Bits lower = *samples.template at<const Bits>(choice.lower);
    const Bits upper = *samples.template at<const Bits>(choice.upper);
    double ends[2] = {};
    AllDepths::tryDispatch(columns.depth, [&]<class T>(Tag<T>) {
        if constexpr (sizeof(T) == sizeof(Bits)) {
            ends[0] = widen(std::bit_cast<T>(lower));
            ends[1] = widen(std::bit_cast<T>(upper));
        }
    });
    quantiles.results[i].put(index, interpolate(ends[0], ends[1], choice.fraction));
    quantiles.index.putInteger(index, choice.lower);
}

//! Long columns have a kernel of their own, since their teams need more registers.
template <class Bits, Access kAccess, bool kLong>
__global__ void __maxnreg__(sizeof(Bits) == 8 || kLong ? 128 : 72)
    planesKernel(const __grid_constant__ Columns columns, const __grid_constant__ Quantiles quantiles,
                 const __grid_constant__ Encoding encoding, const __grid_constant__ TileShape shape, int teamSize)
{
    extern __shared__ uint4 vectors[];
    auto* tile = reinterpret_cast<uint32_t*>(vectors);
    const int64_t firstColumn = int64_t{blockIdx.x} * shape.width;
    const auto width = static_cast<int>(::min(columns.count - firstColumn, int64_t{shape.width}));
    loadTile<Bits, kAccess>(columns, encoding, shape, firstColumn, width, tile);
    if (kAccess == Access::kPlain && shape.prefetchLead > 0)
        prefetchTile<Bits>(columns, shape, firstColumn + shape.prefetchLead);
    __syncthreads();

    // The shuffle shows the compiler that the whole warp goes together.
    const int warp = __shfl_sync(kAllLanes, warpInBlock(), 0);
    const auto selectWith = [&](auto size, auto words) {
        constexpr int kSize = decltype(size)::value;
        constexpr int kPerWarp = kWarpSize / kSize;
#pragma unroll 1
        for (int first = warp * kPerWarp; first < width; first += blockDim.x / kSize) {
            const int place = first + laneInWarp() % kPerWarp;
            const Team<kSize, decltype(words)::value, kKeyBits<Bits>> team(tile, shape, place, place < width);
#pragma unroll 1
            for (int i = 0; i < quantiles.count; ++i) {
                const Choice choice = team.template choose<kAccess == Access::kAny>(quantiles, i);
                if (laneInWarp() < kPerWarp && place < width)
                    putChoice<Bits, kAccess>(columns, quantiles, i, firstColumn + place, choice);
            }
        }
    };
    if constexpr (kLong)
        LongSlicesPerLane::tryDispatch(ceilDiv(shape.slices, kWarpSize), [&](auto words) {
            selectWith(std::integral_constant<int, kWarpSize>{}, words);
        });
    else if (shape.slices < kUsualSlicesPerLane)
        selectWith(std::integral_constant<int, 1>{}, std::integral_constant<int, kUsualSlicesPerLane - 1>{});
    else
        TeamSizes::tryDispatch(
            teamSize, [&](auto size) { selectWith(size, std::integral_constant<int, kUsualSlicesPerLane>{}); });
}

int teamSizeFor(uint32_t length)
{
    int size = 1;
    while (size < kWarpSize && length > 32U * kUsualSlicesPerLane * size)
        size *= 2;
    return size;
}

Loads widestLoads(const Columns& columns)
{
    const Operand& samples = columns.samples;
    const int sampleBytes = CV_ELEM_SIZE1(columns.depth);
    const uintptr_t rowBits =
        reinterpret_cast<uintptr_t>(samples.base) | samples.frameAddressBits | samples.across.stride(1);
    const uint64_t adjacentBytes = adjacentColumns(columns) * sampleBytes;
    if (sampleBytes < 4 && adjacentBytes >= kShortestSegmentBytes &&
        (rowBits | adjacentBytes | samples.along.stride(0)) % 4 == 0)
        return Loads::kColumns;
    const bool contiguous = sampleBytes == 4 && samples.along.stride(0) == 4 && adjacentBytes == 4;
    return contiguous && columns.filled == nullptr && columns.length % 4 == 0 &&
                   (rowBits | samples.across.stride(0)) % 16 == 0
               ? Loads::kRuns
               : Loads::kSamples;
}

TileShape shapeFor(const Device& device, const Columns& columns, bool plain)
{
    const int sampleBytes = CV_ELEM_SIZE1(columns.depth);
    TileShape shape{};
    shape.length = columns.length;
    shape.fullSlices = static_cast<int>(columns.length / 32);
    shape.slices = static_cast<int>(ceilDiv<uint32_t>(columns.length, 32));
    shape.sliceLength = 8 * sampleBytes + 4;
    shape.loads = plain ? widestLoads(columns) : Loads::kSamples;
    shape.columnsFirst = adjacentColumns(columns) * sampleBytes >= kShortestSegmentBytes;

    const int columnsPerLoad = shape.loads == Loads::kColumns ? 4 / sampleBytes : 1;
    const int granule =
        std::max(shape.columnsFirst ? kUsualSegmentBytes / sampleBytes : 1, kWarpSize / teamSizeFor(columns.length));
    const auto setWidth = [&](int width) {
        shape.width = width;
        shape.rowLength = (width * shape.sliceLength) | 4;
    };
    setWidth(std::max(std::max(kUsualSlices, kUsualSlices / 2 * columnsPerLoad) / shape.slices / granule, 1) * granule);
    while (shape.width > columnsPerLoad && shape.bytes() > device.sharedBytesPerBlock / 2)
        setWidth(ceilDiv(shape.width / 2, columnsPerLoad) * columnsPerLoad);
    shape.fastest = SmallDivisor::of(shape.columnsFirst ? shape.width / columnsPerLoad : shape.slices);
    const bool prefetches = !shape.columnsFirst && shape.slices <= kUsualSlicesPerLane * kWarpSize &&
                            columns.length * sampleBytes >= kShortestPrefetchedBytes;
    shape.prefetchLead = prefetches ? kPrefetchLeadPerMultiprocessor * device.multiprocessors * shape.width : 0;
    shape.tasks = shape.slices * shape.width / columnsPerLoad;
    return shape;
}

Encoding encodingOf(const Columns& columns)
{
    Encoding encoding{};
    AllDepths::dispatch(columns.depth, [&]<class T>(Tag<T>) {
        const T noData = columns.noData == 0 ? T{} : narrow<T>(columns.noData);
        encoding = {!std::is_unsigned_v<T>, kHasNaN<T>, columns.hasNoData, std::bit_cast<BitsOf<T>>(noData)};
    });
    return encoding;
}

} // namespace

bool fitsBitPlanes(const Device& device, const Columns& columns)
{
    if (columns.length > 32 * LongSlicesPerLane::kLargest * kWarpSize)
        return false;
    const TileShape shape = shapeFor(device, columns, false);
    return shape.bytes() <= device.sharedBytesPerBlock &&
           (!shape.columnsFirst || shape.width * CV_ELEM_SIZE1(columns.depth) >= kShortestSegmentBytes);
}

void byBitPlanes(const Workspace& workspace, const Columns& columns, const Quantiles& quantiles)
{
    const bool plain = columns.isPlain() && !quantiles.index.given();
    const TileShape shape = shapeFor(workspace.device(), columns, plain);
    // A warp with no column to select from idles, so there are fewer of those if each thread loads twice.
    const int threads = std::clamp(shape.width * teamSizeFor(columns.length), ceilDiv(shape.tasks, 2), shape.tasks);
    const int warps = ceilDiv(std::min(threads, kMostThreads), kWarpSize);
    const bool isLong = shape.slices > kUsualSlicesPerLane * kWarpSize;
    Choices<1, 2, 4, 8>::dispatch(CV_ELEM_SIZE1(columns.depth), [&](auto size) {
        dispatchAccess(plain, [&](auto access) {
            using Bits = UnsignedOfSize<decltype(size)::value>;
            constexpr Access kAccess = decltype(access)::value;
            launch(workspace, isLong ? planesKernel<Bits, kAccess, true> : planesKernel<Bits, kAccess, false>,
                   {ceilDiv(columns.count, shape.width), warps * kWarpSize, shape.bytes()}, columns, quantiles,
                   encodingOf(columns), shape, teamSizeFor(columns.length));
        });
    });
}

} // namespace cv::imgstats::gpu
