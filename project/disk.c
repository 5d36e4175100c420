/* Settings files as they are on the disk. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "project/format.h"

/* Returns 0, or an errno. */
static int read_up_to(const char *path, char *buffer, size_t size, size_t *length)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return errno;
    ssize_t count = 1;
    for (*length = 0; *length < size && count > 0; *length += count > 0 ? (size_t)count : 0)
        count = TEMP_FAILURE_RETRY(read(descriptor, buffer + *length, size - *length));
    int error = count < 0 ? errno : 0;
    close(descriptor);
    return error;
}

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
    size_t length = 0;
    char *buffer = ARENA_NEW(arena, char, size + 2);
    int error = read_up_to(path, buffer, size + 1, &length);
    if (error)
        return arena_printf(arena, "cannot read `%s`: %s", path, strerrordesc_np(error));
    if (length <= MAX_SETTINGS_BYTES && length != (size_t)status.st_size)
        return arena_printf(arena, "`%s` was truncated or changed while it was being read", path);
    *bytes = (struct span){buffer, length};
    return NULL;
}

const struct settings_source settings_on_disk = {read_from_disk, NULL};
