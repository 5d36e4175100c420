cmake_minimum_required(VERSION 3.20)
project(wavelint VERSION 0.1.0 LANGUAGES C DESCRIPTION "Static verifier for AMDGPU machine code")

option(WAVELINT_WERROR "Treat compiler warnings as errors" OFF)
option(WAVELINT_LTO "Optimise across files in Release builds" ON)
option(WAVELINT_FUZZ "Build the libFuzzer targets, with ASan and UBSan; needs Clang" OFF)
set(WAVELINT_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
set(WAVELINT_TESTS AUTO CACHE STRING "Build the tests: ON, OFF, or AUTO if Criterion is installed")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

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

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(libuv REQUIRED IMPORTED_TARGET libuv)
pkg_check_modules(microhttpd REQUIRED IMPORTED_TARGET libmicrohttpd)
pkg_check_modules(systemd REQUIRED IMPORTED_TARGET libsystemd)
pkg_check_modules(libcurl REQUIRED libcurl) # Not linked: see cli/transport/libcurl.h.
pkg_check_modules(binaries REQUIRED IMPORTED_TARGET libelf libdw libzstd zlib nettle msgpack)

# Everything but main is a library, which the tests link too.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS
     base/*.c model/*.c checks/*.c readers/*.c engine/*.c protocol/*.c project/*.c daemon/*.c lsp/*.c cli/*.c)
list(REMOVE_ITEM core_sources ${PROJECT_SOURCE_DIR}/cli/main.c
     ${PROJECT_SOURCE_DIR}/readers/decoder/llvm/main.c)
function(add_core name)
  add_library(${name} STATIC EXCLUDE_FROM_ALL ${core_sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_include_directories(${name} SYSTEM PRIVATE ${libcurl_INCLUDE_DIRS})
  target_link_libraries(${name} PUBLIC PkgConfig::jansson PkgConfig::libuv PkgConfig::microhttpd
                        PkgConfig::binaries PkgConfig::systemd Threads::Threads ${CMAKE_DL_LIBS})
endfunction()
add_core(wavelint_core)

add_executable(wavelint cli/main.c)
target_link_libraries(wavelint PRIVATE wavelint_core)

add_executable(read-specimens EXCLUDE_FROM_ALL tools/read_specimens.c)
target_link_libraries(read-specimens PRIVATE wavelint_core)

include(GNUInstallDirs)
install(TARGETS wavelint)

file(RELATIVE_PATH libexec_from_bin ${CMAKE_INSTALL_FULL_BINDIR}
     ${CMAKE_INSTALL_FULL_LIBEXECDIR}/wavelint)
set_source_files_properties(readers/decoder/child.c PROPERTIES
                            COMPILE_DEFINITIONS WAVELINT_LIBEXEC_FROM_BIN="${libexec_from_bin}")
add_subdirectory(readers/decoder/llvm)
add_subdirectory(packaging)

# Optimising across files again for each test would take longer than all the rest.
if(CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELEASE AND CMAKE_BUILD_TYPE STREQUAL "Release")
  set(CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELEASE OFF)
  add_core(tested_core)
  set_target_properties(tested_core PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
else()
  add_library(tested_core ALIAS wavelint_core)
endif()
add_subdirectory(tests/fuzz)

if(WAVELINT_TESTS STREQUAL "AUTO")
  pkg_check_modules(criterion QUIET IMPORTED_TARGET criterion)
elseif(WAVELINT_TESTS)
  pkg_check_modules(criterion REQUIRED IMPORTED_TARGET criterion)
endif()
if(TARGET PkgConfig::criterion)
  enable_testing()
  add_subdirectory(tests)
endif()
