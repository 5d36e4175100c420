/* Settings files as they are on the disk. */
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#include "project/format.h"

static const char *read_from_disk(void *data, struct arena *arena, const char *path,
                                  struct span *bytes)
{
    (void)data;
    struct stat status;
    if (lstat(path, &status))
        return NULL;
    /* Opening a pipe could wait for ever. */
    if (!stat(path, &status) && !S_ISREG(status.st_mode))
        return "the settings are not a regular file";
    /* One byte over the limit is enough to be refused. */
    size_t size = status.st_size < MAX_SETTINGS_BYTES ? (size_t)status.st_size : MAX_SETTINGS_BYTES;
    char *buffer = ARENA_NEW(arena, char, size + 2);
    FILE *file = fopen(path, "re");
    size_t length = file ? fread(buffer, 1, size + 1, file) : 0;
    int error = !file || ferror(file) ? errno : 0;
    if (file)
        (void)fclose(file);
    if (error == ENOMEM)
        arena_fail(arena);
    if (error)
        return arena_printf(arena, "cannot read `%s`: %s", path, strerrordesc_np(error));
    if (length <= MAX_SETTINGS_BYTES && length != (size_t)status.st_size)
        return arena_printf(arena, "`%s` was truncated or changed while it was being read", path);
    *bytes = (struct span){buffer, length};
    return NULL;
}

const struct settings_source settings_on_disk = {read_from_disk, NULL};
