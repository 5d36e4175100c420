/* Settings files as they are on the disk. */
#include <sys/stat.h>

#include "cli/inputs/inputs.h"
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
    return input_copy(arena, &(struct input){.name = path, .path = path}, bytes);
}

const struct settings_source settings_on_disk = {read_from_disk, NULL};
