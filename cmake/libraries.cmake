# The two modules as standalone shared libraries.

include(GNUInstallDirs)

function(imgstats_add_module name)
    set(folder ${PROJECT_SOURCE_DIR}/modules/${name})
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/src/*.cpp ${folder}/src/cuda/*.cu)
    add_library(opencv_${name} SHARED ${sources})
    target_include_directories(opencv_${name} PUBLIC $<BUILD_INTERFACE:${folder}/include>)
    target_link_libraries(opencv_${name} PUBLIC opencv_core opencv_photo)
    target_compile_definitions(opencv_${name} PRIVATE CVAPI_EXPORTS)
    # A parent project that names no build type would otherwise get an unoptimised library.
    target_compile_options(opencv_${name} PRIVATE $<$<AND:$<CONFIG:>,$<CXX_COMPILER_ID:GNU,Clang>>:-O3>)
    if(CMAKE_SYSTEM_NAME STREQUAL Linux)
        target_link_options(opencv_${name} PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
    endif()
    set_target_properties(opencv_${name} PROPERTIES
        VERSION ${PROJECT_VERSION}
        SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
        INSTALL_RPATH $ORIGIN
        CXX_VISIBILITY_PRESET hidden
        CUDA_VISIBILITY_PRESET hidden
        VISIBILITY_INLINES_HIDDEN ON)
endfunction()

imgstats_add_module(imgstats)
include(modules/imgstats/vectors.cmake)
imgstats_vectorise(opencv_imgstats)

if(IMGSTATS_WITH_CUDA)
    imgstats_add_module(cudaimgstats)
    target_link_libraries(opencv_cudaimgstats PUBLIC opencv_imgstats PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS})
    include(modules/cudaimgstats/kernels.cmake)
    imgstats_compile_kernels(opencv_cudaimgstats)
endif()

# For this project's programs, which use the GPU module if it was built.
add_library(imgstats_available INTERFACE)
target_link_libraries(imgstats_available INTERFACE opencv_imgstats $<TARGET_NAME_IF_EXISTS:opencv_cudaimgstats>)
target_compile_definitions(imgstats_available INTERFACE $<$<BOOL:${IMGSTATS_WITH_CUDA}>:IMGSTATS_WITH_CUDA>)
