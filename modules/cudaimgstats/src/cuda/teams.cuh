#pragma once

// How blocks share out grouped points. A block is rows of lanes: a row reads one point, and a lane some of its channels.
// Short segments each get a team of rows. A long one is first summed up in chunks, and then finished by a whole block.

#include "launch.cuh"
#include "pool.hpp"

namespace cv::imgstats::gpu {

//! A thread's part: every `rows`-th position of a range, but for those in a run of chunks.
struct Work {
    enum Kind : uint8_t { kNone, kChunk, kSegments };

    Kind kind = kNone;
    uint32_t map = 0;   //!< Within the slice.
    uint32_t first = 0; //!< The chunk, or the block's first segment.
    int teams = 1;
    int rows = 0;
    uint32_t begin = 0;
    uint32_t count = 0;
    uint32_t firstChunk = 0;
    uint32_t chunks = 0;
};

struct Teams {
    static constexpr int kThreads = 256;

    uint32_t points;
    uint32_t segments;
    int lanes;
    int slabs; //!< Of channels, each for a block of its own.
    int rows;
    int rowsPerTeam;
    int perBlock;
    uint32_t chunkLength;
    uint32_t chunksPerMap;
    uint32_t longestShort;
    uint32_t tasksPerMap;
    Divisor byLanes;

    const uint32_t* starts = nullptr; //!< From the slice's first map on.
    uint2* longSegments = nullptr;    //!< Map and segment.
    uint32_t* longCount = nullptr;

    //! Nothing here depends on the device, so neither does the order of additions.
    Teams(const Labeller& labeller, int maps, int channels, int groupChannels)
        : points(labeller.points), segments(labeller.segments)
    {
        constexpr int64_t kThreadsToFill = 1 << 19;
        const int groups = ceilDiv(channels, groupChannels);
        slabs = ceilDiv(groups, groupChannels == 1 ? 32 : 16);
        lanes = ceilDiv(groups, slabs);
        byLanes = Divisor(lanes);
        rows = kThreads / lanes;

        const auto perThread =
            static_cast<uint32_t>(std::clamp<int64_t>(int64_t{points} * maps * groups / kThreadsToFill, 8, knob("PT", 64)));
        rowsPerTeam = 1;
        while (rowsPerTeam < rows && rowsPerTeam * perThread / 2 < points / segments)
            rowsPerTeam *= 2;
        perBlock = std::max(rows / rowsPerTeam, 1);
        rowsPerTeam = rows / perBlock;
        chunkLength = perThread * rows;
        longestShort = std::max<uint32_t>(2 * perThread * rowsPerTeam, rows);
        chunksPerMap = hasLongSegments() ? points / chunkLength : 0;
        tasksPerMap = chunksPerMap + ceilDiv<uint32_t>(segments, perBlock);
    }

    bool hasLongSegments() const { return points > longestShort; }
    int64_t mostLongSegments(int maps) const { return int64_t{maps} * std::min(points / longestShort, segments); }

    __device__ const uint32_t* startsOf(uint32_t map) const { return starts + size_t{map} * (segments + 1); }

    //! Chunks come first, since they take longest.
    __device__ Work firstPass(uint32_t task, int row, bool lists) const
    {
        const uint32_t map = task / tasksPerMap;
        task %= tasksPerMap;
        const uint32_t* own = startsOf(map);
        if (task < chunksPerMap) {
            const uint32_t begin = own[0] + task * chunkLength;
            const uint32_t segment = segmentAt(own, begin);
            const uint32_t end = own[segment + 1];
            if (segment == segments || end - own[segment] <= longestShort || end - begin < chunkLength)
                return {};
            return {Work::kChunk, map, task, 1, rows, begin, chunkLength};
        }

        const uint32_t first = (task - chunksPerMap) * perBlock;
        Work work{Work::kSegments, map, first, static_cast<int>(::min(segments - first, perBlock)), rowsPerTeam};
        if (const int team = row / rowsPerTeam; team < work.teams) {
            work.begin = own[first + team];
            work.count = own[first + team + 1] - work.begin;
            if (work.count > longestShort && lists && row % rowsPerTeam == 0)
                longSegments[atomicAdd(longCount, 1)] = {map, first + team};
            work.count = work.count > longestShort ? 0 : work.count;
        }
        return work;
    }

    __device__ Work secondPass(uint32_t task) const
    {
        const uint2 listed = longSegments[task];
        const uint32_t* own = startsOf(listed.x);
        const uint32_t begin = own[listed.y];
        const uint32_t end = own[listed.y + 1];
        const uint32_t firstChunk = ceilDiv<uint64_t>(begin - own[0], chunkLength);
        const uint32_t chunks = ::max((end - own[0]) / chunkLength, firstChunk) - firstChunk;
        return {Work::kSegments, listed.x, listed.y, 1, rows, begin, end - begin - chunks * chunkLength, firstChunk, chunks};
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
