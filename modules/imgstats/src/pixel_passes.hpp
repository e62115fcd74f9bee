#pragma once

// The passes of detail/pixels.hpp on the CPU. Pixels are taken in short runs, with a plane of floats for each channel,
// so that no loop depends on a depth and each lane of a vector has a pixel of its own.

#include <memory>
#include <mutex>

#include "buffer.hpp"
#include "opencv2/imgstats/detail/local_tone.hpp"
#include "spans.hpp"
#include "vectors.hpp"

namespace cv::imgstats::detail {

struct PixelRun {
    static constexpr int kLongest = 256;
    //! Loops take whole vectors, so that no pixel is rounded differently by a scalar remainder.
    static constexpr int kLanes = 64;

    int x;
    int y;
    int length;
    alignas(kWidestVectorBytes) float planes[RadianceChannels::kLargest][kLongest];
    mutable uint8_t widened[kLongest];

    /** GCC gives a loop as many lanes as its narrowest type has in a vector. So a byte for each pixel makes it work on
    four vectors of floats at once, which hides the latency of the curves. */
    void widenLoop(int i) const { widened[i] = static_cast<uint8_t>(i); }

    int paddedLength() const { return ceilDiv(length, kLanes) * kLanes; }

    //! A pixel that is masked, or padding, is NaN.
    void load(const MaskedPlane& src);
    //! With the alpha that was loaded, if `dst` has one.
    void store(const Plane& dst) const;

    template <int kColours>
    Colour<kColours> at(int i) const
    {
        Colour<kColours> colour;
        for (int c = 0; c < kColours; ++c)
            colour.values[c] = planes[c][i];
        return colour;
    }
};

//! Makes each plane one row if all can be, so that a narrow image fills its runs.
void joinRows(std::initializer_list<Plane*> planes);

//! A Reading in each lane.
template <int kSums>
class LaneReadings {
public:
    LaneReadings()
    {
        std::fill_n(lo_, kLanes, kHighest<float>);
        std::fill_n(hi_, kLanes, kLowest<float>);
    }

    template <int kColours, class Measure>
    void take(const PixelRun& run, const Measure measure)
    {
        // Floats add up the few pixels of a lane in one run with little loss.
        float sums[kSums + 1][kLanes] = {};
        for (int first = 0; first < run.length; first += kLanes) {
            IMGSTATS_EACH_LANE
            for (int lane = 0; lane < kLanes; ++lane)
                takePixel<kColours>(run, first, lane, measure, sums);
        }
        for (int i = 0; i < kSums; ++i)
            for (int lane = 0; lane < kLanes; ++lane)
                sums_[i][lane] += sums[i][lane];
    }

    Reading<double, kSums> total() const
    {
        Reading<double, kSums> total;
        for (int lane = 0; lane < kLanes; ++lane) {
            total.range.merge({lo_[lane], hi_[lane]});
            for (int i = 0; i < kSums; ++i)
                total.sums.values[i] += sums_[i][lane];
        }
        return total;
    }

private:
    static constexpr int kLanes = PixelRun::kLanes;

    template <int kColours, class Measure>
    void takePixel(const PixelRun& run, int first, int lane, const Measure& measure, float (*sums)[kLanes])
    {
        Reading<float, kSums> reading{{lo_[lane], hi_[lane]}, {}};
        measure(run.at<kColours>(first + lane), reading);
        run.widenLoop(lane);
        lo_[lane] = reading.range.lo;
        hi_[lane] = reading.range.hi;
        for (int i = 0; i < kSums; ++i)
            sums[i][lane] += reading.sums.values[i];
    }

    float lo_[kLanes];
    float hi_[kLanes];
    double sums_[kSums + 1][kLanes] = {};
};

class HostPasses {
public:
    template <class T>
    T* allocate(size_t count)
    {
        return static_cast<T*>(blocks_.emplace_back(makeBuffer<T>(count)).get());
    }

    template <class Survey>
    void survey(const Images& images, const Survey& survey) const
    {
        const auto measure = survey.prepared();
        Reading<double, Survey::kSums> total;
        for (MaskedPlane src : images) {
            joinRows({&src.image, &src.mask});
            mergeTasks(src.image.rows, src.image.cols, kPixelsPerTask, total, [&](const Task& task) {
                LaneReadings<Survey::kSums> readings;
                forEachRun(src, task, [&](auto colours, const PixelRun& run) {
                    vectorised([&] { readings.template take<colours>(run, measure); });
                });
                return readings.total();
            });
        }
        survey.conclude(total);
    }

    template <class Binner>
    const Count* tally(const Images& images, const Binner& binner, int bins)
    {
        const auto binOf = binner.prepared();
        auto* totals = allocate<Count>(bins);
        std::fill_n(totals, bins, 0);
        std::mutex mutex;
        for (MaskedPlane src : images) {
            joinRows({&src.image, &src.mask});
            forEachTask(src.image.rows, src.image.cols, kItemsPerTask, [&](const Task& task) {
                std::vector<uint32_t> counts(1 + bins);
                forEachRun(src, task, [&](auto colours, const PixelRun& run) {
                    int found[PixelRun::kLongest];
                    vectorised([&] { findBins<colours>(run, binOf, found); });
                    for (int i = 0, length = run.length; i < length; ++i)
                        ++counts[1 + found[i]];
                });
                const std::lock_guard lock(mutex);
                std::transform(totals, totals + bins, counts.begin() + 1, totals, std::plus<>());
            });
        }
        return totals;
    }

    template <class Painter>
    void paint(MaskedPlane src, Plane dst, const Painter& painter) const
    {
        if constexpr (!std::is_same_v<Painter, TonePainter<LocalCurve>>)
            joinRows({&src.image, &src.mask, &dst});
        const auto brush = painter.prepared([](const float* table) { return table; });
        forEachTask(dst.rows, dst.cols, kPixelsPerTask, [&](const Task& task) {
            forEachRun(src, task, [&](auto colours, PixelRun& run) {
                vectorised([&] { paintRun<colours>(run, brush); });
                run.store(dst);
            });
        });
    }

    template <int kSize, class Step>
    void inTeams(int count, const Step& step) const
    {
        forEachTask(1, count, kTeamsPerTask, [&](const Task& task) {
            vectorised([&] {
                for (auto i = static_cast<int>(task.first); i < task.last; ++i)
                    step(Solo(), i);
            });
        });
    }

private:
    static constexpr int64_t kPixelsPerTask = kItemsPerTask / 8;
    static constexpr int64_t kTeamsPerTask = 32;

    struct Solo {
        static constexpr int kSize = 1;

        int rank() const { return 0; }

        template <int kCount, class ValueAt>
        void takeShare(float (&own)[kCount], ValueAt valueAt) const
        {
            for (int i = 0; i < kCount; ++i)
                own[i] = valueAt(i);
        }

        template <class T>
        Added<T> add(const T& own) const
        {
            return {{}, own};
        }
    };

    //! Calls `visit(std::integral_constant<int, colours>{}, run)`.
    template <class Visit>
    static void forEachRun(const MaskedPlane& src, const Task& task, const Visit& visit)
    {
        PixelRun run;
        task.forEachSpan(PixelRun::kLongest, [&](int64_t y, int64_t begin, int64_t end) {
            run.x = static_cast<int>(begin);
            run.y = static_cast<int>(y);
            run.length = static_cast<int>(end - begin);
            run.load(src);
            Choices<1, 3>::dispatch(std::min(src.image.channels(), 3), [&](auto colours) { visit(colours, run); });
        });
    }

    template <int kColours, class BinOf>
    static void findBins(const PixelRun& run, const BinOf binOf, int* bins)
    {
        const int length = run.paddedLength();
        const auto find = [&](int i) { return binOf(run.at<kColours>(i)); };
        IMGSTATS_EACH_LANE
        for (int i = 0; i < length; ++i)
            bins[i] = find(i);
    }

    template <int kColours, class Brush>
    static void paintRun(PixelRun& run, const Brush brush)
    {
        const int length = run.paddedLength();
        const auto paint = [&, x = run.x, y = run.y, last = run.length - 1](int i) {
            const auto painted = brush(run.at<kColours>(i), x + lesser(i, last), y);
            for (int c = 0; c < painted.kSize; ++c)
                run.planes[c][i] = painted.values[c];
        };
        IMGSTATS_EACH_LANE
        for (int i = 0; i < length; ++i) {
            paint(i);
            run.widenLoop(i);
        }
    }

    std::vector<std::shared_ptr<void>> blocks_;
};

} // namespace cv::imgstats::detail
