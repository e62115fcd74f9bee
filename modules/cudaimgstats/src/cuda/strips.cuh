#pragma once

// Walks a labelled image down strips of rows, with a thread for each group of channels of a column. A warp then reads
// consecutive samples for any channel count, and a thread keeps its channels and, mostly, one label.

#include "launch.cuh"
#include "opencv2/imgstats/detail/dispatch.hpp"

namespace cv::imgstats::gpu {

//! Steps down a column of an image, which costs less than finding each row afresh.
template <class T>
class Descent {
public:
    __device__ Descent(View<T> view, int64_t y, int64_t x) : column_{view.row(y) + x, view.step, 0, 0} {}

    __device__ T& next()
    {
        T* current = column_.data;
        column_.data = column_.row(1);
        return *current;
    }

private:
    View<T> column_;
};

struct StripCursor {
    int64_t top;
    int rows; //!< 0 for a thread past the end of the image.
    int64_t group;
    int pixel;
    int groupInPixel;
};

struct Strips {
    int64_t imageRows;
    int groupsPerPixel;
    int64_t groupsPerRow;
    int height;

    //! Strips so tall that the image takes at most about `threads` threads, in multiples of `rowsPerStep`.
    Strips(const Plane& image, int groupChannels, int64_t threads, int rowsPerStep)
        : imageRows(image.rows), groupsPerPixel(image.channels() / groupChannels),
          groupsPerRow(int64_t{image.cols} * groupsPerPixel)
    {
        const int64_t strips = std::max<int64_t>(threads / groupsPerRow, 1);
        height = static_cast<int>(ceilDiv(ceilDiv(imageRows, strips), rowsPerStep) * rowsPerStep);
    }

    int64_t threads() const { return ceilDiv(imageRows, height) * groupsPerRow; }

    __device__ StripCursor cursor() const
    {
        const int64_t top = threadInGrid() / groupsPerRow * height;
        const int64_t group = threadInGrid() % groupsPerRow;
        const auto rows = static_cast<int>(::max(int64_t{0}, ::min(imageRows - top, int64_t{height})));
        return {top, rows, group, static_cast<int>(group / groupsPerPixel), static_cast<int>(group % groupsPerPixel)};
    }
};

//! A label map of any depth. A branch for each batch of loads is cheaper than a kernel for each depth.
class LabelMap {
public:
    explicit LabelMap(const Plane& labels) : bytes_(labels.view<const uint8_t>()), depth_(labels.depth()) {}

    //! The labels from row `first` of a strip on, and -1 past its end.
    template <int kCount>
    __device__ void load(const StripCursor& at, int first, int (&labels)[kCount]) const
    {
        if (depth_ == CV_32S)
            loadAs<int32_t>(at, first, labels);
        else if (depth_ == CV_16U)
            loadAs<uint16_t>(at, first, labels);
        else
            loadAs<uint8_t>(at, first, labels);
    }

private:
    template <class Label, int kCount>
    __device__ void loadAs(const StripCursor& at, int first, int (&labels)[kCount]) const
    {
        Descent<const Label> column({reinterpret_cast<const Label*>(bytes_.data), bytes_.step, 0, 0}, at.top + first,
                                    at.pixel);
#pragma unroll
        for (int i = 0; i < kCount; ++i) {
            const Label* label = &column.next();
            labels[i] = first + i < at.rows ? __ldg(label) : -1;
        }
    }

    View<const uint8_t> bytes_;
    int depth_;
};

//! Channels that one thread moves together, with one instruction if their size is a power of two.
template <class T, int kCount>
struct alignas(kCount == 3 ? sizeof(T) : sizeof(T) * kCount) ChannelGroup {
    T samples[kCount];
};

using GroupSizes = Choices<1, 3, 4>;

//! The more channels a thread takes, the fewer threads load and compare each label.
inline int groupSizeFor(const Plane& image)
{
    if (image.channels() % 4 == 0 && image.isAligned(4 * image.sampleBytes()))
        return 4;
    return image.channels() % 3 == 0 ? 3 : 1;
}

} // namespace cv::imgstats::gpu
