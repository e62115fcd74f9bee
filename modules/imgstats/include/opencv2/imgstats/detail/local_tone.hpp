#pragma once

// The local operator. A guided filter finds the lighting: round each cell of a coarse grid, the straight line that
// takes a pixel's stops to those of its light. Where the stops vary little that is their mean, and across an edge the
// pixel's own, so that no light spills over it.

#include "opencv2/imgstats/detail/tone_curves.hpp"

namespace cv::imgstats::detail {

//! About as many for an image of any size, which therefore gets the same look.
struct Cells {
    int side;
    int across;
    int down;

    static Cells of(const Shape& image)
    {
        constexpr double kWanted = 4096;
        const auto side = static_cast<int>(std::ceil(std::sqrt(static_cast<double>(image.pixels()) / kWanted)));
        return {side, (image.cols - 1) / side + 1, (image.rows - 1) / side + 1};
    }

    int count() const { return across * down; }

    //! Of `valuesOf(cell)` round a cell, with weights that fall to 0 like a tent's.
    template <int kReach, class Team, class ValuesOf>
    IMGSTATS_HOST_DEVICE Sums<float, 3> sumRound(const Team& team, int cell, ValuesOf valuesOf) const
    {
        constexpr int kWidth = 2 * kReach + 1;
        Sums<float, 3> sums;
        for (int tap = team.rank(); tap < kWidth * kWidth; tap += Team::kSize) {
            const int dx = tap % kWidth - kReach;
            const int dy = tap / kWidth - kReach;
            const int x = cell % across + dx;
            const int y = cell / across + dy;
            if (x < 0 || x >= across || y < 0 || y >= down)
                continue;
            const auto weight = static_cast<float>((kReach + 1 - std::abs(dx)) * (kReach + 1 - std::abs(dy)));
            const Sums<float, 3> values = valuesOf(y * across + x);
            IMGSTATS_UNROLL
            for (int i = 0; i < 3; ++i)
                sums.values[i] += weight * values.values[i];
        }
        return team.add(sums).total;
    }
};

struct alignas(8) Line {
    float slope;
    float offset;
};

//! From the middle, and limited so that a few extreme pixels cannot swamp their cell.
IMGSTATS_HOST_DEVICE float litStops(float stops)
{
    return lesser(16.0F, greater(-12.0F, stops));
}

//! A cell's count of pixels, and the sums of their stops and of the squares.
struct MeasureCell {
    View<const uint8_t> image;
    int width;
    int depth;
    int channels;
    Weights weights;
    ExposureSource source;
    Cells cells;
    Sums<float, 3>* moments;

    template <class Team>
    IMGSTATS_HOST_DEVICE void operator()(const Team& team, int cell) const
    {
        Sums<float, 3> sums;
        RadianceDepths::tryDispatch(depth, [&]<class T>(Tag<T>) {
            sums = channels == 1 ? measure<T, 1>(team, cell) : measure<T, 3>(team, cell);
        });
        sums = team.add(sums).total;
        if (team.rank() == 0)
            moments[cell] = sums;
    }

private:
    template <class T, int kColours, class Team>
    IMGSTATS_HOST_DEVICE Sums<float, 3> measure(const Team& team, int cell) const
    {
        const int left = cell % cells.across * cells.side;
        const int top = cell / cells.across * cells.side;
        const int columns = lesser(cells.side, width - left);
        const int rows = lesser(cells.side, static_cast<int>(image.rows) - top);
        const float middle = source.read().middle + source.bias;
        const int rowStride = Team::kSize / columns;
        const int columnStride = Team::kSize % columns;
        Sums<float, 3> sums;
        for (int y = team.rank() / columns, x = team.rank() % columns; y < rows;) {
            const auto radiance =
                colourAt<kColours>(reinterpret_cast<const T*>(image.row(top + y)) + int64_t{left + x} * channels);
            const float brightness = filmBrightnessOf(withoutNegatives(radiance), weights);
            const float stops = litStops(quickLog2(brightness) - middle);
            if (isFinite(weights.luminanceOf(radiance)) && brightness >= FLT_MIN)
                sums = sums + Sums<float, 3>{{1, stops, stops * stops}};
            x += columnStride;
            y += rowStride + (x >= columns ? 1 : 0);
            x -= x >= columns ? columns : 0;
        }
        return sums;
    }
};

struct FitLine {
    static constexpr int kReach = 4;

    Cells cells;
    const Sums<float, 3>* moments;
    Line* lines;

    template <class Team>
    IMGSTATS_HOST_DEVICE void operator()(const Team& team, int cell) const
    {
        const auto [count, sum, squares] =
            cells.sumRound<kReach>(team, cell, [&](int other) { return moments[other]; }).values;
        const float slope = 1 - textureIn(squares / count - sum / count * (sum / count));

        // A corner of a window in reach hardly raises the variance, but would shift a plain mean, and so draw a halo.
        const float own = moments[cell].values[0] > 0 ? meanOf(moments[cell]) : sum / count;
        const Sums<float, 3> alike = cells.sumRound<kReach>(team, cell, [&](int other) {
            const Sums<float, 3> found = moments[other];
            const float distance = (meanOf(found) - own) / 2;
            const float weight = found.values[0] > 0 ? textureIn(distance * distance) : 0;
            return Sums<float, 3>{{weight * found.values[0], weight * found.values[1], 0}};
        });
        if (team.rank() == 0)
            lines[cell] = count > 0 ? Line{slope, (1 - slope) * meanOf(alike)} : Line{1, 0};
    }

private:
    IMGSTATS_HOST_DEVICE static float meanOf(const Sums<float, 3>& sums) { return sums.values[1] / sums.values[0]; }

    //! Falls from 1 to 0 as a variance passes one stop squared, where texture gives way to an edge.
    IMGSTATS_HOST_DEVICE static float textureIn(float variance) { return 1 / (1 + variance * variance); }
};

struct SmoothLine {
    Cells cells;
    const Line* rough;
    Line* lines;

    template <class Team>
    IMGSTATS_HOST_DEVICE void operator()(const Team& team, int cell) const
    {
        const auto valuesOf = [&](int other) { return Sums<float, 3>{{1, rough[other].slope, rough[other].offset}}; };
        // Interpolation reaches one cell further, and a pixel must get only lines that were fitted to it.
        const auto [weight, slope, offset] = cells.sumRound<FitLine::kReach - 1>(team, cell, valuesOf).values;
        if (team.rank() == 0)
            lines[cell] = {slope / weight, offset / weight};
    }
};

class LocalCurve {
public:
    struct Source {
        ExposureSource exposure;
        Cells cells;
        const Line* lines;
    };
    static constexpr ColourRule kRule = ColourRule::kFilm;

    template <class Stage>
    IMGSTATS_HOST_DEVICE LocalCurve(const Source& source, Stage /*stage*/) : LocalCurve(source, source.exposure.read())
    {}

    IMGSTATS_HOST_DEVICE float operator()(float brightness, int x, int y) const
    {
        const Taps across = tapsOf(x, cells_.across);
        const Taps down = tapsOf(y, cells_.down);
        const float stops = quickLog2(brightness) - middle_;
        const auto lightAt = [&](int row, int column) {
            const Line line = lines_[row * cells_.across + column];
            return multiplyAdd(line.slope, litStops(stops), line.offset);
        };
        const auto lightIn = [&](int row) {
            return between(lightAt(row, across.first), lightAt(row, across.second), across.fraction);
        };
        return sigmoid_(stops + bias_ - evening_ * between(lightIn(down.first), lightIn(down.second), down.fraction));
    }

private:
    static constexpr float kStopsOfLightKept = 4;

    struct Taps {
        int first;
        int second;
        float fraction;
    };

    IMGSTATS_HOST_DEVICE LocalCurve(const Source& source, const Exposure& exposure)
        : cells_(source.cells), lines_(source.lines), perSide_(quickReciprocal(static_cast<float>(cells_.side))),
          bias_(source.exposure.bias), middle_(exposure.middle + bias_),
          evening_(lesser(0.65F,
                          1 - kStopsOfLightKept *
                                  quickReciprocal(greater(kStopsOfLightKept, exposure.highlights - exposure.shadows)))),
          sigmoid_(1.3F, whiteFor((1 - evening_) * exposure.highlights + 0.5F))
    {}

    IMGSTATS_HOST_DEVICE Taps tapsOf(int pixel, int count) const
    {
        const float place = greater(0.0F, multiplyAdd(static_cast<float>(pixel) + 0.5F, perSide_, -0.5F));
        const int first = lesser(static_cast<int>(place), count - 1);
        return {first, lesser(first + 1, count - 1), place - static_cast<float>(first)};
    }

    Cells cells_;
    const Line* lines_;
    float perSide_;
    float bias_;
    float middle_;
    float evening_; //!< The part of the light's distance from the middle that is taken away.
    Sigmoid sigmoid_;
};

template <class Passes>
LocalCurve::Source findLighting(Passes& passes, const Plane& image, Weights weights, ExposureSource exposure)
{
    const Cells cells = Cells::of(image);
    auto* moments = passes.template allocate<Sums<float, 3>>(cells.count());
    auto* lines = passes.template allocate<Line>(2 * cells.count());
    Line* rough = lines + cells.count();
    passes.template inTeams<128>(cells.count(), MeasureCell{image.view<const uint8_t>(), image.cols, image.depth(),
                                                            image.channels(), weights, exposure, cells, moments});
    passes.template inTeams<32>(cells.count(), FitLine{cells, moments, rough});
    passes.template inTeams<32>(cells.count(), SmoothLine{cells, rough, lines});
    return {exposure, cells, lines};
}

} // namespace cv::imgstats::detail
