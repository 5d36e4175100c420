# What is installed beside the programs, and the Debian package. Every destination is relative, so
# that `cmake --install --prefix` moves them all.

set(manuals)
function(install_manual format name destination)
  set(folder ${CMAKE_CURRENT_SOURCE_DIR}/manual)
  add_custom_command(
    OUTPUT ${name}
    COMMAND sh ${folder}/generate $<TARGET_FILE:wavelint> ${format} ${name}
    DEPENDS wavelint ${folder}/generate ${folder}/help.awk ${folder}/${format}.awk
    VERBATIM)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name} DESTINATION ${destination} ${ARGN})
  set(manuals ${manuals} ${name} PARENT_SCOPE)
endfunction()

install_manual(man wavelint.1 ${CMAKE_INSTALL_MANDIR}/man1)
install_manual(bash wavelint.bash ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
               RENAME wavelint)
install_manual(zsh _wavelint ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
install_manual(fish wavelint.fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
add_custom_target(manuals ALL DEPENDS ${manuals})

# The manual keeps the checkout's layout, and so its links.
install(FILES ../README.md ../LICENSE ../NOTICE TYPE DOC)
install(DIRECTORY ../docs ../examples TYPE DOC)
install(DIRECTORY ../daemon/deploy DESTINATION ${CMAKE_INSTALL_DOCDIR}/daemon)
install(DIRECTORY ../docs/schema DESTINATION ${CMAKE_INSTALL_DATADIR}/wavelint)

# The Python package as pip would leave it, but with a link to the library.
set(WAVELINT_PYTHON_DIR lib/python3/dist-packages CACHE STRING
    "Where the Python package is installed, relative to the prefix")
file(RELATIVE_PATH library_from_package ${CMAKE_INSTALL_PREFIX}/${WAVELINT_PYTHON_DIR}/wavelint
     ${CMAKE_INSTALL_FULL_LIBDIR}/libwavelint.so.0)
file(CREATE_LINK ${library_from_package} ${CMAKE_CURRENT_BINARY_DIR}/libwavelint.so.0 SYMBOLIC)
install(DIRECTORY ../python/wavelint DESTINATION ${WAVELINT_PYTHON_DIR}
        FILES_MATCHING PATTERN *.py PATTERN py.typed PATTERN __pycache__ EXCLUDE)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/libwavelint.so.0
        DESTINATION ${WAVELINT_PYTHON_DIR}/wavelint)
file(CONFIGURE OUTPUT METADATA
     CONTENT "Metadata-Version: 2.1\nName: wavelint\nVersion: ${PROJECT_VERSION}\n")
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/METADATA ../python/entry_points.txt
        DESTINATION ${WAVELINT_PYTHON_DIR}/wavelint-${PROJECT_VERSION}.dist-info)

# systemd looks for user units in share/ under /usr, /usr/local and ~/.local alike.
set(system_units lib/systemd/system)
set(user_units ${CMAKE_INSTALL_DATADIR}/systemd/user)
install(DIRECTORY ../systemd/system/ DESTINATION ${system_units})
install(DIRECTORY ../systemd/user/ DESTINATION ${user_units})
install(SCRIPT units.cmake)
foreach(folder ${system_units} ${user_units})
  install(CODE "point_unit([[${folder}/wavelint.service]] [[${CMAKE_INSTALL_BINDIR}/wavelint]])")
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/\\.git/" "/build[^/]*/" /node_modules/)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_CONTACT "the wavelint authors <wavelint@example.org>"
    CACHE STRING "The maintainer named in the Debian package")
set(CPACK_PACKAGE_DESCRIPTION_FILE ${CMAKE_CURRENT_SOURCE_DIR}/debian/description)
set(CPACK_STRIP_FILES ON)
# Staging through DESTDIR lets the units see the real prefix.
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/debian/finish.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
foreach(script postinst prerm postrm triggers)
  list(APPEND CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_SOURCE_DIR}/debian/${script})
endforeach()
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_PROVIDES "libwavelint0, libwavelint-dev, python3-wavelint")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "git, haproxy")
include(CPack)
