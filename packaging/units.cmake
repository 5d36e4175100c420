# Runs while installing, since only then is the prefix known.

# Makes an installed unit start the installed program. Both paths may be relative to the prefix.
function(point_unit unit program)
  get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}/" ABSOLUTE)
  get_filename_component(unit "${unit}" ABSOLUTE BASE_DIR "${prefix}")
  get_filename_component(program "${program}" ABSOLUTE BASE_DIR "${prefix}")
  string(REPLACE "%" "%%" program "${program}")
  file(READ "$ENV{DESTDIR}${unit}" text)
  string(REGEX REPLACE "ExecStart=\"[^\"]*\"" "ExecStart=\"${program}\"" text "${text}")
  file(WRITE "$ENV{DESTDIR}${unit}" "${text}")
endfunction()
