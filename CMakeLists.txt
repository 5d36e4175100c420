cmake_minimum_required(VERSION 3.20)
project(wavelint VERSION 0.1.0 LANGUAGES C DESCRIPTION "Static verifier for AMDGPU machine code")

option(WAVELINT_WERROR "Treat compiler warnings as errors" OFF)
option(WAVELINT_LTO "Optimise across files in Release builds" ON)
option(WAVELINT_FUZZ "Build the libFuzzer targets, with ASan and UBSan; needs Clang" OFF)
option(WAVELINT_ONLY_LIBRARY "Build the C library and the decoder, but not the command" OFF)
set(WAVELINT_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
set(WAVELINT_TESTS AUTO CACHE STRING "Build the tests: ON, OFF, or AUTO if Criterion is installed")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The program and the shared library are linked from the same objects.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/llvm.cmake)
include(cmake/table.cmake)

add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla)
add_compile_definitions(_GNU_SOURCE WAVELINT_VERSION="${PROJECT_VERSION}")
if(WAVELINT_WERROR)
  add_compile_options(-Werror)
endif()
if(WAVELINT_FUZZ)
  set(WAVELINT_SANITIZE address,undefined,fuzzer-no-link)
  add_compile_definitions(WAVELINT_FUZZ)
endif()
if(WAVELINT_SANITIZE)
  add_compile_options(-fsanitize=${WAVELINT_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${WAVELINT_SANITIZE})
endif()
if(WAVELINT_LTO)
  include(CheckIPOSupported)
  check_ipo_supported(RESULT CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELEASE)
endif()

include(cmake/layers.cmake)
add_layers(wavelint)

# The files of the HTML report, as protocol/html/assets.h declares them.
include(cmake/embed.cmake)
set(page ${PROJECT_SOURCE_DIR}/protocol/html/page)
set(page_scripts elements places code timelines detail query list main)
list(TRANSFORM page_scripts REPLACE .+ ${page}/\\0.js)
set(page_source "#include \"protocol/html/assets.h\"\n")
embed(page_source html_frame ${page}/frame.html)
embed(page_source html_style ${page}/style.css)
embed(page_source html_script ${page_scripts})
file(CONFIGURE OUTPUT html_assets.c CONTENT "${page_source}" @ONLY)
target_sources(wavelint_protocol PRIVATE ${PROJECT_BINARY_DIR}/html_assets.c)

set_source_files_properties(readers/decoder/child.c readers/mir/shapes.c PROPERTIES
                            COMPILE_DEFINITIONS WAVELINT_LLVM_MAJOR="${llvm_major}")

if(WAVELINT_TESTS STREQUAL "AUTO")
  pkg_check_modules(criterion QUIET IMPORTED_TARGET criterion)
elseif(WAVELINT_TESTS)
  pkg_check_modules(criterion REQUIRED IMPORTED_TARGET criterion)
endif()
if(CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELEASE AND CMAKE_BUILD_TYPE STREQUAL "Release")
  set(uses_lto TRUE)
endif()

# Optimising across files again would take as long as compiling the core, to gain under a tenth. So
# where the tests have their own layers, the library is linked from those.
set(library_layer wavelint_library)
if(uses_lto AND TARGET PkgConfig::criterion AND NOT WAVELINT_ONLY_LIBRARY)
  set(library_layer tested_library)
endif()
include(GNUInstallDirs)
include(cmake/library.cmake)
add_subdirectory(readers/decoder/llvm)
add_executable(stress-library EXCLUDE_FROM_ALL tools/stress_library.c)
target_link_libraries(stress-library PRIVATE libwavelint Threads::Threads)
if(WAVELINT_ONLY_LIBRARY)
  return()
endif()

add_executable(wavelint cli/main.c)
target_link_libraries(wavelint PRIVATE wavelint_cli)
if(TARGET wavelint-decode)
  add_dependencies(wavelint wavelint-decode)
endif()

add_executable(read-specimens EXCLUDE_FROM_ALL tools/read_specimens.c)
target_link_libraries(read-specimens PRIVATE wavelint_readers)

set_target_properties(wavelint PROPERTIES EXPORT_NAME cli)
install(TARGETS wavelint EXPORT wavelint-targets)

file(RELATIVE_PATH libexec_from_bin ${CMAKE_INSTALL_FULL_BINDIR}
     ${CMAKE_INSTALL_FULL_LIBEXECDIR}/wavelint)
set_source_files_properties(daemon/process.c PROPERTIES
                            COMPILE_DEFINITIONS WAVELINT_LIBEXEC_FROM_BIN="${libexec_from_bin}")
add_subdirectory(packaging)

# Optimising across files again for each test would take longer than all the rest.
if(uses_lto)
  set(CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELEASE OFF)
  set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)
  add_layers(tested)
  target_sources(tested_protocol PRIVATE ${PROJECT_BINARY_DIR}/html_assets.c)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  add_link_checks(tested)
  add_library(tested_layers ALIAS tested_cli)
else()
  add_link_checks(wavelint)
  add_dependencies(wavelint layer_links)
  add_library(tested_layers ALIAS wavelint_cli)
endif()
add_subdirectory(tests/fuzz)

if(TARGET PkgConfig::criterion)
  enable_testing()
  add_subdirectory(tests)
endif()
