// Quantiles of columns that fit in shared memory. A block turns its tile into bit planes. A team of lanes then narrows
// a column's candidates a bit at a time, with population counts. No step depends on how the values are distributed.

#include <cstdlib>

#include "bit_planes.cuh"
#include "launch.cuh"
#include "median.hpp"

namespace cv::imgstats::gpu {
namespace {

inline int knob(const char* name, int usual)
{
    return getenv(name) ? atoi(getenv(name)) : usual;
}

constexpr int kMostThreads = 512;
#ifndef X_W
#define X_W 4
#endif
// More words a lane save shuffles, and fewer keep more lanes busy.
constexpr int kUsualWordsPerLane = X_W;
constexpr int kMostWordsPerLane = 16;
constexpr int kSectorBytes = 32;

/** A slice is the planes of 32 samples of a column, and which of them are valid: samples `word`, `word + words` and so
on. Slices and rows of them are an odd number of 16-byte vectors long, which spreads vector accesses over all banks. */
struct TileShape {
    int words;         //!< Slices per column.
    int width;         //!< Columns.
    int sliceLength;   //!< In uint32_t, as is the next.
    int rowLength;     //!< One slice of each column.
    int teamShift;     //!< A column's team has 2^teamShift lanes.
    bool columnsFirst; //!< Whether neighbouring threads load neighbouring columns, or neighbouring samples.
    Divisor byWords;
    Divisor byWidth;

    size_t bytes() const { return sizeof(uint32_t) * words * rowLength; }
    __device__ int offsetOf(int word, int place) const { return word * rowLength + place * sliceLength; }
};

template <class Bits>
__device__ __forceinline__ void loadSlice(const Columns& columns, const Encoding& encoding, const TileShape& shape,
                                          int64_t index, uint32_t word, uint32_t* slice)
{
    constexpr int kBits = kKeyBits<Bits>;
    const uint32_t length = index < columns.count ? columns.filledLength() : 0;
    if (word >= length) {
        slice[kBits] = 0;
        return;
    }
    const int count = static_cast<int>(shape.byWords.divide(length - word - 1)) + 1;
    const Column column(columns, index);
    const uint32_t unmasked = column.unmasked(word, shape.words, count);
    Key<Bits> samples[32];
    column.samples.load<Bits>(word, shape.words, count, samples);

    uint32_t planes[kBits];
    toPlanes(samples, planes);
    slice[kBits] = unmasked & toKeyPlanes(planes, encoding);
#pragma unroll
    for (int b = 0; b < kBits; b += 4)
        *reinterpret_cast<uint4*>(slice + b) = {planes[b], planes[b + 1], planes[b + 2], planes[b + 3]};
}

//! The lanes that share a column. Lane `member` has slices `member`, `member + kSize` and so on, up to kWords of them.
template <int kSize, int kWords, int kBits>
class Team {
public:
    struct Set {
        uint32_t words[kWords];
        uint32_t size;
    };

    __device__ Team(const uint32_t* tile, const TileShape& shape, int place, int member)
        : tile_(tile), words_(shape.words), member_(member), exists_(place < shape.width)
    {
        // A slice that is not there reads another instead, and has no valid sample.
#pragma unroll
        for (int w = 0; w < kWords; ++w)
            slices_[w] = shape.offsetOf(::min(w * kSize + member, shape.words - 1), ::min(place, shape.width - 1));
    }

    __device__ Set valid() const
    {
        Set set{};
#pragma unroll
        for (int w = 0; w < kWords; ++w) {
            set.words[w] = tile_[slices_[w] + kBits] & (exists_ && w * kSize + member_ < words_ ? ~0U : 0U);
            set.size += __popc(set.words[w]);
        }
        set.size = sum(set.size);
        return set;
    }

    /** Narrows the set down to the samples that equal its value of `rank`, looking at the bits below `bit`. If
    kFindsNext and the next rank has a greater value, that is the least of `above`, which differ only below `aboveBit`.
  */
    template <bool kFindsNext>
    __device__ __forceinline__ void narrow(Set& set, uint32_t rank, int bit, Set& above, int& aboveBit) const
    {
        constexpr int kStep = kWords <= 4 ? 4 : (kWords <= 8 ? 2 : 1);
        struct alignas(4 * kStep) Planes {
            uint32_t bits[kStep];
        };
#pragma unroll 1
        for (; bit > 0 && __any_sync(kAllLanes, set.size > 1); bit -= kStep) {
            Planes planes[kWords];
#pragma unroll
            for (int w = 0; w < kWords; ++w)
                planes[w] = *reinterpret_cast<const Planes*>(tile_ + slices_[w] + bit - kStep);
#pragma unroll
            for (int b = kStep - 1; b >= 0; --b) {
                uint32_t zeros = 0;
#pragma unroll
                for (int w = 0; w < kWords; ++w)
                    zeros += __popc(set.words[w] & ~planes[w].bits[b]);
                zeros = sum(zeros);
                if (kFindsNext && zeros == rank + 1 && zeros < set.size) {
#pragma unroll
                    for (int w = 0; w < kWords; ++w)
                        above.words[w] = set.words[w] & planes[w].bits[b];
                    above.size = set.size - zeros;
                    aboveBit = bit;
                }
                const bool amongZeros = rank < zeros;
#pragma unroll
                for (int w = 0; w < kWords; ++w)
                    set.words[w] &= planes[w].bits[b] ^ (amongZeros ? ~0U : 0U);
                set.size = amongZeros ? zeros : set.size - zeros;
                rank -= amongZeros ? 0 : zeros;
            }
        }
    }

    __device__ uint32_t firstIndex(const Set& set) const
    {
        // Bits count for more than words, so the first sample is in the first word that has the lowest bit.
        uint32_t any = 0;
#pragma unroll
        for (const uint32_t word : set.words)
            any |= word;
        int first = 0;
#pragma unroll
        for (int w = kWords - 1; w >= 0; --w)
            first = (set.words[w] & any & -any) != 0 ? w : first;
        uint32_t index = any == 0 ? kNoIndex : (__ffs(any) - 1) * words_ + first * kSize + member_;
#pragma unroll
        for (int distance = kWarpSize / kSize; distance < kWarpSize; distance *= 2)
            index = ::min(index, __shfl_xor_sync(kAllLanes, index, distance));
        return index;
    }

private:
    __device__ __forceinline__ static uint32_t sum(uint32_t value)
    {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
        if (kSize == kWarpSize)
            return __reduce_add_sync(kAllLanes, value);
#endif
        return sumByShuffles(value);
    }

    __device__ __forceinline__ static uint32_t sumByShuffles(uint32_t value)
    {
#pragma unroll
        for (int distance = kWarpSize / kSize; distance < kWarpSize; distance *= 2)
            value += __shfl_xor_sync(kAllLanes, value, distance);
        return value;
    }

    const uint32_t* tile_;
    int slices_[kWords];
    int words_;
    int member_;
    bool exists_;
};

//! The samples that a quantile lies between.
struct Choice {
    uint32_t valid;
    uint32_t lower;
    uint32_t upper;
    double fraction;
};

template <int kSize, int kWords, int kBits>
__device__ __forceinline__ Choice choose(const Team<kSize, kWords, kBits>& team, const Quantiles& quantiles, int i)
{
    auto set = team.valid();
    const uint32_t valid = set.size;
    const Position position = quantiles.positionOf(i, ::max(valid, 1U));
    decltype(set) above{};
    int aboveBit = 0;
    team.template narrow<true>(set, position.rank, kBits, above, aboveBit);
    const uint32_t lower = team.firstIndex(set);

    const bool needsAbove = position.needsNext() && above.size > 0;
    if (!__any_sync(kAllLanes, needsAbove))
        return {valid, lower, lower, position.fraction};
    above.size = needsAbove ? above.size : 0;
    aboveBit = above.size > 1 ? aboveBit : 0;
#pragma unroll
    for (int distance = 1; distance < kWarpSize / kSize; distance *= 2)
        aboveBit = ::max(aboveBit, __shfl_xor_sync(kAllLanes, aboveBit, distance));
    team.template narrow<false>(above, 0, aboveBit, set, aboveBit);
    const uint32_t upper = team.firstIndex(above);
    return {valid, lower, needsAbove ? upper : lower, position.fraction};
}

//! The two samples are read again, from the L2 cache as a rule, which is cheaper than putting their bits together.
template <class Bits>
__device__ void putChoice(const Columns& columns, const Quantiles& quantiles, int i, int64_t index, Choice choice)
{
    quantiles.validCount.putInteger(index, choice.valid);
    if (choice.valid < quantiles.minValid)
        return quantiles.putNone(i, index);
    const Track samples(columns.samples, index);
    const Bits lower = *samples.at<const Bits>(choice.lower);
    const Bits upper = *samples.at<const Bits>(choice.upper);
    double ends[2] = {};
    AllDepths::tryDispatch(columns.depth, [&](auto tag) {
        using T = typename decltype(tag)::Type;
        if constexpr (sizeof(T) == sizeof(Bits)) {
            ends[0] = widen(bitCast<T>(lower));
            ends[1] = widen(bitCast<T>(upper));
        }
    });
    quantiles.results[i].put(index, interpolate(ends[0], ends[1], choice.fraction));
    quantiles.index.putInteger(index, choice.lower);
}

//! Long columns have a kernel of their own, since their teams need more registers.
template <class Bits, bool kLong>
__global__ void __launch_bounds__(kMostThreads, sizeof(Bits) == 8 || kLong ? 1 : 2)
    planesKernel(const __grid_constant__ Columns columns, const __grid_constant__ Quantiles quantiles,
                 const __grid_constant__ Encoding encoding, const __grid_constant__ TileShape shape)
{
    extern __shared__ uint4 vectors[];
    auto* tile = reinterpret_cast<uint32_t*>(vectors);
    const int64_t firstColumn = int64_t{blockIdx.x} * shape.width;

    for (uint32_t slice = threadIdx.x; slice < shape.words * shape.width; slice += blockDim.x) {
        const uint32_t slow = (shape.columnsFirst ? shape.byWidth : shape.byWords).divide(slice);
        const uint32_t fast = slice - slow * (shape.columnsFirst ? shape.width : shape.words);
        const uint32_t word = shape.columnsFirst ? slow : fast;
        const uint32_t place = shape.columnsFirst ? fast : slow;
        loadSlice<Bits>(columns, encoding, shape, firstColumn + place, word, tile + shape.offsetOf(word, place));
    }
    __syncthreads();

    const int perWarp = kWarpSize >> shape.teamShift;
    const int member = laneInWarp() >> (5 - shape.teamShift);
    // The shuffle shows the compiler that the whole warp takes this loop together.
    const int warp = __shfl_sync(kAllLanes, warpInBlock(), 0);
    for (int first = warp * perWarp; first < shape.width; first += blockDim.x >> shape.teamShift) {
        const int place = first + (laneInWarp() & (perWarp - 1));
        for (int i = 0; i < quantiles.count; ++i) {
            Choice choice{};
            const auto chooseWith = [&](auto size, auto words) {
                choice = choose(
                    Team<decltype(size)::value, decltype(words)::value, kKeyBits<Bits>>(tile, shape, place, member),
                    quantiles, i);
            };
            if constexpr (kLong)
                Choices<kMostWordsPerLane / 2, kMostWordsPerLane>::tryDispatch(
                    ceilDiv(shape.words, kWarpSize),
                    [&](auto words) { chooseWith(std::integral_constant<int, kWarpSize>{}, words); });
            else
                Choices<1, 2, 4, 8, 16, 32>::tryDispatch(1 << shape.teamShift, [&](auto size) {
                    chooseWith(size, std::integral_constant<int, kUsualWordsPerLane>{});
                });
            if (member == 0 && place < shape.width && firstColumn + place < columns.count)
                putChoice<Bits>(columns, quantiles, i, firstColumn + place, choice);
        }
    }
}

TileShape shapeFor(const Device& device, const Columns& columns)
{
    // Small tiles let many blocks share a multiprocessor, so that some load while others select.
    const int kUsualSlices = knob("X_S", 256);

    const int sampleBytes = CV_ELEM_SIZE1(columns.depth);
    TileShape shape{};
    shape.words = static_cast<int>(ceilDiv<uint32_t>(columns.length, 32));
    shape.sliceLength = 8 * sampleBytes + 4;
    shape.columnsFirst = adjacentColumns(columns) * sampleBytes >= kSectorBytes / 2;
    while (shape.teamShift < 5 && shape.words > kUsualWordsPerLane << shape.teamShift)
        ++shape.teamShift;

    const int granule = shape.columnsFirst ? std::max(kSectorBytes / sampleBytes, 1) : kWarpSize >> shape.teamShift;
    const auto setWidth = [&](int width) {
        shape.width = width;
        shape.rowLength = (width * shape.sliceLength) | 4;
    };
    setWidth(std::max(kUsualSlices / shape.words / granule, 1) * granule);
    while (shape.width > 1 && shape.bytes() > device.sharedBytesPerBlock / 2)
        setWidth(shape.width / 2);
    shape.byWords = Divisor(shape.words);
    shape.byWidth = Divisor(shape.width);
    return shape;
}

Encoding encodingOf(const Columns& columns)
{
    Encoding encoding{};
    AllDepths::dispatch(columns.depth, [&](auto tag) {
        using T = typename decltype(tag)::Type;
        const T noData = columns.noData == 0 ? T{} : narrow<T>(columns.noData);
        encoding = {!std::is_unsigned_v<T>, kHasNaN<T>, columns.hasNoData, bitCast<BitsOf<T>>(noData)};
    });
    return encoding;
}

} // namespace

bool fitsBitPlanes(const Device& device, const Columns& columns)
{
    if (int64_t{columns.length} > knob("X_L", 32 * kMostWordsPerLane * kWarpSize))
        return false;
    const TileShape shape = shapeFor(device, columns);
    return shape.bytes() <= device.sharedBytesPerBlock &&
           (!shape.columnsFirst || shape.width * CV_ELEM_SIZE1(columns.depth) >= knob("X_B", kSectorBytes / 2));
}

void byBitPlanes(const Workspace& workspace, const Columns& columns, const Quantiles& quantiles)
{
    const TileShape shape = shapeFor(workspace.device(), columns);
    const int warps = ceilDiv(shape.words * shape.width, kWarpSize);
    const int threads = kWarpSize * ceilDiv(warps, ceilDiv(warps, kMostThreads / kWarpSize));
    Choices<1, 2, 4, 8>::dispatch(CV_ELEM_SIZE1(columns.depth), [&](auto size) {
        using Bits = UnsignedOfSize<decltype(size)::value>;
        launch(workspace,
               shape.words > kUsualWordsPerLane * kWarpSize ? planesKernel<Bits, true> : planesKernel<Bits, false>,
               {ceilDiv(columns.count, shape.width), threads, shape.bytes()}, columns, quantiles, encodingOf(columns),
               shape);
    });
}

} // namespace cv::imgstats::gpu
