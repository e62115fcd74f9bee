#include "opencv2/imgstats/median.hpp"

#include <algorithm>
#include <vector>

#include "host_call.hpp"
#include "opencv2/imgstats/detail/median_rules.hpp"
#include "opencv2/imgstats/detail/sorting_network.hpp"
#include "spans.hpp"

namespace cv::imgstats {
namespace detail {
namespace {

// A network orders many columns with each vector instruction, which outweighs its n log^2 n comparators up to here.
constexpr int kLongestNetwork = 1024;

//! Neighbouring columns of every frame, copied together so that they can be ordered in cache.
template <class T>
class Tile {
public:
    static constexpr int kWidth = 256 / sizeof(T);

    explicit Tile(size_t frames) : samples_(frames * kWidth), height_(static_cast<int>(frames)) {}

    //! Missing samples become the highest value, so they end up behind the valid ones.
    void load(const std::vector<Plane>& frames, int64_t y, int64_t x, int width)
    {
        std::fill_n(valid_, kWidth, 0);
        for (int frame = 0; frame < height_; ++frame) {
            const T* from = frames[frame].view<const T>().row(y) + x;
            T* to = row(frame);
            for (int i = 0; i < width; ++i) {
                valid_[i] += isMissing(from[i]) ? 0 : 1;
                to[i] = lesser(kHighest<T>, from[i]);
            }
        }
    }

    void storeMedians(T* dst, int width)
    {
        if (height_ <= kLongestNetwork)
            forEachComparator(height_, [this](int low, int high) { exchange(row(low), row(high)); });
        for (int i = 0; i < width; ++i) {
            if (valid_[i] == 0)
                dst[i] = missing<T>();
            else if (height_ <= kLongestNetwork)
                dst[i] = midpoint(row((valid_[i] - 1) / 2)[i], row(valid_[i] / 2)[i]);
            else
                dst[i] = selectMedian(i);
        }
    }

private:
    T* row(int frame) { return samples_.data() + static_cast<size_t>(frame) * kWidth; }

    static void exchange(T* __restrict low, T* __restrict high)
    {
        for (int i = 0; i < kWidth; ++i) {
            const T a = low[i];
            const T b = high[i];
            low[i] = lesser(a, b);
            high[i] = greater(b, a);
        }
    }

    T selectMedian(int i)
    {
        column_.resize(height_);
        for (int frame = 0; frame < height_; ++frame)
            column_[frame] = row(frame)[i];
        const auto upper = column_.begin() + valid_[i] / 2;
        std::nth_element(column_.begin(), upper, column_.end());
        return midpoint(valid_[i] % 2 == 1 ? *upper : *std::max_element(column_.begin(), upper), *upper);
    }

    std::vector<T> samples_;
    std::vector<T> column_;
    int height_;
    int valid_[kWidth] = {};
};

template <class T>
void medianOfFrames(const std::vector<Plane>& frames, View<T> dst)
{
    constexpr int64_t kWidth = Tile<T>::kWidth;
    const int64_t columnsPerTask =
        kWidth * ceilDiv<int64_t>(kItemsPerTask, kWidth * static_cast<int64_t>(frames.size()));
    forEachSpan(dst.rows, dst.cols, columnsPerTask, [&](int64_t y, int64_t begin, int64_t end) {
        Tile<T> tile(frames.size());
        for (int64_t x = begin; x < end; x += kWidth) {
            const int width = static_cast<int>(std::min(kWidth, end - x));
            tile.load(frames, y, x, width);
            tile.storeMedians(dst.row(y) + x, width);
        }
    });
}

} // namespace
} // namespace detail

void nanMedian(InputArrayOfArrays frames, OutputArray dst)
{
    detail::HostCall call("nanMedian");
    const auto stack = call.inputs(frames, "frames");
    const auto median = call.output(dst, "dst", checkFrames(call, stack), detail::Writes::kPixelByPixel);
    detail::MedianDepths::dispatch(median.depth(), [&](auto depth) {
        detail::medianOfFrames(stack, median.view<typename decltype(depth)::Type>());
    });
    call.finish();
}

} // namespace cv::imgstats
