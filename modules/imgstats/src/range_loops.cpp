// Vectors find the range of each run of pixels. Only the two runs that hold the ends are then searched for them.

#include "range_loops.hpp"

#include "spans.hpp"
#include "vectors.hpp"

namespace cv::imgstats::detail {
namespace {

constexpr int kRunSamples = 8192;
constexpr int kFewestForLanes = 48;

template <class T>
using Compared = std::conditional_t<std::is_same_v<T, Half>, float, T>;

struct Found {
    Interval<double> range;
    uint64_t count = 0;
};

//! Of samples of which only NaN is missing, as one group.
template <bool kCounts, class T>
Found measureAll(const T* samples, int count)
{
    using S = Compared<T>;
    if (std::is_integral_v<T> || count < kFewestForLanes) {
        Interval<S> range;
        uint32_t valid = 0;
        for (int i = 0; i < count; ++i) {
            range.include(static_cast<S>(widen(samples[i])));
            valid += isMissing(samples[i]) ? 0 : 1;
        }
        return {range.inDoubles(), std::is_integral_v<T> ? count : valid};
    }
    // Independent lanes, because the compiler may not reorder a floating-point minimum by itself.
    constexpr int kLanes = 2 * kWidestVectorBytes / sizeof(S);
    S lo[kLanes];
    S hi[kLanes];
    uint32_t holes[kLanes] = {};
    std::fill_n(lo, kLanes, kHighest<S>);
    std::fill_n(hi, kLanes, kLowest<S>);
    const auto take = [&](const T* some, int lanes) {
        IMGSTATS_EACH_LANE
        for (int lane = 0; lane < lanes; ++lane) {
            const auto sample = static_cast<S>(widen(some[lane]));
            lo[lane] = lesser(lo[lane], sample);
            hi[lane] = greater(hi[lane], sample);
            if constexpr (kCounts)
                holes[lane] += isMissing(sample) ? 1 : 0;
        }
    };
    for (int first = 0; first + kLanes <= count; first += kLanes)
        take(samples + first, kLanes);
    take(samples + count / kLanes * kLanes, count % kLanes);

    Interval<S> range;
    uint32_t missed = 0;
    for (int lane = 0; lane < kLanes; ++lane) {
        range.merge({lo[lane], hi[lane]});
        missed += holes[lane];
    }
    return {range.inDoubles(), count - missed};
}

//! Some pixels of one row, or of an image without gaps.
template <class T>
struct Run {
    const T* samples = nullptr;
    const uint8_t* marks = nullptr;
    int pixels = 0;
    uint64_t firstPixel = 0;

    //! Channel `first` of every pixel, and with `step` 1 the others too. Missing samples become NaN.
    void stage(int channels, int first, int step, double noData, Holder<T>* to) const
    {
        using V = Holder<T>;
        const int each = channels / step;
        const auto copy = [&, from = samples + first, count = pixels * each,
                           hole = static_cast<V>(noData)](auto stride) {
            IMGSTATS_EACH_LANE
            for (int i = 0; i < count; ++i) {
                const auto sample = static_cast<V>(widen(from[i * stride]));
                to[i] = sample == hole ? missing<V>() : sample;
            }
        };
        const auto mask = [&, own = marks, count = pixels](auto width) {
            IMGSTATS_EACH_LANE
            for (int x = 0; x < count; ++x)
                for (int c = 0; c < width; ++c)
                    to[x * width + c] = either(own[x] != 0, to[x * width + c], missing<V>());
        };
        if (!Choices<1, 2, 3>::tryDispatch(step, copy))
            copy(step);
        if (marks != nullptr && !Choices<1, 2, 3, 4>::tryDispatch(each, mask))
            mask(each);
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
    using V = Holder<T>;
    const int channels = src.image.channels();
    const int perGroup = channels / job.groups;
    const bool isStaged = job.groups > 1 || !src.mask.empty() || !std::isnan(job.noData);
    const bool isOneRow = src.image.isContinuous() && src.mask.isContinuous();
    const auto stage = [&](const Run<T>& run, int group, V* to) {
        vectorised([&] { run.stage(channels, group, job.groups, job.noData, to); });
    };
    const auto measure = [&](const auto* samples, int count) {
        Found found;
        if (job.results.counts.data != nullptr)
            vectorised([&] { found = measureAll<true>(samples, count); });
        else
            vectorised([&] { found = measureAll<false>(samples, count); });
        return found;
    };

    const Leads<T> none{std::vector<Lead<T>>(job.groups)};
    Leads<T> all = none;
    const int64_t cols = isOneRow ? src.image.pixels() : src.image.cols;
    const int64_t perTask = 8 * kItemsPerTask / static_cast<int64_t>(src.image.pixelBytes());
    mergeTasks(isOneRow ? 1 : src.image.rows, cols, perTask, all, [&](const Task& task) {
        Leads<T> own = none;
        V staged[kRunSamples];
        const int longest =
            isStaged ? kRunSamples / perGroup : 8 * kRunSamples / static_cast<int>(src.image.pixelBytes());
        task.forEachSpan(longest, [&](int64_t y, int64_t begin, int64_t end) {
            const Run<T> run{src.image.view<const T>().row(y) + begin * channels,
                             src.mask.empty() ? nullptr : src.mask.view<const uint8_t>().row(y) + begin,
                             static_cast<int>(end - begin), static_cast<uint64_t>(y * cols + begin)};
            for (int group = 0; group < job.groups; ++group) {
                if (isStaged)
                    stage(run, group, staged);
                const int count = run.pixels * perGroup;
                own.groups[group].merge({isStaged ? measure(staged, count) : measure(run.samples, count), run, run});
            }
        });
        return own;
    });

    const auto locate = [&](Run<T> run, int group, double value) {
        constexpr int kSearched = CV_CN_MAX;
        V staged[kSearched];
        for (int left = run.pixels; job.results.locations.data != nullptr && left > 0; left -= run.pixels) {
            run.pixels = std::min(left, kSearched / perGroup);
            stage(run, group, staged);
            const int count = run.pixels * perGroup;
            if (const Interval<double> range = measure(staged, count).range; range.lo == value || range.hi == value)
                return run.firstPixel + (std::find(staged, staged + count, value) - staged) / perGroup;
            run.samples += run.pixels * channels;
            run.marks += run.marks != nullptr ? run.pixels : 0;
            run.firstPixel += run.pixels;
        }
        return uint64_t{0};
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
