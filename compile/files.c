#include "compile/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "project/paths.h"

const char *descriptor_read(struct arena *arena, int descriptor, size_t most, struct span *bytes)
{
    *bytes = span_of("");
    struct stat status;
    if (fstat(descriptor, &status) || !S_ISREG(status.st_mode))
        return "it is not a regular file";
    size_t size = (size_t)status.st_size;
    if (size > most)
        return arena_printf(arena, "it is larger than %zu MiB", most >> 20);
    char *data = ARENA_NEW(arena, char, size + 1);
    ssize_t count = pread(descriptor, data, size, 0);
    if (count != (ssize_t)size)
        return count < 0 ? strerrordesc_np(errno) : "it was truncated while it was being read";
    *bytes = (struct span){data, size};
    return NULL;
}

const char *file_read(struct arena *arena, const char *path, size_t most, struct span *bytes)
{
    *bytes = span_of("");
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor < 0)
        return strerrordesc_np(errno);
    const char *failure = descriptor_read(arena, descriptor, most, bytes);
    close(descriptor);
    return failure;
}

const char *real_name(struct arena *arena, const char *path)
{
    char *real = realpath(*path ? path : "/", NULL);
    const char *name = real ? path_resolve(arena, "", real) : NULL;
    free(real);
    return name;
}

const char *path_on_disk(struct arena *arena, const char *folder, const char *path)
{
    const char *last = NULL;
    for (const char *at = path; (at = strstr(at, "../")); at++)
        last = at + strlen("../");
    const char *real =
        last ? real_name(arena, arena_printf(arena, "%s/%.*s", *path == '/' ? "" : folder,
                                             (int)(last - path), path))
             : NULL;
    return real ? path_resolve(arena, real, last + strspn(last, "/"))
                : path_resolve(arena, folder, path);
}
