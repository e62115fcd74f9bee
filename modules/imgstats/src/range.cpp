#include "opencv2/imgstats/range.hpp"

#include <mutex>

#include "host_call.hpp"
#include "opencv2/imgstats/detail/range_rules.hpp"
#include "spans.hpp"

namespace cv::imgstats {
namespace detail {
namespace {

template <class T>
Interval<double> rangeOfSpan(const T* samples, int64_t count)
{
    // Independent lanes, because the compiler may not reorder a floating-point minimum by itself.
    constexpr int kLanes = 32;
    Wide<T> lo[kLanes];
    Wide<T> hi[kLanes];
    std::fill_n(lo, kLanes, kHighest<Wide<T>>);
    std::fill_n(hi, kLanes, kLowest<Wide<T>>);
    int64_t i = 0;
    for (; i + kLanes <= count; i += kLanes) {
        for (int lane = 0; lane < kLanes; ++lane) {
            lo[lane] = lesser(lo[lane], widen(samples[i + lane]));
            hi[lane] = greater(hi[lane], widen(samples[i + lane]));
        }
    }
    Interval<Wide<T>> range{*std::min_element(lo, lo + kLanes), *std::max_element(hi, hi + kLanes)};
    for (; i < count; ++i)
        range.include(widen(samples[i]));
    return range.inDoubles();
}

template <class T>
Interval<double> rangeOf(View<const T> src)
{
    flattenTogether(src);
    Interval<double> total;
    mergeTasks(src.rows, src.cols, kItemsPerTask, total, [&](const Task& task) {
        Interval<double> range;
        task.forEachSpan(src.cols, [&](int64_t y, int64_t begin, int64_t end) {
            range.merge(rangeOfSpan(src.row(y) + begin, end - begin));
        });
        return range;
    });
    return total;
}

//! For each group of channels.
template <class T>
std::vector<SettledExtremes> extremesOf(const MaskedPlane& src, const RangeJob& job)
{
    using V = Holder<T>;
    const int channels = src.image.channels();
    std::vector<SettledExtremes> totals(job.groups);
    std::mutex mutex;
    forEachTask(src.image.rows, src.image.cols, kItemsPerTask / channels, [&](const Task& task) {
        for (int c = 0; c < channels; ++c) {
            Extremes<V, uint64_t> own;
            task.forEachSpan(task.cols, [&](int64_t y, int64_t begin, int64_t end) {
                const T* samples = src.image.view<const T>().row(y) + c;
                const uint8_t* marks = src.mask.empty() ? nullptr : src.mask.view<const uint8_t>().row(y);
                for (int64_t x = begin; x < end; ++x)
                    if (const auto sample = static_cast<V>(widen(samples[x * channels]));
                        sample != job.noData && (marks == nullptr || marks[x] != 0))
                        own.add(sample, y * task.cols + x);
            });
            const std::lock_guard lock(mutex);
            totals[c % job.groups].merge(own.settled([](uint64_t pixel) { return pixel; }));
        }
    });
    return totals;
}

void measureRanges(const RangeJob& job)
{
    AllDepths::dispatch(CV_MAT_DEPTH(job.type), [&](auto depth) {
        using T = typename decltype(depth)::Type;
        if (job.isPlain())
            return job.results.put(0, {rangeOf(job.images[0].image.view<const T>())}, 0);
        int64_t row = 0;
        for (const MaskedPlane& src : job.images)
            for (const SettledExtremes& found : extremesOf<T>(src, job))
                job.results.put(row++, found, src.image.cols);
    });
}

RangeNumbers numbersOf(const char* function, InputArray src, const RangeParams& params, InputArray mask, bool rangeOnly)
{
    HostCall call(function);
    RangeJob job = describeRangeOfOne(call, src, params, mask);
    RangeNumbers numbers;
    job.results = RangeResults::into(&numbers);
    if (rangeOnly)
        job.results = {job.results.ranges};
    measureRanges(job);
    return numbers;
}

} // namespace
} // namespace detail

void nanMinMax(InputArray src, double* minVal, double* maxVal, const RangeParams& params, InputArray mask, int64* count)
{
    detail::numbersOf("nanMinMax", src, params, mask, count == nullptr)
        .deliverTo(minVal, maxVal, nullptr, nullptr, count);
}

void nanMinMaxLoc(InputArray src, double* minVal, double* maxVal, Point* minLoc, Point* maxLoc,
                  const RangeParams& params, InputArray mask, int64* count)
{
    detail::numbersOf("nanMinMaxLoc", src, params, mask, false).deliverTo(minVal, maxVal, minLoc, maxLoc, count);
}

void findNanMinMax(InputArray src, OutputArray dst, const RangeParams& params, InputArray mask,
                   const RangeOutputs& outputs)
{
    detail::HostCall call("findNanMinMax");
    detail::measureRanges(describeRanges(call, src, dst, params, mask, outputs));
    call.finish();
}

} // namespace cv::imgstats
