// CUB's radix sort, on keys rewritten so that NaN comes last and stays in order.

#include "opencv2/imgstats/detail/dispatch.hpp"
#include "opencv2/imgstats/detail/ordered_key.hpp"
#include "primitives.hpp"
#include "sequence.cuh"
#include "sort.hpp"

namespace cv::imgstats::gpu {
namespace {

constexpr int kThreads = 256;
constexpr int kItemsPerThread = 4;

template <class T>
__global__ void __launch_bounds__(kThreads) encodeKernel(Sequence keys, uint32_t count, bool descending,
                                                         Key<T>* __restrict__ encoded, uint32_t* __restrict__ order)
{
#pragma unroll kItemsPerThread
    for (int64_t i = threadInGrid(); i < count; i += threadsInGrid()) {
        encoded[i] = toSortKey(*keys.at<T>(i), descending);
        order[i] = i;
    }
}

template <class T>
__global__ void __launch_bounds__(kThreads)
    decodeKernel(const Key<T>* __restrict__ encoded, const uint32_t* order, uint32_t count, bool descending,
                 Sequence keys, Sequence sortedKeys)
{
    releaseSuccessor();
#pragma unroll kItemsPerThread
    for (int64_t i = threadInGrid(); i < count; i += threadsInGrid()) {
        T key;
        if (!recoverFromSortKey(encoded[i], descending, key))
            key = *keys.at<T>(order[i]);
        *sortedKeys.at<T>(i) = key;
    }
}

template <class T>
const uint32_t* sortKeys(Workspace& workspace, const Plane& keys, const Plane& sortedKeys, bool descending)
{
    const auto count = static_cast<uint32_t>(keys.pixels());
    auto encoded = Sortable<Key<T>>::allocate(workspace, count);
    auto order = Sortable<uint32_t>::allocate(workspace, count);
    const Extent extent = covering(ceilDiv<int64_t>(count, kItemsPerThread), kThreads);
    launch(workspace, encodeKernel<T>, extent, Sequence(keys), count, descending, encoded.current, order.current);
    sortPairs(workspace, encoded, order, count, kKeyBits<T>);
    launch(workspace, decodeKernel<T>, extent, encoded.current, order.current, count, descending, Sequence(keys),
           Sequence(sortedKeys));
    return order.current;
}

} // namespace

const uint32_t* sortKeysByRadix(Workspace& workspace, const Plane& keys, const Plane& sortedKeys, bool descending)
{
    const uint32_t* order = nullptr;
    AllDepths::dispatch(keys.depth(), [&](auto depth) {
        order = sortKeys<typename decltype(depth)::Type>(workspace, keys, sortedKeys, descending);
    });
    return order;
}

} // namespace cv::imgstats::gpu
