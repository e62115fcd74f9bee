#pragma once

// The order of the sorts, for keys of any depth in either direction, chosen at run time so that one kernel serves them
// all.

#include <cstdint>

#include "opencv2/imgstats/detail/checker.hpp"
#include "opencv2/imgstats/detail/ordered_key.hpp"

namespace cv::imgstats::detail {

//! By their width, the commonest first. Each stands for every depth of that width.
template <class Key>
using BitsHeldBy = std::conditional_t<sizeof(Key) == 8, Widths<uint64_t>, Widths<uint32_t, uint8_t, uint16_t>>;

//! Turns the bits of a sample into an unsigned key. The zeros share one key, and every NaN has the last.
template <class Key>
struct KeyCodec {
    int bytes = sizeof(Key);
    Key top = ~Key{0};
    Key sign = 0;
    Key infinity = 0; //!< 0 for an integer.
    Key flip = 0;

    IMGSTATS_HOST_DEVICE bool isFloating() const { return infinity != 0; }
    bool changesNothing() const { return sign == 0 && flip == 0; }

    //! The bits of a missing result.
    IMGSTATS_HOST_DEVICE Key filler() const { return infinity | infinity >> 1; }

    //! Calls `visit(*this)` in one of two branches, in each of which the compiler knows whether the keys are floating.
    IMGSTATS_CALLS_EITHER_SIDE
    template <class Visit>
    IMGSTATS_HOST_DEVICE void specialise(const Visit& visit) const
    {
        if (isFloating())
            visit(*this);
        else
            visit(KeyCodec{bytes, top, sign, 0, flip});
    }

    // These avoid nested conditions, which would become branches.
    IMGSTATS_HOST_DEVICE Key encode(Key bits) const
    {
        if (!isFloating())
            return bits ^ sign ^ flip;
        const Key negated = sign + sign - bits;
        const Key key = (bits > sign ? negated : bits | sign) ^ flip;
        return (bits & ~sign) > infinity ? top : key;
    }

    IMGSTATS_HOST_DEVICE Key decode(Key key) const
    {
        const Key rising = key ^ flip;
        if (!isFloating())
            return rising ^ sign;
        const Key negated = sign + sign - rising;
        const Key bits = rising < sign ? negated : rising ^ sign;
        return key == top ? filler() : bits;
    }

    //! Whether decode would not give these bits back: -0, and all NaN but one.
    IMGSTATS_HOST_DEVICE bool loses(Key bits) const
    {
        return isFloating() & ((bits == sign) | (((bits & ~sign) > infinity) & (bits != filler())));
    }

    //! Whether this floating key is that of the zeros or the NaNs.
    IMGSTATS_HOST_DEVICE bool isShared(Key key) const { return (key == top) | (key == (sign ^ flip)); }

    template <int kCount, class Byte>
    IMGSTATS_HOST_DEVICE void loadAll(Byte* const (&addresses)[kCount], Key (&bits)[kCount]) const
    {
        BitsHeldBy<Key>::tryDispatch(bytes, [&]<class Bits>(Tag<Bits>) {
            IMGSTATS_UNROLL
            for (int i = 0; i < kCount; ++i)
                bits[i] = *reinterpret_cast<const Bits*>(addresses[i]);
        });
    }

    IMGSTATS_HOST_DEVICE Key load(const uint8_t* address) const
    {
        const uint8_t* addresses[] = {address};
        Key bits[1] = {};
        loadAll(addresses, bits);
        return bits[0];
    }

    IMGSTATS_HOST_DEVICE void store(uint8_t* address, Key bits) const
    {
        BitsHeldBy<Key>::tryDispatch(
            bytes, [&]<class Bits>(Tag<Bits>) { *reinterpret_cast<Bits*>(address) = static_cast<Bits>(bits); });
    }
};

//! A KeyCodec before its width is a type.
struct KeyOrder {
    enum class Kind : uint8_t { kUnsigned, kSigned, kFloating };

    int bytes;
    Kind kind = Kind::kUnsigned;
    int fractionBits = 0;
    bool descending = false;

    static KeyOrder of(int depth, bool descending = false, bool isUnsigned = false)
    {
        const int bytes = CV_ELEM_SIZE1(depth);
#ifdef CV_16BF
        if (depth == CV_16BF)
            return {bytes, Kind::kFloating, 7, descending};
        isUnsigned = isUnsigned || depth == CV_32U || depth == CV_64U || depth == CV_Bool;
#endif
        if (depth == CV_16F || depth == CV_32F || depth == CV_64F)
            return {bytes, Kind::kFloating, depth == CV_16F ? 10 : (depth == CV_32F ? 23 : 52), descending};
        return {bytes, isUnsigned || depth == CV_8U || depth == CV_16U ? Kind::kUnsigned : Kind::kSigned, 0,
                descending};
    }

    template <class Key>
    KeyCodec<Key> codec() const
    {
        const Key top = ~Key{0} >> 8 * (sizeof(Key) - bytes);
        const Key infinity = kind == Kind::kFloating ? top / 2 >> fractionBits << fractionBits : 0;
        return {bytes, top, kind == Kind::kUnsigned ? 0 : top / 2 + 1, infinity, descending ? top : 0};
    }

    //! Calls `visit(codec)`.
    template <class Visit>
    void dispatch(const Visit& visit) const
    {
        if (bytes == 8)
            visit(codec<uint64_t>());
        else
            visit(codec<uint32_t>());
    }

    //! Of a key that is not NaN.
    long double valueOf(uint64_t key) const
    {
        const auto bitsCodec = codec<uint64_t>();
        const uint64_t bits = bitsCodec.decode(key);
        if (kind != Kind::kFloating)
            return bits < bitsCodec.sign || kind == Kind::kUnsigned
                       ? bits
                       : -static_cast<long double>(bitsCodec.top - bits + 1);
        const uint64_t magnitude = bits & ~bitsCodec.sign;
        const auto exponent = static_cast<int>(magnitude >> fractionBits);
        const auto bias = static_cast<int>(bitsCodec.infinity >> fractionBits) / 2;
        const uint64_t significand = magnitude - (static_cast<uint64_t>(std::max(exponent - 1, 0)) << fractionBits);
        const double size = magnitude == bitsCodec.infinity ? kHighest<double>
                                                            : std::ldexp(static_cast<double>(significand),
                                                                         std::max(exponent, 1) - bias - fractionBits);
        return bits == magnitude ? size : -size;
    }
};

inline KeyOrder checkKeys(const Checker& check, const Plane& keys, bool descending, bool isUnsigned)
{
    check.requireOneChannel(keys);
    check.require(!isUnsigned || keys.depth() == CV_32S || keys.empty(), keys, "be CV_32S to be taken as unsigned");
    return KeyOrder::of(keys.depth(), descending, isUnsigned);
}

} // namespace cv::imgstats::detail
