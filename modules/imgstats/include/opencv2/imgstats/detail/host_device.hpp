#pragma once

// The headers in this folder are not part of the API. Both modules compile them, so they keep to nvcc's C++20.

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
