/* Holds a real program at a chosen system call, so that a test can act at every moment of a run. */
#ifndef WAVELINT_TESTS_SUPPORT_TRACING_H
#define WAVELINT_TESTS_SUPPORT_TRACING_H

#include "tests/support/process.h"

struct breakpoint {
    const char *name; /* Of a file or folder in the scratch folder. */
    uint32_t event;   /* Of inotify. */
    unsigned calls;   /* That the first thread makes after the one which causes that event. */
};

/* Starts the program. False if it ended before that moment. Either way, process_wait reaps it. */
bool process_hold(const char *const *argv, struct breakpoint moment, struct process *process);

void process_resume(const struct process *process);

#endif
