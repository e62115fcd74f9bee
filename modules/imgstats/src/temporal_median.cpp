#include <algorithm>
#include <utility>
#include <vector>

#include "column_loops.hpp"
#include "host_call.hpp"
#include "opencv2/imgstats/detail/stack_job.hpp"
#include "opencv2/imgstats/median.hpp"

namespace cv::imgstats {
namespace detail {
namespace {

//! Copies of the latest images, oldest first. The memory for all of them is taken at once.
class Window {
public:
    void allocate(const Shape& shape, int length)
    {
        if (!slots_.empty() && slots_[0].size() == Size(shape.cols, shape.rows) && slots_[0].type() == shape.type)
            return;
        std::vector<Mat> slots(length);
        for (Mat& slot : slots)
            slot.create(shape.rows, shape.cols, shape.type);
        slots_ = std::move(slots);
    }

    bool exists() const { return !slots_.empty(); }

    void fill(int value)
    {
        for (Mat& slot : slots_)
            slot.setTo(value);
    }

    //! The slot of the oldest image, which is now the newest.
    Mat& advance()
    {
        std::rotate(slots_.begin(), slots_.begin() + 1, slots_.end());
        return slots_.back();
    }

    std::vector<Plane> latest(int count) const
    {
        std::vector<Plane> planes;
        planes.reserve(count);
        for (auto slot = slots_.end() - count; slot != slots_.end(); ++slot)
            planes.push_back(Plane::of(*slot, {}));
        return planes;
    }

private:
    std::vector<Mat> slots_;
};

class HostTemporalMedian final : public TemporalMedian {
public:
    HostTemporalMedian(int length, Request request) : length_(length), request_(std::move(request))
    {
        checkWindow(Checker("createTemporalMedian"), length_, request_);
    }

    void push(InputArray frame, OutputArray dst, InputArray mask, const StackOutputs& outputs) override
    {
        HostCall call("TemporalMedian::push");
        const Plane newest = call.input(frame, "frame");
        const Plane newestMask = call.input(mask, "mask");
        checkPush(call, newest, newestMask, shape_, request_, outputs);
        if (shape_.empty())
            masks_ = {};
        frames_.allocate(newest, length_);
        if (!newestMask.empty() && !masks_.exists()) {
            masks_.allocate(newestMask, length_);
            masks_.fill(255);
        }
        StackArrays arrays;
        createStackOutputs(call, newest, request_, dst, outputs, arrays);

        shape_ = newest;
        filled_ = std::min(filled_ + 1, length_);
        headerOf(newest).copyTo(frames_.advance());
        arrays.frames = frames_.latest(filled_);
        if (masks_.exists()) {
            if (newestMask.empty())
                masks_.advance().setTo(255);
            else
                headerOf(newestMask).copyTo(masks_.advance());
            arrays.masks = masks_.latest(filled_);
        }
        ColumnLoops loops;
        computeStack(loops, request_, arrays);
        call.finish();
    }

    void reset() override
    {
        shape_ = {};
        filled_ = 0;
    }

private:
    static Mat headerOf(const Plane& plane) { return {plane.rows, plane.cols, plane.type, plane.data, plane.step}; }

    int length_;
    Request request_;
    Shape shape_;
    int filled_ = 0;
    Window frames_;
    Window masks_;
};

} // namespace
} // namespace detail

Ptr<TemporalMedian> createTemporalMedian(int length, double q, const StackParams& params)
{
    return makePtr<detail::HostTemporalMedian>(length, detail::quantileRequest(q, params));
}

} // namespace cv::imgstats
