#pragma once

// The samples of long rows, and the splitters that are chosen from them.

#include "launch.cuh"
#include "opencv2/imgstats/detail/sequence.hpp"
#include "opencv2/imgstats/detail/sort_key.hpp"

namespace cv::imgstats::gpu {

//! Rows of one element from each of `length` stretches of a longer row, in their order.
struct Sample {
    Divisor length;
    uint32_t fullLength;
    uint64_t stride; //!< With 32 bits of fraction.

    static Sample of(uint32_t length, uint32_t fullLength)
    {
        return {Divisor(length), fullLength, (uint64_t{fullLength} << 32) / length};
    }

    __device__ uint32_t indexInRow(uint32_t i) const
    {
        return (i * stride >> 32) + __umulhi(scramble(i), stride >> 32);
    }
    __device__ uint32_t indexOf(uint32_t i) const
    {
        const uint32_t row = length.divideUnlessOne(i);
        return row * fullLength + indexInRow(i - row * static_cast<uint32_t>(length.value()));
    }
};

//! The input, a sample of it, or a sample of that.
struct Samples {
    static constexpr int kMost = 3;

    int count;
    Sample nested[kMost];
};

//! Elements of the input, as the source of a block.
struct Consecutive {
    uint32_t first;

    __device__ Sequence::Even evenIn(const Sequence& array, uint32_t count) const
    {
        return array.evenFrom(first, count);
    }
    __device__ static uint32_t offsetOf(uint32_t slot) { return slot; }
    __device__ uint32_t indexOf(uint32_t slot) const { return first + slot; }
};

//! Likewise, of the last of the samples.
class Stretch {
public:
    __device__ Stretch(const Samples& samples, uint32_t first) : samples_(samples), first_(first) {}

    __device__ Sequence::Even evenIn(const Sequence& array, uint32_t count) const
    {
        return samples_.count == 0 ? array.evenFrom(first_, count) : Sequence::Even{};
    }
    __device__ static uint32_t offsetOf(uint32_t slot) { return slot; }

    __device__ uint32_t indexOf(uint32_t slot) const
    {
        uint32_t index = first_ + slot;
#pragma unroll 1
        for (int depth = samples_.count - 1; depth >= 0; --depth)
            index = samples_.nested[depth].indexOf(index);
        return index;
    }

private:
    const Samples& samples_;
    uint32_t first_;
};

//! For each row and bucket, its first element. Bucket 0 needs none.
struct Splitters {
    Sample sample;
    Sequence keys;
    const uint32_t* drawn; //!< Its place in the sample.

    template <class Key>
    __device__ Key keyAt(const KeyCodec<Key>& codec, uint32_t splitter) const
    {
        return codec.encode(codec.load(keys.at(splitter)));
    }
    __device__ uint32_t indexInRow(uint32_t splitter) const { return sample.indexInRow(drawn[splitter]); }
};

} // namespace cv::imgstats::gpu
