# The only part that links LLVM. Without it, wavelint reads all but machine code.
if(NOT llvm_config OR NOT EXISTS ${llvm_includedir}/llvm-c/Disassembler.h)
  message(STATUS "No LLVM ${llvm_major} (llvm-${llvm_major}-dev), so no wavelint-decode: machine "
                 "code will be refused")
  return()
endif()

add_executable(wavelint-decode main.c)
target_include_directories(wavelint-decode PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(wavelint-decode SYSTEM PRIVATE ${llvm_includedir})
ask_llvm(shared_library --link-shared --libfiles)
if(shared_library MATCHES "^[^;]+$")
  # Where the file itself is in a system folder, as on Debian, the program then needs no run path.
  get_filename_component(shared_library ${shared_library} REALPATH)
  target_link_libraries(wavelint-decode PRIVATE ${shared_library})
else()
  enable_language(CXX)
  link_llvm_statically(wavelint-decode PRIVATE amdgpudisassembler amdgpudesc amdgpuinfo
                       mcdisassembler)
  set_target_properties(wavelint-decode PROPERTIES LINKER_LANGUAGE CXX)
endif()
set_target_properties(wavelint-decode PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                      INSTALL_RPATH_USE_LINK_PATH ON)
add_dependencies(libwavelint wavelint-decode)
install(TARGETS wavelint-decode DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/wavelint)
