#pragma once

#include "sort_transfer.cuh"

namespace cv::imgstats::gpu {

//! A place in the stable order: before the element with this key and index.
template <class Key>
struct Bound {
    Key key;
    uint32_t index;
    bool exists;

    __device__ bool follows(Key otherKey, uint32_t otherIndex) const
    {
        return comesFirst(otherKey, otherIndex, key, index);
    }
};

struct Piece {
    uint32_t count;
    uint32_t before; //!< In its sorted row.
};

/** A block's bucket, in pieces that fit the sorter. As a rule that is one piece, but the splitters were drawn by
chance, and a bucket that turns out too large is cut at further elements.

`bucket.locate(low, high)` returns the piece between those bounds, or the bucket's own ends, and is then the source of
as much of it as fits. It reads the bounds after a barrier, and ends with one. */
template <class Key>
class Pieces {
public:
    __device__ Pieces(const Transfer<Key>& transfer, uint32_t capacity) : transfer_(transfer), capacity_(capacity)
    {
        if (threadIdx.x == 0)
            state() = {};
    }

    //! By the whole block.
    template <class Bucket>
    __device__ __forceinline__ Piece findIn(Bucket& bucket) const
    {
        for (;;) {
            const Piece piece = bucket.locate(state().low, state().high);
            if (piece.count <= capacity_)
                return piece;
            if (threadIdx.x == 0) {
                const uint32_t last = bucket.indexOf(__umulhi(scramble(state().draws++), capacity_));
                state().high = {transfer_.keyAt(last), last + 1, true};
            }
            __syncthreads();
        }
    }

    //! By the whole block. Whether there is another piece.
    __device__ __forceinline__ bool advance() const
    {
        if (!state().high.exists)
            return false;
        __syncthreads();
        if (threadIdx.x == 0) {
            state().low = state().high;
            state().high = {};
        }
        return true;
    }

private:
    struct State {
        Bound<Key> low;
        Bound<Key> high;
        uint32_t draws;
    };

    __device__ static State& state()
    {
        __shared__ State state;
        return state;
    }

    const Transfer<Key>& transfer_;
    uint32_t capacity_;
};

} // namespace cv::imgstats::gpu
