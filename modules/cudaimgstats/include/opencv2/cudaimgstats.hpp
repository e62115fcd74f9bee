#ifndef OPENCV_CUDAIMGSTATS_HPP
#define OPENCV_CUDAIMGSTATS_HPP

/** @defgroup cudaimgstats Image statistics on the GPU

Ranges, tonemapping, medians, pooling and sorting for cv::cuda::GpuMat. Each function has the contract of its twin in
@ref imgstats, and these rules besides:

- Given a stream, and after one warm-up call of that shape and type, a call only enqueues work. It can be captured in a
  CUDA graph and replayed on new data. Without a stream it has finished on return.
- A cv::Mat is uploaded or downloaded as needed. Such a call, and one that returns numbers to the host, waits on its own
  stream and throws under graph capture.
- Any number of threads and streams may call at once.
*/

#include "opencv2/cudaimgstats/luminance.hpp"
#include "opencv2/cudaimgstats/median.hpp"
#include "opencv2/cudaimgstats/photo.hpp"
#include "opencv2/cudaimgstats/pool.hpp"
#include "opencv2/cudaimgstats/range.hpp"
#include "opencv2/cudaimgstats/scratch.hpp"
#include "opencv2/cudaimgstats/segments.hpp"
#include "opencv2/cudaimgstats/sort.hpp"
#include "opencv2/cudaimgstats/tonemap.hpp"

#endif
