/* Unified diffs, for `patch -p1` and `git apply`. */
#ifndef WAVELINT_CLI_FIX_DIFF_H
#define WAVELINT_CLI_FIX_DIFF_H

#include <stdio.h>

#include "cli/fix/sources.h"

void diff_print(FILE *stream, const struct source_file *file);

#endif
