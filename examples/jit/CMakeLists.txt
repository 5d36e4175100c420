cmake_minimum_required(VERSION 3.20)
project(jit C)

find_package(wavelint 0.1 REQUIRED)
add_executable(jit jit.c)
target_link_libraries(jit PRIVATE wavelint::wavelint)
