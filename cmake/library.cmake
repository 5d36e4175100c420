# libwavelint.so, and what other builds find it by. Nothing that is installed holds the prefix.
include(CMakePackageConfigHelpers)

add_library(libwavelint SHARED $<TARGET_OBJECTS:${library_layer}>)
target_link_libraries(libwavelint PRIVATE ${library_layer})
target_include_directories(libwavelint INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/library>)
set(exports ${PROJECT_SOURCE_DIR}/library/exports.map)
target_link_options(libwavelint PRIVATE LINKER:--version-script=${exports},--as-needed)
# The soname's number rises only when a change would break a program that was linked before.
set_target_properties(libwavelint PROPERTIES OUTPUT_NAME wavelint EXPORT_NAME wavelint
                      VERSION ${PROJECT_VERSION} SOVERSION 0 LINK_DEPENDS ${exports})
file(RELATIVE_PATH libexec_from_lib ${CMAKE_INSTALL_FULL_LIBDIR}
     ${CMAKE_INSTALL_FULL_LIBEXECDIR}/wavelint)
set_source_files_properties(library/checker.c PROPERTIES
                            COMPILE_DEFINITIONS WAVELINT_LIBEXEC_FROM_LIB="${libexec_from_lib}")
install(TARGETS libwavelint EXPORT wavelint-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES library/wavelint.h TYPE INCLUDE)

file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(packaging/wavelint.pc.in wavelint.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/wavelint.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/wavelint)
write_basic_package_version_file(wavelint-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT wavelint-targets NAMESPACE wavelint:: DESTINATION ${package_folder})
install(FILES packaging/cmake/wavelint-config.cmake packaging/cmake/wavelint-check.cmake
              ${PROJECT_BINARY_DIR}/wavelint-config-version.cmake DESTINATION ${package_folder})
