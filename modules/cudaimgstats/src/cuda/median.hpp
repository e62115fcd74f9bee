#pragma once

// The strategies of the order statistics. column_kernels.cpp chooses among them.

#include <vector>

#include "../workspace.hpp"
#include "opencv2/imgstats/detail/moments.hpp"
#include "opencv2/imgstats/detail/robust.hpp"

namespace cv::imgstats::gpu {

using NetworkDepths = Depths<uint8_t, uint16_t, float>;

//! Past this the network overflows the instruction cache. 16-bit samples need the least code round it.
constexpr int mostNetworkFrames(int depth)
{
    return depth == CV_16U ? 80 : 64;
}

//! The network finds its samples by 32-bit offsets, which may run a little past the end.
constexpr int64_t kNetworkSpan = (int64_t{1} << 32) - 4096;

//! The plain median: a thread holds its column in registers, and finds only its middle. `filled` is as in Columns.
void medianByNetwork(const Workspace& workspace, const std::vector<Plane>& frames, const uint32_t* filled,
                     const Plane& dst);

//! The longest column that one thread sorts by itself.
constexpr uint32_t kSortedRun = 32;

//! Sorts columns in shared memory: at most kSortedRun samples for quantiles, and kMostRobustFrames for the others.
void bySorting(const Workspace& workspace, const Columns& columns, const Quantiles& quantiles);
void bySorting(const Workspace& workspace, const Columns& columns, const MedianDeviation& deviation);
void bySorting(const Workspace& workspace, const Columns& columns, const Clipping& clipping);

//! Whether this is one quantile, with no mask or index, of rows of floats that a warp can hold.
bool fitsRegisters(const Columns& columns, const Quantiles& quantiles);

//! As byBitPlanes, but with the planes in registers, so that many more warps run at once.
void inRegisters(const Workspace& workspace, const Columns& columns, const Quantiles& quantiles);

//! Whether enough columns fit in shared memory for byBitPlanes to read whole sectors.
bool fitsBitPlanes(const Device& device, const Columns& columns);

//! Reads each sample once, into bit planes in shared memory, and selects one bit at a time.
void byBitPlanes(const Workspace& workspace, const Columns& columns, const Quantiles& quantiles);

//! Any length: blocks count digits, in three or four passes over samples of 32 bits.
void byRadixPasses(Workspace& workspace, const Columns& columns, const Quantiles& quantiles);

void sumMoments(const Workspace& workspace, const Columns& columns, const Moments& moments);

//! How many neighbouring columns lie side by side in memory.
inline uint64_t adjacentColumns(const Columns& columns)
{
    const Lattice& across = columns.samples.across;
    return across.stride(0) == CV_ELEM_SIZE1(columns.depth) ? across.size(0) : 1;
}

} // namespace cv::imgstats::gpu
