// Vectors find the range of each run of pixels. Only the two runs that hold the ends are then searched for them.

#include "range_loops.hpp"

#include "opencv2/imgstats/detail/ordered_key.hpp"
#include "spans.hpp"
#include "vectors.hpp"

namespace cv::imgstats::detail {
namespace {

constexpr int kRunBytes = 32768;
constexpr int kFewestForLanes = 48;

template <class T>
using Compared = std::conditional_t<std::is_same_v<T, Half>, float, T>;

struct Found {
    Interval<double> range;
    uint64_t count = 0; //!< Missing samples are taken off only if it is wanted.
};

//! Consecutive samples of one group of channels. NaN is missing, and so may be a mark of 0, or `noData`.
template <class S, bool kHasMarks, bool kHasNoData>
struct Strand {
    const S* samples;
    const uint8_t* marks;
    S noData;
    int count;

    bool isKept(int i) const { return (!kHasMarks || marks[i] != 0) & (!kHasNoData || samples[i] != noData); }
    bool isValid(int i) const { return isKept(i) & !isMissing(samples[i]); }

    void include(int i, S& lo, S& hi) const
    {
        lo = lesser(lo, either(isKept(i), samples[i], kHighest<S>));
        hi = greater(hi, either(isKept(i), samples[i], kLowest<S>));
    }

    template <bool kCounts>
    Found measure() const
    {
        if constexpr (kHasNaN<S>)
            if (count >= kFewestForLanes)
                return measureInLanes<kCounts>();
        Interval<S> range;
        uint32_t holes = 0;
        for (int i = 0; i < count; ++i) {
            include(i, range.lo, range.hi);
            holes += kCounts && !isValid(i) ? 1 : 0;
        }
        return {range.inDoubles(), count - holes};
    }

    //! The compiler may not reorder a floating-point minimum by itself.
    template <bool kCounts>
    Found measureInLanes() const
    {
        constexpr int kLanes = 2 * kWidestVectorBytes / (kHasMarks ? sizeof(float) : sizeof(S));
        S lo[kLanes];
        S hi[kLanes];
        uint32_t holes[kLanes] = {};
        std::fill_n(lo, kLanes, kHighest<S>);
        std::fill_n(hi, kLanes, kLowest<S>);
        const auto take = [&](int first, int lanes) {
            IMGSTATS_EACH_LANE
            for (int lane = 0; lane < lanes; ++lane) {
                include(first + lane, lo[lane], hi[lane]);
                if constexpr (kCounts)
                    holes[lane] += isValid(first + lane) ? 0 : 1;
            }
        };
        for (int first = 0; first + kLanes <= count; first += kLanes)
            take(first, kLanes);
        take(count / kLanes * kLanes, count % kLanes);

        for (int half = kLanes / 2; half > 0; half /= 2) {
            IMGSTATS_EACH_LANE
            for (int lane = 0; lane < half; ++lane) {
                lo[lane] = lesser(lo[lane], lo[half + lane]);
                hi[lane] = greater(hi[lane], hi[half + lane]);
                holes[lane] += holes[half + lane];
            }
        }
        return {Interval<S>{lo[0], hi[0]}.inDoubles(), count - holes[0]};
    }

    //! The place of the first sample with that value, which one of them has.
    int find(S value) const
    {
        constexpr int kLanes = 2 * kWidestVectorBytes;
        const auto matches = [&](int i) { return isKept(i) & (samples[i] == value); };
        int first = 0;
        for (; first + kLanes < count; first += kLanes) {
            BitsOf<S> hits = 0;
            for (int lane = 0; lane < kLanes; ++lane)
                hits |= matches(first + lane) ? kHighest<BitsOf<S>> : 0;
            if (hits != 0)
                break;
        }
        while (first + 1 < count && !matches(first))
            ++first;
        return first;
    }
};

template <class S, class Visit>
void visitStrand(const S* samples, const uint8_t* marks, double noData, int count, const Visit& visit)
{
    Choices<0, 1>::dispatch(marks != nullptr, [&](auto hasMarks) {
        Choices<0, 1>::dispatch(!std::isnan(noData), [&](auto hasNoData) {
            const Strand<S, hasMarks, hasNoData> strand{samples, marks, hasNoData ? static_cast<S>(noData) : S{},
                                                        count};
            vectorised([&visit, strand] { visit(strand); });
        });
    });
}

//! Runs `loops(channels)` in vectors, with a constant for the usual numbers.
template <class Loops>
void withChannels(int channels, const Loops& loops)
{
    vectorised([channels, loops] {
        if (!Choices<2, 3, 4>::tryDispatch(channels, loops))
            loops(channels);
    });
}

//! Some pixels of one row, or of an image without gaps.
template <class T>
struct Run {
    const T* samples = nullptr;
    const uint8_t* marks = nullptr;
    int pixels = 0;
    uint64_t firstPixel = 0;

    //! Calls `visit(strand)`, in vectors. Only what does not lie in the image or its mask that way is copied.
    template <class Visit>
    void visitGroup(const RangeJob& job, int group, const Visit& visit) const
    {
        constexpr int kMostSamples = kRunBytes / sizeof(T);
        const int perGroup = CV_MAT_CN(job.type) / job.groups;
        const int count = pixels * perGroup;
        T picked[kMostSamples];
        uint8_t repeated[kMostSamples];
        const T* ownSamples = job.groups > 1 ? pickChannel(group, job.groups, picked) : samples;
        const uint8_t* ownMarks = marks != nullptr && perGroup > 1 ? repeatMarks(perGroup, repeated) : marks;
        float widened[std::is_same_v<T, Half> ? kMostSamples : 1];
        visitStrand(widenHalves(ownSamples, count, widened), ownMarks, job.noData, count, visit);
    }

private:
    const T* pickChannel(int channel, int channels, T* to) const
    {
        const auto copy = [to, from = samples + channel, count = pixels](auto stride) {
            IMGSTATS_EACH_LANE
            for (int x = 0; x < count; ++x)
                to[x] = from[x * stride];
        };
        withChannels(channels, copy);
        return to;
    }

    const uint8_t* repeatMarks(int channels, uint8_t* to) const
    {
        const auto copy = [to, from = marks, count = pixels](auto width) {
            IMGSTATS_EACH_LANE
            for (int x = 0; x < count; ++x)
                for (int c = 0; c < width; ++c)
                    to[x * width + c] = from[x];
        };
        withChannels(channels, copy);
        return to;
    }
};

//! What one group of channels has, with the first runs that hold its ends.
template <class T>
struct Lead {
    Found found;
    Run<T> low;
    Run<T> high;

    void merge(const Lead& later)
    {
        if (later.found.range.empty())
            return;
        if (found.range.empty() || later.found.range.lo < found.range.lo)
            low = later.low;
        if (found.range.empty() || later.found.range.hi > found.range.hi)
            high = later.high;
        found.range.merge(later.found.range);
        found.count += later.found.count;
    }
};

template <class T>
struct Leads {
    std::vector<Lead<T>> groups;

    void merge(const Leads& later)
    {
        for (size_t group = 0; group < groups.size(); ++group)
            groups[group].merge(later.groups[group]);
    }
};

template <class T>
void measureImage(const MaskedPlane& src, const RangeJob& job, int64_t firstRow)
{
    const int channels = src.image.channels();
    const bool isOneRow = src.image.isContinuous() && src.mask.isContinuous();
    const auto measure = [&](const Run<T>& run, int group) {
        Found found;
        run.visitGroup(job, group, [&](const auto& strand) {
            found =
                job.results.counts.data != nullptr ? strand.template measure<true>() : strand.template measure<false>();
        });
        return found;
    };

    const Leads<T> none{std::vector<Lead<T>>(job.groups)};
    Leads<T> all = none;
    const int64_t cols = isOneRow ? src.image.pixels() : src.image.cols;
    const int64_t perTask = 8 * kItemsPerTask / static_cast<int64_t>(src.image.pixelBytes());
    mergeTasks(isOneRow ? 1 : src.image.rows, cols, perTask, all, [&](const Task& task) {
        Leads<T> own = none;
        task.forEachSpan(kRunBytes / src.image.pixelBytes(), [&](int64_t y, int64_t begin, int64_t end) {
            const Run<T> run{src.image.view<const T>().row(y) + begin * channels,
                             src.mask.empty() ? nullptr : src.mask.view<const uint8_t>().row(y) + begin,
                             static_cast<int>(end - begin), static_cast<uint64_t>(y * cols + begin)};
            for (int group = 0; group < job.groups; ++group)
                own.groups[group].merge({measure(run, group), run, run});
        });
        return own;
    });

    const auto locate = [&](const Run<T>& run, int group, double value) {
        int place = 0;
        if (job.results.locations.data != nullptr && run.pixels > 0)
            run.visitGroup(job, group,
                           [&](const auto& strand) { place = strand.find(static_cast<Compared<T>>(value)); });
        return run.firstPixel + place / (channels / job.groups);
    };
    for (int group = 0; group < job.groups; ++group) {
        const auto& [found, low, high] = all.groups[group];
        job.results.put(
            firstRow + group,
            {found.range, locate(low, group, found.range.lo), locate(high, group, found.range.hi), found.count},
            src.image.cols);
    }
}

} // namespace

void measureRanges(const RangeJob& job)
{
    AllDepths::dispatch(CV_MAT_DEPTH(job.type), [&]<class T>(Tag<T>) {
        for (size_t i = 0; i < job.images.size(); ++i) {
            const auto firstRow = static_cast<int64_t>(i) * job.groups;
            if (!job.images[i].image.empty())
                measureImage<T>(job.images[i], job, firstRow);
            else
                for (int group = 0; group < job.groups; ++group)
                    job.results.put(firstRow + group, {}, 0);
        }
    });
}

} // namespace cv::imgstats::detail
