# The layers. Each is a folder and a static library, and may use only those that it stands on.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(binaries REQUIRED IMPORTED_TARGET libelf libdw libzstd zlib msgpack yaml-0.1)
pkg_check_modules(libarchive REQUIRED libarchive) # Not linked: see readers/containers/package.c.
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(nettle REQUIRED IMPORTED_TARGET nettle)
find_library(iberty_library iberty REQUIRED) # Static, and without a pkg-config file.
if(NOT WAVELINT_ONLY_LIBRARY)
  pkg_check_modules(libuv REQUIRED IMPORTED_TARGET libuv)
  pkg_check_modules(microhttpd REQUIRED IMPORTED_TARGET libmicrohttpd)
  pkg_check_modules(systemd REQUIRED IMPORTED_TARGET libsystemd)
  pkg_check_modules(libcurl REQUIRED libcurl) # Not linked: see cli/transport/libcurl.h.
endif()

# Makes the library PREFIX_LAYER for each layer. PREFIX_cli brings all those of the program with it.
function(add_layers prefix)
  set(layers "")
  add_layer(base)
  add_layer(model ON base LINKS Threads::Threads)
  add_layer(readers ON model LINKS PkgConfig::binaries PkgConfig::jansson PkgConfig::nettle
            Threads::Threads ${CMAKE_DL_LIBS})
  target_include_directories(${prefix}_readers SYSTEM PRIVATE ${libarchive_INCLUDE_DIRS})
  add_layer(checks ON model)
  add_layer(engine ON readers checks LINKS PkgConfig::jansson)
  add_layer(protocol ON engine
            LINKS PkgConfig::jansson PkgConfig::nettle ${iberty_library} Threads::Threads)
  add_layer(library ON protocol LINKS PkgConfig::jansson ${CMAKE_DL_LIBS})
  if(WAVELINT_ONLY_LIBRARY)
    return()
  endif()
  add_layer(project ON protocol LINKS PkgConfig::jansson)
  add_layer(compile ON project LINKS PkgConfig::jansson Threads::Threads)
  add_layer(daemon ON protocol LINKS PkgConfig::jansson PkgConfig::libuv PkgConfig::microhttpd
            PkgConfig::nettle PkgConfig::systemd Threads::Threads)
  add_layer(lsp ON compile daemon LINKS PkgConfig::jansson PkgConfig::libuv)
  add_layer(cli ON lsp LINKS PkgConfig::jansson Threads::Threads ${CMAKE_DL_LIBS})
  target_include_directories(${prefix}_cli SYSTEM PRIVATE ${libcurl_INCLUDE_DIRS})
  set(layers ${layers} PARENT_SCOPE)
endfunction()

function(add_layer layer)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "ON;LINKS")
  set(library ${prefix}_${layer})
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${layer}/*.c ${layer}/*.h ${layer}/*.def)
  set(sources ${files})
  list(FILTER sources INCLUDE REGEX \\.c$)
  list(FILTER sources EXCLUDE REGEX /main\\.c$)
  add_library(${library} STATIC EXCLUDE_FROM_ALL)
  if(layer STREQUAL model AND TARGET instruction_table) # See table.cmake.
    list(FILTER sources EXCLUDE REGEX /model/generated/[^/]*$)
    list(APPEND sources ${table_sources})
    add_dependencies(${library} instruction_table)
  endif()
  target_sources(${library} PRIVATE ${sources})
  target_include_directories(${library} PUBLIC ${PROJECT_SOURCE_DIR})

  set(usable ${layer})
  foreach(lower ${arg_ON})
    target_link_libraries(${library} PUBLIC ${prefix}_${lower})
    list(APPEND usable ${usable_from_${lower}})
  endforeach()
  target_link_libraries(${library} PUBLIC ${arg_LINKS})
  list(REMOVE_DUPLICATES usable)
  set(usable_from_${layer} ${usable} PARENT_SCOPE)
  set(layers ${layers} ${layer} PARENT_SCOPE)

  if(NOT TARGET includes_${layer})
    add_include_check(${layer} "${usable}" "${files}")
  endif()
  add_dependencies(${library} includes_${layer})
endfunction()

# Hiding the other layers from the include path would not do: that misses `../`, and a header that
# only a higher layer includes.
function(add_include_check layer usable files)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check_includes.cmake)
  set(stamp ${PROJECT_BINARY_DIR}/CMakeFiles/includes_${layer}.stamp)
  add_custom_command(OUTPUT ${stamp}
    COMMAND ${CMAKE_COMMAND} -Droot=${PROJECT_SOURCE_DIR} -Dlayer=${layer} "-Dusable=${usable}"
            -P ${script}
    COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
    DEPENDS ${files} ${script} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    COMMENT "Checking the includes of ${layer}/" VERBATIM)
  add_custom_target(includes_${layer} DEPENDS ${stamp})
endfunction()

# The target `layer_links` links all of each layer with nothing but what it stands on, which finds a
# symbol that was declared by hand. It is no use under LTO, which drops the unused code first.
function(add_link_checks prefix)
  set(folder ${PROJECT_BINARY_DIR}/layer_links)
  file(CONFIGURE OUTPUT ${folder}/main.c CONTENT "int main(void)\n{\n    return 0;\n}\n")
  add_custom_target(layer_links)
  foreach(layer ${layers})
    add_executable(link_${layer} EXCLUDE_FROM_ALL ${folder}/main.c
                   $<TARGET_OBJECTS:${prefix}_${layer}>)
    target_link_libraries(link_${layer} PRIVATE ${prefix}_${layer})
    set_target_properties(link_${layer} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${folder}
                          EXPORT_COMPILE_COMMANDS OFF)
    add_dependencies(layer_links link_${layer})
  endforeach()
endfunction()
