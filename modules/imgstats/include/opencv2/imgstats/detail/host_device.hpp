#pragma once

// The headers in this folder are compiled by both modules, as C++17, and are not part of the API.

#ifdef __CUDACC__
#define IMGSTATS_HOST_DEVICE __host__ __device__ __forceinline__
#else
#define IMGSTATS_HOST_DEVICE inline
#endif

#ifdef __CUDA_ARCH__
#define IMGSTATS_UNROLL _Pragma("unroll")
#else
#define IMGSTATS_UNROLL
#endif
