// A strip is the same run of pixels, in row-major order, of every array. Strips take turns in a few lanes, each with
// its own stream and buffers, so that the host packs one while the bus carries another and the device reduces a third.

#include "host_stack.hpp"

#include <cstring>
#include <deque>
#include <utility>

#include <opencv2/core/cuda_stream_accessor.hpp>
#include <opencv2/core/utility.hpp>

#include "column_kernels.hpp"
#include "pinned_buffer.hpp"
#include "transfers.hpp"

namespace cv::imgstats::gpu {
namespace {

constexpr size_t kLanes = 3;
// Each lane's share of the budget is half for its strip and half for the kernels' scratch.
constexpr size_t kBudgetPerStrip = 2 * kLanes;
// Enough strips to overlap, each large enough to cover the fixed cost of its transfers.
constexpr size_t kUsualStrips = 6;
constexpr int64_t kShortStripFraction = 8;
constexpr size_t kSmallestUsualStrip = 4 << 20;
constexpr size_t kLargestUsualStrip = 32 << 20;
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

//! Where a run of pixels of every array lies in a lane's buffers.
struct Strip {
    Pixels pixels{};
    size_t bytes = 0;
    std::vector<Section> inputs;
    std::vector<Section> outputs;
};

class Layout {
public:
    Layout(StackArrays& arrays, size_t budget) : arrays_(arrays), pixels_(arrays.frames[0].pixels())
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
        // The kernels' scratch is at most the two ends that clipping keeps of each column.
        const Plane& frame = arrays.frames[0];
        bytesPerPixel = std::max(bytesPerPixel, 2 * frame.channels() * std::max<size_t>(frame.sampleBytes(), 4));
        const size_t usual =
            std::clamp(pixels_ * bytesPerPixel / kUsualStrips, kSmallestUsualStrip, kLargestUsualStrip);
        const size_t room = std::min(usual, budget / kBudgetPerStrip);
        const size_t padding = std::min(room, planes * (kAlignment - 1));
        longest_ = std::clamp<int64_t>(static_cast<int64_t>((room - padding) / bytesPerPixel), 1, pixels_);
    }

    size_t mostBytes() const { return stripOf({0, longest_}).bytes; }

    /** The strip that starts at a pixel, and is empty at the end. The first and the last are short, since nothing
    overlaps with packing the one and unpacking the other. */
    Strip stripAt(int64_t first) const
    {
        const int64_t left = pixels_ - first;
        const int64_t shortest = longest_ == pixels_ ? longest_ : ceilDiv(longest_, kShortStripFraction);
        return stripOf({first, std::min(left, std::clamp(std::min(first, left / 2), shortest, longest_))});
    }

private:
    Strip stripOf(Pixels pixels) const
    {
        Strip strip{pixels, 0, {}, {}};
        const auto place = [&](const auto& lists, std::vector<Section>& sections) {
            for (const auto* list : lists) {
                const size_t spacing = list->empty() ? 0 : aligned(pixels.count * list->front().pixelBytes());
                sections.push_back({list, strip.bytes, spacing, needsPacking(*list, spacing)});
                strip.bytes += sections.back().bytes();
            }
        };
        place(arrays_.inputs(), strip.inputs);
        place(arrays_.outputs(), strip.outputs);
        return strip;
    }

    static bool needsPacking(const std::vector<Plane>& planes, size_t pieceBytes)
    {
        const auto isPinned = [](const Plane& plane) { return pinnedAddressOnDevice(plane.data) != nullptr; };
        return !planes.empty() && planes.front().onHost &&
               (pieceBytes < Transfers::kShortestEfficient || !std::ranges::all_of(planes, isPinned));
    }

    StackArrays& arrays_;
    int64_t pixels_;
    int64_t longest_;
};

class Lane {
public:
    Lane(size_t bytes, uint8_t* onDevice) : onDevice_(onDevice), pinned_(bytes) {}

    Lane(const Lane&) = delete;
    Lane& operator=(const Lane&) = delete;

    // After an error, transfers must not outlive their buffers.
    ~Lane() { cudaStreamSynchronize(rawStream()); }

    void start(const Request& request, Strip strip)
    {
        running_ = std::move(strip);
        const Pixels pixels = running_.pixels;
        Workspace workspace(rawStream());
        Transfers transfers(workspace);
        for (const Section& section : running_.inputs) {
            if (section.packed) {
                section.forEachPieceInParallel(pixels, pinned_.onHost(), copyOnHost);
                transfers.add(section.whole(pinned_.onHost()), section.whole(onDevice_));
            } else {
                section.forEachPiece(pixels, onDevice_,
                                     [&](const Plane& array, const Plane& piece) { transfers.add(array, piece); });
            }
        }
        transfers.flush();
        ColumnKernels(workspace).compute(request, arraysOnDevice());
        for (const Section& section : running_.outputs) {
            if (section.packed)
                transfers.add(section.whole(onDevice_), section.whole(pinned_.onHost()));
            else
                section.forEachPiece(pixels, onDevice_,
                                     [&](const Plane& array, const Plane& piece) { transfers.add(piece, array); });
        }
        transfers.flush();
    }

    void finish()
    {
        if (running_.pixels.count == 0)
            return;
        stream_.waitForCompletion();
        for (const Section& section : running_.outputs)
            if (section.packed)
                section.forEachPieceInParallel(
                    running_.pixels, pinned_.onHost(),
                    [](const Plane& array, const Plane& piece) { copyOnHost(piece, array); });
        running_ = {};
    }

private:
    cudaStream_t rawStream() const { return cv::cuda::StreamAccessor::getStream(stream_); }

    StackArrays arraysOnDevice() const
    {
        const auto fill = [&](const auto& lists, const std::vector<Section>& sections) {
            for (size_t list = 0; list < lists.size(); ++list) {
                const Section& section = sections[list];
                uint8_t* data = onDevice_ + section.offset;
                for (const Plane& plane : *section.planes) {
                    lists[list]->push_back(
                        {{1, static_cast<int>(running_.pixels.count), plane.type}, data, section.spacing, plane.name});
                    data += section.spacing;
                }
            }
        };
        StackArrays arrays;
        fill(arrays.inputs(), running_.inputs);
        fill(arrays.outputs(), running_.outputs);
        return arrays;
    }

    uint8_t* onDevice_;
    PinnedBuffer pinned_;
    cv::cuda::Stream stream_{cudaStreamNonBlocking};
    Strip running_;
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
    const size_t bytes = layout.mostBytes();
    std::deque<Lane> lanes;
    size_t turn = 0;
    for (Strip strip = layout.stripAt(0); strip.pixels.count > 0; ++turn) {
        if (lanes.size() < kLanes) {
            lanes.emplace_back(bytes, call.allocate<uint8_t>(bytes));
            // What the stream has queued may be writing the frames, and the lane's memory is only its own from here on.
            call.wait();
        }
        const int64_t next = strip.pixels.first + strip.pixels.count;
        lanes[turn % kLanes].finish();
        lanes[turn % kLanes].start(request, std::move(strip));
        strip = layout.stripAt(next);
    }
    for (size_t left = lanes.size(); left > 0; --left)
        lanes[turn++ % lanes.size()].finish();
}

} // namespace cv::imgstats::gpu
