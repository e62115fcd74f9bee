#pragma once

// A stack's frames as a kernel sees them. They travel as kernel arguments, which a graph captures by value.

#include <algorithm>
#include <vector>

#include "launch.cuh"

namespace cv::imgstats::gpu {

struct Frame {
    const uint8_t* data;
    size_t step;

    __device__ const uint8_t* at(uint32_t y, int64_t byte) const { return data + y * step + byte; }

    //! Two instructions instead of six, for a frame of aligned words that spans less than kNarrowSpan bytes.
    __device__ uint32_t wordAt(uint32_t y, uint32_t word) const
    {
        return reinterpret_cast<const uint32_t*>(data)[y * static_cast<uint32_t>(step / 4) + word];
    }
};

template <int kCapacity>
struct FrameTable {
    Frame frames[kCapacity];
    int count;
};

//! As many frames as fit, from `first` on.
template <int kCapacity>
FrameTable<kCapacity> tabulate(const std::vector<Plane>& frames, size_t first = 0)
{
    FrameTable<kCapacity> table{};
    table.count = static_cast<int>(std::min<size_t>(kCapacity, frames.size() - first));
    for (int i = 0; i < table.count; ++i)
        table.frames[i] = {frames[first + i].data, frames[first + i].step};
    return table;
}

//! The view of dst that the kernels walk: one long row if it and every frame are continuous.
template <class T>
View<T> walkedView(const std::vector<Plane>& frames, const Plane& dst)
{
    View<T> view = dst.view<T>();
    if (std::all_of(frames.begin(), frames.end(), [](const Plane& frame) { return frame.isContinuous(); }))
        flattenTogether(view);
    return view;
}

} // namespace cv::imgstats::gpu
