/* The choice of LLVM, with a script in the place of llvm-config. */
#include <criterion/criterion.h>
#include <sys/stat.h>

#include "tests/support/process.h"

static const char *choose(const char *version, const char *targets)
{
    const char *config = scratch_file(
        "an llvm/llvm-config",
        test_printf("#!/bin/sh\ncase $1 in --version) echo %s;; --targets-built) echo %s;; esac\n",
                    version, targets));
    cr_assert_eq(chmod(config, 0700), 0);
    scratch_file("choose.cmake", "cmake_minimum_required(VERSION 3.20)\n"
                                 "include(\"" SOURCE_ROOT "/cmake/llvm.cmake\")\n"
                                 "message(\"chose ${llvm_major}\")\n");
    return run_command(
               (struct command){.argv = STRINGS("cmake", test_printf("-DWAVELINT_LLVM=%s", config),
                                                "-P", "choose.cmake")})
        .err;
}

Test(llvm, any_later_one_with_the_target_serves)
{
    static const char *const cases[][3] = {
        {"99.0.0git", "AMDGPU X86", "chose 99"},
        {"99.0.0", "X86", "WAVELINT_LLVM needs LLVM"},
        {"14.0.6", "AMDGPU", "WAVELINT_LLVM needs LLVM"},
        {"", "", "WAVELINT_LLVM is"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *said = choose(cases[i][0], cases[i][1]);
        cr_expect(strstr(said, cases[i][2]), "%s: %s", cases[i][0], said);
    }
}
