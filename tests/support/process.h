/* Runs real programs, in the test's scratch folder. WAVELINT_BINARY is the path of wavelint and
 * SOURCE_ROOT that of the checkout. A child never outlives its test. */
#ifndef WAVELINT_TESTS_SUPPORT_PROCESS_H
#define WAVELINT_TESTS_SUPPORT_PROCESS_H

#include <sys/types.h>

#include "tests/support/scratch.h"

/* A list of strings that ends in NULL. */
#define STRINGS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A tool of the LLVM that the build uses: LLVM("llc"). */
#define LLVM(tool) (LLVM_TOOL_PREFIX tool LLVM_TOOL_SUFFIX)

struct command {
    const char *const *argv; /* A bare name is looked up in PATH, as by require_program. */
    /* `NAME=value` each, added to ours less what steers wavelint; may be NULL. */
    const char *const *environment;
    struct span input;
    const char *output_path; /* Where standard output goes instead of being captured. */
    bool traced;             /* By this thread, with ptrace. It stops before it starts. */
};

struct outcome {
    int status; /* The exit status, or 128 plus the signal. */
    const char *out, *err;
};

struct process {
    pid_t pid;
    const char *out_path, *err_path; /* Readable while it runs. `out_path` may be NULL. */
};

struct outcome run_command(struct command command);

#define RUN_WAVELINT(...)                                                                          \
    run_command((struct command){.argv = STRINGS(WAVELINT_BINARY, __VA_ARGS__)})

struct process process_start(struct command command);

/* Waits until `text` is on its standard output or error, and returns all of that stream so far.
 * Fails the test if the process ends first. */
const char *process_await(const struct process *process, const char *text);

struct outcome process_wait(const struct process *process);

/* Sends the signal, then waits. */
struct outcome process_stop(const struct process *process, int signal_number);

/* Skips the test if the program is not installed, or fails it when CI is set. Call it for a
 * program that the test runs through another, such as the linker behind a compiler. */
void require_program(const char *name);

#endif
