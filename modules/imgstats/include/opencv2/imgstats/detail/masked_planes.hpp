#pragma once

// Takes an argument that is one image or a vector of them, with masks in the same form.

#include <vector>

#include "opencv2/imgstats/detail/host_arrays.hpp"

namespace cv::imgstats::detail {

struct MaskedPlane {
    Plane image;
    Plane mask; //!< Without data if there is none.
};

inline MaskedPlane withMask(const Checker& check, const Plane& image, const Plane& mask)
{
    if (mask.empty())
        return {image, {}};
    check.require(mask.type == CV_8UC1, mask, "be CV_8UC1");
    check.requireSizeOf(image, mask);
    return {image, mask};
}

template <class Call>
MaskedPlane takeMasked(Call& call, InputArray src, InputArray mask)
{
    const Plane image = call.input(src, "src");
    return withMask(call, image, call.input(mask, "mask"));
}

//! At least one.
template <class Call>
std::vector<MaskedPlane> takeAllMasked(Call& call, InputArray src, InputArray mask)
{
    if (!isVectorOfArrays(src))
        return {takeMasked(call, src, mask)};
    const std::vector<Plane> images = call.inputs(src, "src");
    const std::vector<Plane> masks = call.inputs(mask, "mask");
    if (images.empty())
        call.reject({"src"}, "hold at least one image", "an empty vector");
    if (!masks.empty() && masks.size() != images.size())
        call.reject({"mask"}, format("be empty or hold %zu masks", images.size()), format("%zu", masks.size()));
    std::vector<MaskedPlane> all;
    all.reserve(images.size());
    for (size_t i = 0; i < images.size(); ++i)
        all.push_back(withMask(call, images[i], masks.empty() ? Plane() : masks[i]));
    return all;
}

} // namespace cv::imgstats::detail
