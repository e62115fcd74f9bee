#pragma once

#include <cstddef>

#include "workspace.hpp"

namespace cv::imgstats::gpu {

/** Doubles in host memory that a kernel writes directly. Watching them arrive takes a few microseconds less than a
copy and a wait on the stream, which is most of the time of a small reduction. */
class Mailbox {
public:
    static constexpr size_t kCapacity = 4096;

    //! Borrows a page for `count` doubles, none of which may be NaN.
    explicit Mailbox(size_t count);
    ~Mailbox();

    Mailbox(const Mailbox&) = delete;
    Mailbox& operator=(const Mailbox&) = delete;

    double* addressOnDevice() const { return onDevice_; }

    //! Waits until the work that is queued has written every double.
    const double* collect(const Workspace& workspace) const;

private:
    size_t count_;
    double* onHost_;
    double* onDevice_ = nullptr;
};

} // namespace cv::imgstats::gpu
