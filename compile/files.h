/* Files on the disk. What is read is followed by a NUL. */
#ifndef WAVELINT_COMPILE_FILES_H
#define WAVELINT_COMPILE_FILES_H

#include "base/text.h"

/* Both take only a regular file, and return NULL, or why it cannot be read. */
const char *file_read(struct arena *arena, const char *path, size_t most, struct span *bytes);
const char *descriptor_read(struct arena *arena, int descriptor, size_t most, struct span *bytes);

/* With links resolved; NULL if there is no such file. */
const char *real_name(struct arena *arena, const char *path);

/* As path_resolve, but a `..` leads where it does on the disk, which after a link is elsewhere. */
const char *path_on_disk(struct arena *arena, const char *folder, const char *path);

#endif
