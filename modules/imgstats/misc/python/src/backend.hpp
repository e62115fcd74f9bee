#pragma once

// These sources are compiled twice: as cv2.imgstats, and with IMGSTATS_PYTHON_GPU as part of cv2.cuda.

#include <opencv2/core/cuda.hpp>

#ifdef IMGSTATS_PYTHON_GPU
#include "opencv2/cudaimgstats.hpp"
#else
#include "opencv2/imgstats.hpp"
#endif

namespace cv::imgstats::python {

#ifdef IMGSTATS_PYTHON_GPU
constexpr bool kOnGpu = true;
namespace backend = cv::cuda;
#else
constexpr bool kOnGpu = false;
namespace backend = cv::imgstats;
#endif

} // namespace cv::imgstats::python
