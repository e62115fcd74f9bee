#pragma once

#include <algorithm>
#include <deque>
#include <future>
#include <thread>

namespace sample {

/** Runs `produce(i)` for several i at once, since codecs take far longer than the library. Calls `consume(i, future)`
in order, on this thread. */
template <class Produce, class Consume>
void pipeline(size_t count, const Produce& produce, const Consume& consume)
{
    // Each holds an image in memory.
    const size_t mostAtOnce = std::clamp(std::thread::hardware_concurrency(), 2U, 8U);
    std::deque<std::future<decltype(produce(count))>> started;
    for (size_t i = 0; i < count; ++i) {
        while (started.size() < mostAtOnce && i + started.size() < count)
            started.push_back(std::async(std::launch::async, produce, i + started.size()));
        consume(i, started.front());
        started.pop_front();
    }
}

} // namespace sample
