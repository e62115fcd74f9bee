#pragma once

// The statistics of pooling. A partial gathers samples, merges with others, and reports each statistic that it knows as
// `put(value, isEmpty)`. Missing samples arrive as NaN.

#include <cmath>
#include <cstdint>

#include "opencv2/imgstats/detail/dispatch.hpp"
#include "opencv2/imgstats/pool.hpp"

namespace cv::imgstats::detail {

//! The maximum. For the minimum, samples are negated as they are read.
struct Peak {
    using Value = float;

    float high = missing<float>();

    IMGSTATS_HOST_DEVICE void add(float sample, uint32_t /*index*/)
    {
#ifdef __CUDA_ARCH__
        // The device's maximum skips a NaN on either side by itself.
        high = greater(high, sample);
#else
        high = either(isMissing(high), sample, greater(high, sample));
#endif
    }

    IMGSTATS_HOST_DEVICE void merge(const Peak& other) { add(other.high, 0); }

    template <class Put>
    IMGSTATS_HOST_DEVICE void report(PoolOp op, Put put) const
    {
        put(op == POOL_MIN ? -high : high, isMissing(high));
    }
};

//! Doubles neither overflow nor lose a small addend to a large segment, and add integer samples exactly.
struct Total {
    using Value = float;

    double sum = 0;
    uint32_t count = 0;

    template <class V>
    IMGSTATS_HOST_DEVICE void add(V sample, uint32_t /*index*/)
    {
#ifdef __CUDA_ARCH__
        // The compiler would select after the conversion, which takes half as many instructions again.
        if (std::is_same_v<V, float>) {
            auto kept = static_cast<float>(sample);
            asm("{ .reg .pred p; setp.num.f32 p, %0, %0; selp.f32 %0, %0, 0f00000000, p; @p add.u32 %1, %1, 1; }"
                : "+f"(kept), "+r"(count));
            sum += kept;
            return;
        }
#endif
        sum += isMissing(sample) ? 0 : sample;
        count += isMissing(sample) ? 0 : 1;
    }

    IMGSTATS_HOST_DEVICE void addTimes(float sample, uint32_t times)
    {
        sum += static_cast<double>(either(isMissing(sample), 0.0F, sample)) * times;
        count += isMissing(sample) ? 0 : times;
    }

    IMGSTATS_HOST_DEVICE void merge(const Total& other)
    {
        sum += other.sum;
        count += other.count;
    }

    template <class Put>
    IMGSTATS_HOST_DEVICE void report(PoolOp op, Put put) const
    {
        // A zero on either side would send a whole warp down the slow path of the division.
        const double mean = (sum != 0 ? sum : 1) / greater(count, 1U);
        put(op == POOL_COUNT ? count : (op == POOL_MEAN && sum != 0 ? mean : sum), op == POOL_MEAN && count == 0);
    }
};

//! Every statistic but the median.
template <class V>
struct Summary {
    using Value = V;

    //! A value and the first index that has it.
    struct Extreme {
        V value = -kHighest<V>;
        uint32_t index = ~0U;

        IMGSTATS_HOST_DEVICE void raise(const Extreme& other)
        {
            if (other.value > value || (other.value == value && other.index < index))
                *this = other;
        }
    };

    Total total;
    //! The next two sums are of distances from this sample, so a large mean cannot swamp a small variance.
    double pivot = 0;
    double distances = 0;
    double squares = 0;
    Extreme high;
    Extreme negatedLow;

    IMGSTATS_HOST_DEVICE void add(V sample, uint32_t index)
    {
        if (isMissing(sample))
            return;
        pivot = total.count == 0 ? sample : pivot;
        distances += sample - pivot;
        squares += (sample - pivot) * (sample - pivot);
        total.add(sample, index);
        high.raise({sample, index});
        negatedLow.raise({-sample, index});
    }

    IMGSTATS_HOST_DEVICE void merge(const Summary& other)
    {
        if (other.total.count == 0)
            return;
        pivot = total.count == 0 ? other.pivot : pivot;
        const double shift = other.pivot - pivot;
        const double shifts = shift * other.total.count;
        distances += other.distances + shifts;
        squares += other.squares + shift * (2 * other.distances + shifts);
        total.merge(other.total);
        high.raise(other.high);
        negatedLow.raise(other.negatedLow);
    }

    template <class Put>
    IMGSTATS_HOST_DEVICE void report(PoolOp op, Put put) const
    {
        double value = 0;
        bool isEmpty = total.count == 0;
        if (op == POOL_MAX || op == POOL_MIN) {
            value = op == POOL_MAX ? high.value : -negatedLow.value;
        } else if (op == POOL_ARGMAX || op == POOL_ARGMIN) {
            value = static_cast<int>(op == POOL_ARGMAX ? high.index : negatedLow.index);
            isEmpty = false;
        } else if (op == POOL_VARIANCE) {
            value = isEmpty ? 0 : variance();
        } else {
            total.report(op, [&](double reported, bool nothing) {
                value = reported;
                isEmpty = nothing;
            });
        }
        put(value, isEmpty);
    }

private:
    IMGSTATS_HOST_DEVICE double variance() const
    {
        if (std::isinf(high.value) || std::isinf(negatedLow.value))
            return missing<double>();
        if (high.value == -negatedLow.value)
            return 0;
        const double meanDistance = distances / total.count;
        const double value = squares / total.count - meanDistance * meanDistance;
        // Of finite samples, only overflow makes a NaN.
        return std::isnan(value) ? kHighest<double> : greater(value, 0.0);
    }
};

//! No partial, but it reports as one.
struct SegmentMedian {
    double value = 0;
    bool isEmpty = true;

    template <class Put>
    IMGSTATS_HOST_DEVICE void report(PoolOp /*op*/, Put put) const
    {
        put(value, isEmpty);
    }
};

//! The cheapest partial that knows all that is wanted.
enum class Gathered : uint8_t { kNothing, kPeak, kTotal, kSummary, kWideSummary };

//! Calls `visit(Tag<Partial>{})`.
template <class Visit>
void dispatchPartial(Gathered gathered, const Visit& visit)
{
    if (gathered == Gathered::kPeak)
        visit(Tag<Peak>{});
    else if (gathered == Gathered::kTotal)
        visit(Tag<Total>{});
    else if (gathered == Gathered::kSummary)
        visit(Tag<Summary<float>>{});
    else if (gathered == Gathered::kWideSummary)
        visit(Tag<Summary<double>>{});
}

} // namespace cv::imgstats::detail
