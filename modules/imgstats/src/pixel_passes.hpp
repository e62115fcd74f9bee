#pragma once

// The passes of detail/pixels.hpp on the CPU. Pixels are taken in short runs of floats, so that no loop depends on a
// depth.

#include <memory>
#include <mutex>

#include "opencv2/imgstats/detail/pixels.hpp"
#include "spans.hpp"

namespace cv::imgstats::detail {

class HostPasses {
public:
    template <class T>
    T* allocate(size_t count)
    {
        const std::shared_ptr<T[]> block(new T[count]);
        blocks_.push_back(block);
        return block.get();
    }

    template <class Survey>
    void survey(const Images& images, const Survey& survey) const
    {
        // Floats add up so many with little loss.
        constexpr int kBatch = 8;
        using Total = Reading<double, Survey::kSums>;
        const auto measure = survey.prepared();
        Total total;
        for (const MaskedPlane& src : images) {
            mergeTasks(src.image.rows, src.image.cols, kPixelsPerTask, total, [&](const Task& task) {
                Total own;
                forEachRun(src, task, [&](auto channels, const Run& run) {
                    for (int first = 0; first < run.length; first += kBatch) {
                        Reading<float, Survey::kSums> batch;
                        for (int i = first; i < std::min(first + kBatch, run.length); ++i)
                            measure(colourAt<channels>(run.samples + i * channels), batch);
                        own.merge(batch);
                    }
                });
                return own;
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
        for (const MaskedPlane& src : images) {
            forEachTask(src.image.rows, src.image.cols, kItemsPerTask, [&](const Task& task) {
                std::vector<uint32_t> counts(1 + bins);
                forEachRun(src, task, [&](auto channels, const Run& run) {
                    for (int i = 0; i < run.length; ++i)
                        ++counts[1 + binOf(colourAt<channels>(run.samples + i * channels))];
                });
                const std::lock_guard lock(mutex);
                std::transform(totals, totals + bins, counts.begin() + 1, totals, std::plus<>());
            });
        }
        return totals;
    }

    template <class Painter>
    void paint(const MaskedPlane& src, const Plane& dst, const Painter& painter) const
    {
        const auto brush = painter.prepared([](const float* table) { return table; });
        forEachTask(dst.rows, dst.cols, kPixelsPerTask, [&](const Task& task) {
            Run painted;
            forEachRun(src, task, [&](auto channels, const Run& run) {
                constexpr int kChannels = decltype(channels)::value;
                for (int i = 0; i < run.length; ++i)
                    paintPixel<kChannels>(brush, run.samples + i * kChannels, run.x + i, run.y,
                                          painted.samples + i * kPaintedChannels<kChannels, decltype(brush)>);
                store(run, painted.samples, dst);
            });
        });
    }

    template <int kSize, class Step>
    void inTeams(int count, const Step& step) const
    {
        parallel_for_(cv::Range(0, count), [&](const cv::Range& some) {
            for (int i = some.start; i < some.end; ++i)
                step(Solo(), i);
        });
    }

private:
    static constexpr int64_t kPixelsPerTask = kItemsPerTask / 8;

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

    struct Run {
        static constexpr int kLongest = 256;

        int x;
        int y;
        int length;
        float samples[kLongest * RadianceChannels::kLargest];
    };

    static void load(const MaskedPlane& src, Run& run);
    static void store(const Run& place, const float* samples, const Plane& dst);

    //! Calls `visit(std::integral_constant<int, channels>{}, run)`.
    template <class Visit>
    static void forEachRun(const MaskedPlane& src, const Task& task, const Visit& visit)
    {
        Run run;
        task.forEachSpan(Run::kLongest, [&](int64_t y, int64_t begin, int64_t end) {
            run.x = static_cast<int>(begin);
            run.y = static_cast<int>(y);
            run.length = static_cast<int>(end - begin);
            load(src, run);
            RadianceChannels::dispatch(src.image.channels(), [&](auto channels) { visit(channels, run); });
        });
    }

    std::vector<std::shared_ptr<void>> blocks_;
};

} // namespace cv::imgstats::detail
