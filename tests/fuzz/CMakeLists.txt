# The targets are a library, which fuzz_test replays saved inputs through.
file(GLOB fuzz_sources CONFIGURE_DEPENDS *.c)
list(FILTER fuzz_sources EXCLUDE REGEX _test\\.c$)
add_library(fuzz_targets OBJECT EXCLUDE_FROM_ALL ${fuzz_sources})
target_link_libraries(fuzz_targets PUBLIC tested_layers)
if(NOT WAVELINT_FUZZ)
  return()
endif()

# The fuzzers stand beside wavelint-decode, where they look for it. The target `fuzzers` builds all.
add_custom_target(fuzzers)
if(TARGET wavelint-decode)
  add_dependencies(fuzzers wavelint-decode)
endif()
foreach(name assembly bundles dumps expressions framing mir sources streams words)
  add_executable(fuzz-${name} EXCLUDE_FROM_ALL)
  target_link_libraries(fuzz-${name} PRIVATE fuzz_targets)
  target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer
                      LINKER:--defsym=LLVMFuzzerTestOneInput=fuzz_${name})
  set_target_properties(fuzz-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_dependencies(fuzzers fuzz-${name})
endforeach()
