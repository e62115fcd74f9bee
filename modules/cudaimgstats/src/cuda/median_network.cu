// The median of a short stack. Padding a column with the lowest and the highest value in turn, in place of NaN and up
// to the network's size, keeps its median in the middle, so a few sizes serve every count of frames and of NaN.

#include "launch.cuh"
#include "median.hpp"
#include "opencv2/imgstats/detail/ordered_key.hpp"
#include "opencv2/imgstats/detail/sorting_network.hpp"

namespace cv::imgstats::gpu {
namespace {

constexpr int kThreads = 128;

using Capacities = Choices<2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30, 32, 40, 48, 56, 64, 80>;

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

//! One float, in which a NaN also stands for a frame that is absent.
template <int kCapacity>
__device__ __forceinline__ uint32_t medianOfWords(Tag<float>, uint32_t (&column)[kCapacity], int /*count*/, Units units)
{
    float padding = kLowest<float>;
#pragma unroll
    for (uint32_t& word : column) {
        if (isnan(__uint_as_float(word))) {
            word = __float_as_uint(padding);
            padding = -padding;
        }
    }
    const Middle middle = middleOf<FloatOrder>(column, units);
    // An odd count leaves one more low than high padding. With no valid value, -inf and +inf meet and give NaN.
    const bool odd = padding > 0;
    return odd ? middle.upper : __float_as_uint(midpoint(__uint_as_float(middle.lower), __uint_as_float(middle.upper)));
}

//! Two 16-bit integers, or four bytes as two pairs.
template <class T, int kCapacity>
__device__ __forceinline__ uint32_t medianOfWords(Tag<T>, uint32_t (&column)[kCapacity], int count, Units units)
{
    Middle middle{};
    // A byte in the top of a 16-bit value decides its order, so the byte below needs no clearing. In the largest
    // networks the two pairs take turns in the same code, which would otherwise overflow the instruction cache.
    constexpr int kPairs = 2 / sizeof(T);
#pragma unroll(kCapacity <= 32 ? kPairs : 1)
    for (int pair = 0; pair < kPairs; ++pair) {
        uint32_t shifted[kCapacity];
#pragma unroll
        for (int i = 0; i < kCapacity; ++i)
            shifted[i] = column[i] * (pair + 1 < kPairs ? 256 : 1);
        const Middle ofPair = middleOf<PairOrder>(shifted, units);
        constexpr unsigned kInterleaveTopBytes = 0x7351;
        middle = pair == 0 ? ofPair
                           : Middle{__byte_perm(middle.lower, ofPair.lower, kInterleaveTopBytes),
                                    __byte_perm(middle.upper, ofPair.upper, kInterleaveTopBytes)};
    }
    if (count % 2 == 1)
        return middle.upper;
    uint32_t median = 0;
#pragma unroll
    for (int shift = 0; shift < 32; shift += kKeyBits<T>)
        median |= uint32_t{midpoint(static_cast<T>(middle.lower >> shift), static_cast<T>(middle.upper >> shift))}
                  << shift;
    return median;
}

//! What stands in slot `i` if no frame does.
template <class T>
__device__ uint32_t absentWord(int i)
{
    return kHasNaN<T> || i % 2 == 0 ? ~0U : 0;
}

//! The frames travel as a kernel argument, which a graph captures by value.
template <int kCapacity>
struct Stack {
    struct {
        const uint32_t* words; //!< From the word that holds the first sample.
        uint32_t step;         //!< In words if every row starts one, and otherwise in bytes.
        uint32_t skew;         //!< The first sample's byte in its word.
    } frames[kCapacity];
    int count;
    const uint32_t* filled;
    bool aligned;
};

//! The 4 bytes from `byte` on of each frame's row `y`, or as many of them as the row has.
template <class T, int kCapacity>
__device__ __forceinline__ void loadColumn(const Stack<kCapacity>& stack, int count, uint32_t y, uint32_t byte,
                                           uint32_t rowBytes, uint32_t (&column)[kCapacity])
{
    const auto loadEach = [&](auto wordOf) {
#pragma unroll
        for (int i = 0; i < kCapacity; ++i)
            column[i] = i < kFilledSlots<kCapacity> || i < stack.count ? wordOf(stack.frames[i], i) : absentWord<T>(i);
    };
    const bool full = count == stack.count;
    if (full && (sizeof(T) == 4 || (stack.aligned && rowBytes - byte >= 4))) {
        loadEach([&](const auto& frame, int /*i*/) { return frame.words[y * frame.step + byte / 4]; });
    } else if (full && sizeof(T) == 2) {
        const uint32_t second = rowBytes - byte >= 4 ? 1 : 0;
        loadEach([&](const auto& frame, int /*i*/) {
            const auto* pair = reinterpret_cast<const uint16_t*>(frame.words) +
                               (y * frame.step * (stack.aligned ? 4 : 1) + frame.skew + byte) / 2;
            return __byte_perm(pair[0], pair[second], 0x5410);
        });
    } else if (full && sizeof(T) == 1 && !stack.aligned && byte > 0 && rowBytes - byte >= 8) {
        loadEach([&](const auto& frame, int /*i*/) {
            const uint32_t offset = y * frame.step + frame.skew + byte;
            const uint32_t* covering = frame.words + offset / 4;
            return __funnelshift_r(covering[0], covering[1], 8 * offset);
        });
    } else {
        // At the ends of a row of bytes, where a whole word would reach outside it, and while a window fills. Few
        // threads come here, so the code is kept small.
        uint32_t gathered[kCapacity];
#pragma unroll(sizeof(T) == 1 ? 8 : 2)
        for (int i = 0; i < stack.count; ++i) {
            const auto& frame = stack.frames[i];
            const uint8_t* row =
                reinterpret_cast<const uint8_t*>(frame.words) + frame.skew + y * frame.step * (stack.aligned ? 4 : 1);
            uint32_t word = 0;
#pragma unroll
            for (uint32_t b = 0; b < 4; ++b)
                word |= uint32_t{row[::min(byte + b, rowBytes - 1)]} << (8 * b);
            gathered[i] = i < count ? word : absentWord<T>(i);
        }
        loadEach([&](const auto& /*frame*/, int i) { return gathered[i]; });
    }
}

template <class T, int kCapacity>
__global__ void __launch_bounds__(kThreads)
    medianKernel(const __grid_constant__ Stack<kCapacity> stack, View<uint8_t> dst, uint32_t warpsPerRow, Units units)
{
    constexpr int kWords = kWordsPerThread<kCapacity>;
    const uint32_t warp = blockIdx.x * (kThreads / kWarpSize) + warpInBlock();
    const uint32_t y = warp / warpsPerRow;
    const uint32_t first = 4 * (warp % warpsPerRow * kWords * kWarpSize + laneInWarp());
    const auto rowBytes = static_cast<uint32_t>(dst.cols);
    if (y >= dst.rows || first >= rowBytes)
        return;

    const int count = stack.filled != nullptr ? static_cast<int>(*stack.filled) : stack.count;

    // A word past the end of the row is replaced by the thread's first, which spares each load a test.
    uint32_t bytes[kWords];
    uint32_t columns[kWords][kCapacity];
#pragma unroll
    for (int w = 0; w < kWords; ++w) {
        bytes[w] = first + (rowBytes - first > 4 * w * kWarpSize ? 4 * w * kWarpSize : 0);
        loadColumn<T>(stack, count, y, bytes[w], rowBytes, columns[w]);
    }

#pragma unroll
    for (int w = 0; w < kWords; ++w) {
        const uint32_t median = medianOfWords(Tag<T>{}, columns[w], count, units);
        uint8_t* out = dst.row(y) + bytes[w];
        if (sizeof(T) == 4 || (reinterpret_cast<uintptr_t>(out) % 4 == 0 && rowBytes - bytes[w] >= 4))
            *reinterpret_cast<uint32_t*>(out) = median;
        else
            for (uint32_t b = 0; b < ::min(rowBytes - bytes[w], 4U); ++b)
                out[b] = static_cast<uint8_t>(median >> (8 * b));
    }
}

template <int kCapacity>
Stack<kCapacity> stackOf(const std::vector<Plane>& frames, const uint32_t* filled, bool oneRow)
{
    const auto skewOf = [](const Plane& frame) {
        return static_cast<uint32_t>(reinterpret_cast<uintptr_t>(frame.data) % 4);
    };
    Stack<kCapacity> stack{};
    stack.filled = filled;
    stack.aligned = std::all_of(frames.begin(), frames.end(), [&](const Plane& frame) {
        return skewOf(frame) == 0 && (oneRow || frame.step % 4 == 0);
    });
    for (const Plane& frame : frames)
        stack.frames[stack.count++] = {reinterpret_cast<const uint32_t*>(frame.data - skewOf(frame)),
                                       static_cast<uint32_t>(frame.step / (stack.aligned ? 4 : 1)), skewOf(frame)};
    return stack;
}

} // namespace

void medianByNetwork(const Workspace& workspace, const std::vector<Plane>& frames, const uint32_t* filled,
                     const Plane& dst)
{
    CV_Assert(static_cast<int>(frames.size()) <= mostNetworkFrames(dst.depth()));
    auto bytes = dst.view<uint8_t>();
    if (std::all_of(frames.begin(), frames.end(), [](const Plane& frame) { return frame.isContinuous(); }))
        flattenTogether(bytes);

    NetworkDepths::dispatch(dst.depth(), [&]<class T>(Tag<T>) {
        Capacities::dispatch(static_cast<int>(frames.size()), [&](auto capacity) {
            constexpr int kCapacity = decltype(capacity)::value;
            if constexpr (kCapacity <= mostNetworkFrames(kDepthOf<T>)) {
                const int64_t warpsPerRow = ceilDiv(bytes.cols, 4 * kWordsPerThread<kCapacity> * kWarpSize);
                launch(workspace, medianKernel<T, kCapacity>, covering(warpsPerRow * bytes.rows * kWarpSize, kThreads),
                       stackOf<kCapacity>(frames, filled, bytes.rows == 1), bytes, static_cast<uint32_t>(warpsPerRow),
                       Units{});
            }
        });
    });
}

} // namespace cv::imgstats::gpu
