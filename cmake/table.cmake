# With WAVELINT_LLVM, the instruction table is made in the build folder from that LLVM. Include this
# before any compile option is set: the generator takes none of them.
if(NOT WAVELINT_LLVM)
  return()
endif()
enable_language(CXX)
add_subdirectory(tools/isagen EXCLUDE_FROM_ALL)

set(table_folder ${PROJECT_BINARY_DIR}/generated)
set(committed_folder ${PROJECT_SOURCE_DIR}/model/generated)
file(GLOB table_sources RELATIVE ${committed_folder} ${committed_folder}/*.c)
list(TRANSFORM table_sources PREPEND ${table_folder}/)

# Some aliases are found only in LLVM's manual, which may be absent. The committed table has them.
file(READ ${committed_folder}/mnemonics.c committed)
string(REGEX MATCHALL "\"[a-z][a-z0-9_]*\"" words "${committed}")
string(REGEX REPLACE "[\";]+" "\n" words "${words}")
file(CONFIGURE OUTPUT ${table_folder}/words.txt CONTENT "${words}")

add_custom_command(OUTPUT ${table_sources}
  COMMAND isagen tables . < words.txt
  DEPENDS isagen ${table_folder}/words.txt
  WORKING_DIRECTORY ${table_folder}
  COMMENT "Making the instruction table from LLVM ${llvm_version}" VERBATIM)
add_custom_target(instruction_table DEPENDS ${table_sources})
