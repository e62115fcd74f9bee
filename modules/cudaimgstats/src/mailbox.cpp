#include "mailbox.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>

namespace cv::imgstats::gpu {
namespace {

// After this the stream is waited for, which reports a fault and lets the thread sleep if the program asked for that.
constexpr std::chrono::microseconds kLongestWatch{200};

// A result that happens to hold this word is late, but right.
constexpr uint32_t kUnwritten = 0xFFF7A5C3;

} // namespace

Mailbox::Mailbox(size_t bytes) : words_(bytes / sizeof(uint32_t)), buffer_(bytes)
{
    std::fill_n(reinterpret_cast<uint32_t*>(buffer_.onHost()), words_, kUnwritten);
}

void Mailbox::await(const Workspace& workspace) const
{
    // Each word arrives whole and announces itself, so no order among them is assumed.
    const volatile uint32_t* slots = reinterpret_cast<const uint32_t*>(buffer_.onHost());
    const auto deadline = std::chrono::steady_clock::now() + kLongestWatch;
    for (size_t arrived = 0; arrived < words_;) {
        if (slots[arrived] != kUnwritten) {
            ++arrived;
        } else if (std::chrono::steady_clock::now() > deadline) {
            workspace.wait();
            break;
        }
    }
    std::atomic_thread_fence(std::memory_order_acquire);
}

} // namespace cv::imgstats::gpu
