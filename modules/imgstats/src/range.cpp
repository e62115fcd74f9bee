#include "opencv2/imgstats/range.hpp"

#include <mutex>

#include "host_call.hpp"
#include "measure_range.hpp"
#include "spans.hpp"

namespace cv::imgstats {
namespace detail {
namespace {

template <class Measure>
Range<double> measureSpan(const typename Measure::Sample* samples, int64_t count)
{
    // Independent lanes, because the compiler may not reorder a floating-point minimum by itself.
    constexpr int kLanes = 32;
    using Value = typename Measure::Value;
    Value lo[kLanes];
    Value hi[kLanes];
    std::fill_n(lo, kLanes, kHighest<Value>);
    std::fill_n(hi, kLanes, kLowest<Value>);
    int64_t i = 0;
    for (; i + kLanes <= count; i += kLanes) {
        for (int lane = 0; lane < kLanes; ++lane) {
            const Value value = Measure::of(samples + (i + lane) * Measure::kSamples);
            lo[lane] = lesser(lo[lane], value);
            hi[lane] = greater(hi[lane], value);
        }
    }
    Range<Value> range{*std::min_element(lo, lo + kLanes), *std::max_element(hi, hi + kLanes)};
    for (; i < count; ++i)
        range.include(Measure::of(samples + i * Measure::kSamples));
    return range.inDoubles();
}

void findRange(const char* function, InputArray src, Quantity quantity, double* minVal, double* maxVal)
{
    HostCall call(function);
    const Plane image = call.input(src, "src");
    checkRange(call, image, quantity);
    deliver(report(measureRange(image, quantity), quantity), minVal, maxVal);
}

} // namespace

Range<double> measureRange(const Plane& src, Quantity quantity)
{
    auto range = Range<double>::none();
    if (src.empty())
        return range;
    std::mutex mutex;
    dispatchMeasure(quantity, src.type, [&](auto tag) {
        using Measure = typename decltype(tag)::Type;
        auto view = src.view<const typename Measure::Sample>();
        flattenTogether(view);
        forEachSpan(view.rows, view.cols / Measure::kSamples, kItemsPerTask,
                    [&](int64_t y, int64_t begin, int64_t end) {
                        const auto ofSpan = measureSpan<Measure>(view.row(y) + begin * Measure::kSamples, end - begin);
                        const std::lock_guard lock(mutex);
                        range = Range<double>::merge(range, ofSpan);
                    });
    });
    return range;
}

} // namespace detail

void nanMinMax(InputArray src, double* minVal, double* maxVal)
{
    detail::findRange("nanMinMax", src, detail::Quantity::kSample, minVal, maxVal);
}

void logLuminanceMinMax(InputArray src, double* minVal, double* maxVal)
{
    detail::findRange("logLuminanceMinMax", src, detail::Quantity::kLogLuminance, minVal, maxVal);
}

} // namespace cv::imgstats
