#pragma once

// Where the atomics of a walk down strips go. A round has a table for each of its images. `prepare` comes before the
// round's kernel, which is chained to it, and `finish` after.

#include "accumulators.cuh"
#include "strips.cuh"

namespace cv::imgstats::gpu {

//! The accumulators of a round, by image, segment and channel.
struct Entries {
    struct Place {
        uint32_t map;
        uint32_t segment;
        uint32_t channel;
    };

    int64_t count;
    Divisor channels;
    Divisor segments;
    bool areReused;

    __device__ Place placeOf(const Strips& strips, uint32_t entry) const
    {
        const uint32_t row = channels.divide(entry);
        const uint32_t image = segments.divide(row);
        const uint2 first = strips.placeOf(image);
        return {first.x, row - image * static_cast<uint32_t>(segments.value()),
                first.y + entry - row * static_cast<uint32_t>(channels.value())};
    }
};

template <class Partial, class Output>
__global__ void __launch_bounds__(Strips::kThreads)
    finishTablesKernel(typename Accumulator<Partial>::Word* tables, Entries entries,
                       const __grid_constant__ Strips strips, const __grid_constant__ Output output)
{
    releaseSuccessor();
    const auto i = static_cast<uint32_t>(threadInGrid());
    const Entries::Place place = entries.placeOf(strips, i);
    awaitPredecessor();
    if (i >= entries.count)
        return;
    auto* words = tables + int64_t{i} * Accumulator<Partial>::kWords;
    const Partial partial = Accumulator<Partial>::decode(words);
    if (entries.areReused)
        Accumulator<Partial>::encode({}, words);
    if constexpr (std::is_same_v<Partial, Box>)
        partial.put(output, place.segment);
    else
        output.put(place.map, place.segment, place.channel, partial);
}

template <class Partial>
class ScratchTables {
public:
    using Atomics = Accumulator<Partial>;
    using Word = typename Atomics::Word;

    struct Table {
        Word* words;

        __device__ void merge(int64_t index, Word word, int field) const { Atomics::merge(words + index, word, field); }
    };

    template <class Output>
    ScratchTables(const Strips& /*strips*/, int64_t entriesPerImage, const Output& /*output*/)
        : wordsPerImage_(entriesPerImage * Atomics::kWords)
    {}

    void prepare(Workspace& workspace, const Entries& entries, const Strips& strips)
    {
        if (strips.firstImage == 0)
            words_ = emptyAccumulators<Word>(workspace, entries.count * Atomics::kWords);
    }

    __device__ Table of(const Strips& /*strips*/, uint32_t image) const { return {words_ + image * wordsPerImage_}; }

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

template <int kPerThread>
__global__ void __launch_bounds__(Strips::kThreads)
    fillResultKernel(const __grid_constant__ Layout result, Entries entries, const __grid_constant__ Strips strips,
                     uint32_t bits)
{
    releaseSuccessor();
    awaitPredecessor();
#pragma unroll
    for (int i = 0; i < kPerThread; ++i) {
        const uint32_t entry = (blockIdx.x * kPerThread + i) * Strips::kThreads + threadIdx.x;
        const Entries::Place place = entries.placeOf(strips, entry);
        if (entry < entries.count)
            *reinterpret_cast<uint32_t*>(result.at(place.map, place.segment, place.channel)) = bits;
    }
}

/** A float maximum or minimum is gathered in the result itself. Positive floats order as signed integers, and negative
ones the other way round as unsigned. One sign of NaN loses both comparisons, so it is left in the empty segments. */
class ResultTables {
public:
    struct Table {
        const ResultTables& all;
        uint8_t* start;

        __device__ void merge(int64_t index, uint32_t key, int /*field*/) const
        {
            const auto entry = static_cast<uint32_t>(index);
            const uint32_t segment = all.channels_.divide(entry);
            auto* into = reinterpret_cast<uint32_t*>(start + all.result_.items.offsetOf(segment)) +
                         (entry - segment * static_cast<uint32_t>(all.channels_.value()));
            const auto high = bitCast<int>(fromKey<float>(key));
            if (all.isMinimum_)
                high < 0 ? atomicMin(reinterpret_cast<int*>(into), high ^ INT_MIN) : atomicMax(into, high ^ INT_MIN);
            else
                high < 0 ? atomicMin(into, high) : atomicMax(reinterpret_cast<int*>(into), high);
        }
    };

    ResultTables(const Strips& strips, int64_t /*entriesPerImage*/, const Results& results)
        : result_(results.wanted[0].layout), channels_(strips.channelsPerImage()),
          isMinimum_(results.wanted[0].op == POOL_MIN)
    {}

    void prepare(const Workspace& workspace, const Entries& entries, const Strips& strips) const
    {
        constexpr int kPerThread = 4;
        constexpr uint32_t kNaN = 0x7FC00000;
        enqueue(workspace, strips.firstImage == 0 ? Start::kInOrder : Start::kEarly, fillResultKernel<kPerThread>,
                covering(ceilDiv(entries.count, kPerThread), Strips::kThreads), result_, entries, strips,
                isMinimum_ ? kNaN : kNaN | kSignBit<float>);
    }

    __device__ Table of(const Strips& strips, uint32_t image) const
    {
        const uint2 first = strips.placeOf(image);
        return {*this, result_.startOf(first.x, first.y)};
    }

    template <class... Arguments>
    void finish(const Arguments&... /*arguments*/) const
    {}

private:
    Layout result_;
    Divisor channels_;
    bool isMinimum_;
};

} // namespace cv::imgstats::gpu
