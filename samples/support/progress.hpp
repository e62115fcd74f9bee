#pragma once

#include <chrono>
#include <print>
#include <string>

namespace sample {

//! Prints a line every two seconds, so a short job prints none.
class Progress {
public:
    void report(const std::string& text)
    {
        if (Clock::now() - last_ < std::chrono::seconds(2))
            return;
        last_ = Clock::now();
        std::println(stderr, "{}", text);
    }

private:
    using Clock = std::chrono::steady_clock;

    Clock::time_point last_ = Clock::now();
};

} // namespace sample
