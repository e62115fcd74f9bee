# The Python bindings, for the standalone build and the one inside OpenCV.

# OpenCV asks for older behaviour than nanobind needs.
cmake_policy(VERSION 4.4)

# Sets nanobind_FOUND.
macro(imgstats_find_nanobind)
    find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module)
    if(Python_FOUND)
        execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
            OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
        find_package(nanobind 3 CONFIG QUIET)
    endif()
endmacro()

# The bindings of a module, as the files of cv2/<package> in the build folder's python/.
function(imgstats_add_extension module package)
    set(here ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
    set(folder ${CMAKE_BINARY_DIR}/python/cv2/${package})
    set(target py${module})
    file(GLOB sources CONFIGURE_DEPENDS ${here}/src/*.cpp)
    nanobind_add_module(${target} NB_DOMAIN ${module} NB_SUPPRESS_WARNINGS NOMINSIZE ${sources})
    target_link_libraries(${target} PRIVATE opencv_${module})
    target_compile_definitions(${target} PRIVATE $<$<STREQUAL:${package},cuda>:IMGSTATS_PYTHON_GPU>)
    target_compile_features(${target} PRIVATE cxx_std_23)
    set_target_properties(${target} PROPERTIES OUTPUT_NAME _imgstats LIBRARY_OUTPUT_DIRECTORY ${folder} CXX_SCAN_FOR_MODULES OFF)
    nanobind_add_stub(${target}_stub MODULE _imgstats OUTPUT ${folder}/_imgstats.pyi PYTHON_PATH ${folder} DEPENDS ${target})
    configure_file(${here}/package/__init__.py ${folder}/__init__.py COPYONLY)
endfunction()

# Inside OpenCV: builds and installs them beside cv2, if that is built.
function(imgstats_extend_cv2 module package)
    if(NOT HAVE_opencv_python3)
        return()
    endif()
    set(Python_EXECUTABLE ${PYTHON3_EXECUTABLE})
    imgstats_find_nanobind()
    if(NOT nanobind_FOUND)
        message(FATAL_ERROR "The Python bindings of ${module} need nanobind 3 and Python 3.10: "
            "run '${PYTHON3_EXECUTABLE} -m pip install nanobind', or set BUILD_opencv_python3=OFF")
    endif()
    # The interpreter supplies its own symbols.
    string(REPLACE "-Wl,--no-undefined" "" flags "${CMAKE_MODULE_LINKER_FLAGS}")
    set(CMAKE_MODULE_LINKER_FLAGS "${flags}" PARENT_SCOPE)
    imgstats_add_extension(${module} ${package})
    ocv_target_include_modules_recurse(py${module} opencv_${module})
    target_compile_options(nanobind-static PUBLIC $<$<CXX_COMPILER_ID:GNU,Clang>:-Wno-shadow -Wno-missing-declarations -Wno-undef>)

    foreach(candidate PYTHON3_PACKAGES_PATH OPENCV_PYTHON3_INSTALL_PATH OPENCV_PYTHON_INSTALL_PATH)
        if(DEFINED ${candidate})
            set(destination ${${candidate}}/cv2/${package})
        endif()
    endforeach()
    set(folder ${CMAKE_BINARY_DIR}/python/cv2/${package})
    install(TARGETS py${module} LIBRARY DESTINATION ${destination} COMPONENT python)
    install(FILES ${folder}/__init__.py ${folder}/_imgstats.pyi DESTINATION ${destination} COMPONENT python)
    install(CODE "set(stubs \"${CMAKE_BINARY_DIR}/modules/python_bindings_generator/cv2\")" COMPONENT python)
    install(CODE "set(package ${package})" COMPONENT python)
    install(SCRIPT ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/join_stubs.cmake COMPONENT python)
endfunction()
