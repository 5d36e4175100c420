/* The files of a zip or tar archive, or the one of a compressed file, read in memory by libarchive.
 * Nothing here allocates from an arena, so no guard can stop it halfway. */
#ifndef WAVELINT_READERS_CONTAINERS_PACKAGE_H
#define WAVELINT_READERS_CONTAINERS_PACKAGE_H

#include <sys/types.h>

#include "base/text.h"

struct package;

struct package_entry {
    const char *name; /* Until the next entry; empty for the contents of a compressed file. */
    int64_t size;     /* Negative if it is not stated. */
    bool is_file;
    bool is_free_to_skip; /* Otherwise all of it is unpacked to get to the next. */
};

/* NULL if memory ran out. Any other failure shows at the first entry. */
struct package *package_open(struct span bytes);
void package_close(void *package);

/* False at the end, or at a failure. */
bool package_next(struct package *package, struct package_entry *entry);

/* Fills the buffer unless the entry ends first. Negative at a failure. */
ssize_t package_read(struct package *package, char *buffer, size_t room);

/* Why the last call failed; NULL if it did not. */
const char *package_failure(const struct package *package);
bool package_lacks_memory(const struct package *package);

#endif
