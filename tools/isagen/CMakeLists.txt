# Also a project of its own, so that building wavelint needs neither C++ nor LLVM.
cmake_minimum_required(VERSION 3.20)
project(isagen LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
include(../../cmake/llvm.cmake)
if(NOT llvm_config)
  message(FATAL_ERROR "The generator needs LLVM ${llvm_major} (llvm-${llvm_major}-dev)")
endif()

add_library(llvm_backend INTERFACE)
# As in C, a designated initialiser may leave out the fields that are zero. Not every LLVM has RTTI.
target_compile_options(llvm_backend INTERFACE -O1 -fno-rtti -Wall -Wextra
                       -Wno-missing-field-initializers $<$<BOOL:${WAVELINT_WERROR}>:-Werror>)
ask_llvm(definitions --cppflags)
list(FILTER definitions INCLUDE REGEX ^-D)
target_compile_definitions(llvm_backend INTERFACE ${definitions})
target_include_directories(llvm_backend SYSTEM INTERFACE ${llvm_includedir})
# The shared library hides the backend's helpers.
link_llvm_statically(llvm_backend INTERFACE amdgpuasmparser amdgpudesc amdgpuinfo amdgpuutils)

add_executable(isagen-numbering numbering.cpp)
target_link_libraries(isagen-numbering PRIVATE llvm_backend)
add_custom_command(OUTPUT numbering.h COMMAND isagen-numbering numbering.h DEPENDS isagen-numbering)

add_executable(isagen classify.cpp forms.cpp machine.cpp main.cpp names.cpp processors.cpp
                      pseudos.cpp samples.cpp specimens.cpp tables.cpp numbering.h)
target_include_directories(isagen PRIVATE ${PROJECT_SOURCE_DIR}/../.. ${PROJECT_BINARY_DIR})
target_link_libraries(isagen PRIVATE llvm_backend)
