# CPack runs this on the staged files: it adds what Debian asks of a package.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

set(usr "${CPACK_TEMPORARY_DIRECTORY}/usr")
set(doc "${usr}/share/doc/wavelint")

file(RENAME "${usr}/share/zsh/site-functions" "${usr}/share/zsh/vendor-completions")

configure_file("${CMAKE_CURRENT_LIST_DIR}/lintian-overrides" "${usr}/share/lintian/overrides/wavelint"
               COPYONLY)

file(READ "${doc}/LICENSE" licence)
file(READ "${doc}/NOTICE" notice)
file(WRITE "${doc}/copyright" "${licence}\n${notice}"
     "\nOn Debian, the Apache License is in /usr/share/common-licenses/Apache-2.0.\n")

string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)
file(WRITE "${doc}/changelog" "wavelint (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium\n\n"
     "  * Version ${CPACK_PACKAGE_VERSION}. The Git history lists the changes.\n\n"
     " -- ${CPACK_PACKAGE_CONTACT}  ${date}\n")
execute_process(COMMAND gzip -9n "${doc}/changelog" "${usr}/share/man/man1/wavelint.1"
                COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND chmod -R u=rwX,go=rX "${usr}" COMMAND_ERROR_IS_FATAL ANY)

# CPack's own scan would make LLVM a dependency, though only the decoder links it.
set(scratch "${CPACK_TOPLEVEL_DIRECTORY}/shlibdeps")
file(WRITE "${scratch}/debian/control" "")
file(MAKE_DIRECTORY "${CPACK_TEMPORARY_DIRECTORY}/DEBIAN")
file(GLOB_RECURSE decoder "${usr}/wavelint-decode")
file(GLOB_RECURSE library "${usr}/libwavelint.so.${CPACK_PACKAGE_VERSION}")
execute_process(COMMAND dpkg-shlibdeps -O -dDepends "${usr}/bin/wavelint" ${library}
                        -dRecommends ${decoder}
                WORKING_DIRECTORY "${scratch}" OUTPUT_VARIABLE fields COMMAND_ERROR_IS_FATAL ANY)
file(REMOVE_RECURSE "${CPACK_TEMPORARY_DIRECTORY}/DEBIAN")
foreach(field Depends Recommends)
  if(fields MATCHES "shlibs:${field}=([^\n]+)")
    string(TOUPPER ${field} field)
    set(CPACK_DEBIAN_PACKAGE_${field} "${CMAKE_MATCH_1}")
  endif()
endforeach()
# libcurl and libarchive are loaded when they are needed, which the scan cannot see.
string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libcurl4, libarchive13")
# Only the Python package needs it.
string(JOIN ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS ${CPACK_DEBIAN_PACKAGE_RECOMMENDS} "python3 (>= 3.9)")
