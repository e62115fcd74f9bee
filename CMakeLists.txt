cmake_minimum_required(VERSION 3.22)
project(OpenCVImgStats VERSION 0.1.0 LANGUAGES CXX)

option(IMGSTATS_BUILD_TESTS "Build the tests (needs GoogleTest and stb_image)" ${PROJECT_IS_TOP_LEVEL})
option(IMGSTATS_BUILD_SAMPLES "Build the samples (needs OpenCV's imgproc, imgcodecs, video and videoio)" ${PROJECT_IS_TOP_LEVEL})
option(IMGSTATS_BUILD_PERF "Build the benchmarks (needs Google Benchmark)" OFF)
option(IMGSTATS_WERROR "Treat compiler warnings as errors" OFF)

# A debug build is a silent slowdown of ten times and more.
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# No version is asked for, because a request for 4.6 would reject OpenCV 5.
find_package(OpenCV REQUIRED)
if(OpenCV_VERSION VERSION_LESS 4.6)
    message(FATAL_ERROR "imgstats needs OpenCV 4.6 or later, but found ${OpenCV_VERSION} in ${OpenCV_DIR}")
endif()

include(cmake/cuda.cmake)
include(cmake/warnings.cmake)
include(cmake/libraries.cmake)
include(cmake/package.cmake)

if(IMGSTATS_BUILD_SAMPLES)
    add_subdirectory(samples)
endif()
if(IMGSTATS_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
if(IMGSTATS_BUILD_PERF)
    add_subdirectory(perf)
endif()
