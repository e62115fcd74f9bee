#pragma once

#include "backends.hpp"

constexpr const char* kPhotographs[] = {"interior.hdr", "night.hdr", "sunrise.hdr"};

constexpr int kRadianceTypes[] = {CV_32FC1, CV_32FC3, CV_32FC4, CV_16FC1, CV_16FC3,
                                  CV_16FC4, CV_16UC1, CV_16UC3, CV_16UC4};

constexpr cv::imgstats::TonemapOperator kOperators[] = {cv::imgstats::TONEMAP_FILMIC, cv::imgstats::TONEMAP_REINHARD,
                                                        cv::imgstats::TONEMAP_DRAGO, cv::imgstats::TONEMAP_LOCAL,
                                                        cv::imgstats::TONEMAP_HISTOGRAM};

//! Evenly spread over 16 stops.
inline cv::Mat randomRadiance(cv::Size size, int type, cv::RNG& random)
{
    const double lowest = CV_MAT_DEPTH(type) == CV_16U ? 0 : -6;
    cv::Mat radiance;
    cv::exp(uniformMat(size, CV_32FC(CV_MAT_CN(type)), lowest, lowest + 11, random), radiance);
    return converted(radiance, CV_MAT_DEPTH(type));
}

inline cv::imgstats::TonemapParams paramsFor(cv::imgstats::TonemapOperator op, int depth = CV_8U)
{
    cv::imgstats::TonemapParams params;
    params.op = op;
    params.depth = depth;
    params.transfer = depth == CV_32F ? cv::imgstats::TRANSFER_LINEAR : cv::imgstats::TRANSFER_SRGB;
    return params;
}

template <class Backend>
cv::Mat tonemapped(const cv::Mat& src, const cv::imgstats::TonemapParams& params = {}, const cv::Mat& mask = {})
{
    typename Backend::Array dst;
    Backend::tonemap(Backend::put(src), dst, params, Backend::put(mask));
    return Backend::get(dst);
}
