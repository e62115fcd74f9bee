# What `cmake --install` and `cpack` give: the libraries, the public headers and a package for find_package.

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/OpenCVImgStats)

foreach(name imgstats cudaimgstats)
    if(TARGET opencv_${name})
        install(TARGETS opencv_${name} EXPORT OpenCVImgStatsTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
        install(DIRECTORY modules/${name}/include/ TYPE INCLUDE PATTERN detail EXCLUDE)
    endif()
endforeach()
install(EXPORT OpenCVImgStatsTargets DESTINATION ${package_dir})

configure_file(cmake/OpenCVImgStatsConfig.cmake.in OpenCVImgStatsConfig.cmake @ONLY)
write_basic_package_version_file(OpenCVImgStatsConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/OpenCVImgStatsConfig.cmake ${PROJECT_BINARY_DIR}/OpenCVImgStatsConfigVersion.cmake
    DESTINATION ${package_dir})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/OpenCVImgStats)

if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR TGZ)
    set(CPACK_STRIP_FILES ON)
    include(CPack)
endif()
