# Finds the LLVM to build with: that of WAVELINT_LLVM, or else the release in .llvm-version, which
# need not be installed. Sets llvm_config (false if there is none) and llvm_major.
set(WAVELINT_LLVM "" CACHE STRING
    "The llvm-config of an LLVM to make the instruction table and the decoder from")

# ask_llvm(VARIABLE ARGUMENT...) gives a list of words, which is empty if llvm-config refuses.
function(ask_llvm variable)
  execute_process(COMMAND ${llvm_config} ${ARGN} OUTPUT_VARIABLE answer RESULT_VARIABLE failed
                  OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  if(failed)
    set(answer "")
  elseif(ARGN MATCHES "libs|libfiles|flags")
    separate_arguments(answer UNIX_COMMAND "${answer}")
  endif()
  set(${variable} "${answer}" PARENT_SCOPE)
endfunction()

# link_llvm_statically(TARGET SCOPE COMPONENT...)
function(link_llvm_statically target scope)
  ask_llvm(archives --link-static --libfiles ${ARGN})
  ask_llvm(system --link-static --system-libs ${ARGN})
  if(NOT archives)
    message(FATAL_ERROR "${llvm_config} has no static libraries for ${ARGN}; install that LLVM's "
                        "development package")
  endif()
  target_link_directories(${target} ${scope} ${llvm_libdir})
  target_link_libraries(${target} ${scope} ${archives} -Wl,--as-needed ${system})
endfunction()

set(version_file ${CMAKE_CURRENT_LIST_DIR}/../.llvm-version)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${version_file})
file(STRINGS ${version_file} default_major)
set(llvm_major ${default_major})

if(WAVELINT_LLVM)
  set(llvm_config ${WAVELINT_LLVM})
  ask_llvm(llvm_version --version)
  string(REGEX MATCH "^[0-9]+" llvm_major "${llvm_version}")
  ask_llvm(llvm_targets --targets-built)
  if(NOT llvm_major)
    message(FATAL_ERROR "WAVELINT_LLVM is ${WAVELINT_LLVM}, which is no llvm-config that runs; "
                        "give its absolute path, or a name on PATH")
  elseif(llvm_major LESS default_major OR NOT llvm_targets MATCHES AMDGPU)
    message(FATAL_ERROR "WAVELINT_LLVM needs LLVM ${default_major} or later with the AMDGPU "
                        "target; this is ${llvm_version}, with ${llvm_targets}")
  endif()
else()
  find_program(llvm_config_${default_major} NAMES llvm-config-${default_major} llvm-config)
  mark_as_advanced(llvm_config_${default_major})
  set(llvm_config ${llvm_config_${default_major}})
  ask_llvm(llvm_version --version)
  if(NOT llvm_version MATCHES "^${default_major}\\.")
    set(llvm_config "")
    unset(llvm_config_${default_major} CACHE) # Look again next time.
  endif()
endif()

if(llvm_config)
  foreach(folder bindir includedir libdir)
    ask_llvm(llvm_${folder} --${folder})
  endforeach()
endif()
