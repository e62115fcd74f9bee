// CUB's radix sort, for rows that are too long for the blocks. It sorts rewritten keys, so that NaN comes last and
// stays in order. The zeros and NaNs whose bits that loses are copied afresh from the input, since their order is the
// input's.

#include <cub/block/block_scan.cuh>

#include "launch.cuh"
#include "primitives.hpp"
#include "sort.hpp"

namespace cv::imgstats::gpu {
namespace {

constexpr int kThreads = 256;
constexpr int kPerThread = 8;
constexpr int kTileLength = kThreads * kPerThread;

//! Part of a sequence.
struct Row {
    Sequence all;
    uint32_t first;
    uint32_t length;

    template <class T>
    __device__ T& at(int64_t i) const
    {
        return *reinterpret_cast<T*>(all.at(first + static_cast<uint32_t>(::min(i, int64_t{length} - 1))));
    }

    //! Null if the elements do not lie side by side.
    template <class T>
    T* packed() const
    {
        return all.given() && all.isPacked(sizeof(T)) ? reinterpret_cast<T*>(all.at(first)) : nullptr;
    }

    Extent extent() const { return {ceilDiv<int64_t>(length, kTileLength), kThreads}; }
};

__device__ int64_t indexOf(int item)
{
    return int64_t{blockIdx.x} * kTileLength + item * kThreads + threadIdx.x;
}

/** For each tile, how many keys lie before zero, are zero, lie after it, and are NaN, as four arrays. Summed up from
the start, these tell where a tile's zeros and NaNs go. */
struct Census {
    static constexpr int kKinds = 4;

    uint32_t* counts;
    bool* losesBits;

    template <class Key>
    __device__ static int kindOf(const KeyCodec<Key>& codec, Key key)
    {
        const Key zero = codec.sign ^ codec.flip;
        return key == codec.top ? 3 : (key < zero ? 0 : (key == zero ? 1 : 2));
    }

    //! Four counts in a word.
    __device__ static uint64_t one(int kind) { return uint64_t{1} << 16 * kind; }
    __device__ static uint32_t countOf(uint64_t counts, int kind) { return counts >> 16 * kind & 0xFFFF; }
};

using Scan = cub::BlockScan<uint64_t, kThreads, cub::BLOCK_SCAN_WARP_SCANS>;

template <class Bits>
__global__ void __launch_bounds__(kThreads)
    encodeKernel(KeyCodec<Key<Bits>> codec, Bits bias, Row src, Bits* keys, Census census)
{
    __shared__ Scan::TempStorage storage;
    Bits bits[kPerThread];
#pragma unroll
    for (int i = 0; i < kPerThread; ++i)
        bits[i] = src.at<Bits>(indexOf(i));
    uint64_t counts = 0;
    bool losesBits = false;
#pragma unroll
    for (int i = 0; i < kPerThread; ++i) {
        const auto key = codec.encode(bits[i]);
        if (indexOf(i) < src.length) {
            keys[indexOf(i)] = static_cast<Bits>(key ^ bias);
            counts += Census::one(Census::kindOf(codec, key));
        }
        losesBits |= codec.loses(bits[i]);
    }
    if (census.counts == nullptr)
        return;
    uint64_t totals = 0;
    Scan(storage).ExclusiveSum(counts, counts, totals);
    losesBits = __syncthreads_or(losesBits) != 0;
    if (threadIdx.x < Census::kKinds)
        census.counts[threadIdx.x * gridDim.x + blockIdx.x] = Census::countOf(totals, threadIdx.x);
    if (threadIdx.x == 0)
        census.losesBits[blockIdx.x] = losesBits;
}

template <class Bits>
__global__ void __launch_bounds__(kThreads)
    decodeKernel(KeyCodec<Key<Bits>> codec, Bits bias, const Bits* keys, Row dst)
{
    // With a bias, the keys from zero up to infinity are the numbers themselves.
    const int64_t first = int64_t{blockIdx.x} * kTileLength;
    if (bias != 0 && keys == &dst.at<Bits>(0) &&
        __syncthreads_and(dst.at<Bits>(first + (threadIdx.x % 2) * (kTileLength - 1)) <= codec.infinity) != 0)
        return;
    Bits own[kPerThread] = {};
#pragma unroll
    for (int i = 0; i < kPerThread; ++i)
        if (indexOf(i) < dst.length)
            own[i] = keys[indexOf(i)];
#pragma unroll
    for (int i = 0; i < kPerThread; ++i)
        if (indexOf(i) < dst.length)
            dst.at<Bits>(indexOf(i)) = static_cast<Bits>(codec.decode(own[i] ^ bias));
}

template <class Bits>
__global__ void __launch_bounds__(kThreads) restoreKernel(KeyCodec<Key<Bits>> codec, Row src, Row dst, Census census)
{
    __shared__ Scan::TempStorage storage;
    if (!census.losesBits[blockIdx.x])
        return;
    const int64_t first = int64_t{blockIdx.x} * kTileLength + threadIdx.x * kPerThread;
    Bits bits[kPerThread];
    uint64_t before = 0;
#pragma unroll
    for (int i = 0; i < kPerThread; ++i) {
        bits[i] = src.at<Bits>(first + i);
        before += Census::one(Census::kindOf(codec, codec.encode(bits[i])));
    }
    Scan(storage).ExclusiveSum(before, before);
#pragma unroll
    for (int i = 0; i < kPerThread && first + i < src.length; ++i) {
        const int kind = Census::kindOf(codec, codec.encode(bits[i]));
        if (codec.loses(bits[i])) {
            if (const uint32_t place = census.counts[kind * gridDim.x + blockIdx.x] + Census::countOf(before, kind);
                place < dst.length)
                dst.at<Bits>(place) = bits[i];
        }
        before += Census::one(kind);
    }
}

__global__ void __launch_bounds__(kThreads) numberKernel(uint32_t* numbers, uint32_t count)
{
#pragma unroll
    for (int i = 0; i < kPerThread; ++i)
        if (indexOf(i) < count)
            numbers[indexOf(i)] = static_cast<uint32_t>(indexOf(i));
}

//! An array on its way through CUB, which reads and writes the caller's memory wherever it can. A `bias` makes the keys
//! signed.
template <class Bits>
class Passage {
public:
    Passage(Workspace& workspace, const KeyCodec<Key<Bits>>& codec, Row from, Row to, Bits bias = 0)
        : workspace_(workspace), codec_(codec), bias_(bias), from_(from), to_(to)
    {
        in = codec.changesNothing() ? from.packed<Bits>() : nullptr;
        out = to.length == from.length ? to.packed<Bits>() : nullptr;
        if (out == nullptr)
            out = workspace.allocate<Bits>(from.length);
        if (in == nullptr)
            in = prepare();
    }

    void finish() const
    {
        if (to_.all.given() && (!codec_.changesNothing() || out != to_.packed<Bits>()))
            launch(workspace_, decodeKernel<Bits>, to_.extent(), codec_, bias_, out, to_);
        if (census_.counts != nullptr)
            launch(workspace_, restoreKernel<Bits>, from_.extent(), codec_, from_, to_, census_);
    }

    const Bits* in;
    Bits* out;

private:
    const Bits* prepare()
    {
        auto* prepared = workspace_.allocate<Bits>(from_.length);
        const Extent extent = from_.extent();
        if (!from_.all.given()) {
            launch(workspace_, numberKernel, extent, reinterpret_cast<uint32_t*>(prepared), from_.length);
            return prepared;
        }
        if (codec_.isFloating() && to_.all.given())
            census_ = {workspace_.allocate<uint32_t>(Census::kKinds * extent.blocks),
                       workspace_.allocate<bool>(extent.blocks)};
        launch(workspace_, encodeKernel<Bits>, extent, codec_, bias_, from_, prepared, census_);
        if (census_.counts != nullptr)
            sumBefore(workspace_, census_.counts, Census::kKinds * extent.blocks);
        return prepared;
    }

    Workspace& workspace_;
    KeyCodec<Key<Bits>> codec_;
    Bits bias_;
    Row from_;
    Row to_;
    Census census_{};
};

template <class Bits>
void sortRow(Workspace& workspace, const Sorting& sorting, uint32_t row)
{
    const uint32_t kept = sorting.kept > 0 ? sorting.kept : sorting.length;
    const auto input = [&](const Sequence& all) { return Row{all, row * sorting.length, sorting.length}; };
    const auto output = [&](const Sequence& all) { return Row{all, row * kept, kept}; };
    KeyOrder order = sorting.order;
    const bool isSigned =
        radixTakesAsIs(order) && std::exchange(order.kind, KeyOrder::Kind::kUnsigned) == KeyOrder::Kind::kSigned;
    // Rising floats that are not negative sort as integers do, and so need no decoding.
    const bool isBiased = sizeof(Bits) == 4 && order.kind == KeyOrder::Kind::kFloating && !order.descending;
    const auto codec = order.codec<Key<Bits>>();
    const Passage<Bits> keys(workspace, codec, input(sorting.keys), output(sorting.sortedKeys),
                             isBiased ? codec.sign : 0);
    const auto sortWith = [&](const uint32_t* values, uint32_t* sortedValues) {
        if (isSigned || isBiased)
            sortInto(workspace, reinterpret_cast<const int32_t*>(keys.in), reinterpret_cast<int32_t*>(keys.out), values,
                     sortedValues, sorting.length);
        else
            sortInto(workspace, keys.in, keys.out, values, sortedValues, sorting.length);
    };
    if (sorting.words == 0) {
        sortWith(nullptr, nullptr);
    } else {
        const Passage<uint32_t> cargo(workspace, {}, input(sorting.cargo[0].from), output(sorting.cargo[0].to));
        sortWith(cargo.in, cargo.out);
        cargo.finish();
    }
    keys.finish();
}

} // namespace

void sortByRadix(const Workspace& workspace, const Sorting& sorting)
{
    for (uint32_t row = 0; row < sorting.rows; ++row) {
        Workspace ofRow(workspace.stream());
        AllWidths::tryDispatch(sorting.order.bytes, [&]<class T>(Tag<T>) { sortRow<T>(ofRow, sorting, row); });
    }
}

} // namespace cv::imgstats::gpu
