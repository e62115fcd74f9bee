#pragma once

#include <cstddef>

#include "pinned_buffer.hpp"
#include "workspace.hpp"

namespace cv::imgstats::gpu {

/** Doubles in host memory that a kernel writes directly. Watching them arrive takes a few microseconds less than a
copy and a wait on the stream, which is most of the time of a small reduction. */
class Mailbox {
public:
    //! For `count` doubles, none of which may be NaN.
    explicit Mailbox(size_t count);

    double* addressOnDevice() const { return reinterpret_cast<double*>(buffer_.onDevice()); }

    //! Waits until the work that is queued has written every double.
    const double* collect(const Workspace& workspace) const;

private:
    size_t count_;
    PinnedBuffer buffer_;
};

} // namespace cv::imgstats::gpu
