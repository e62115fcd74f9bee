#pragma once

// The strategies of pooling. pool_kernels.cpp chooses among them.

#include "../workspace.hpp"
#include "opencv2/imgstats/detail/segment_box.hpp"

namespace cv::imgstats::gpu {

//! Some of a job's maps and channels.
struct Slice {
    int firstMap;
    int maps;
    int firstChannel;
    int channels;
};

/** The points of some maps, ordered by map and segment. Those that are left out make one more group at the end of their
map, so each map keeps its own stretch of positions. */
struct Groups {
    int firstMap = 0;
    int maps = 0;
    uint32_t* starts = nullptr;    //!< The first position of each group, and one past the last.
    uint32_t* order = nullptr;     //!< For each position, its point.
    uint32_t* positions = nullptr; //!< For each point of each map.
};

//! Writes the segment of every point, map after map.
void resolve(const Workspace& workspace, const Labeller& labeller, int* labels);

//! The labeller itself if a kernel can walk its labels beside `other`, or else one that reads resolved labels.
Labeller asPlainLabels(Workspace& workspace, const Labeller& labeller, const Layout& other);

//! By a counting sort, which leaves the order within a group to chance. Makes either `order` or `positions`.
Groups groupQuickly(Workspace& workspace, const Labeller& labeller, int firstMap, int maps, bool makesOrder);

//! By a stable sort. Fills all arrays of the groups, which cover every map.
void groupStably(Workspace& workspace, const Labeller& labeller, const Groups& groups);

//! Whether channels lie in planes of their own, each without gaps.
inline bool isInWholePlanes(const Layout& layout)
{
    return !layout.isInterleaved() && !layout.items.hasGaps() && layout.items.step() == CV_ELEM_SIZE1(layout.depth);
}

//! Whether poolInStrips needs no table but the result.
bool accumulatesInResult(const PoolJob& job);

//! A Peak or a Total, by atomics, for runs of one label down the columns of an image.
void poolInStrips(Workspace& workspace, const PoolJob& job);

//! A narrower row of floats would not fill a sector.
constexpr int kNarrowestTile = 8;

//! A Peak of whole planes, by atomics that each cover many planes.
void poolInTiles(Workspace& workspace, const PoolJob& job);

//! Whether poolGroups works on an interleaved copy. It knows patches only then.
bool interleavesFirst(const PoolJob& job);

//! Whether poolGroups reads the samples through `order`, and not a copy that it lays out by `positions`.
bool readsThroughOrder(const PoolJob& job);

//! Any partial, with no atomics: equal groups give equal bits.
void poolGroups(Workspace& workspace, PoolJob job, const Groups& groups, bool followsKernel);

//! The channel count of interleaved copies is a multiple of this.
int interleavingWidth(int channels);

//! Copies whole planes to packed, interleaved floats, each item to its position if there are `groups`. Chained.
void interleave(const Workspace& workspace, const Samples& samples, Slice slice, const Groups* groups, float* dst);

//! The same job by fewer points, if it isWorthThinning.
PoolJob thinned(Workspace& workspace, PoolJob job);

//! The points of a plan's maps, from `firstMap` on, that such a job has kept. They stay in their `order`.
Groups thinned(Workspace& workspace, const Groups& planned, int firstMap, const Labeller& kept);

//! The groups have their `order`.
void poolMedians(Workspace& workspace, const PoolJob& job, const Groups& groups);

void unpool(Workspace& workspace, const UnpoolJob& job);

void measureBoxes(Workspace& workspace, const BoxJob& job);

void relabel(Workspace& workspace, const RelabelJob& job);

} // namespace cv::imgstats::gpu
