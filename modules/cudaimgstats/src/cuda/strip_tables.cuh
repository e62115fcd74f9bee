#pragma once

// Where the atomics of a walk down strips go. A round has a table for each of its images. `prepare` comes before the
// round's kernel, which is chained to it, and `finish` after.

#include "accumulators.cuh"
#include "strips.cuh"

namespace cv::imgstats::gpu {

//! The accumulators of a round, by image, segment and channel.
struct Entries {
    int64_t count;
    Divisor channels;
    Divisor segments;
    bool areReused;
};

template <class Partial, class Output>
__global__ void __launch_bounds__(Strips::kThreads)
    finishTablesKernel(typename Accumulator<Partial>::Word* tables, Entries entries,
                       const __grid_constant__ Strips strips, const __grid_constant__ Output output)
{
    releaseSuccessor();
    const auto i = static_cast<uint32_t>(threadInGrid());
    const uint32_t row = entries.channels.divide(i);
    const uint32_t image = entries.segments.divide(row);
    const uint32_t segment = row - image * entries.segments.value();
    const uint2 place = strips.placeOf(image);
    awaitPredecessor();
    if (i >= entries.count)
        return;
    auto* words = tables + int64_t{i} * Accumulator<Partial>::kWords;
    const Partial partial = Accumulator<Partial>::decode(words);
    if (entries.areReused)
        Accumulator<Partial>::encode({}, words);
    if constexpr (std::is_same_v<Partial, Box>)
        partial.put(output, segment);
    else
        output.put(place.x, segment, place.y + (i - row * entries.channels.value()), partial);
}

template <class Partial>
class ScratchTables {
public:
    using Atomics = Accumulator<Partial>;
    using Word = Atomics::Word;

    struct Table {
        Word* words;

        __device__ void merge(int64_t index, Word word, int field) const { Atomics::merge(words + index, word, field); }
        __device__ static float highOf(uint32_t word) { return Atomics::decode(&word).high; }
    };

    template <class Output>
    ScratchTables(int64_t entriesPerImage, const Output& /*output*/) : wordsPerImage_(entriesPerImage * Atomics::kWords)
    {}

    void prepare(Workspace& workspace, const Entries& entries, const Strips& strips)
    {
        if (strips.firstImage == 0)
            words_ = emptyAccumulators<Word>(workspace, entries.count * Atomics::kWords);
    }

    __device__ Table of(const StripCursor& at) const { return {words_ + at.image * wordsPerImage_}; }

    template <class Output>
    void finish(const Workspace& workspace, const Entries& entries, const Strips& strips, const Output& output) const
    {
        launchChained(workspace, finishTablesKernel<Partial, Output>, covering(entries.count, Strips::kThreads), words_,
                      entries, strips, output);
    }

private:
    int64_t wordsPerImage_;
    Word* words_ = nullptr;
};

//! A layer of blocks for each image.
template <int kPerThread>
__global__ void __launch_bounds__(Strips::kThreads)
    fillResultKernel(const __grid_constant__ Layout result, const __grid_constant__ Strips strips, uint32_t length,
                     uint32_t bits)
{
    releaseSuccessor();
    const uint2 place = strips.placeOf(blockIdx.y);
    auto* words = reinterpret_cast<uint32_t*>(result.startOf(place.x, place.y));
    awaitPredecessor();
#pragma unroll
    for (int i = 0; i < kPerThread; ++i)
        if (const uint32_t word = (blockIdx.x * kPerThread + i) * Strips::kThreads + threadIdx.x; word < length)
            words[word] = bits;
}

/** A float maximum or minimum is gathered in the result itself. Positive floats order as signed integers, and negative
ones the other way round as unsigned. One sign of NaN loses both comparisons, so it is left in the empty segments. */
class ResultTables {
public:
    struct Table {
        uint32_t* words;
        bool isMinimum;

        __device__ float highOf(uint32_t word) const
        {
            return std::bit_cast<float>(word ^ (isMinimum ? kSignBit<float> : 0));
        }

        __device__ void merge(int64_t index, uint32_t key, int /*field*/) const
        {
            const auto high = std::bit_cast<int>(fromKey<float>(key));
            uint32_t* into = words + index;
            __builtin_assume(__isGlobal(into) != 0);
            if (isMinimum)
                high < 0 ? atomicMin(reinterpret_cast<int*>(into), high ^ INT_MIN) : atomicMax(into, high ^ INT_MIN);
            else
                high < 0 ? atomicMin(into, high) : atomicMax(reinterpret_cast<int*>(into), high);
        }
    };

    ResultTables(int64_t entriesPerImage, const Results& results)
        : result_(results.wanted[0].layout), length_(entriesPerImage), isMinimum_(results.wanted[0].op == POOL_MIN)
    {}

    void prepare(const Workspace& workspace, const Entries& entries, const Strips& strips) const
    {
        constexpr int kPerThread = 8;
        constexpr uint32_t kNaN = 0x7FC00000;
        const Extent extent{ceilDiv(length_, kPerThread * Strips::kThreads), Strips::kThreads, 0,
                            static_cast<int>(entries.count / length_)};
        enqueue(workspace, strips.firstImage == 0 ? Start::kInOrder : Start::kEarly, fillResultKernel<kPerThread>,
                extent, result_, strips, length_, isMinimum_ ? kNaN : kNaN | kSignBit<float>);
    }

    __device__ Table of(const StripCursor& at) const
    {
        return {reinterpret_cast<uint32_t*>(result_.startOf(at.map, at.firstChannel)), isMinimum_};
    }

    template <class... Arguments>
    void finish(const Arguments&... /*arguments*/) const
    {}

private:
    Layout result_;
    uint32_t length_;
    bool isMinimum_;
};

} // namespace cv::imgstats::gpu
