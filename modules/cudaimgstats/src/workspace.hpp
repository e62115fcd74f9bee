#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "device.hpp"

namespace cv::imgstats::gpu {

//! When a kernel may start.
enum class Start : uint8_t {
    kInOrder,
    kEarly,   //!< See launchChained.
    kTogether //!< In order and all at once, so that the grid can synchronise. It has at most residentBlocks.
};

//! The stream of one call, and the scratch memory that is freed behind its work.
class Workspace {
public:
    explicit Workspace(cudaStream_t stream) : stream_(stream), device_(Device::current()) {}

    Workspace(const Workspace&) = delete;
    Workspace& operator=(const Workspace&) = delete;

    ~Workspace()
    {
        // Freeing fails only once the context is broken, which the next call reports.
        for (void* block : blocks_)
            cudaFreeAsync(block, stream_);
    }

    cudaStream_t stream() const { return stream_; }
    const Device& device() const { return device_; }

    //! Uninitialised, and aligned to 256 bytes.
    template <class T>
    T* allocate(size_t count)
    {
        blocks_.reserve(blocks_.size() + 1);
        void* block = nullptr;
        const size_t bytes = std::max<size_t>(count, 1) * sizeof(T);
        CV_CUDEV_SAFE_CALL(cudaMallocFromPoolAsync(&block, bytes, device_.scratchPool, stream_));
        blocks_.push_back(block);
        return static_cast<T*>(block);
    }

    template <class T>
    T* allocateZeros(size_t count)
    {
        T* block = allocate<T>(count);
        CV_CUDEV_SAFE_CALL(cudaMemsetAsync(block, 0, count * sizeof(T), stream_));
        return block;
    }

    //! Between planes of one shape, on either side of the bus.
    void copy(const Plane& from, const Plane& to) const
    {
        if (from.empty())
            return;
        // A 2D copy is slow for short rows and refuses those over 2 GB.
        if (from.isContinuous() && to.isContinuous())
            CV_CUDEV_SAFE_CALL(
                cudaMemcpyAsync(to.data, from.data, from.rowBytes() * from.rows, cudaMemcpyDefault, stream_));
        else
            CV_CUDEV_SAFE_CALL(cudaMemcpy2DAsync(to.data, to.step, from.data, from.step, from.rowBytes(), from.rows,
                                                 cudaMemcpyDefault, stream_));
    }

    void wait() const { CV_CUDEV_SAFE_CALL(cudaStreamSynchronize(stream_)); }

private:
    cudaStream_t stream_;
    const Device& device_;
    std::vector<void*> blocks_;
};

//! Several arrays from one allocation, which spares the host a driver call for each.
class Carver {
public:
    Carver(Workspace& workspace, std::initializer_list<size_t> bytes) : bytes_(bytes)
    {
        size_t total = 0;
        for (size_t& size : bytes_)
            total += size = ceilDiv(size, kAlignment) * kAlignment;
        next_ = workspace.allocate<uint8_t>(total);
    }

    template <class T>
    T* next()
    {
        return reinterpret_cast<T*>(std::exchange(next_, next_ + bytes_[taken_++]));
    }

private:
    static constexpr size_t kAlignment = 256;

    std::vector<size_t> bytes_;
    size_t taken_ = 0;
    uint8_t* next_;
};

} // namespace cv::imgstats::gpu
