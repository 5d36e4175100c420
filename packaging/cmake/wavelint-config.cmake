# find_package(wavelint) gives the library as wavelint::wavelint, the program as wavelint::cli, and
# the function wavelint_check.
include("${CMAKE_CURRENT_LIST_DIR}/wavelint-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/wavelint-check.cmake")
