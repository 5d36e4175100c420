# An object library may be linked or defined after the call, so this runs when all else is configured.
function(_wavelint_find_objects target)
  get_target_property(sources ${target} SOURCES)
  get_target_property(libraries ${target} LINK_LIBRARIES)
  string(REGEX MATCHALL "\\$<TARGET_OBJECTS:[^<>]+>" objects "${sources};${libraries}")
  foreach(library ${target} ${libraries})
    if(TARGET ${library})
      get_target_property(type ${library} TYPE)
      if(type STREQUAL "OBJECT_LIBRARY" OR library STREQUAL target)
        list(APPEND objects $<TARGET_OBJECTS:${library}>)
      endif()
    endif()
  endforeach()
  list(REMOVE_DUPLICATES objects)
  set_target_properties(${target} PROPERTIES WAVELINT_OBJECTS "${objects}")
  foreach(expression ${objects})
    string(REGEX REPLACE "^[^:]*:(.*)>$" "\\1" library ${expression})
    _wavelint_resolve_alias(library)
    set_target_properties(${library} PROPERTIES EXPORT_COMPILE_COMMANDS ON)
  endforeach()
endfunction()

function(_wavelint_resolve_alias variable)
  get_target_property(aliased ${${variable}} ALIASED_TARGET)
  if(aliased)
    set(${variable} ${aliased} PARENT_SCOPE)
  endif()
endfunction()

# wavelint_check(TARGET [BINARY] [OPTIONS OPTION...]) adds the target TARGET-wavelint to the default
# build. It fails if `wavelint check` does. wavelint-config.cmake makes wavelint::cli first.
function(wavelint_check target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "BINARY" "" "OPTIONS")
  if(NOT TARGET ${target} OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "wavelint_check takes a target that exists, then BINARY or OPTIONS")
  endif()
  _wavelint_resolve_alias(target)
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
    cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [[${CMAKE_SOURCE_DIR}]]
                                             CALL _wavelint_find_objects [[${target}]])")
    set(inputs $<TARGET_GENEX_EVAL:${target},$<TARGET_PROPERTY:${target},WAVELINT_OBJECTS>>)
    set(database -p ${CMAKE_BINARY_DIR})
  elseif(NOT type STREQUAL "OBJECT_LIBRARY")
    set(inputs $<TARGET_FILE:${target}>)
  endif()

  # Naming the settings in a command has it run again when one comes or goes.
  file(GLOB settings CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/.wavelint.json
       ${CMAKE_SOURCE_DIR}/.wavelint.json)

  # It runs in the source folder, so that names are short and settings are found.
  string(MAKE_C_IDENTIFIER ${target} name)
  set(stamp ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${name}-wavelint-$<CONFIG>.stamp)
  add_custom_command(OUTPUT ${stamp}
    COMMAND wavelint::cli check ${database} ${arg_OPTIONS} ${inputs}
    COMMAND ${CMAKE_COMMAND} -E true ${settings}
    COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
    DEPENDS ${target} ${inputs} ${settings} $<TARGET_FILE:wavelint::cli>
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMENT "Checking ${target} with wavelint" COMMAND_EXPAND_LISTS VERBATIM)
  string(REPLACE "::" "-" name ${target})
  add_custom_target(${name}-wavelint ALL DEPENDS ${stamp})
endfunction()
