#pragma once

// The headers in this folder are compiled by both modules, as C++17, and are not part of the API.

#ifdef __CUDACC__
#define IMGSTATS_HOST_DEVICE __host__ __device__ __forceinline__
#else
#define IMGSTATS_HOST_DEVICE inline
#endif

// Lets a template that is compiled for both sides call a lambda that exists on one.
#ifdef __NVCC__
#define IMGSTATS_CALLS_EITHER_SIDE _Pragma("nv_exec_check_disable")
#else
#define IMGSTATS_CALLS_EITHER_SIDE
#endif

#ifdef __CUDA_ARCH__
#define IMGSTATS_UNROLL _Pragma("unroll")
#define IMGSTATS_KEEP_ROLLED _Pragma("unroll 1")
#else
#define IMGSTATS_UNROLL
#define IMGSTATS_KEEP_ROLLED
#endif
