/* Runs the Python package's tests on the library that was just built. Those that need Triton are
 * run by packaging/check-triton. */
#include <criterion/criterion.h>

#include "tests/support/process.h"

#define PYTHON "/usr/bin/python3" /* The system's own, which sees the system's pytest. */

#ifndef ASAN_RUNTIME
#define ASAN_RUNTIME ""
#endif

Test(python, the_package_passes_its_tests)
{
#ifdef OTHER_SANITIZER
    cr_skip_test("Python can load a sanitized library only with GCC's ASan");
#endif
    require_program(PYTHON);
    require_program("/usr/bin/pytest-3");
    require_program(WAVELINT_BINARY "-decode");
    /* Python itself does not free all that it allocates. library_test looks for leaks. */
    struct outcome outcome = run_command((struct command){
        .argv = STRINGS(PYTHON, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider",
                        (SOURCE_ROOT "/tests/python/test_check.py")),
        .environment =
            STRINGS("PYTHONPATH=" SOURCE_ROOT "/python", "WAVELINT_LIBRARY=" SHARED_LIBRARY,
                    "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1", "LD_PRELOAD=" ASAN_RUNTIME,
                    "ASAN_OPTIONS=detect_leaks=0")});
    cr_expect_eq(outcome.status, 0, "%s%s", outcome.out, outcome.err);
}
