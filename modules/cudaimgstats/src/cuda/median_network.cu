// The median of a short stack. Padding a column with the lowest and the highest value in turn, in place of NaN and up
// to the network's size, keeps its median in the middle, so a few sizes serve every count of frames and of NaN.

#include "frame_table.cuh"
#include "median.hpp"
#include "opencv2/imgstats/detail/median_rules.hpp"
#include "opencv2/imgstats/detail/sorting_network.hpp"

namespace cv::imgstats::gpu {
namespace {

constexpr int kThreads = 128;

using Capacities = Choices<2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30, 32, 40, 48, 56, 64>;
static_assert(Capacities::kLargest == kMostNetworkFrames);

//! The most frames that a smaller network would have taken: slots below this are always filled.
template <int kCapacity>
constexpr int kFilledSlots = [] {
    int smaller = 0;
    for (const int capacity : Capacities::kValues)
        smaller = capacity < kCapacity ? capacity : smaller;
    return smaller + 1;
}();

//! A thread of a short stack takes several 4-byte words, to have enough loads in flight.
template <int kCapacity>
constexpr int kWordsPerThread = kCapacity <= 6 ? 4 : (kCapacity <= 12 ? 2 : 1);

struct FloatOrder {
    __device__ static uint32_t min(uint32_t a, uint32_t b)
    {
        return __float_as_uint(fminf(__uint_as_float(a), __uint_as_float(b)));
    }
    __device__ static uint32_t max(uint32_t a, uint32_t b)
    {
        return __float_as_uint(fmaxf(__uint_as_float(a), __uint_as_float(b)));
    }
};

//! Orders two 16-bit values with each instruction.
struct PairOrder {
    __device__ static uint32_t min(uint32_t a, uint32_t b) { return __vminu2(a, b); }
    __device__ static uint32_t max(uint32_t a, uint32_t b) { return __vmaxu2(a, b); }
};

//! Passed as an argument, so that the compiler cannot turn multiplications by them back into additions.
struct Units {
    uint32_t one = 1;
    uint32_t minusOne = ~0U;
};

/** Minimum and maximum share one half-rate pipeline, so some comparators find their maximum as sum less minimum on the
multiply-add pipeline instead. That lengthens the code, which in the largest networks would overflow the instruction
cache. */
template <class Order, int kCapacity>
struct Exchange {
    static constexpr int kBySumInSix = kCapacity <= 32 ? 4 : 3;

    Units units;

    __device__ __forceinline__ void operator()(uint32_t& low, uint32_t& high, int position) const
    {
        const uint32_t smaller = Order::min(low, high);
        high = position % 6 < kBySumInSix ? smaller * units.minusOne + (low * units.one + high) : Order::max(low, high);
        low = smaller;
    }
};

struct Middle {
    uint32_t lower;
    uint32_t upper;
};

//! Sorts each half. Pairing one half with the other reversed then splits the column into its smaller and larger values.
template <class Order, int kCapacity>
__device__ __forceinline__ Middle middleOf(uint32_t (&column)[kCapacity], Units units)
{
    constexpr int kHalf = kCapacity / 2;
    const Exchange<Order, kCapacity> exchange{units};
    sortByNetwork<kHalf>(column, exchange);
    sortByNetwork<kHalf>(column + kHalf, exchange);
#pragma unroll
    for (int i = 0; i < kHalf; ++i)
        exchange(column[i], column[kCapacity - 1 - i], i);
    Middle middle{column[0], column[kHalf]};
#pragma unroll
    for (int i = 1; i < kHalf; ++i)
        middle = {Order::max(middle.lower, column[i]), Order::min(middle.upper, column[kHalf + i])};
    return middle;
}

//! One float.
template <int kCapacity>
__device__ __forceinline__ uint32_t medianOfWords(Tag<float>, uint32_t (&column)[kCapacity], int count, Units units)
{
    float padding = kLowest<float>;
#pragma unroll
    for (int i = 0; i < kCapacity; ++i) {
        if ((i >= kFilledSlots<kCapacity> && i >= count) || isnan(__uint_as_float(column[i]))) {
            column[i] = __float_as_uint(padding);
            padding = -padding;
        }
    }
    const Middle middle = middleOf<FloatOrder>(column, units);
    // An odd count leaves one more low than high padding. With no valid value, -inf and +inf meet and give NaN.
    const bool odd = padding > 0;
    return odd ? middle.upper : __float_as_uint(midpoint(__uint_as_float(middle.lower), __uint_as_float(middle.upper)));
}

//! Four bytes, as two pairs. A byte in the top of a 16-bit value decides its order, so the byte below needs no
//! clearing.
template <int kCapacity>
__device__ __forceinline__ uint32_t medianOfWords(Tag<uint8_t>, uint32_t (&column)[kCapacity], int count, Units units)
{
    uint32_t shifted[kCapacity];
#pragma unroll
    for (int i = 0; i < kCapacity; ++i) {
        if (i >= kFilledSlots<kCapacity> && i >= count)
            column[i] = i % 2 == 1 ? 0 : ~0U;
        shifted[i] = column[i] << 8;
    }
    const Middle even = middleOf<PairOrder>(shifted, units);
    const Middle odd = middleOf<PairOrder>(column, units);
    constexpr unsigned kInterleaveTopBytes = 0x7351;
    const uint32_t upper = __byte_perm(even.upper, odd.upper, kInterleaveTopBytes);
    if (count % 2 == 1)
        return upper;
    const uint32_t lower = __byte_perm(even.lower, odd.lower, kInterleaveTopBytes);
    uint32_t median = 0;
#pragma unroll
    for (int shift = 0; shift < 32; shift += 8)
        median |= uint32_t{midpoint(static_cast<uint8_t>(lower >> shift), static_cast<uint8_t>(upper >> shift))}
                  << shift;
    return median;
}

//! The word at `byte` of each frame's row `y`, of which `length` bytes are within the row.
template <int kCapacity>
__device__ __forceinline__ void loadColumn(const FrameTable<kCapacity>& stack, uint32_t y, int64_t byte, int length,
                                           bool whole, uint32_t (&column)[kCapacity])
{
    if (whole) {
#pragma unroll
        for (int i = 0; i < kCapacity; ++i)
            column[i] = i < kFilledSlots<kCapacity> || i < stack.count ? stack.frames[i].wordAt(y, byte / 4) : 0;
        return;
    }
#pragma unroll
    for (int i = 0; i < kCapacity; ++i) {
        column[i] = 0;
#pragma unroll
        for (int b = 0; b < 4; ++b)
            if ((i < kFilledSlots<kCapacity> || i < stack.count) && b < length)
                column[i] += uint32_t{stack.frames[i].at(y, byte)[b]} << (8 * b);
    }
}

template <class T, int kCapacity>
__global__ void __launch_bounds__(kThreads)
    medianKernel(const __grid_constant__ FrameTable<kCapacity> stack, View<uint8_t> dst, uint32_t warpsPerRow,
                 bool aligned, Units units)
{
    constexpr int kWords = kWordsPerThread<kCapacity>;
    const uint32_t warp = blockIdx.x * (kThreads / kWarpSize) + warpInBlock();
    const uint32_t y = warp / warpsPerRow;
    const int64_t first = 4 * (int64_t{warp % warpsPerRow} * kWords * kWarpSize + laneInWarp());
    if (y >= dst.rows)
        return;

    uint32_t columns[kWords][kCapacity];
    int lengths[kWords];
    bool whole[kWords];
#pragma unroll
    for (int w = 0; w < kWords; ++w) {
        // A thread past the end reads the start of the row instead, which spares each load a test.
        const int64_t byte = first + 4 * w * kWarpSize;
        lengths[w] = static_cast<int>(::max(int64_t{0}, ::min(dst.cols - byte, int64_t{4})));
        whole[w] = sizeof(T) == 4 || (aligned && lengths[w] == 4);
        loadColumn(stack, y, lengths[w] > 0 ? byte : 0, lengths[w], whole[w], columns[w]);
    }
#pragma unroll
    for (int w = 0; w < kWords; ++w) {
        const uint32_t median = medianOfWords(Tag<T>{}, columns[w], stack.count, units);
        uint8_t* out = dst.row(y) + first + 4 * w * kWarpSize;
        if (whole[w] && lengths[w] > 0)
            *reinterpret_cast<uint32_t*>(out) = median;
        else if constexpr (sizeof(T) < 4)
            for (int b = 0; b < lengths[w]; ++b)
                out[b] = static_cast<uint8_t>(median >> (8 * b));
    }
}

} // namespace

void medianByNetwork(Workspace& workspace, const std::vector<Plane>& frames, const Plane& dst)
{
    const auto bytes = walkedView<uint8_t>(frames, dst);
    const auto holdsWords = [&](const Plane& plane) {
        return reinterpret_cast<uintptr_t>(plane.data) % 4 == 0 && (bytes.rows == 1 || plane.step % 4 == 0);
    };
    const bool aligned = holdsWords(dst) && std::all_of(frames.begin(), frames.end(), holdsWords);

    MedianDepths::dispatch(dst.depth(), [&](auto depth) {
        Capacities::dispatch(static_cast<int>(frames.size()), [&](auto capacity) {
            constexpr int kCapacity = decltype(capacity)::value;
            const int64_t warpsPerRow = ceilDiv(bytes.cols, 4 * kWordsPerThread<kCapacity> * kWarpSize);
            launch(workspace, medianKernel<typename decltype(depth)::Type, kCapacity>,
                   covering(warpsPerRow * bytes.rows * kWarpSize, kThreads), tabulate<kCapacity>(frames), bytes,
                   static_cast<uint32_t>(warpsPerRow), aligned, Units{});
        });
    });
}

} // namespace cv::imgstats::gpu
