/* Settings files as they are on the disk. */
#include <sys/stat.h>

#include "project/contents.h"
#include "project/project.h"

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
    struct contents contents = {0};
    int error = contents_open(path, &contents);
    const char *failure =
        error ? cannot_read(arena, path, error) : contents_copy(arena, &contents, bytes);
    contents_release(&contents);
    return failure;
}

const struct settings_source settings_on_disk = {read_from_disk, NULL};
