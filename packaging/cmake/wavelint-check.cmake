# wavelint_check(TARGET [BINARY] [OPTIONS OPTION...]) adds the target TARGET-wavelint to the default
# build. It fails if `wavelint check` does. wavelint-config.cmake makes wavelint::cli first.
function(wavelint_check target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "BINARY" "" "OPTIONS")
  if(NOT TARGET ${target} OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "wavelint_check takes a target that exists, then BINARY or OPTIONS")
  endif()
  get_target_property(type ${target} TYPE)
  get_target_property(imported ${target} IMPORTED)
  if(type MATCHES "^(UTILITY|INTERFACE_LIBRARY)$")
    message(FATAL_ERROR "wavelint_check: ${target} compiles nothing; run wavelint::cli on its "
                        "files in a command of your own")
  endif()

  # An object stands for its command in the database, which tells two builds of one source apart.
  set(inputs $<TARGET_OBJECTS:${target}>)
  set(database "")
  if(NOT arg_BINARY AND NOT imported AND CMAKE_GENERATOR MATCHES "Makefiles|Ninja")
    set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS ON)
    set(database -p ${CMAKE_BINARY_DIR})
  elseif(NOT type STREQUAL "OBJECT_LIBRARY")
    set(inputs $<TARGET_FILE:${target}>)
  endif()

  # It runs in the source folder, so that names are short and settings are found.
  string(MAKE_C_IDENTIFIER ${target} name)
  set(stamp ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${name}-wavelint-$<CONFIG>.stamp)
  add_custom_command(OUTPUT ${stamp}
    COMMAND wavelint::cli check ${database} ${arg_OPTIONS} ${inputs}
    COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
    DEPENDS ${target} ${inputs} $<TARGET_FILE:wavelint::cli>
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMENT "Checking ${target} with wavelint" COMMAND_EXPAND_LISTS VERBATIM)
  string(REPLACE "::" "-" name ${target})
  add_custom_target(${name}-wavelint ALL DEPENDS ${stamp})
endfunction()
