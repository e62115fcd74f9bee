#include "mailbox.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <limits>

namespace cv::imgstats::gpu {
namespace {

// After this the stream is waited for, which reports a fault and lets the thread sleep if the program asked for that.
constexpr std::chrono::microseconds kLongestWatch{200};

} // namespace

Mailbox::Mailbox(size_t count) : count_(count), buffer_(count * sizeof(double))
{
    std::fill_n(reinterpret_cast<double*>(buffer_.onHost()), count_, std::numeric_limits<double>::quiet_NaN());
}

const double* Mailbox::collect(const Workspace& workspace) const
{
    // Each aligned double arrives whole and announces itself, so no order among them is assumed.
    const auto* values = reinterpret_cast<const double*>(buffer_.onHost());
    const volatile double* slots = values;
    const auto deadline = std::chrono::steady_clock::now() + kLongestWatch;
    for (size_t arrived = 0; arrived < count_;) {
        if (!std::isnan(slots[arrived])) {
            ++arrived;
        } else if (std::chrono::steady_clock::now() > deadline) {
            workspace.wait();
            break;
        }
    }
    std::atomic_thread_fence(std::memory_order_acquire);
    return values;
}

} // namespace cv::imgstats::gpu
