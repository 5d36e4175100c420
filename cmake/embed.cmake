# embed(SOURCE NAME FILE...) appends to the variable SOURCE the C definition of `struct span NAME`,
# which holds the files one after another. Editing one of them configures the build again.
function(embed source name)
  set(bytes "")
  foreach(file ${ARGN})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    file(READ ${file} digits HEX)
    string(REGEX REPLACE "(..)" "0x\\1," listed "${digits}")
    string(APPEND bytes "${listed}")
  endforeach()
  string(REPLACE "0x0d," "" bytes "${bytes}") # A checkout with CRLF gives the same program.
  string(REPLACE "0x0a," "0x0a,\n" bytes "${bytes}")
  string(APPEND ${source} "static const unsigned char ${name}_bytes[] = {\n${bytes}};\n"
         "const struct span ${name} = {(const char *)${name}_bytes, sizeof ${name}_bytes};\n")
  set(${source} "${${source}}" PARENT_SCOPE)
endfunction()
