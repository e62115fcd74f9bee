#pragma once

// What the examples in the docs use without declaring it.

#include <vector>

#include <opencv2/cudaimgstats.hpp>

struct Names {
    cv::cuda::GpuMat src, dst, image, bgr, hdr, picture, photo, frame, left, right, leftPicture, rightPicture, metering,
        mask, faceMask, clean, median, mean, variance, filled, stacked, perRow, perChannel, labels, nextLabels, cells,
        table, colours, painted, features, brightest, values, coords, planes, cloud, map, scores, sortedScores, boxes,
        classIds, order, keypoints, descriptors, responses, indices, chosen, best, count, ends;
    std::vector<cv::cuda::GpuMat> frames, quartiles, depthMaps, masks, exposures, bracket, images, boxesAndIds,
        sortedBoxesAndIds;
    cv::cuda::GpuMatND tensor, result;
    cv::cuda::Stream stream;
    std::vector<float> times;
    double lo, hi;
    int numSegments, numCells;

    static bool readInto(cv::cuda::GpuMat& next) { return !next.empty(); }
};
