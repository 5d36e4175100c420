#include "cli/inputs/contents.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

const char *cannot_read(struct arena *arena, const char *name, int error)
{
    char reason[128];
    return arena_printf(arena, "cannot read `%s`: %s", name,
                        strerror_r(error, reason, sizeof reason));
}

/* Returns 0, or an errno. */
static int read_stream(int descriptor, struct contents *contents)
{
    enum {
        FIRST_CAPACITY = 64 * 1024
    };
    struct span *bytes = &contents->bytes;
    for (size_t capacity = 0;;) {
        if (bytes->length == capacity) {
            capacity = capacity ? 2 * capacity : FIRST_CAPACITY;
            char *larger = realloc((char *)bytes->data, capacity);
            if (!larger)
                return ENOMEM;
            bytes->data = larger;
        }
        ssize_t count =
            read(descriptor, (char *)bytes->data + bytes->length, capacity - bytes->length);
        if (count <= 0)
            return count ? errno : 0;
        bytes->length += (size_t)count;
    }
}

int contents_read(int descriptor, const char *path, struct contents *contents)
{
    struct stat status;
    if (fstat(descriptor, &status))
        return errno;
    /* Standard input may be a file of which a part has been read. */
    if (!S_ISREG(status.st_mode) || !status.st_size || lseek(descriptor, 0, SEEK_CUR))
        return read_stream(descriptor, contents);
    contents->mapping = mapping_open(descriptor, path, &status, &contents->bytes);
    return contents->mapping ? 0 : errno;
}

int contents_open(const char *path, struct contents *contents)
{
    int descriptor = path ? open(path, O_RDONLY | O_CLOEXEC) : STDIN_FILENO;
    int error = descriptor < 0 ? errno : contents_read(descriptor, path, contents);
    if (path && descriptor >= 0)
        close(descriptor);
    return error;
}

const char *contents_copy(struct arena *arena, const struct contents *contents, struct span *bytes)
{
    struct span copy = {arena_string(arena, contents->bytes), contents->bytes.length};
    const char *failure = mapping_failure(arena, contents->mapping);
    if (!failure)
        *bytes = copy;
    return failure;
}

void contents_release(struct contents *contents)
{
    if (contents->mapping)
        mapping_close(contents->mapping);
    else
        free((char *)contents->bytes.data);
    *contents = (struct contents){0};
}
