# For a build inside OpenCV, through OPENCV_EXTRA_MODULES_PATH. The standalone build does not read this file.
if(NOT HAVE_CUDA)
    ocv_module_disable(cudaimgstats)
endif()
if(NOT ENABLE_CUDA_FIRST_CLASS_LANGUAGE OR CUDA_FAST_MATH)
    message(FATAL_ERROR "cudaimgstats needs ENABLE_CUDA_FIRST_CLASS_LANGUAGE=ON, and CUDA_FAST_MATH=OFF for exact results")
endif()
include(${CMAKE_CURRENT_LIST_DIR}/requirements.cmake)
imgstats_require_pairing(${OPENCV_VERSION_PLAIN} ${CUDAToolkit_VERSION} ${CMAKE_CUDA_COMPILER_VERSION} "${CMAKE_CUDA_ARCHITECTURES}")

set(the_description "NaN-aware statistics, tonemapping, pooling and sorting on the GPU")

ocv_define_module(cudaimgstats opencv_imgstats opencv_cudev)

target_compile_features(${the_module} PRIVATE cxx_std_23 cuda_std_20)
target_compile_options(${the_module} PRIVATE
    $<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang>:-fno-fast-math -Wno-shadow>
    $<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<CXX_COMPILER_ID:GNU,Clang>>:-Xcompiler=-Wno-shadow,-Wno-missing-declarations>)
include(kernels.cmake)
imgstats_compile_kernels(${the_module})
ocv_target_link_libraries(${the_module} PRIVATE CUDA::cudart${CUDA_LIB_EXT} ${CMAKE_DL_LIBS})

include(../imgstats/misc/python/extension.cmake)
imgstats_extend_cv2(cudaimgstats cuda)
