#pragma once

// What the loops and kernels of pooling see. Images, clouds, planes and features all come down to this: some maps, each
// of which gives its points a segment, and for each map some channels to pool by it.

#include <cmath>
#include <cstdint>

#include "opencv2/imgstats/detail/lattice.hpp"
#include "opencv2/imgstats/detail/pool_rules.hpp"
#include "opencv2/imgstats/detail/resampling.hpp"

namespace cv::imgstats::detail {

using LabelDepths = Depths<int32_t, uint16_t, uint8_t>;
using CoordinateDepths = Depths<int32_t, float, double>;

IMGSTATS_HOST_DEVICE bool isWithin(int index, int count)
{
    return static_cast<unsigned>(index) < static_cast<unsigned>(count);
}

//! Where an array has its samples. Its items are points or segments.
struct Layout {
    uint8_t* data = nullptr;
    int depth = 0;
    Pitch<int64_t> maps;
    Pitch<uint32_t> items;
    Pitch<int64_t> channels;

    //! Without gaps, and with the channels innermost.
    static Layout packed(void* data, int depth, int64_t maps, int64_t items, int64_t channels)
    {
        const int64_t bytes = CV_ELEM_SIZE1(depth);
        return {static_cast<uint8_t*>(data), depth, Pitch<int64_t>(maps, bytes * channels * items),
                Pitch<uint32_t>(items, bytes * channels), Pitch<int64_t>(channels, bytes)};
    }

    IMGSTATS_HOST_DEVICE uint8_t* startOf(uint32_t map, uint32_t channel) const
    {
        return data + maps.offsetOf(map) + channels.offsetOf(channel);
    }

    IMGSTATS_HOST_DEVICE uint8_t* at(uint32_t map, uint32_t item, uint32_t channel) const
    {
        return startOf(map, channel) + items.offsetOf(item);
    }

    //! Whether an item's channels lie side by side.
    bool isInterleaved() const
    {
        return !channels.hasGaps() && (channels.size() == 1 || channels.step() == CV_ELEM_SIZE1(depth));
    }
};

//! The cells along one side of a grid.
struct Ruler {
    int cells = 0;
    double origin = 0;
    double cellSize = 1;

    IMGSTATS_HOST_DEVICE bool isUnit() const { return origin == 0 && cellSize == 1; }

    //! Outside 0..cells-1 if the coordinate is in none.
    template <class T>
    IMGSTATS_HOST_DEVICE int cellOf(T coordinate) const
    {
        if constexpr (std::is_integral_v<T>) {
            if (isUnit())
                return coordinate;
        }
        const double place = (coordinate - origin) / cellSize;
        return place >= 0 && place < cells ? static_cast<int>(place) : -1;
    }
};

//! Gives each point its segment: from labels, or from coordinates if there is a grid.
struct Labeller {
    Layout source;
    Layout mask;
    int maps = 1;
    uint32_t points = 0;
    int segments = 0;
    int ignored = -1;
    Ruler x;
    Ruler y;

    IMGSTATS_HOST_DEVICE bool hasGrid() const { return x.cells > 0; }
    IMGSTATS_HOST_DEVICE bool keeps(int label) const { return isWithin(label, segments) & (label != ignored); }

    IMGSTATS_HOST_DEVICE int cellAt(int column, int row) const
    {
        const auto cell = static_cast<int>(static_cast<unsigned>(row) * x.cells + column);
        return isWithin(column, x.cells) & isWithin(row, y.cells) ? cell : -1;
    }

    //! Of points `first`, `first + stride` and so on. -1 for one that is left out, or past the last.
    template <int kCount>
    IMGSTATS_HOST_DEVICE void load(uint32_t map, int64_t first, int stride, int (&labels)[kCount]) const
    {
        const auto left = static_cast<int>(lesser(points - first, int64_t{kCount} * stride));
        const auto base = static_cast<uint32_t>(left > 0 ? first : 0);
        const auto readEach = [&](const Layout& layout, auto use) {
            const uint8_t* start = layout.data + layout.maps.offsetOf(map);
            IMGSTATS_UNROLL
            for (int i = 0; i < kCount; ++i)
                use(i, start + layout.items.offsetOf(base + (i * stride < left ? i * stride : 0)));
        };
        if (hasGrid()) {
            CoordinateDepths::tryDispatch(source.depth, [&]<class T>(Tag<T>) {
                T xs[kCount];
                T ys[kCount];
                readEach(source, [&](int i, const uint8_t* point) {
                    xs[i] = readOnly(reinterpret_cast<const T*>(point));
                    ys[i] = readOnly(reinterpret_cast<const T*>(point) + 1);
                });
                IMGSTATS_UNROLL
                for (int i = 0; i < kCount; ++i)
                    labels[i] = cellAt(x.cellOf(xs[i]), y.cellOf(ys[i]));
            });
        } else {
            LabelDepths::tryDispatch(source.depth, [&]<class T>(Tag<T>) {
                readEach(source,
                         [&](int i, const uint8_t* label) { labels[i] = readOnly(reinterpret_cast<const T*>(label)); });
            });
        }
        if (mask.data != nullptr)
            readEach(mask, [&](int i, const uint8_t* marked) { labels[i] = readOnly(marked) != 0 ? labels[i] : -1; });
        IMGSTATS_UNROLL
        for (int i = 0; i < kCount; ++i)
            labels[i] = keeps(labels[i]) && i * stride < left ? labels[i] : -1;
    }

    IMGSTATS_HOST_DEVICE int at(uint32_t map, int64_t point) const
    {
        int label[1] = {};
        load(map, point, 1, label);
        return label[0];
    }

    //! The same, given what it says of every point in row-major order.
    Labeller resolvedAs(int* labels) const
    {
        return {Layout::packed(labels, CV_32S, maps, points, 1), {}, maps, points, segments, -1, {}, {}};
    }
};

struct Samples {
    Layout layout;
    int channels = 0;
    double noData = missing<double>();
    bool hasNoData = false;
    bool negates = false;
    Resampling resampling;
    const Patch* patches = nullptr; //!< If given, what each point of each map stands for.

    IMGSTATS_HOST_DEVICE Patch patchAt(uint32_t map, uint32_t point) const
    {
        return patches != nullptr ? patches[int64_t{map} * resampling.x.from * resampling.y.from + point] : Patch{};
    }

    IMGSTATS_HOST_DEVICE bool needsPreparing() const { return negates || hasNoData; }

    template <class V>
    IMGSTATS_HOST_DEVICE V prepared(V sample) const
    {
        return sample == static_cast<V>(noData) ? missing<V>() : (negates ? -sample : sample);
    }

    //! Of the channel that begins at `start`.
    template <class T, class V>
    IMGSTATS_HOST_DEVICE V at(const uint8_t* start, uint32_t point) const
    {
        const auto read = [&](uint32_t item) {
            const T sample = readOnly(reinterpret_cast<const T*>(start + layout.items.offsetOf(item)));
            return prepared(static_cast<V>(widen(sample)));
        };
        if (!std::is_same_v<V, float> || !resampling.given())
            return read(point);
        const Resampling::Corners corners = resampling.cornersOf(point);
        const uint32_t* items = corners.items;
        return corners.mix(read(items[0]), read(items[1]), read(items[2]), read(items[3]));
    }
};

//! Where one statistic goes.
struct Result {
    PoolOp op = POOL_MAX;
    Layout layout;
    uint64_t emptyBits = 0;

    template <class T, class V>
    IMGSTATS_HOST_DEVICE T convert(V value, bool isEmpty) const
    {
        T filler;
        memcpy(&filler, &emptyBits, sizeof filler);
        return isEmpty ? filler : narrow<T>(value);
    }

    template <class V>
    IMGSTATS_HOST_DEVICE void store(uint8_t* address, V value, bool isEmpty) const
    {
        AllDepths::tryDispatch(layout.depth,
                               [&]<class T>(Tag<T>) { *reinterpret_cast<T*>(address) = convert<T>(value, isEmpty); });
    }

    template <class Partial>
    IMGSTATS_HOST_DEVICE void put(uint8_t* address, const Partial& partial) const
    {
        partial.report(op, [&](auto value, bool isEmpty) { store(address, value, isEmpty); });
    }
};

//! Any statistic may be wanted twice: as the call's own, and as an optional output.
struct Results {
    static constexpr int kMost = POOL_ARGMIN + 1;

    int count = 0;
    Result wanted[kMost];

    template <class Partial>
    IMGSTATS_HOST_DEVICE void put(uint32_t map, uint32_t segment, uint32_t channel, const Partial& partial) const
    {
        IMGSTATS_KEEP_ROLLED
        for (int i = 0; i < count; ++i)
            wanted[i].put(wanted[i].layout.at(map, segment, channel), partial);
    }
};

struct PoolJob {
    Labeller labeller;
    Samples samples;
    Gathered gathered = Gathered::kNothing;
    Results results;
    Results medians;
    QuantileRule rule = QUANTILE_LINEAR;
    int width = 0; //!< Of the rows of points, if they form an image.

    //! The samples as the partials take them.
    Samples gatheredSamples() const
    {
        Samples read = samples;
        read.negates = gathered == Gathered::kPeak && results.wanted[0].op == POOL_MIN;
        return read;
    }
};

//! Each point takes the samples of its segment, or else `filler`.
struct UnpoolJob {
    Labeller labeller;
    Layout table;
    Layout dst;
    int channels = 0;
    uint64_t filler = 0;
};

} // namespace cv::imgstats::detail
