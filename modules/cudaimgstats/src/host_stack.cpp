// A strip is the same run of pixels, in row-major order, of every array. Strips take turns in a few lanes, each with
// its own stream and buffers, so that the host packs one while the bus carries another and the device reduces a third.

#include "host_stack.hpp"

#include <cstring>
#include <deque>

#include <opencv2/core/cuda_stream_accessor.hpp>
#include <opencv2/core/utility.hpp>

#include "column_kernels.hpp"
#include "pinned_buffer.hpp"

namespace cv::imgstats::gpu {
namespace {

constexpr size_t kLanes = 3;
// Each lane's share of the budget is half for its strip and half for the kernels' scratch.
constexpr size_t kBudgetPerStrip = 2 * kLanes;
// The first strip's packing overlaps with nothing, so strips are many, but large enough to cover a launch.
constexpr size_t kUsualStrips = 32;
constexpr size_t kSmallestUsualStrip = 4 << 20;
constexpr size_t kLargestUsualStrip = 32 << 20;
// A shorter transfer is dominated by its fixed cost, so even pinned memory is then packed first.
constexpr size_t kShortestDirectTransfer = 512 << 10;
constexpr size_t kBytesPerTask = 256 << 10;
constexpr size_t kAlignment = 16;

size_t aligned(size_t bytes)
{
    return ceilDiv(bytes, kAlignment) * kAlignment;
}

struct Pixels {
    int64_t first;
    int64_t count;
};

//! Calls `visit(rectangle, same shape packed)` for the at most three rectangles that a run of pixels makes.
template <class Visit>
void forEachRectangle(const Plane& plane, Pixels pixels, uint8_t* packed, const Visit& visit)
{
    while (pixels.count > 0) {
        const int64_t x = pixels.first % plane.cols;
        Plane rectangle = plane;
        rectangle.data += pixels.first / plane.cols * plane.step + x * plane.pixelBytes();
        rectangle.cols = static_cast<int>(plane.isContinuous() ? pixels.count : std::min(plane.cols - x, pixels.count));
        rectangle.rows = rectangle.cols == plane.cols ? static_cast<int>(pixels.count / plane.cols) : 1;
        visit(rectangle, rectangle.packedAt(packed));
        packed += rectangle.pixels() * plane.pixelBytes();
        pixels = {pixels.first + rectangle.pixels(), pixels.count - rectangle.pixels()};
    }
}

void copyOnHost(const Plane& from, const Plane& to)
{
    for (int y = 0; y < from.rows; ++y)
        std::memcpy(to.view<uint8_t>().row(y), from.view<uint8_t>().row(y), from.rowBytes());
}

//! Where one vector of arrays lies in a strip's buffer.
struct Section {
    const std::vector<Plane>* planes;
    size_t offset;
    size_t spacing;
    bool packed; //!< Whether it passes through the pinned buffer, in one transfer.

    size_t bytes() const { return spacing * planes->size(); }
    Plane whole(uint8_t* buffer) const
    {
        return {{static_cast<int>(bytes() / kAlignment), 1, CV_32SC4}, buffer + offset, kAlignment, {}};
    }

    template <class Visit>
    void forEachPiece(Pixels pixels, uint8_t* buffer, const Visit& visit) const
    {
        for (size_t i = 0; i < planes->size(); ++i)
            forEachRectangle((*planes)[i], pixels, buffer + offset + i * spacing, visit);
    }

    template <class Visit>
    void forEachPieceInParallel(Pixels pixels, uint8_t* buffer, const Visit& visit) const
    {
        const size_t pixelBytes = planes->front().pixelBytes();
        const auto perTask = static_cast<int64_t>(ceilDiv(kBytesPerTask, pixelBytes));
        const auto parts = static_cast<int>(ceilDiv(pixels.count, perTask));
        const auto run = [&](const cv::Range& tasks) {
            for (int task = tasks.start; task < tasks.end; ++task) {
                const int64_t skipped = task % parts * perTask;
                forEachRectangle((*planes)[task / parts],
                                 {pixels.first + skipped, std::min(perTask, pixels.count - skipped)},
                                 buffer + offset + task / parts * spacing + skipped * pixelBytes, visit);
            }
        };
        parallel_for_(cv::Range(0, parts * static_cast<int>(planes->size())), run,
                      static_cast<double>(ceilDiv(bytes(), kBytesPerTask)));
    }
};

struct Layout {
    int64_t pixelsPerStrip;
    size_t bytes = 0;
    std::vector<Section> inputs;
    std::vector<Section> outputs;

    Layout(StackArrays& arrays, size_t budget)
    {
        size_t planes = 0;
        size_t bytesPerPixel = 0;
        const auto measure = [&](const auto& lists) {
            for (const auto* list : lists) {
                planes += list->size();
                bytesPerPixel += list->empty() ? 0 : list->size() * list->front().pixelBytes();
            }
        };
        measure(arrays.inputs());
        measure(arrays.outputs());
        const auto pixels = static_cast<size_t>(arrays.frames[0].pixels());
        const size_t usual = std::clamp(pixels * bytesPerPixel / kUsualStrips, kSmallestUsualStrip, kLargestUsualStrip);
        const size_t room = std::min(usual, budget / kBudgetPerStrip);
        const size_t padding = std::min(room, planes * (kAlignment - 1));
        pixelsPerStrip = static_cast<int64_t>(std::clamp<size_t>((room - padding) / bytesPerPixel, 1, pixels));
        inputs = place(arrays.inputs());
        outputs = place(arrays.outputs());
    }

private:
    template <class Lists>
    std::vector<Section> place(const Lists& lists)
    {
        const auto isPinned = [](const Plane& plane) { return pinnedAddressOnDevice(plane.data) != nullptr; };
        std::vector<Section> sections;
        for (const auto* list : lists) {
            const size_t spacing = list->empty() ? 0 : aligned(pixelsPerStrip * list->front().pixelBytes());
            const bool direct =
                list->empty() || !list->front().onHost ||
                (spacing >= kShortestDirectTransfer && std::all_of(list->begin(), list->end(), isPinned));
            sections.push_back({list, bytes, spacing, !direct});
            bytes += sections.back().bytes();
        }
        return sections;
    }
};

class Lane {
public:
    Lane(const Layout& layout, uint8_t* onDevice) : layout_(layout), onDevice_(onDevice), pinned_(layout.bytes) {}

    Lane(const Lane&) = delete;
    Lane& operator=(const Lane&) = delete;

    // After an error, transfers must not outlive their buffers.
    ~Lane() { cudaStreamSynchronize(rawStream()); }

    void start(const Request& request, Pixels pixels)
    {
        Workspace workspace(rawStream());
        for (const Section& section : layout_.inputs) {
            if (section.packed) {
                section.forEachPieceInParallel(pixels, pinned_.onHost(), copyOnHost);
                workspace.copy(section.whole(pinned_.onHost()), section.whole(onDevice_));
            } else {
                section.forEachPiece(pixels, onDevice_,
                                     [&](const Plane& array, const Plane& strip) { workspace.copy(array, strip); });
            }
        }
        ColumnKernels(workspace).compute(request, arraysOnDevice(pixels));
        for (const Section& section : layout_.outputs) {
            if (section.packed)
                workspace.copy(section.whole(onDevice_), section.whole(pinned_.onHost()));
            else
                section.forEachPiece(pixels, onDevice_,
                                     [&](const Plane& array, const Plane& strip) { workspace.copy(strip, array); });
        }
        running_ = pixels;
    }

    void finish()
    {
        if (running_.count == 0)
            return;
        stream_.waitForCompletion();
        for (const Section& section : layout_.outputs)
            if (section.packed)
                section.forEachPieceInParallel(running_, pinned_.onHost(), [](const Plane& array, const Plane& strip) {
                    copyOnHost(strip, array);
                });
        running_ = {};
    }

private:
    cudaStream_t rawStream() const { return cv::cuda::StreamAccessor::getStream(stream_); }

    StackArrays arraysOnDevice(Pixels pixels) const
    {
        const auto fill = [&](const auto& lists, const std::vector<Section>& sections) {
            for (size_t list = 0; list < lists.size(); ++list) {
                const Section& section = sections[list];
                uint8_t* data = onDevice_ + section.offset;
                for (const Plane& plane : *section.planes) {
                    lists[list]->push_back(
                        {{1, static_cast<int>(pixels.count), plane.type}, data, section.spacing, plane.name});
                    data += section.spacing;
                }
            }
        };
        StackArrays arrays;
        fill(arrays.inputs(), layout_.inputs);
        fill(arrays.outputs(), layout_.outputs);
        return arrays;
    }

    const Layout& layout_;
    uint8_t* onDevice_;
    PinnedBuffer pinned_;
    cv::cuda::Stream stream_{cudaStreamNonBlocking};
    Pixels running_{};
};

} // namespace

void checkMemoryBudget(const Checker& check, const Request& request, const StackArrays& arrays)
{
    // At most a frame, a mask, weights and rejections for each frame; and the results with three more outputs.
    const size_t planes = 4 * arrays.frames.size() + request.resultCount() + 3;
    const size_t least = kBudgetPerStrip * planes * aligned(arrays.frames[0].channels() * sizeof(double));
    if (request.params.memoryBudget < least)
        check.reject({"params.memoryBudget"}, "be at least " + std::to_string(least) + " bytes for these frames",
                     std::to_string(request.params.memoryBudget));
}

void computeInStrips(DeviceCall& call, const Request& request, StackArrays& arrays)
{
    const Layout layout(arrays, request.params.memoryBudget);
    const int64_t pixels = arrays.frames[0].pixels();
    std::deque<Lane> lanes;
    while (lanes.size() < std::min<size_t>(kLanes, ceilDiv(pixels, layout.pixelsPerStrip)))
        lanes.emplace_back(layout, call.allocate<uint8_t>(layout.bytes));
    // What the stream has queued may be writing the frames, and the lanes' memory is only theirs from here on.
    call.wait();

    size_t turn = 0;
    for (int64_t first = 0; first < pixels; first += layout.pixelsPerStrip) {
        Lane& lane = lanes[turn++ % lanes.size()];
        lane.finish();
        lane.start(request, {first, std::min(layout.pixelsPerStrip, pixels - first)});
    }
    for (size_t left = lanes.size(); left > 0; --left)
        lanes[turn++ % lanes.size()].finish();
}

} // namespace cv::imgstats::gpu
