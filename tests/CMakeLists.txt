# Each NAME_test.c is a program of its own, build/tests/NAME_test. The target `tests` builds all.
file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC EXCLUDE_FROM_ALL ${support_sources})
target_link_libraries(test_support PUBLIC tested_layers PkgConfig::criterion)
target_compile_definitions(test_support PUBLIC
  WAVELINT_BINARY="$<TARGET_FILE:wavelint>" SOURCE_ROOT="${PROJECT_SOURCE_DIR}")

add_custom_target(tests)
add_dependencies(tests wavelint layer_links)

# Tests that check in their own process look for the decoder beside themselves.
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
