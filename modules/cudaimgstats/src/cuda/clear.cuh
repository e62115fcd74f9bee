#pragma once

#include "launch.cuh"

namespace cv::imgstats::gpu {

template <class Vector>
__global__ void clearKernel(Vector* vectors, int64_t count)
{
    releaseSuccessor();
    // Even new scratch must wait: the kernel before may be that of another thread, which has just freed this memory.
    awaitPredecessor();
    for (int64_t i = threadInGrid(); i < count; i += threadsInGrid())
        vectors[i] = {};
}

//! Cleared by a kernel rather than a memset, so that the next kernel can be chained to it.
template <class Word>
Word* emptyAccumulators(Workspace& workspace, int64_t words, Start start = Start::kInOrder)
{
    constexpr int kThreads = 256;
    const int64_t count = ceilDiv<int64_t>(words * sizeof(Word), sizeof(uint4));
    auto* vectors = workspace.allocate<uint4>(count);
    enqueue(workspace, start, clearKernel<uint4>, oneWave<clearKernel<uint4>, kThreads>(workspace, count), vectors,
            count);
    return reinterpret_cast<Word*>(vectors);
}

} // namespace cv::imgstats::gpu
