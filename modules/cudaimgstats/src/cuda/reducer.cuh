#pragma once

// Pools points that are ordered by segment. Every sum is made in an order that the groups alone decide.

#include "channel_groups.cuh"
#include "teams.cuh"

namespace cv::imgstats::gpu {

//! One slice of a job.
struct Reduction {
    Samples samples;
    Slice read; //!< Where `samples` has the slice.
    Slice slice;
    Teams teams;
    const uint32_t* order; //!< Null if the samples are already in order.
    void* chunkPartials;
    bool writesPlanes;
};

//! A thread of a block that reduces one slab of channels.
template <class Partial, int kChannels, bool kResamples>
class Reducer {
public:
    __device__ explicit Reducer(const Reduction& job)
        : task(job.teams.slabs.divide(blockIdx.x)), row(job.teams.lanes.divide(threadIdx.x)), job_(job),
          channel_((threadIdx.x - row * job.teams.lanes.value) * kChannels),
          pitch_(job.teams.lanes.value * kChannels | 1),
          slabStart_((blockIdx.x - task * static_cast<uint32_t>(job.teams.slabs.value())) * job.teams.lanes.value *
                     kChannels),
          width_(::min(job.teams.lanes.value * kChannels, job.slice.channels - slabStart_))
    {}

    __device__ bool exists() const { return row < job_.teams.rows && channel_ < width_; }
    __device__ bool leadsRow() const { return slabStart_ + channel_ == 0; }

    __device__ const uint8_t* samplesOf(uint32_t map) const
    {
        return job_.samples.layout.startOf(job_.read.firstMap + map, job_.read.firstChannel + slabStart_ + channel_);
    }

    //! Takes every `rows`-th point from the `member`-th on. Each step already looks up the points of the next.
    __device__ __forceinline__ void gather(const uint8_t* samples, uint32_t map, uint32_t mapStart,
                                           const Stretch& stretch, uint32_t member, uint32_t rows)
    {
#pragma unroll
        for (Partial& partial : partials_)
            partial = {};
        if (member >= stretch.count)
            return;
        const uint32_t gapStart = mapStart + stretch.firstChunk * job_.teams.chunkLength;
        const auto positionOf = [&](uint32_t i) {
            const uint32_t position = stretch.begin + ::min(i, stretch.count - 1);
            return position + (position >= gapStart ? stretch.chunks * job_.teams.chunkLength : 0);
        };
        uint32_t next[kBatch];
        const auto lookUp = [&](uint32_t first) {
#pragma unroll
            for (int i = 0; i < kBatch; ++i) {
                next[i] = positionOf(first + i * rows) - mapStart;
                if (job_.order != nullptr)
                    next[i] = (job_.order + mapStart)[next[i]];
            }
        };
        lookUp(member);
#pragma unroll 1
        for (uint32_t first = member; first < stretch.count; first += kBatch * rows) {
            uint32_t items[kBatch];
            memcpy(items, next, sizeof items);
            Value values[kBatch][kChannels] = {};
            const Patch patch = kWeighs ? job_.samples.patchAt(job_.slice.firstMap + map, items[0]) : Patch{};
            read(samples, items, patch, values, [&] { lookUp(first + kBatch * rows); });
#pragma unroll
            for (int i = 0; i < kBatch && (i == 0 || first + i * rows < stretch.count); ++i) {
#pragma unroll
                for (int c = 0; c < kChannels; ++c) {
                    if constexpr (kWeighs)
                        partials_[c].addTimes(values[i][c], patch.count);
                    else
                        partials_[c].add(values[i][c], items[i]);
                }
            }
        }
    }

    __device__ __forceinline__ void mergeChunks(uint32_t map, const Stretch& stretch)
    {
#pragma unroll 2
        for (uint32_t chunk = row; exists() && chunk < stretch.chunks; chunk += job_.teams.rows) {
#pragma unroll
            for (int c = 0; c < kChannels; ++c)
                partials_[c].merge(chunkPartials(map, stretch.firstChunk + chunk)[placeInChunk(channel_ + c)]);
        }
    }

    //! By the whole block. Leaves each team's partials in its first row of the board.
    __device__ __forceinline__ void addUp(int member, int rows, bool takesPart)
    {
#pragma unroll 1
        for (int distance = 1; distance < rows; distance *= 2) {
            if (takesPart && (member & (2 * distance - 1)) == distance)
                post();
            __syncthreads();
            if (takesPart && (member & (2 * distance - 1)) == 0 && member + distance < rows) {
#pragma unroll
                for (int c = 0; c < kChannels; ++c)
                    partials_[c].merge(board()[(row + distance) * pitch_ + channel_ + c]);
            }
        }
        if (takesPart && member == 0)
            post();
        __syncthreads();
    }

    __device__ void putChunk(uint32_t map, uint32_t chunk) const
    {
        if (threadIdx.x < job_.teams.lanes.value * kChannels)
            chunkPartials(map, chunk)[placeInChunk(threadIdx.x)] = board()[threadIdx.x];
    }

    //! Neighbouring threads write neighbouring results, and each keeps its segment.
    __device__ __forceinline__ void put(const Results& results, uint32_t map, uint32_t firstSegment,
                                        uint32_t count) const
    {
        const Teams& teams = job_.teams;
        const uint32_t step = job_.writesPlanes ? teams.perBlock.divide(Teams::kThreads) : teams.lanes.value;
        const uint32_t first = job_.writesPlanes ? teams.perBlock.divide(threadIdx.x) : channel_ / kChannels;
        const uint32_t team = job_.writesPlanes ? threadIdx.x - first * teams.perBlock.value : row;
        if (first >= step || team >= count)
            return;
        const Partial* ofTeam = board() + team * teams.rowsPerTeam.value * pitch_;
        const auto putEach = [&](const Layout& layout, auto putOne) {
            uint8_t* address = layout.data + layout.maps.offsetOf(job_.slice.firstMap + map) +
                               layout.items.offsetOf(firstSegment + team) +
                               (job_.slice.firstChannel + slabStart_ + first) * layout.channels.step();
#pragma unroll 1
            for (uint32_t c = first; c < width_; c += step, address += step * layout.channels.step())
                putOne(address, ofTeam[c]);
        };
        // The commonest result takes half the instructions when the compiler knows it.
        const Result& main = results.wanted[0];
        const bool isCommon = main.layout.depth == CV_32F && (main.op == POOL_MEAN || std::is_same_v<Partial, Peak>);
        if (isCommon)
            putEach(main.layout, [&](uint8_t* address, const Partial& partial) {
                partial.report(std::is_same_v<Partial, Peak> ? main.op : POOL_MEAN, [&](auto value, bool isEmpty) {
                    *reinterpret_cast<float*>(address) = main.convert<float>(value, isEmpty);
                });
            });
#pragma unroll 1
        for (int i = isCommon ? 1 : 0; i < results.count; ++i)
            putEach(results.wanted[i].layout,
                    [&](uint8_t* address, const Partial& partial) { results.wanted[i].put(address, partial); });
    }

    const uint32_t task;
    const int row;

private:
    using Value = Partial::Value;
    static constexpr bool kWeighs = kResamples && std::is_same_v<Partial, Total>;
    static constexpr int kBatch = kResamples ? 1 : (kChannels == 1 && sizeof(Partial) <= sizeof(Total) ? 8 : 4);

    //! A row of partials for each row of threads. The odd pitch lets lanes read down as well as across.
    __device__ static Partial* board()
    {
        alignas(16) __shared__ uint8_t storage[Teams::kThreads * (kChannels + 1) * sizeof(Partial)];
        return reinterpret_cast<Partial*>(storage);
    }

    __device__ __forceinline__ void post() const
    {
#pragma unroll
        for (int c = 0; c < kChannels; ++c)
            board()[row * pitch_ + channel_ + c] = partials_[c];
    }

    __device__ Partial* chunkPartials(uint32_t map, uint32_t chunk) const
    {
        return static_cast<Partial*>(job_.chunkPartials) +
               (size_t{map} * job_.teams.chunksPerMap() + chunk) * job_.teams.chunkPitch + slabStart_;
    }

    //! So that neighbouring lanes read neighbouring partials.
    __device__ uint32_t placeInChunk(uint32_t channel) const
    {
        return channel % kChannels * job_.teams.lanes.value + channel / kChannels;
    }

    //! Calls `meanwhile()` once the points have become addresses.
    template <int kCount, class Meanwhile>
    __device__ __forceinline__ void load(const uint8_t* samples, const uint32_t (&items)[kCount],
                                         Value (&values)[kCount][kChannels], Meanwhile meanwhile) const
    {
        const uint8_t* addresses[kCount];
#pragma unroll
        for (int i = 0; i < kCount; ++i)
            addresses[i] = samples + job_.samples.layout.items.offsetOf(items[i]);
        meanwhile();
        loadGroups(job_.samples, addresses, values);
    }

    template <class Meanwhile>
    __device__ __forceinline__ void read(const uint8_t* samples, const uint32_t (&points)[kBatch], Patch patch,
                                         Value (&values)[kBatch][kChannels], Meanwhile meanwhile) const
    {
        if constexpr (kResamples) {
            const Resampling::Corners corners = job_.samples.resampling.cornersOf(points[0], patch);
            Value around[4][kChannels] = {};
            load(samples, corners.items, around, meanwhile);
#pragma unroll
            for (int c = 0; c < kChannels; ++c)
                values[0][c] = corners.mix(around[0][c], around[1][c], around[2][c], around[3][c]);
        } else {
            load(samples, points, values, meanwhile);
        }
    }

    const Reduction& job_;
    uint32_t channel_; //!< The thread's first, within the slab.
    uint32_t pitch_;
    uint32_t slabStart_;
    uint32_t width_;
    Partial partials_[kChannels];
};

} // namespace cv::imgstats::gpu
