# For a build inside OpenCV, through OPENCV_EXTRA_MODULES_PATH. The standalone build does not read this file.
include(${CMAKE_CURRENT_LIST_DIR}/requirements.cmake)

set(the_description "NaN-aware statistics, tonemapping, pooling and sorting")

ocv_define_module(imgstats opencv_core opencv_photo)

target_compile_features(${the_module} PRIVATE cxx_std_23)
# OpenCV's ENABLE_FAST_MATH would remove the tests for NaN.
target_compile_options(${the_module} PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-fno-fast-math -Wno-shadow>)

include(vectors.cmake)
imgstats_vectorise(${the_module})

include(misc/python/extension.cmake)
imgstats_extend_cv2(imgstats imgstats)
