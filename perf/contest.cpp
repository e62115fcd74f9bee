#include "contest.hpp"

#include <algorithm>
#include <chrono>
#include <numeric>
#include <stdexcept>
#include <vector>

namespace perf {

double wallClock(const Call& call)
{
    const auto start = std::chrono::steady_clock::now();
    call();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double medianSeconds(const Clock& clock, const Call& call, size_t mostRounds)
{
    constexpr size_t kFewestRounds = 5;
    constexpr double kEnoughSeconds = 0.05;
    clock(call);
    std::vector<double> rounds;
    while (rounds.size() < kFewestRounds ||
           (rounds.size() < mostRounds && std::accumulate(rounds.begin(), rounds.end(), 0.0) < kEnoughSeconds))
        rounds.push_back(clock(call));
    std::ranges::sort(rounds);
    return rounds[rounds.size() / 2];
}

void Contest::ours(double compulsoryBytes, const Call& call)
{
    state_.counters["bytes"] = compulsoryBytes;
    state_.SetIterationTime(medianSeconds(clock_, call));
}

void Contest::peer(const std::string& name, const Call& call)
{
    state_.counters["peer " + name] = 1e3 * medianSeconds(clock_, call);
}

void Contest::variant(const std::string& name, const Call& call)
{
    const double seconds = medianSeconds(clock_, call, 0);
    if (state_.counters.empty())
        state_.SetIterationTime(seconds);
    state_.counters["variant " + name] = 1e3 * seconds;
}

void Contest::rival(const std::string& variant, const std::string& name, const Call& call)
{
    const double once = clock_(call);
    const bool farBehind = 1e3 * once > 20 * state_.counters["variant " + variant];
    state_.counters["rival " + variant + ": " + name] = 1e3 * (farBehind ? once : medianSeconds(clock_, call, 0));
}

void Contest::verify(const cv::Mat& actual, const cv::Mat& expected, double tolerance)
{
    if (actual.size() != expected.size() || actual.type() != expected.type())
        throw std::runtime_error("the result has the wrong size or type");
    cv::Mat_<double> got;
    cv::Mat_<double> wanted;
    for (int y = 0; y < actual.rows; ++y) {
        actual.row(y).reshape(1).convertTo(got, CV_64F);
        expected.row(y).reshape(1).convertTo(wanted, CV_64F);
        const auto agree = [&](double a, double b) {
            return std::abs(a - b) <= tolerance || a == b || (std::isnan(a) && std::isnan(b));
        };
        if (!std::equal(got[0], got[0] + got.cols, wanted[0], agree))
            throw std::runtime_error("the result is wrong in row " + std::to_string(y));
    }
    state_.counters["verified"] = 1;
}

void addWorkload(const std::string& name, const Clock& clock, const std::function<void(Contest&)>& body)
{
    // One iteration, because the rounds of a contest share inputs that take far longer to make than to process.
    const auto run = [=](benchmark::State& state) {
        while (state.KeepRunning()) {
            try {
                Contest contest(state, clock);
                body(contest);
            } catch (const std::exception& error) {
                state.SkipWithError(error.what());
            }
        }
    };
    benchmark::RegisterBenchmark(name.c_str(), run)->Iterations(1)->UseManualTime()->Unit(benchmark::kMillisecond);
}

} // namespace perf
