// One quantile of each row of floats. A team of lanes keeps its row in registers as bit planes, and makes the low
// planes only if the search gets that far.

#include "bit_planes.cuh"
#include "lanes.cuh"
#include "median.hpp"

namespace cv::imgstats::gpu {
namespace {

constexpr int kThreads = 128;
constexpr int kBlocksPerMultiprocessor = 8;

// Smaller teams read less than a sector at a time, and lose to planes in shared memory.
using TeamSizes = Choices<4, 8, 16, kWarpSize>;
constexpr uint32_t kShortestRow = 16 * TeamSizes::kValues[0] + 1;

// A team takes several rows in turn, so that more lanes have a result to store. Fewer waves than this leave a long
// tail.
constexpr int kFewestWaves = 8;

//! Follows the rank down the planes. On the way each lane keeps the least of its own samples that lie above.
template <int kSize>
class Descent {
public:
    __device__ Descent(uint32_t valid, uint32_t signs, uint32_t rank)
        : candidates_(valid), signs_(signs), rank_(rank << 16 | 0xFFFF)
    {
        split(~0U);
    }

    //! Takes `kCount` planes from the last to the first, and tells whether every team of the warp is done.
    template <int kCount>
    __device__ __forceinline__ bool take(const uint32_t* planes)
    {
#pragma unroll
        for (int b = kCount - 1; b >= 0; --b)
            split(planes[b]);
        size_ = Lanes<kSize>::upperSum(__popc(candidates_)) >> 16;
        return __all_sync(kAllLanes, size_ <= 1 && (above_ & (above_ - 1)) == 0);
    }

    __device__ uint32_t lower() const { return candidates_; }
    __device__ uint32_t upper() const { return (rank_ >> 16) + 1 < size_ ? candidates_ : above_; }

private:
    //! The smaller of some samples are those whose bit equals their sign.
    __device__ __forceinline__ uint32_t smallerOf(uint32_t samples, uint32_t plane) const
    {
        return logic<kA & ~(kB ^ kC)>(samples, plane, signs_);
    }

    __device__ __forceinline__ void split(uint32_t plane)
    {
        const uint32_t smaller = smallerOf(candidates_, plane);
        const uint32_t rest = rank_ - Lanes<kSize>::upperSum(__popc(smaller));
        const int amongSmaller = static_cast<int>(rest) >> 31;
        const uint32_t leftAbove = logic<(kA ^ kB) & kC>(candidates_, smaller, amongSmaller);
        const uint32_t nearer = smallerOf(above_, plane);
        above_ = leftAbove != 0 ? leftAbove : (nearer != 0 ? nearer : above_);
        candidates_ = logic<kB ^ (kA & ~kC)>(candidates_, smaller, amongSmaller);
        rank_ = ::min(rank_, rest);
    }

    uint32_t candidates_;
    uint32_t above_ = 0;
    uint32_t signs_;
    //! In the upper half. The lower starts full, so that what upperSum leaves there never borrows from it.
    uint32_t rank_;
    uint32_t size_ = 0;
};

struct Bracket {
    uint32_t valid;
    float lower;
    float upper;
};

//! A lane has every kSize-th sample from `own` on, as far as `present` says. The other words may hold anything.
template <int kSize>
__device__ __forceinline__ Bracket select(const float* own, uint32_t present, const Quantiles& quantiles,
                                          uint32_t (&words)[32])
{
    // Otherwise the compiler works out each address afresh, under its load's condition.
    asm("" : "+l"(own));
#pragma unroll
    for (int i = 0; i < 32; ++i)
        if ((present & 1U << i) != 0)
            words[i] = std::bit_cast<uint32_t>(__ldg(own + i * kSize));
    // The sum makes every NaN quiet, which shows in the upper planes.
#pragma unroll
    for (uint32_t& word : words)
        word = std::bit_cast<uint32_t>(std::bit_cast<float>(word) + 0.0F);
    swapBlocks<16>(words);
    transposeBits<16>(words + 16);
    uint32_t nans = ~0U;
#pragma unroll
    for (int b = 22; b < 31; ++b)
        nans &= words[b];

    const uint32_t valid = Lanes<kSize>::upperSum(__popc(present & ~nans)) >> 16;
    Descent<kSize> descent(present & ~nans, words[31], quantiles.positionOf(0, ::max(valid, 1U)).rank);
    const auto takeByte = [&](uint32_t* bytes) {
        transposeBits<8>(bytes);
        return descent.template take<4>(bytes + 4) || descent.template take<4>(bytes);
    };
    if (!descent.template take<15>(words + 16)) {
        swapBlocks<8>(words);
        if (!takeByte(words + 8))
            takeByte(words);
    }

    const auto leastOf = [&](uint32_t samples) {
        return Lanes<kSize>::least(samples != 0 ? __ldg(own + (31 - __clz(samples)) * kSize) : missing<float>());
    };
    return {valid, leastOf(descent.lower()), leastOf(descent.upper())};
}

template <int kSize>
__global__ void __launch_bounds__(kThreads, kBlocksPerMultiprocessor)
    rowsKernel(const __grid_constant__ Columns columns, const __grid_constant__ Quantiles quantiles, int turns)
{
    using Team = Lanes<kSize>;
    const int64_t index = threadInGrid() / kWarpSize * turns * Team::kTeams + laneInWarp();
    const auto ownRow = reinterpret_cast<uintptr_t>(
        Track<Access::kPlain>(columns.samples, ::min(index, columns.count - 1)).at<const float>(0));
    const uint32_t present = lowestBits(countBelow(columns.length, Team::member(), kSize));
    uint32_t words[32] = {};
    Bracket kept{};
#pragma unroll 1
    for (int turn = 0; turn < turns; ++turn) {
        const uintptr_t row = __shfl_sync(kAllLanes, ownRow, turn * Team::kTeams + Team::team());
        const auto* samples =
            reinterpret_cast<const float*>(row); // NOLINT(performance-no-int-to-ptr): shuffles take integers
        const Bracket found = select<kSize>(samples + Team::member(), present, quantiles, words);
        kept = turn == Team::member() ? found : kept;
    }

    if (Team::member() >= turns || index >= columns.count)
        return;
    const double fraction = quantiles.positionOf(0, ::max(kept.valid, 1U)).fraction;
    quantiles.validCount.putInteger(index, kept.valid);
    quantiles.results[0].put(index, kept.valid >= quantiles.minValid ? interpolate(kept.lower, kept.upper, fraction)
                                                                     : missing<double>());
}

} // namespace

bool fitsRegisters(const Columns& columns, const Quantiles& quantiles)
{
    const Operand& samples = columns.samples;
    return columns.depth == CV_32F && columns.length <= 32 * TeamSizes::kLargest && columns.isPlain() &&
           columns.length >= kShortestRow && samples.frames == nullptr && samples.along.stride(0) == sizeof(float) &&
           columns.filled == nullptr && !columns.hasNoData && quantiles.count == 1 && !quantiles.index.given();
}

void inRegisters(const Workspace& workspace, const Columns& columns, const Quantiles& quantiles)
{
    TeamSizes::dispatch(static_cast<int>(ceilDiv<uint32_t>(columns.length, 32)), [&](auto size) {
        constexpr int kSize = decltype(size)::value;
        constexpr int kTeams = kThreads / kSize;
        const int resident = workspace.device().multiprocessors * kBlocksPerMultiprocessor * kTeams;
        const auto turns = static_cast<int>(std::clamp<int64_t>(columns.count / resident / kFewestWaves, 1, kSize));
        launch(workspace, rowsKernel<kSize>, {ceilDiv(columns.count, kTeams * turns), kThreads}, columns, quantiles,
               turns);
    });
}

} // namespace cv::imgstats::gpu
