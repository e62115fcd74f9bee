#include "mailbox.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <limits>
#include <mutex>
#include <vector>

namespace cv::imgstats::gpu {
namespace {

// After this the stream is waited for, which reports a fault and lets the thread sleep if the program asked for that.
constexpr std::chrono::microseconds kLongestWatch{200};

struct alignas(4096) Page {
    double values[Mailbox::kCapacity];
};

//! Pages are never freed, because unpinning memory stalls the device. There is one for each call made at once.
class Shelf {
public:
    static Shelf& instance()
    {
        static auto* const shelf = new Shelf; // outlives calls from the destructors of other statics
        return *shelf;
    }

    double* borrow()
    {
        const std::lock_guard lock(mutex_);
        if (idle_.empty()) {
            idle_.reserve(++pages_);
            return (new Page)->values;
        }
        double* page = idle_.back();
        idle_.pop_back();
        return page;
    }

    void giveBack(double* page)
    {
        const std::lock_guard lock(mutex_);
        idle_.push_back(page);
    }

private:
    std::mutex mutex_;
    std::vector<double*> idle_;
    size_t pages_ = 0;
};

//! Pins the page if it is new, or if a device reset has unpinned it.
double* mapToDevice(double* page)
{
    cudaPointerAttributes attributes{};
    CV_CUDEV_SAFE_CALL(cudaPointerGetAttributes(&attributes, page));
    if (attributes.type != cudaMemoryTypeHost) {
        CV_CUDEV_SAFE_CALL(cudaHostRegister(page, sizeof(Page), cudaHostRegisterPortable | cudaHostRegisterMapped));
        CV_CUDEV_SAFE_CALL(cudaPointerGetAttributes(&attributes, page));
    }
    return static_cast<double*>(attributes.devicePointer);
}

} // namespace

Mailbox::Mailbox(size_t count) : count_(count), onHost_(Shelf::instance().borrow())
{
    try {
        CV_Assert(count <= kCapacity);
        onDevice_ = mapToDevice(onHost_);
    } catch (...) {
        Shelf::instance().giveBack(onHost_);
        throw;
    }
    std::fill_n(onHost_, count_, std::numeric_limits<double>::quiet_NaN());
}

Mailbox::~Mailbox()
{
    Shelf::instance().giveBack(onHost_);
}

const double* Mailbox::collect(const Workspace& workspace) const
{
    // Each aligned double arrives whole and announces itself, so no order among them is assumed.
    const volatile double* slots = onHost_;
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
    return onHost_;
}

} // namespace cv::imgstats::gpu
