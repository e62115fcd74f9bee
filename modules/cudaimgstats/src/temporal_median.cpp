#include <memory>
#include <optional>
#include <utility>

#include "column_kernels.hpp"
#include "cuda/window.hpp"
#include "device_call.hpp"
#include "device_memory.hpp"
#include "opencv2/cudaimgstats/median.hpp"

namespace cv::imgstats::gpu {
namespace {

DeviceMemory allocateFilled(const Workspace& workspace, size_t bytes, int value)
{
    DeviceMemory memory = allocateLasting(bytes);
    CV_CUDEV_SAFE_CALL(cudaMemsetAsync(memory.get(), value, bytes, workspace.stream()));
    return memory;
}

//! A Ring with its memory, every byte 255 at first.
struct OwnedRing {
    OwnedRing(const Workspace& workspace, const Shape& shape, size_t length)
        : shape(shape), ring{nullptr, nullptr, alignSize(shape.rowBytes(), 16), 0}
    {
        ring.spacing = ring.step * shape.rows;
        memory = allocateFilled(workspace, length * (ring.spacing + sizeof(uint8_t*)), 255);
        ring.slots = memory.get();
        ring.table = reinterpret_cast<uint8_t**>(ring.slots + length * ring.spacing);
        for (size_t slot = 0; slot < length; ++slot)
            planes.push_back({shape, ring.slots + slot * ring.spacing, ring.step, {}});
    }

    Operand operand(int channels) const
    {
        Operand operand = rowLayout(shape, channels);
        operand.across.enclose(shape.rows, static_cast<int64_t>(ring.step));
        operand.frames = ring.table;
        return operand;
    }

    Shape shape;
    Ring ring;
    DeviceMemory memory;
    std::vector<Plane> planes;
};

class DeviceTemporalMedian final : public cv::cuda::TemporalMedian {
public:
    DeviceTemporalMedian(int length, Request request) : length_(length), request_(std::move(request))
    {
        checkWindow(Checker("createTemporalMedian"), length_, request_);
    }

    void push(InputArray frame, OutputArray dst, InputArray mask, const StackOutputs& outputs,
              cv::cuda::Stream& stream) override
    {
        DeviceCall call("TemporalMedian::push", stream);
        const Plane newest = call.input(frame, "frame");
        const Plane newestMask = call.input(mask, "mask");
        checkPush(call, newest, newestMask, shape_, request_, outputs);
        allocate(call, newest, newestMask);
        StackArrays arrays;
        createStackOutputs(call, newest, request_, dst, outputs, arrays);
        shape_ = newest;

        auto* position = reinterpret_cast<WindowPosition*>(position_.get());
        Columns columns = columnsOf(newest.pixels() * newest.channels(), length_, newest.depth(), request_.params);
        columns.filled = &position->filled;
        columns.samples = frames_->operand(newest.channels());
        advanceWindow(call, position, length_, frames_->ring, masks_ ? masks_->ring : Ring());
        storeNewest(call, newest, position, frames_->ring);
        if (masks_) {
            storeNewest(call, newestMask.empty() ? masks_->planes.back() : newestMask, position, masks_->ring);
            columns.masks = masks_->operand(newest.channels());
        }
        arrays.frames = frames_->planes;
        ColumnKernels(call).compute(request_, arrays, columns);
        call.finish();
    }

    void reset(cv::cuda::Stream& stream) override
    {
        DeviceCall call("TemporalMedian::reset", stream);
        if (position_)
            CV_CUDEV_SAFE_CALL(cudaMemsetAsync(position_.get(), 0, sizeof(WindowPosition), call.stream()));
        shape_ = {};
        call.finish();
    }

private:
    void allocate(const DeviceCall& call, const Shape& frame, const Shape& mask)
    {
        const bool fits = frames_ && frames_->shape.rows == frame.rows && frames_->shape.cols == frame.cols &&
                          frames_->shape.type == frame.type;
        if (fits && (masks_ || mask.empty()))
            return;
        call.requireWaitable("it allocates the window, so push once before capturing");
        if (!position_)
            position_ = allocateFilled(call, sizeof(WindowPosition), 0);
        if (!fits) {
            masks_.reset();
            frames_.emplace(call, frame, length_);
        }
        // The extra slot stays 255, for frames that come without a mask.
        if (!mask.empty())
            masks_.emplace(call, mask, length_ + 1);
    }

    int length_;
    Request request_;
    Shape shape_; //!< Of the frames since the last reset.
    DeviceMemory position_;
    std::optional<OwnedRing> frames_;
    std::optional<OwnedRing> masks_;
};

} // namespace
} // namespace cv::imgstats::gpu

cv::Ptr<cv::cuda::TemporalMedian> cv::cuda::createTemporalMedian(int length, double q,
                                                                 const imgstats::StackParams& params)
{
    return makePtr<imgstats::gpu::DeviceTemporalMedian>(length, imgstats::detail::quantileRequest(q, params));
}
