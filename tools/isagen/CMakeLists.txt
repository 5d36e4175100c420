# A project of its own, so that building wavelint needs neither C++ nor LLVM.
cmake_minimum_required(VERSION 3.18)
project(isagen LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
find_package(LLVM 22.1 REQUIRED CONFIG)

add_executable(isagen classify.cpp forms.cpp machine.cpp main.cpp names.cpp pseudos.cpp
                      samples.cpp specimens.cpp tables.cpp)
# As in C, a designated initialiser may leave out the fields that are zero.
target_compile_options(isagen PRIVATE -O1 -Wall -Wextra -Werror
                       -Wno-missing-designated-field-initializers)
target_include_directories(isagen PRIVATE ${PROJECT_SOURCE_DIR}/../..)
target_include_directories(isagen SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
# The shared library hides the backend's helpers.
target_link_libraries(isagen PRIVATE LLVMAMDGPUAsmParser LLVMAMDGPUDesc LLVMAMDGPUInfo
                                     LLVMAMDGPUUtils)
target_link_options(isagen PRIVATE -fuse-ld=lld)
