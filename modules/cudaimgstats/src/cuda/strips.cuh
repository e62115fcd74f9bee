#pragma once

// Walks labelled images down strips of rows, with a thread for each group of channels of a column. A warp then reads
// consecutive samples for any channel count, and a thread keeps its channels and, mostly, one label. A list of points
// is folded into an image, and each channel that has a plane of its own is an image too.

#include "channel_groups.cuh"

namespace cv::imgstats::gpu {

struct StripCursor {
    uint32_t image; //!< Among those of this launch.
    uint32_t map;
    uint32_t firstChannel; //!< Of the image.
    uint32_t channel;
    int groupInPixel;
    uint32_t x;
    uint32_t top;
    int rows; //!< 0 for a thread past the end, which is then placed on the first pixel.
};

struct Strips {
    static constexpr int kThreads = 256;

    uint32_t width = 0;
    uint32_t fullRows = 0;
    uint32_t lastRowWidth = 0;
    int groupChannels = 1;
    int groupsPerPixel = 1;
    Divisor imagesPerMap;
    Divisor groupsPerRow;
    Divisor blocksPerImage;
    int height = 0;
    int64_t firstImage = 0;
    bool maySift = false; //!< Whether pixels may be compared with the peaks in the table before they are gathered.

    //! `naturalWidth` is that of the rows in which labels are coherent, if there are any.
    Strips(const Labeller& labeller, const Layout& layout, int channels, int groupChannels, uint32_t naturalWidth)
        : groupChannels(groupChannels), groupsPerPixel(layout.isInterleaved() ? channels / groupChannels : 1),
          imagesPerMap(layout.isInterleaved() ? 1 : channels)
    {
        constexpr uint32_t kFewestNaturalRows = 32;
        constexpr uint32_t kFoldedWidth = 1024;
        const auto& rows = layout.items.hasGaps() ? layout.items : labeller.source.items;
        const bool natural = naturalWidth > 1 && labeller.points / naturalWidth >= kFewestNaturalRows;
        fold(labeller.points, rows.hasGaps() ? rows.size() : (natural ? naturalWidth : kFoldedWidth));
    }

    void fold(uint32_t points, uint32_t rowWidth)
    {
        width = std::clamp(points, 1U, rowWidth);
        fullRows = points / width;
        lastRowWidth = points % width;
        groupsPerRow = Divisor(uint64_t{width} * groupsPerPixel);
    }

    int channelsPerImage() const { return groupsPerPixel * groupChannels; }

    //! Makes strips so tall, in multiples of `rowsPerStep`, that the images take about `blocks` blocks at most.
    Extent cut(int64_t images, int64_t blocks, int rowsPerStep)
    {
        const auto perRow = static_cast<int64_t>(groupsPerRow.value());
        const int64_t rows = int64_t{fullRows} + (lastRowWidth > 0 ? 1 : 0);
        const int64_t strips = std::max<int64_t>(blocks / images * kThreads / perRow, 1);
        height = static_cast<int>(ceilDiv(std::max<int64_t>(ceilDiv(rows, strips), 1), rowsPerStep) * rowsPerStep);
        const int64_t needed = ceilDiv(ceilDiv(rows, height) * perRow, kThreads);
        blocksPerImage = Divisor(std::max<int64_t>(needed, 1));
        return {needed * images, kThreads};
    }

    //! The map and the first channel of an image of this launch.
    __device__ uint2 placeOf(uint32_t image) const
    {
        const uint64_t index = firstImage + image;
        const uint64_t map = imagesPerMap.divide(index);
        return {static_cast<uint32_t>(map), static_cast<uint32_t>(index - map * imagesPerMap.value())};
    }

    __device__ StripCursor cursor() const
    {
        const uint32_t image = blocksPerImage.divide(blockIdx.x);
        const uint64_t thread = (blockIdx.x - image * blocksPerImage.value()) * kThreads + threadIdx.x;
        const uint64_t strip = groupsPerRow.divide(thread);
        const uint64_t group = thread - strip * groupsPerRow.value();
        const auto x = static_cast<uint32_t>(group / groupsPerPixel);
        const auto groupInPixel = static_cast<int>(group - uint64_t{x} * groupsPerPixel);
        const int64_t left = int64_t{fullRows} + (x < lastRowWidth ? 1 : 0) - static_cast<int64_t>(strip) * height;
        const uint2 place = placeOf(image);
        return {image,
                place.x,
                place.y,
                place.y + groupInPixel * groupChannels,
                groupInPixel,
                left > 0 ? x : 0,
                left > 0 ? static_cast<uint32_t>(strip * height) : 0,
                static_cast<int>(::max(int64_t{0}, ::min(left, int64_t{height})))};
    }
};

//! Steps down a thread's column, and stays on its last row: a condition on each load would cost more.
class Descent {
public:
    __device__ Descent(const Strips& strips, const StripCursor& at, const Layout& layout, uint32_t channel)
        : address_(layout.at(at.map, at.top * strips.width + at.x, channel)), step_(layout.items.offsetOf(strips.width))
    {}

    //! `left` counts the rows from the first of these on.
    template <class Byte, int kCount>
    __device__ void next(int left, Byte* (&addresses)[kCount])
    {
#pragma unroll
        for (int i = 0; i < kCount; ++i) {
            addresses[i] = address_;
            if (i + 1 < left)
                address_ += step_;
        }
    }

private:
    uint8_t* address_;
    int64_t step_;
};

//! Unchecked labels, and -1 past the end of the strip. The labeller is one that asPlainLabels gave.
template <int kCount>
__device__ __forceinline__ void loadLabels(const Labeller& labeller, Descent& column, int left, int (&labels)[kCount])
{
    const uint8_t* addresses[kCount];
    column.next(left, addresses);
    if (labeller.hasGrid()) {
#pragma unroll
        for (int i = 0; i < kCount; ++i) {
            const auto* point = reinterpret_cast<const int*>(addresses[i]);
            labels[i] = labeller.cellAt(__ldg(point), __ldg(point + 1));
        }
    } else {
        LabelDepths::tryDispatch(labeller.source.depth, [&]<class T>(Tag<T>) {
#pragma unroll
            for (int i = 0; i < kCount; ++i)
                labels[i] = __ldg(reinterpret_cast<const T*>(addresses[i]));
        });
    }
#pragma unroll
    for (int i = 0; i < kCount; ++i)
        labels[i] = i < left ? labels[i] : -1;
}

} // namespace cv::imgstats::gpu
