#pragma once

#include <memory>

#include <opencv2/core/cvstd.hpp>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace cv::imgstats::detail {

struct FastFree {
    void operator()(void* memory) const { fastFree(memory); }
};

template <class T>
using Buffer = std::unique_ptr<T[], FastFree>;

//! Aligned for vectors, and not initialised.
template <class T>
Buffer<T> makeBuffer(size_t count)
{
    void* memory = fastMalloc(std::max<size_t>(count, 1) * sizeof(T));
#ifdef MADV_HUGEPAGE
    // Faults and TLB misses on small pages take longer than the work on a large table. This is only advice.
    constexpr size_t kHugePage = 2 << 20;
    void* start = memory;
    if (size_t bytes = count * sizeof(T); std::align(kHugePage, kHugePage, start, bytes) != nullptr)
        madvise(start, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
#endif
    return Buffer<T>(static_cast<T*>(memory));
}

} // namespace cv::imgstats::detail
