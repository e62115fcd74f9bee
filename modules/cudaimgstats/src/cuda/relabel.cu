// Marks the labels that occur in a bitmap, where a label's number is the count of marks before it. A bit for each of
// 2^31 labels would dwarf the image, so the map is a tree, in which each mark of one level has a word in the next.

#include "launch.cuh"
#include "pool.hpp"
#include "primitives.hpp"

namespace cv::imgstats::gpu {
namespace {

constexpr int kThreads = 256;
constexpr int kPerThread = 4;
constexpr int kBitsPerLevel = 5;

struct Tree {
    static constexpr int kMostLevels = 3;

    struct Level {
        uint32_t* words;
        uint32_t* counts; //!< For each word and one more: its marks, and once summed, those before it.
        uint32_t length;
    };

    int levels;
    Level at[kMostLevels];

    __device__ uint32_t bitOf(int label, int level) const
    {
        return 1U << (label >> kBitsPerLevel * (levels - 1 - level) & 31);
    }

    //! Past the last level, this is the label's number.
    __device__ uint32_t wordOf(int label, int level) const
    {
        uint32_t word = label >> kBitsPerLevel * levels;
#pragma unroll
        for (int above = 0; above < kMostLevels; ++above)
            if (above < level)
                word = at[above].counts[word] + __popc(at[above].words[word] & (bitOf(label, above) - 1));
        return word;
    }
};

__device__ int64_t firstPixel()
{
    return int64_t{blockIdx.x} * kThreads * kPerThread + threadIdx.x;
}

__global__ void __launch_bounds__(kThreads)
    markKernel(const __grid_constant__ Labeller labeller, const __grid_constant__ Tree tree, int level)
{
    int labels[kPerThread] = {};
    labeller.load(0, firstPixel(), kThreads, labels);
#pragma unroll
    for (const int label : labels) {
        const bool repeats = __shfl_up_sync(kAllLanes, label, 1) == label && laneInWarp() > 0;
        if (label < 0 || repeats)
            continue;
        const uint32_t word = tree.wordOf(label, level);
        const uint32_t bit = tree.bitOf(label, level);
        uint32_t* marks = tree.at[level].words + word;
        // Most are marked already, and a stale look costs only an atomic.
        if ((*marks & bit) == 0 && (atomicOr(marks, bit) & bit) == 0)
            atomicAdd(tree.at[level].counts + word, 1);
    }
}

__global__ void __launch_bounds__(kThreads)
    numberKernel(const __grid_constant__ Labeller labeller, const __grid_constant__ Tree tree, Divisor width,
                 View<int> dst, int* count)
{
    int labels[kPerThread] = {};
    labeller.load(0, firstPixel(), kThreads, labels);
#pragma unroll
    for (int& label : labels)
        label = label < 0 ? -1 : static_cast<int>(tree.wordOf(label, tree.levels));
#pragma unroll
    for (int i = 0; i < kPerThread; ++i) {
        if (const auto pixel = static_cast<uint32_t>(firstPixel() + i * kThreads); pixel < labeller.points) {
            const uint32_t y = width.divide(pixel);
            dst.row(y)[pixel - y * dst.cols] = labels[i];
        }
    }
    if (firstPixel() == 0 && count != nullptr)
        *count = static_cast<int>(tree.at[tree.levels - 1].counts[tree.at[tree.levels - 1].length]);
}

} // namespace

void relabel(Workspace& workspace, const RelabelJob& job)
{
    constexpr uint32_t kAlwaysAffordableWords = 1 << 16;
    const uint32_t pixels = job.labeller.points;
    const int labelBits = std::min(8 * CV_ELEM_SIZE1(job.labeller.source.depth), 31);
    const auto wordsAbove = [&](int levels) { return 1U << (labelBits - kBitsPerLevel * levels); };
    Tree tree{1, {}};
    while (wordsAbove(tree.levels) > std::max(2 * pixels, kAlwaysAffordableWords))
        ++tree.levels;

    const Extent extent{ceilDiv<int64_t>(pixels, kThreads * kPerThread), kThreads};
    for (int level = 0; level < tree.levels; ++level) {
        const uint32_t length = std::min(wordsAbove(tree.levels - level), level == 0 ? UINT32_MAX : pixels);
        auto* words = workspace.allocateZeros<uint32_t>(2 * size_t{length} + 1);
        tree.at[level] = {words, words + length, length};
        launch(workspace, markKernel, extent, job.labeller, tree, level);
        sumBefore(workspace, tree.at[level].counts, length + size_t{1});
    }
    launch(workspace, numberKernel, extent, job.labeller, tree, Divisor(job.dst.cols), job.dst, job.count);
}

} // namespace cv::imgstats::gpu
