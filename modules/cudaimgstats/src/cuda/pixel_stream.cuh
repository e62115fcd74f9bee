#pragma once

// A thread's pixels of an HDR image, as floats. A branch on the depth for each packet is cheaper than a kernel for each
// depth.

#include "opencv2/imgstats/detail/pixels.hpp"
#include "packet.cuh"

namespace cv::imgstats::gpu {

template <int kChannels>
constexpr int kPacketPixels = kChannels == 1 ? 8 : 4;

template <int kChannels>
using PixelRoute = Route<kPacketPixels<kChannels>>;

struct Picture {
    View<uint8_t> bytes;
    int depth;
    int pixelBytes;

    static Picture of(const Plane& plane)
    {
        return {plane.view<uint8_t>(), plane.depth(), static_cast<int>(plane.pixelBytes())};
    }
};

template <int kChannels>
struct PixelSource {
    Picture image;
    View<const uint8_t> mask;
    PixelRoute<kChannels> route;

    PixelSource(const MaskedPlane& src, const Plane& anchor)
        : image(Picture::of(src.image)), mask(src.mask.view<const uint8_t>()), route(anchor)
    {}
};

template <int kChannels>
class PixelStream {
public:
    static constexpr int kPixels = kPacketPixels<kChannels>;

    //! Asks for the first packet, which can arrive while the kernel waits for its predecessor.
    __device__ explicit PixelStream(const PixelSource<kChannels>& source) : source_(source), cursor_(source.route)
    {
        prefetch();
    }

    //! Calls `visit(samples, berth)`. A pixel that is masked or not in the image is NaN.
    template <class Visit>
    __device__ __forceinline__ void forEachPacket(Visit visit)
    {
        for (; cursor_.exists(); cursor_.advance()) {
            const Berth berth = cursor_.berth();
            float samples[kPixels * kChannels];
            load(berth, samples);
            visit(samples, berth);
        }
    }

private:
    __device__ __forceinline__ void prefetch() const
    {
        const Berth berth = cursor_.berth();
        if (cursor_.exists() && berth.isWhole())
            asm volatile("prefetch.global.L2 [%0];" ::"l"(source_.image.bytes.row(berth.y) +
                                                          berth.x * source_.image.pixelBytes));
    }

    __device__ __forceinline__ void load(const Berth& berth, float (&samples)[kPixels * kChannels]) const
    {
        const bool isMasked = source_.mask.data != nullptr;
        Packet<uint8_t, kPixels> marks{};
        if (isMasked)
            marks.load(source_.mask.row(berth.y), berth);
        const auto widenAll = [&]<class T>(Tag<T>) {
            Packet<T, kPixels, kChannels> packet;
            packet.load(source_.image.bytes.row(berth.y), berth);
#pragma unroll
            for (int i = 0; i < kPixels * kChannels; ++i)
                samples[i] = toRadiance(packet[i]);
        };
        if (!RadianceDepths::tryDispatch(source_.image.depth, widenAll))
            __builtin_unreachable();
        if (isMasked || !berth.isWhole()) {
#pragma unroll
            for (int i = 0; i < kPixels; ++i)
                if (!marks.has(berth, i) || (isMasked && marks[i] == 0))
                    samples[i * kChannels] = missing<float>();
        }
    }

    const PixelSource<kChannels>& source_;
    PixelRoute<kChannels>::Cursor cursor_;
};

} // namespace cv::imgstats::gpu
