// Random calls of every family. A failure names its case, which IMGSTATS_FIRST_CASE and IMGSTATS_CASES=1 repeat.

#include <atomic>
#include <future>
#include <thread>

#include "support/cases.hpp"
#include "support/data.hpp"

namespace {

using Results = std::vector<std::pair<cv::Mat, double>>;

template <class Backend>
Results runCase(int number, int budget)
{
    SCOPED_TRACE("case " + std::to_string(number));
    Draw<Backend> draw(number, budget);
    EXPECT_NO_THROW(cases::kAll<Backend>[number % std::size(cases::kAll<Backend>)](draw));
    return draw.results;
}

//! Calls `visit(number, budget)` from several threads. Most cases are small, so that there can be many.
template <class Visit>
void forEachCase(const Visit& visit)
{
    std::atomic<int> next = numberIn("IMGSTATS_FIRST_CASE", 0);
    const int end = next + numberIn("IMGSTATS_CASES", 2000);
    const auto cores = static_cast<int>(std::thread::hardware_concurrency());
    std::vector<std::future<void>> workers(std::max(numberIn("IMGSTATS_THREADS", cores), 1));
    for (auto& worker : workers)
        worker = std::async(std::launch::async, [&] {
            for (int number = next++; number < end && !testing::Test::HasFailure(); number = next++)
                visit(number, number % 100 == 0 ? 3'000'000 : (number % 10 == 0 ? 200'000 : 20'000));
        });
    for (auto& worker : workers)
        worker.get();
}

TEST(DifferentialCpu, MatchesTheReference)
{
    forEachCase(runCase<Cpu>);
}

TEST(DifferentialCpu, GivesTheSameBitsOnAnyNumberOfThreads)
{
    constexpr int kBudget = 1'500'000;
    const int threads = cv::getNumThreads();
    for (int number = 0; number < 4 * static_cast<int>(std::size(cases::kAll<Cpu>)); ++number) {
        cv::setNumThreads(1);
        const Results alone = runCase<Cpu>(number, kBudget);
        cv::setNumThreads(9);
        const Results together = runCase<Cpu>(number, kBudget);
        ASSERT_EQ(alone.size(), together.size());
        for (size_t i = 0; i < alone.size(); ++i)
            EXPECT_TRUE(sameBits(together[i].first, alone[i].first)) << "case " << number << ", result " << i;
    }
    cv::setNumThreads(threads);
}

#ifdef IMGSTATS_WITH_CUDA
using DifferentialGpu = GpuTest;

TEST_F(DifferentialGpu, MatchesTheReferenceAndTheCpu)
{
    forEachCase([](int number, int budget) {
        const Results ofGpu = runCase<Gpu>(number, budget);
        const Results ofCpu = runCase<Cpu>(number, budget);
        ASSERT_EQ(ofGpu.size(), ofCpu.size()) << "case " << number;
        for (size_t i = 0; i < ofGpu.size(); ++i)
            EXPECT_TRUE(ofCpu[i].second == cases::kNotCompared ||
                        sameValues(ofGpu[i].first, ofCpu[i].first, ofCpu[i].second))
                << "case " << number << ", result " << i;
    });
}
#endif

} // namespace
