/* Runs Git, with no shell between. Any thread may call these. */
#ifndef WAVELINT_CLI_GIT_GIT_H
#define WAVELINT_CLI_GIT_GIT_H

#include "base/text.h"

#define GIT(...) ((const char *const[]){"git", __VA_ARGS__, NULL})

/* Git's exit status, or -1 after a complaint. Git reports its own failures on standard error.
 * `output` may be NULL; otherwise it gets the standard output, which is followed by a NUL. */
int git_run(struct arena *arena, const char *const *argv, struct span *output);

/* The one line that Git prints, without its end; NULL if Git failed. */
char *git_line(struct arena *arena, const char *const *argv);

/* Takes what comes before the next `terminator`, and that too, from the start of `rest`. */
struct span take_record(struct span *rest, char terminator);

#endif
