#pragma once

// A workload is one benchmark, in which imgstats and its peers take turns on the same data.

#include <functional>
#include <string>

#include <benchmark/benchmark.h>
#include <opencv2/core.hpp>

namespace perf {

const cv::Size k1080p(1920, 1080);
const cv::Size k4K(3840, 2160);
const cv::Size k8K(7680, 4320);

using Call = std::function<void()>;

//! The seconds that one round of a call takes.
using Clock = std::function<double(const Call&)>;

double wallClock(const Call& call);

double medianSeconds(const Clock& clock, const Call& call, size_t mostRounds = 101);

class Contest {
public:
    Contest(benchmark::State& state, Clock clock) : state_(state), clock_(std::move(clock)) {}

    //! `compulsoryBytes` counts each input and each output once.
    void ours(double compulsoryBytes, const Call& call);
    void peer(const std::string& name, const Call& call);

    //! Our own time on a neighbouring input, for a sweep, which has too many to give each many rounds.
    void variant(const std::string& name, const Call& call);

    //! A peer's time on a variant. One that is very slow gets a single round.
    void rival(const std::string& variant, const std::string& name, const Call& call);

    //! Fails the workload unless the arrays agree, NaN with NaN.
    void verify(const cv::Mat& actual, const cv::Mat& expected, double tolerance = 0);

private:
    benchmark::State& state_;
    Clock clock_;
};

//! `name` is "group/description"; the peers in python_peers.py are matched by it.
void addWorkload(const std::string& name, const Clock& clock, const std::function<void(Contest&)>& body);

template <class Array>
double bytesOf(const Array& array)
{
    return static_cast<double>(array.rows) * array.cols * static_cast<double>(array.elemSize());
}

void addGpuWorkloads();

} // namespace perf
