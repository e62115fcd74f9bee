#pragma once

#include <algorithm>
#include <cstdint>

#include "opencv2/imgstats/detail/lattice.hpp"
#include "opencv2/imgstats/detail/view.hpp"

namespace cv::imgstats::detail {

//! The elements of a pitched array in one running order, fewer than 2^32 of them.
class Sequence {
public:
    Sequence() = default;
    Sequence(void* data, size_t spacing) : data_(static_cast<uint8_t*>(data)), spacing_(static_cast<uint32_t>(spacing))
    {}

    //! Row after row.
    static Sequence of(const Plane& plane)
    {
        return {plane.data, plane.cols, plane.pixelBytes(), plane.rows, plane.step};
    }
    static Sequence byColumns(const Plane& plane)
    {
        return {plane.data, plane.rows, plane.step, plane.cols, plane.pixelBytes()};
    }

    IMGSTATS_HOST_DEVICE bool given() const { return data_ != nullptr; }
    bool isPacked(size_t elementBytes) const { return spacing_ == elementBytes; }

    Sequence shifted(int64_t bytes) const
    {
        Sequence other = *this;
        other.data_ += bytes;
        return other;
    }

    IMGSTATS_HOST_DEVICE uint8_t* at(uint32_t i) const
    {
        return data_ + (spacing_ != 0 ? int64_t{i} * spacing_ : pitch_.offsetOf(i));
    }

    //! Elements that are evenly spaced.
    struct Even {
        uint8_t* data = nullptr;
        uint32_t spacing = 0;

        IMGSTATS_HOST_DEVICE uint8_t* at(uint32_t i) const { return data + uint64_t{i} * spacing; }
    };

    //! Without data if a gap lies among these elements.
    IMGSTATS_HOST_DEVICE Even evenFrom(uint32_t first, uint32_t count) const
    {
        if (spacing_ != 0)
            return {at(first), spacing_};
        const bool isEven =
            pitch_.step() <= UINT32_MAX && at(first + count - 1) - at(first) == (count - 1) * pitch_.step();
        return {isEven ? at(first) : nullptr, static_cast<uint32_t>(pitch_.step())};
    }

private:
    Sequence(uint8_t* data, int inner, size_t innerStep, int outer, size_t outerStep) : data_(data)
    {
        Lattice lattice;
        lattice.enclose(std::max(inner, 1), static_cast<int64_t>(innerStep));
        lattice.enclose(std::max(outer, 1), static_cast<int64_t>(outerStep));
        pitch_ = Pitch<int64_t>(lattice);
        const int64_t step =
            inner <= 1 && outer <= 1 ? static_cast<int64_t>(std::min(innerStep, outerStep)) : pitch_.step();
        spacing_ = !pitch_.hasGaps() && step <= UINT32_MAX ? static_cast<uint32_t>(step) : 0;
    }

    uint8_t* data_ = nullptr;
    uint32_t spacing_ = 0; //!< If it is the same throughout.
    Pitch<int64_t> pitch_;
};

} // namespace cv::imgstats::detail
