#pragma once

// Run-time dispatch for plain loops. The rules that they call are the scalar ones that the kernels use too, so the
// compiler vectorises them, once for each instruction set.

#include <cstdint>
#include <cstring>

#include <opencv2/core/hal/hal.hpp>
#include <opencv2/core/utility.hpp>

#include "opencv2/imgstats/detail/sample.hpp"

//! Promises that the turns of the next loop do not depend on one another.
#define IMGSTATS_EACH_LANE _Pragma("omp simd")

namespace cv::imgstats::detail {

constexpr int kWidestVectorBytes = 64;

// The copy shows the compiler that no store changes what the loops have captured.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define IMGSTATS_DEFINE_TARGET(name, ...)                                                                              \
    template <class Loops>                                                                                             \
    __attribute__((flatten, noinline, __VA_ARGS__)) void name(const Loops& shared)                                     \
    {                                                                                                                  \
        const Loops loops = shared;                                                                                    \
        loops();                                                                                                       \
    }
// NOLINTEND(bugprone-macro-parentheses)

#if defined(__GNUC__)
IMGSTATS_DEFINE_TARGET(withBaseline, hot)
#endif
#if defined(__GNUC__) && defined(__x86_64__)
IMGSTATS_DEFINE_TARGET(withSse4, target("sse4.2"))
IMGSTATS_DEFINE_TARGET(withAvx2, target("avx2,fma,f16c"))
IMGSTATS_DEFINE_TARGET(withAvx512, target("avx512f,avx512vl,avx512bw,avx512dq,fma,f16c"))
#endif

inline bool hasAvx512()
{
    return checkHardwareSupport(CV_CPU_AVX512_SKX);
}

//! Runs `loops()`, with all that it calls inlined, on the widest vectors that OpenCV has found and left enabled.
template <class Loops>
void vectorised(const Loops& loops)
{
#if defined(__GNUC__) && defined(__x86_64__)
    if (hasAvx512())
        return withAvx512(loops);
    if (checkHardwareSupport(CV_CPU_AVX2) && checkHardwareSupport(CV_CPU_FMA3))
        return withAvx2(loops);
    if (checkHardwareSupport(CV_CPU_SSE4_2))
        return withSse4(loops);
#endif
#if defined(__GNUC__)
    withBaseline(loops);
#else
    loops();
#endif
}

//! Other depths stay where they are. OpenCV uses the processor's own conversion, which a plain loop does not get.
template <class T>
auto widenHalves(const T* samples, [[maybe_unused]] int count, [[maybe_unused]] float* room)
{
    if constexpr (std::is_same_v<T, Half>) {
        hal::cvt16f32f(reinterpret_cast<const HostHalf*>(samples), room, count);
        return static_cast<const float*>(room);
    } else {
        return samples;
    }
}

//! For loops that read more arrays at once than the processor follows by itself. The bytes need not exist.
inline void prefetch([[maybe_unused]] const void* from, [[maybe_unused]] size_t skipped, [[maybe_unused]] size_t bytes)
{
#if defined(__GNUC__)
    for (size_t byte = 0; byte < bytes; byte += kWidestVectorBytes)
        __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(from) + skipped + byte)); // NOLINT
#endif
}

} // namespace cv::imgstats::detail
