# The tools that both modules need, in the standalone build and the one inside OpenCV.

if(CMAKE_VERSION VERSION_LESS 4.4)
    message(FATAL_ERROR "imgstats needs CMake 4.4 or later, but this is ${CMAKE_VERSION}")
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
    message(FATAL_ERROR "imgstats needs GCC 16 or later, but ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}")
endif()
