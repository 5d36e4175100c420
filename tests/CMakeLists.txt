# Each NAME_test.c is a program of its own, build/tests/NAME_test. The target `tests` builds all.
file(GLOB_RECURSE support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC EXCLUDE_FROM_ALL ${support_sources})
target_link_libraries(test_support PUBLIC tested_layers PkgConfig::criterion)
target_compile_definitions(test_support PUBLIC
  WAVELINT_BINARY="$<TARGET_FILE:wavelint>" SOURCE_ROOT="${PROJECT_SOURCE_DIR}")
if(WAVELINT_LLVM)
  set(tool_prefix ${llvm_bindir}/)
else()
  set(tool_suffix -${llvm_major})
endif()
target_compile_definitions(test_support PUBLIC
  LLVM_TOOL_PREFIX="${tool_prefix}" LLVM_TOOL_SUFFIX="${tool_suffix}")

add_custom_target(tests)
add_dependencies(tests wavelint layer_links)

# The fuzz targets look for the decoder beside the program that runs them.
file(CREATE_LINK ../wavelint-decode ${CMAKE_CURRENT_BINARY_DIR}/wavelint-decode SYMBOLIC)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *_test.c)
foreach(source ${test_sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE test_support)
  add_dependencies(${name} wavelint)
  add_dependencies(tests ${name})
  add_test(NAME ${name} COMMAND ${name} --tap=${name}.tap) # scripts/test counts from the report.
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endforeach()
target_link_libraries(fuzz_test PRIVATE fuzz_targets)
target_sources(allocation_test PRIVATE protocol/failing_allocator.c)
target_link_options(allocation_test PRIVATE LINKER:--wrap=arena_alloc,--wrap=arena_grow)

get_target_property(top_layer tested_layers ALIASED_TARGET)
foreach(layer base model readers checks engine protocol library project)
  string(REGEX REPLACE cli$ ${layer} library ${top_layer})
  string(APPEND embeddable "${separator}\"$<TARGET_FILE:${library}>\"")
  set(separator ,)
endforeach()
add_dependencies(embedding_test ${library_layer})
target_link_libraries(allocation_test PRIVATE ${library_layer})
target_compile_definitions(embedding_test PRIVATE "EMBEDDABLE_LIBRARIES=${embeddable}")

add_executable(example-jit EXCLUDE_FROM_ALL ../examples/jit/jit.c)
target_link_libraries(example-jit PRIVATE libwavelint)
target_link_libraries(library_test PRIVATE libwavelint)
add_dependencies(library_test example-jit stress-library)
target_compile_definitions(library_test PRIVATE SHARED_LIBRARY="$<TARGET_FILE:libwavelint>"
  EXAMPLE_JIT="$<TARGET_FILE:example-jit>" STRESS_LIBRARY="$<TARGET_FILE:stress-library>")

# Python can load a library that has ASan only if the runtime comes first. Other runtimes need more.
add_dependencies(python_test libwavelint)
target_compile_definitions(python_test PRIVATE SHARED_LIBRARY="$<TARGET_FILE:libwavelint>")
if(WAVELINT_SANITIZE MATCHES address AND CMAKE_C_COMPILER_ID STREQUAL GNU)
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libasan.so OUTPUT_VARIABLE runtime
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  target_compile_definitions(python_test PRIVATE ASAN_RUNTIME="${runtime}")
elseif(WAVELINT_SANITIZE)
  target_compile_definitions(python_test PRIVATE OTHER_SANITIZER)
endif()
