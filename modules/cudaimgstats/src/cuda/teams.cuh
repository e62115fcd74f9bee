#pragma once

// How blocks share out grouped points. A block is rows of lanes: a row reads one point, and a lane some of its
// channels. Short segments each get a team of rows. A long one is first summed up in chunks, and then finished by a
// whole block.

#include "launch.cuh"
#include "pool.hpp"

namespace cv::imgstats::gpu {

//! Some positions of one map, but for a gap in them that a run of chunks covers.
struct Stretch {
    uint32_t begin = 0;
    uint32_t count = 0;
    uint32_t firstChunk = 0;
    uint32_t chunks = 0;
};

struct Teams {
    static constexpr int kThreads = 256;

    uint32_t points;
    uint32_t segments;
    Divisor slabs; //!< Of channels, each for a block of its own.
    SmallDivisor lanes{};
    int rows;
    SmallDivisor rowsPerTeam{};
    SmallDivisor perBlock{};
    int turns; //!< How many segments a team takes, which spreads the cost of starting a block.
    uint32_t chunkLength;
    uint32_t chunkPitch; //!< The partials of a chunk, with those of spare lanes.
    uint32_t longestShort;

    const uint32_t* starts = nullptr; //!< From the slice's first map on.
    uint2* longSegments = nullptr;    //!< Map and segment.
    uint32_t* longCount = nullptr;

    //! Nothing here depends on the device, so neither does the order of additions.
    Teams(const Labeller& labeller, int maps, int channels, int groupChannels)
        : points(labeller.points), segments(labeller.segments)
    {
        constexpr int64_t kThreadsToFill = 1 << 19;
        constexpr int64_t kBlocksToFill = 400;
        const int groups = ceilDiv(channels, groupChannels);
        slabs = Divisor(ceilDiv(groups, groupChannels == 1 ? 32 : 16));
        lanes = SmallDivisor::of(ceilDiv<uint32_t>(groups, slabs.value()));
        rows = kThreads / static_cast<int>(lanes.value);

        const auto shareOf = [&](int64_t items, int least, int most) {
            return static_cast<int>(std::clamp<int64_t>(items * maps * groups / kThreadsToFill, least, most));
        };
        const uint32_t perThread = shareOf(points, 8, 64);
        int wanted = 1;
        while (wanted < rows && wanted * perThread / 2 < points / segments)
            wanted *= 2;
        perBlock = SmallDivisor::of(std::max(rows / wanted, 1));
        rowsPerTeam = SmallDivisor::of(rows / perBlock.value);
        turns = wanted == 1 ? shareOf(segments, 1, 4) : 1;
        // One block merges all chunks of a segment, so each of its threads must get few.
        constexpr uint32_t kMostMergedPerThread = 256;
        chunkLength = perThread * rows;
        if (points / chunkLength / rows * groupChannels > kMostMergedPerThread)
            chunkLength *= 2;
        chunkPitch = slabs.value() * lanes.value * groupChannels;
        longestShort = std::max<uint32_t>(2 * perThread * rowsPerTeam.value, rows);
        // Segments that are enough to fill the device need no cutting, unless they are far longer than most.
        if (int64_t{segments} * maps * static_cast<int64_t>(slabs.value()) >= kBlocksToFill)
            longestShort = std::max(longestShort, points / segments / 2 * 3);
    }

    IMGSTATS_HOST_DEVICE uint32_t chunksPerMap() const { return points / chunkLength; }
    int64_t mostLongSegments(int maps) const { return int64_t{maps} * std::min(points / (longestShort + 1), segments); }

    __device__ const uint32_t* startsOf(uint32_t map) const { return starts + size_t{map} * (segments + 1); }

    //! By the whole block. Nothing unless the chunk lies within a long segment.
    __device__ Stretch chunk(uint32_t map, uint32_t index) const
    {
        const uint32_t* own = startsOf(map);
        const uint32_t begin = own[0] + index * chunkLength;
        const uint32_t segment = segmentAt(own, begin);
        const uint32_t end = own[segment + 1];
        const bool inside = segment < segments && end - own[segment] > longestShort && end - begin >= chunkLength;
        return {begin, inside ? chunkLength : 0};
    }

    __device__ Stretch longSegment(uint32_t map, uint32_t segment) const
    {
        const uint32_t* own = startsOf(map);
        const uint32_t begin = own[segment];
        const uint32_t end = own[segment + 1];
        const uint32_t first = begin == own[0] ? 0 : (begin - own[0] - 1) / chunkLength + 1;
        const uint32_t chunks = ::max((end - own[0]) / chunkLength, first) - first;
        return {begin, end - begin - chunks * chunkLength, first, chunks};
    }

private:
    //! The whole block searches, so that it takes few trips to memory.
    __device__ uint32_t segmentAt(const uint32_t* own, uint32_t position) const
    {
        uint32_t first = 0;
        for (uint32_t span = segments + 1; span > 1;) {
            const uint32_t step = ceilDiv(span, kThreads);
            const uint32_t probe = threadIdx.x * step;
            const uint32_t passed = (__syncthreads_count(probe < span && own[first + probe] <= position) - 1) * step;
            first += passed;
            span = ::min(step, span - passed);
        }
        return first;
    }
};

} // namespace cv::imgstats::gpu
