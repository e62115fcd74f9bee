#pragma once

#include <cstddef>

#include "pinned_buffer.hpp"
#include "workspace.hpp"

namespace cv::imgstats::gpu {

/** Host memory that a kernel writes directly. Watching it arrive takes a few microseconds less than a copy and a wait
on the stream, which is most of the time of a small reduction. */
class Mailbox {
public:
    //! A multiple of 4. The kernel writes each byte once, in units of at least 4.
    explicit Mailbox(size_t bytes);

    template <class T>
    T* addressOnDevice() const
    {
        return reinterpret_cast<T*>(buffer_.onDevice());
    }

    //! Waits until the work that is queued has written everything.
    template <class T>
    const T* collect(const Workspace& workspace) const
    {
        await(workspace);
        return reinterpret_cast<const T*>(buffer_.onHost());
    }

private:
    void await(const Workspace& workspace) const;

    size_t words_;
    PinnedBuffer buffer_;
};

} // namespace cv::imgstats::gpu
