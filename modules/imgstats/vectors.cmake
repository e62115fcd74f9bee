# What the CPU module's loops need to become vectors, for the standalone build and the one inside OpenCV.

function(imgstats_vectorise target)
    # None of these changes a result, as fast-math would.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-fopenmp-simd -fno-math-errno -fno-trapping-math>)
    # These passes turn choices between values into branches, which GCC then cannot vectorise.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-thread-jumps -fno-tree-sink -fno-tree-pre>)
    # Without this, a long loop works out both sides of a choice that is the same for every pixel.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=max-unswitch-insns=1000>)
    if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
        target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-mprefer-vector-width=512>)
    endif()

    find_package(hwy 1.0 CONFIG QUIET)
    if(TARGET hwy::hwy_contrib)
        target_link_libraries(${target} PRIVATE hwy::hwy_contrib hwy::hwy)
        target_compile_definitions(${target} PRIVATE IMGSTATS_WITH_HIGHWAY)
    else()
        message(STATUS "imgstats: Highway was not found, so the CPU module sorts with std::sort, several times slower")
    endif()
endfunction()
