cmake_minimum_required(VERSION 3.18)
project(wavelint VERSION 0.1.0 LANGUAGES C DESCRIPTION "Static verifier for AMDGPU machine code")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla)
add_compile_definitions(_GNU_SOURCE)

find_package(PkgConfig REQUIRED)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(libuv REQUIRED IMPORTED_TARGET libuv)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS
     base/*.c model/*.c checks/*.c readers/*.c engine/*.c)
add_library(wavelint_core STATIC ${core_sources})
target_include_directories(wavelint_core PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(wavelint_core PUBLIC PkgConfig::jansson)
