#pragma once

// The device's side of a TemporalMedian.

#include "../workspace.hpp"

namespace cv::imgstats::gpu {

//! Zero when the window is empty.
struct WindowPosition {
    uint32_t filled;
    uint32_t next; //!< The slot that the next frame takes.
};

//! Slots for images, which fill from the first, and a table of them from the oldest to the newest.
struct Ring {
    uint8_t** table = nullptr;
    uint8_t* slots = nullptr;
    size_t step = 0;
    size_t spacing = 0;
};

//! Moves the position on by one and rewrites the tables. `masks` may be without slots.
void advanceWindow(const Workspace& workspace, WindowPosition* position, uint32_t length, Ring frames, Ring masks);

//! Copies an image into the newest slot. Must follow advanceWindow.
void storeNewest(const Workspace& workspace, const Plane& image, const WindowPosition* position, Ring ring);

} // namespace cv::imgstats::gpu
