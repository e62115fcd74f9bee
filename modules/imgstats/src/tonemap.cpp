#include "opencv2/imgstats/tonemap.hpp"

#include <array>
#include <functional>
#include <mutex>
#include <numeric>

#include "host_call.hpp"
#include "measure_range.hpp"
#include "opencv2/imgstats/detail/tonemap_rules.hpp"
#include "spans.hpp"

namespace cv::imgstats {
namespace detail {
namespace {

using Histogram = std::array<uint64_t, LuminanceBins::kCount>;
using Levels = std::array<float, LuminanceBins::kCount>;

template <int kChannels, class T>
Histogram countBins(View<const T> src, const LuminanceBins& bins)
{
    flattenTogether(src);
    Histogram total{};
    std::mutex mutex;
    forEachSpan(src.rows, src.cols / kChannels, kItemsPerTask, [&](int64_t y, int64_t begin, int64_t end) {
        Histogram ofSpan{};
        for (int64_t x = begin; x < end; ++x) {
            const float value = luminance<kChannels>(src.row(y) + x * kChannels);
            if (std::isfinite(value))
                ++ofSpan[bins.of(value)];
        }
        const std::lock_guard lock(mutex);
        std::transform(total.begin(), total.end(), ofSpan.begin(), total.begin(), std::plus<>());
    });
    return total;
}

Levels equalise(const Histogram& counts)
{
    Histogram below;
    std::exclusive_scan(counts.begin(), counts.end(), below.begin(), uint64_t{0});
    Levels levels;
    for (size_t bin = 0; bin < levels.size(); ++bin)
        levels[bin] = equalisedLevel(below[bin], below.back(), counts.back());
    return levels;
}

template <int kChannels, class T, class Display, class Curve>
void applyCurve(View<const T> src, View<Display> dst, const Curve& curve, TransferFunction transfer)
{
    forEachSpan(src.rows, src.cols / kChannels, kItemsPerTask / 8, [&](int64_t y, int64_t begin, int64_t end) {
        for (int64_t x = begin; x < end; ++x)
            tonemapPixel<kChannels>(src.row(y) + x * kChannels, dst.row(y) + x * kChannels, curve, transfer);
    });
}

void tonemapByHistogram(const Plane& src, const Plane& dst, TransferFunction transfer)
{
    const LuminanceBins bins(measureRange(src, Quantity::kLogLuminance));
    dispatchRadiance(src.type, [&](auto depth, auto channels) {
        constexpr int kChannels = decltype(channels)::value;
        const auto radiance = src.view<const typename decltype(depth)::Type>();
        const Levels levels = equalise(countBins<kChannels>(radiance, bins));
        DisplayDepths::dispatch(dst.depth(), [&](auto display) {
            applyCurve<kChannels>(radiance, dst.view<typename decltype(display)::Type>(),
                                  HistogramCurve{bins, levels.data()}, transfer);
        });
    });
}

} // namespace
} // namespace detail

void tonemap(InputArray src, OutputArray dst, const TonemapParams& params)
{
    detail::HostCall call("tonemap");
    const auto radiance = call.input(src, "src");
    const auto display = call.output(dst, "dst", checkTonemap(call, radiance, params), detail::Writes::kPixelByPixel);
    detail::tonemapByHistogram(radiance, display, params.transfer);
    call.finish();
}

} // namespace cv::imgstats
