#pragma once

// What a CUDA programmer would write without imgstats. Each factory allocates all it needs, for continuous arrays of
// floats, and returns the call to time.

#include <vector>

#include "gpu_bench.hpp"

namespace perf {

//! `ends` is 1x2 CV_32F.
Call cubMinMax(const GpuMat& src, GpuMat& ends);
Call cubLogLuminanceMinMax(const GpuMat& bgr, GpuMat& ends);

//! One atomic for each value, straight into dst. The maximum takes the values to be positive.
Call plainAtomicsGridPool(const GpuMat& values, const GpuMat& coords, GpuMat& dst, cv::Size grid, bool mean);
Call plainAtomicsSegmentPool(const GpuMat& src, const GpuMat& labels, GpuMat& table, bool mean);

//! For CV_8U, CV_16U, CV_32S, CV_32F or CV_64F keys, and 32-bit values. NaNs are ordered by their bits.
Call cubSortPairs(const GpuMat& keys, const GpuMat& values, GpuMat& sortedKeys, GpuMat& sortedValues);

//! Likewise, after a pass that gives all NaN one sign and payload. That puts them last and in order, but loses their
//! bits.
Call cubSortPairsWithNanLast(const GpuMat& keys, const GpuMat& values, GpuMat& sortedKeys, GpuMat& sortedValues);

//! Sorts keys with their indices, and gathers two value arrays by them.
Call cubSortAndGather(const GpuMat& keys, const std::vector<GpuMat>& values, GpuMat& sortedKeys,
                      std::vector<GpuMat>& sortedValues);

} // namespace perf
