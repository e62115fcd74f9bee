#pragma once

// The strategies of sorting. With Start::kEarly, each must follow a kernel of the same call.

#include <utility>

#include "../workspace.hpp"
#include "opencv2/imgstats/detail/sort_job.hpp"
#include "opencv2/imgstats/detail/top_job.hpp"

namespace cv::imgstats::gpu {

//! A 32-bit word that moves with each key. Without `from`, it is the key's index in its row.
struct Cargo {
    Sequence from;
    Sequence to;
};

//! A job has either indices or cargo.
struct Sorting : SortJob {
    static constexpr int kMostWords = 4;

    int words = 0;
    Cargo cargo[kMostWords] = {};
    uint32_t kept = 0; //!< If set, the outputs have only so many of each row.

    Sorting withIndicesAsCargo() const
    {
        Sorting other = *this;
        if (indices.given())
            other.cargo[other.words++] = {{}, std::exchange(other.indices, {})};
        return other;
    }
};

//! Whether sortInBlocks takes the job, and does it faster than sortByRadix.
bool suitsBlocks(const Device& device, const Sorting& sorting);

void sortInBlocks(Workspace& workspace, const Sorting& sorting, Start start);

//! Each further type and direction would add to the library's size.
inline bool radixTakesAsIs(const KeyOrder& order)
{
    return !order.descending &&
           (order.kind == KeyOrder::Kind::kUnsigned || (order.kind == KeyOrder::Kind::kSigned && order.bytes == 4));
}

//! Row by row, with one word of cargo at most.
void sortByRadix(const Workspace& workspace, const Sorting& sorting);

inline void sortRows(Workspace& workspace, const Sorting& sorting, Start start)
{
    if (suitsBlocks(workspace.device(), sorting))
        sortInBlocks(workspace, sorting.withIndicesAsCargo(), start);
    else
        sortByRadix(workspace, sorting.withIndicesAsCargo());
}

//! Of one channel.
void transpose(const Workspace& workspace, const Plane& src, const Plane& dst, Start start);

void gather(const Workspace& workspace, const GatherJob& job, Start start);

void findTop(Workspace& workspace, const TopJob& job);

} // namespace cv::imgstats::gpu
