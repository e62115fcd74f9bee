#pragma once

// CUB's device-wide algorithms, compiled once.

#include <cstdint>

#include "../workspace.hpp"

namespace cv::imgstats::gpu {

//! An array, and room for a sort to move it to. The sort may swap the two.
template <class T>
struct Sortable {
    T* current;
    T* spare;

    static Sortable allocate(Workspace& workspace, size_t count)
    {
        return {workspace.allocate<T>(count), workspace.allocate<T>(count)};
    }
};

//! Stable, by the low `bits` of the keys.
void sortPairs(Workspace& workspace, Sortable<uint32_t>& keys, Sortable<uint32_t>& values, uint32_t count, int bits);

//! Stable, by all bits of unsigned or int32_t keys. The inputs are kept, and the values may be null.
template <class Key>
void sortInto(Workspace& workspace, const Key* keys, Key* sortedKeys, const uint32_t* values, uint32_t* sortedValues,
              uint32_t count);

//! Replaces each number with the sum of those before it. Must follow a kernel of the same call.
void sumBefore(Workspace& workspace, uint32_t* numbers, size_t count);

//! How many bits hold every number up to this.
inline int bitsFor(uint64_t highest)
{
    int bits = 1;
    while (bits < 64 && highest >> bits != 0)
        ++bits;
    return bits;
}

//! The first place in an ascending array that is not below the value.
IMGSTATS_HOST_DEVICE uint32_t lowerBound(const uint32_t* sorted, uint32_t count, uint32_t value)
{
    uint32_t first = 0;
    while (count > 0) {
        const uint32_t half = count / 2;
        const bool below = sorted[first + half] < value;
        first += below ? half + 1 : 0;
        count = below ? count - half - 1 : half;
    }
    return first;
}

} // namespace cv::imgstats::gpu
