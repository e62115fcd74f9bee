#pragma once

// Argument checks. Each error names the function, the argument, what is accepted and what came.

#include <algorithm>
#include <string>

#include <opencv2/core.hpp>

#include "opencv2/imgstats/detail/dispatch.hpp"
#include "opencv2/imgstats/detail/view.hpp"

namespace cv::imgstats::detail {

inline std::string describe(Size size)
{
    return std::to_string(size.width) + "x" + std::to_string(size.height);
}

inline std::string describe(const Shape& shape)
{
    return describe(Size(shape.cols, shape.rows)) + " " + typeToString(shape.type);
}

inline std::string describe(ArgumentName name)
{
    return name.index < 0 ? name.text : format("%s[%d]", name.text, name.index);
}

//! "a, b or c"
template <class Items, class Spell>
std::string alternatives(const Items& items, const Spell& spell)
{
    std::string text;
    for (size_t i = 0; i < items.size(); ++i) {
        if (i > 0)
            text += i + 1 < items.size() ? ", " : " or ";
        text += spell(items[i]);
    }
    return text;
}

class Checker {
public:
    explicit Checker(const char* function) : function_(function) {}

    [[noreturn]] void fail(const std::string& message, Error::Code code = Error::StsBadArg) const
    {
        error(code, message, function_, __FILE__, __LINE__);
    }

    [[noreturn]] void reject(ArgumentName name, const std::string& accepted, const std::string& came) const
    {
        fail(describe(name) + " must " + accepted + ", but is " + came);
    }

    [[noreturn]] void reject(const Plane& plane, const std::string& accepted) const
    {
        reject(plane.name, accepted, describe(plane));
    }

    void require(bool holds, const Plane& plane, const char* accepted) const
    {
        if (!holds)
            reject(plane, accepted);
    }

    void require(bool holds, const char* name, const char* accepted, double came) const
    {
        if (!holds)
            reject({name}, accepted, format("%.10g", came));
    }

    void requireNotEmpty(const Plane& plane) const { require(!plane.empty(), plane, "not be empty"); }

    template <class Accepted>
    void requireDepth(const Plane& plane) const
    {
        if (!contains(Accepted::kCodes, plane.depth()))
            reject(plane, "have depth " + alternatives(Accepted::kCodes, depthToString));
    }

    template <class Accepted>
    void requireDepth(const char* name, int depth) const
    {
        if (!contains(Accepted::kCodes, depth))
            reject({name}, "be " + alternatives(Accepted::kCodes, depthToString), std::to_string(depth));
    }

    template <class Accepted>
    void requireChannels(const Plane& plane) const
    {
        const auto spell = [](int count) { return std::to_string(count); };
        if (!contains(Accepted::kValues, plane.channels()))
            reject(plane, "have a channel count of " + alternatives(Accepted::kValues, spell));
    }

    void requireOneChannel(const Plane& plane) const { require(plane.channels() == 1, plane, "have one channel"); }

    void requireSizeOf(const Plane& model, const Plane& plane) const
    {
        if (plane.rows != model.rows || plane.cols != model.cols)
            reject(plane, "have the size of " + describe(model.name) + ", " + describe(Size(model.cols, model.rows)));
    }

    void requireShapeOf(const Plane& model, const Plane& plane) const
    {
        if (plane.rows != model.rows || plane.cols != model.cols || plane.type != model.type)
            reject(plane, "have the size and type of " + describe(model.name) + ", " + describe(model));
    }

    //! Only a matrix wrapped round a foreign pointer can fail this.
    void requireAlignedSamples(const Plane& plane) const
    {
        if (!plane.isAligned(plane.sampleBytes()))
            reject(plane.name, "have an address and a step that are multiples of its sample size", "misaligned");
    }

private:
    template <class Items>
    static bool contains(const Items& items, int item)
    {
        return std::find(items.begin(), items.end(), item) != items.end();
    }

    const char* function_;
};

} // namespace cv::imgstats::detail
