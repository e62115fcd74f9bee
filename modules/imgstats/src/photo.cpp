#include "opencv2/imgstats/photo.hpp"

#include "host_call.hpp"
#include "opencv2/imgstats/detail/debevec.hpp"
#include "opencv2/imgstats/detail/drop_in_classes.hpp"
#include "pixel_passes.hpp"

namespace cv::imgstats {
namespace detail {
namespace {

template <class Settings>
class HostTonemap final : public Settings {
public:
    using Settings::Settings;

    void process(InputArray src, OutputArray dst) override
    {
        HostCall call(this->name());
        HostPasses passes;
        drop_in::run(call, passes, src, dst, this->op(), this->getGamma());
    }
};

//! A BracketPixel in each lane.
template <class T, int kChannels>
class BracketRun {
public:
    template <bool kHasResponse>
    void add(const T* samples, int length, float stopsOfTime, const float* response)
    {
        const auto addPixel = [&](int i) {
            auto pixel = at(i);
            pixel.add(samples + i * kChannels, stopsOfTime, kHasResponse ? response : nullptr);
            const auto numbers = std::bit_cast<Numbers>(pixel);
            for (size_t k = 0; k < kNumbers; ++k)
                planes_[k][i] = numbers[k];
        };
        IMGSTATS_EACH_LANE
        for (int i = 0; i < length; ++i)
            addPixel(i);
    }

    void put(int length, float* radiance) const
    {
        const auto putPixel = [&](int i) { at(i).put(radiance + i * kChannels); };
        IMGSTATS_EACH_LANE
        for (int i = 0; i < length; ++i)
            putPixel(i);
    }

private:
    static constexpr size_t kNumbers = sizeof(BracketPixel<T, kChannels>) / sizeof(float);
    using Numbers = std::array<float, kNumbers>;

    BracketPixel<T, kChannels> at(int i) const
    {
        Numbers numbers;
        for (size_t k = 0; k < kNumbers; ++k)
            numbers[k] = planes_[k][i];
        return std::bit_cast<BracketPixel<T, kChannels>>(numbers);
    }

    float planes_[kNumbers][PixelRun::kLongest] = {};
};

template <class T, int kChannels>
void mergeSpan(const Bracket& bracket, int64_t y, int64_t begin, int length)
{
    BracketRun<T, kChannels> run;
    const float* response = bracket.response.view<const float>().data;
    for (size_t i = 0; i < bracket.exposures.size(); ++i) {
        const T* samples = bracket.exposures[i].view<const T>().row(y) + begin * kChannels;
        if (response != nullptr)
            run.template add<true>(samples, length, bracket.stopsOfTimes[i], response);
        else
            run.template add<false>(samples, length, bracket.stopsOfTimes[i], response);
    }
    run.put(length, bracket.dst.view<float>().row(y) + begin * kChannels);
}

class HostMergeDebevec final : public MergeDebevec {
public:
    void process(InputArrayOfArrays src, OutputArray dst, InputArray times, InputArray response) override
    {
        HostCall call("MergeDebevec");
        const Bracket bracket = describeBracket(call, src, dst, times, response);
        bracket.dispatch([&]<class T>(Tag<T>, auto channels) {
            forEachTask(bracket.dst.rows, bracket.dst.cols, kItemsPerTask / 8, [&](const Task& task) {
                task.forEachSpan(PixelRun::kLongest, [&](int64_t y, int64_t begin, int64_t end) {
                    vectorised([&] { mergeSpan<T, channels>(bracket, y, begin, static_cast<int>(end - begin)); });
                });
            });
        });
        call.finish();
    }

    void process(InputArrayOfArrays src, OutputArray dst, InputArray times) override
    {
        process(src, dst, times, noArray());
    }
};

} // namespace
} // namespace detail

namespace drop_in = detail::drop_in;

Ptr<Tonemap> createTonemap(float gamma)
{
    return makePtr<detail::HostTonemap<drop_in::LinearSettings<Tonemap>>>(gamma);
}

Ptr<TonemapDrago> createTonemapDrago(float gamma, float saturation, float bias)
{
    return makePtr<detail::HostTonemap<drop_in::DragoSettings<TonemapDrago>>>(gamma, saturation, bias);
}

Ptr<TonemapReinhard> createTonemapReinhard(float gamma, float intensity, float lightAdaptation, float colorAdaptation)
{
    return makePtr<detail::HostTonemap<drop_in::ReinhardSettings<TonemapReinhard>>>(gamma, intensity, lightAdaptation,
                                                                                    colorAdaptation);
}

Ptr<TonemapMantiuk> createTonemapMantiuk(float gamma, float scale, float saturation)
{
    return makePtr<detail::HostTonemap<drop_in::MantiukSettings<TonemapMantiuk>>>(gamma, scale, saturation);
}

Ptr<MergeDebevec> createMergeDebevec()
{
    return makePtr<detail::HostMergeDebevec>();
}

} // namespace cv::imgstats
