# The only part that links LLVM. Without it, wavelint reads all but machine code.
find_program(WAVELINT_LLVM_CONFIG NAMES llvm-config-22 llvm-config)
if(WAVELINT_LLVM_CONFIG)
  foreach(fact version includedir libdir)
    execute_process(COMMAND ${WAVELINT_LLVM_CONFIG} --${fact} OUTPUT_VARIABLE llvm_${fact}
                    OUTPUT_STRIP_TRAILING_WHITESPACE)
  endforeach()
endif()
if(llvm_version MATCHES "^22\\." AND EXISTS ${llvm_includedir}/llvm-c/Disassembler.h)
  find_library(WAVELINT_LLVM_LIBRARY NAMES LLVM-22 LLVM PATHS ${llvm_libdir} NO_DEFAULT_PATH)
endif()
if(NOT WAVELINT_LLVM_LIBRARY)
  message(STATUS "No LLVM 22 (llvm-22-dev), so no wavelint-decode: machine code will be refused")
  return()
endif()

add_executable(wavelint-decode main.c)
target_include_directories(wavelint-decode PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(wavelint-decode SYSTEM PRIVATE ${llvm_includedir})
# Where the file itself is in a system folder, as on Debian, the program then needs no run path.
get_filename_component(llvm_library ${WAVELINT_LLVM_LIBRARY} REALPATH)
target_link_libraries(wavelint-decode PRIVATE ${llvm_library})
set_target_properties(wavelint-decode PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                      INSTALL_RPATH_USE_LINK_PATH ON)
add_dependencies(wavelint wavelint-decode)
install(TARGETS wavelint-decode DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/wavelint)
