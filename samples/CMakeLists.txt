find_package(Threads REQUIRED)

add_library(sample_support STATIC
    support/align.cpp support/arguments.cpp support/clouds.cpp support/device.cpp support/files.cpp support/frames.cpp)
target_link_libraries(sample_support PUBLIC imgstats_available opencv_imgproc opencv_imgcodecs opencv_video opencv_videoio
    Threads::Threads)
target_compile_definitions(sample_support PRIVATE IMGSTATS_DATA_DIR="${PROJECT_SOURCE_DIR}/data")

add_custom_target(samples)
foreach(sample tonemap_hdr compare_tonemaps denoise_stack pool_superpixels birds_eye sort_pixels)
    add_executable(${sample} ${sample}.cpp)
    target_link_libraries(${sample} PRIVATE sample_support)
    add_dependencies(samples ${sample})
endforeach()
