/* Maps files so that they may change underneath. Where a file has been truncated, its mapping reads
 * as zeros instead of raising SIGBUS; whoever has read it must then ask whether it was whole. */
#ifndef WAVELINT_PROJECT_MAPPING_H
#define WAVELINT_PROJECT_MAPPING_H

#include <sys/stat.h>

#include "base/text.h"

struct mapping;

/* Maps the whole regular file that `status` describes. `path` is NULL for standard input. Returns
 * NULL and sets errno if it fails. The descriptor need not stay open. */
struct mapping *mapping_open(int descriptor, const char *path, const struct stat *status,
                             struct span *bytes);

/* NULL if all that has been read so far is what the file held when it was mapped; otherwise why
 * not. Takes NULL too. */
const char *mapping_failure(struct arena *arena, struct mapping *mapping);

void mapping_close(struct mapping *mapping);

#endif
