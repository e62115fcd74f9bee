#pragma once

// What the pooling functions accept, and the statistics they take.

#include <climits>
#include <cstdint>
#include <string>

#include "opencv2/imgstats/detail/checker.hpp"
#include "opencv2/imgstats/detail/ordered_key.hpp"
#include "opencv2/imgstats/pool.hpp"

namespace cv::imgstats::detail {

using PoolDepths = Depths<uint8_t, int8_t, uint16_t, int16_t, int32_t, Half, float>;
using LabelDepths = Depths<uint8_t, uint16_t, int32_t>;

// A pooling operator turns a sample into a Partial, and merged Partials into a Result.
// A Partial of all zero bits is empty, so clearing memory prepares a table.

//! The largest of some positive integers, or 0.
template <class Rank>
struct Peak {
    Rank rank;

    IMGSTATS_HOST_DEVICE bool empty() const { return rank == 0; }
    IMGSTATS_HOST_DEVICE void merge(Peak other) { rank = other.rank > rank ? other.rank : rank; }
};

//! Doubles neither overflow nor lose a small addend to a large segment, and add integer samples exactly.
struct Total {
    double sum;
    uint32_t count;

    IMGSTATS_HOST_DEVICE bool empty() const { return count == 0; }

    IMGSTATS_HOST_DEVICE void merge(Total other)
    {
        sum += other.sum;
        count += other.count;
    }
};

template <class T>
struct MaxPool {
    using Sample = T;
    using Result = T;
    // A rank is a key plus one, and only CV_32S uses all 32 bits of its keys.
    using Rank = std::conditional_t<std::is_same_v<T, int32_t>, unsigned long long, uint32_t>;
    using Partial = Peak<Rank>;

    IMGSTATS_HOST_DEVICE static Partial of(T sample) { return {isMissing(sample) ? 0 : Rank{toKey(sample)} + 1}; }

    IMGSTATS_HOST_DEVICE static Result finish(Partial peak)
    {
        return peak.empty() ? missing<T>() : fromKey<T>(static_cast<Key<T>>(peak.rank - 1));
    }
};

template <class T>
struct MeanPool {
    using Sample = T;
    using Result = float;
    using Partial = Total;

    IMGSTATS_HOST_DEVICE static Partial of(T sample)
    {
        const bool valid = !isMissing(sample);
        return {static_cast<double>(valid ? widen(sample) : 0), valid ? 1U : 0U};
    }

    IMGSTATS_HOST_DEVICE static Result finish(Partial total)
    {
        return total.empty() ? missing<float>() : static_cast<float>(total.sum / total.count);
    }
};

//! Calls `visit(Tag<Operator>{})`.
template <class Visit>
void dispatchPool(PoolOp op, int depth, const Visit& visit)
{
    PoolDepths::dispatch(depth, [&](auto tag) {
        using T = typename decltype(tag)::Type;
        if (op == POOL_MAX)
            visit(Tag<MaxPool<T>>{});
        else
            visit(Tag<MeanPool<T>>{});
    });
}

IMGSTATS_HOST_DEVICE bool isWithin(int index, int count)
{
    return static_cast<unsigned>(index) < static_cast<unsigned>(count);
}

struct GridPoint {
    int x;
    int y;
};

struct Grid {
    int width;
    int height;

    IMGSTATS_HOST_DEVICE int cells() const { return width * height; }

    //! -1 outside the grid.
    IMGSTATS_HOST_DEVICE int cellOf(GridPoint point) const
    {
        return isWithin(point.x, width) && isWithin(point.y, height) ? point.y * width + point.x : -1;
    }
};

//! Returns the type of the result.
inline int checkPooled(const Checker& check, const Plane& src, PoolOp op)
{
    check.requireDepth<PoolDepths>(src);
    check.require(op == POOL_MAX || op == POOL_MEAN, "op", "be POOL_MAX or POOL_MEAN", op);
    return CV_MAKETYPE(op == POOL_MAX ? src.depth() : CV_32F, 1);
}

inline void checkLabels(const Checker& check, const Plane& labels)
{
    check.requireNotEmpty(labels);
    check.requireDepth<LabelDepths>(labels);
    check.requireOneChannel(labels);
}

inline Shape checkSegmentPool(const Checker& check, const Plane& src, const Plane& labels, int numSegments, PoolOp op)
{
    check.requireNotEmpty(src);
    check.require(src.pixels() <= UINT32_MAX, src, "have fewer than 2^32 pixels");
    checkLabels(check, labels);
    check.requireSizeOf(src, labels);
    check.require(numSegments > 0, "numSegments", "be at least 1", numSegments);
    return {numSegments, src.channels(), checkPooled(check, src, op)};
}

inline Shape checkSegmentUnpool(const Checker& check, const Plane& table, const Plane& labels)
{
    check.requireNotEmpty(table);
    check.requireDepth<AllDepths>(table);
    check.requireOneChannel(table);
    if (table.cols > CV_CN_MAX)
        check.reject(table, "have at most " + std::to_string(CV_CN_MAX) + " columns, OpenCV's limit on channels");
    checkLabels(check, labels);
    return {labels.rows, labels.cols, CV_MAKETYPE(table.depth(), table.cols)};
}

inline Shape checkGridPool(const Checker& check, const Plane& values, const Plane& coords, Size gridSize, PoolOp op)
{
    check.requireOneChannel(values);
    if (!values.empty() || !coords.empty()) {
        check.require(coords.type == CV_32SC2, coords, "have type CV_32SC2");
        if (values.empty() || coords.empty() || coords.cols != values.cols || values.rows % coords.rows != 0)
            check.reject(coords, "have the columns of values (" + describe(values) + ") and a divisor of its rows");
    }
    const int64_t planes = std::max(values.rows, 1);
    const int64_t height = gridSize.height;
    if (gridSize.empty() || height * gridSize.width > INT_MAX || height * planes > INT_MAX)
        check.reject({"gridSize"}, "have from 1 to 2^31 - 1 cells, and all planes together as many rows at most",
                     describe(gridSize));
    return {static_cast<int>(planes * height), gridSize.width, checkPooled(check, values, op)};
}

} // namespace cv::imgstats::detail
