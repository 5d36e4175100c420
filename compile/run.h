/* One run of a compiler, with no shell. It writes to files in memory, and so leaves none behind. */
#ifndef WAVELINT_COMPILE_RUN_H
#define WAVELINT_COMPILE_RUN_H

#include <sys/types.h>

#include "readers/includes.h"

struct compiler_run {
    name_list words; /* The program first. */
    const char *folder;
    struct span input;
    const atomic_bool *cancelled; /* With one, the run has a process group, to be ended whole. */

    struct span output, errors;
    const char *failure; /* What follows the program's name in a message; NULL if it succeeded. */
    bool has_started;

    pid_t pid;
    int streams[3];
};

/* Each start needs a finish, which waits. */
void run_start(struct arena *arena, struct compiler_run *run);
void run_finish(struct arena *arena, struct compiler_run *run);

#endif
