find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp *.cu)

add_executable(imgstats_perf ${sources})
target_link_libraries(imgstats_perf PRIVATE imgstats_available opencv_imgproc benchmark::benchmark CUDA::cudart_static
    $<TARGET_NAME_IF_EXISTS:opencv_cudaarithm>)
list(JOIN CMAKE_CUDA_ARCHITECTURES " " architectures)
target_compile_definitions(imgstats_perf PRIVATE IMGSTATS_BUILD_TYPE="$<CONFIG>" IMGSTATS_ARCHITECTURES="${architectures}")
target_compile_options(imgstats_perf PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>)
