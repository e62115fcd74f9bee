# A user's project, which tests/consume.sh builds outside the checkout.
cmake_minimum_required(VERSION 4.4)
project(Consumer LANGUAGES CXX)

# The public headers must not need more.
set(CMAKE_CXX_STANDARD 11)

if(IMGSTATS_URL)
    include(FetchContent)
    FetchContent_Declare(imgstats GIT_REPOSITORY ${IMGSTATS_URL} GIT_TAG main)
    FetchContent_MakeAvailable(imgstats)
else()
    find_package(OpenCVImgStats 0.1 REQUIRED)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE opencv_imgstats)
if(TARGET opencv_cudaimgstats)
    target_link_libraries(consumer PRIVATE opencv_cudaimgstats)
    target_compile_definitions(consumer PRIVATE WITH_CUDA)
endif()
