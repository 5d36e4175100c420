#include "cli/fix/sources.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "cli/inputs/inputs.h"

#define ACCESS_LIST "system.posix_acl_access"

/* By real path, not inode: once replaced, two hard links are two files. */
static struct source_file **slot_of(struct sources *sources, const char *path)
{
    char *real = path ? realpath(path, NULL) : NULL;
    const char *identity = arena_string(sources->arena, span_of(real ? real : (path ? path : "")));
    free(real);
    return name_table_get(sources->arena, &sources->by_identity, span_of(identity),
                          sizeof(struct source_file *));
}

static struct span address_of(const struct span *text)
{
    return BYTES_OF(text->data);
}

struct source_file *sources_add(struct sources *sources, const char *path, struct span copy)
{
    struct arena *arena = sources->arena;
    struct source_file **slot = slot_of(sources, path);
    if (*slot)
        return *slot;
    struct source_file *file = *slot = ARENA_NEW(arena, struct source_file, 1);
    *file = (struct source_file){
        .path = path ? arena_string(arena, span_of(path)) : NULL, .original = copy, .text = copy};
    *VECTOR_PUSH(arena, &sources->list) = file;
    *(struct source_file **)name_table_get(arena, &sources->by_address, address_of(&file->original),
                                           sizeof(struct source_file *)) = file;
    return file;
}

struct source_file *sources_read(struct sources *sources, const char *path, const char **spoilage)
{
    struct stat status;
    if (stat(path, &status) || !S_ISREG(status.st_mode))
        return NULL;
    struct source_file *file = *slot_of(sources, path);
    struct contents contents = {0};
    if (!file &&
        !input_read(sources->arena, &(struct input){.name = path, .path = path}, &contents)) {
        struct span copy;
        const char *failure = contents_copy(sources->arena, &contents, &copy);
        if (failure)
            *spoilage = failure;
        else
            file = sources_add(sources, path, copy);
    }
    contents_release(&contents);
    return file;
}

struct source_file *sources_find(struct sources *sources, struct span original)
{
    struct source_file **slot =
        name_table_find(sources->arena, &sources->by_address, address_of(&original));
    return slot ? *slot : NULL;
}

static bool still_holds(struct arena *arena, const char *path, struct span bytes)
{
    struct contents now;
    bool same = !input_read(arena, &(struct input){.name = path, .path = path}, &now) &&
                span_equals(now.bytes, bytes) && !mapping_failure(arena, now.mapping);
    contents_release(&now);
    return same;
}

static bool write_all(int descriptor, struct span bytes)
{
    while (bytes.length) {
        ssize_t count = write(descriptor, bytes.data, bytes.length);
        if (count < 0)
            return false;
        bytes = (struct span){bytes.data + count, bytes.length - (size_t)count};
    }
    return true;
}

/* Only root can give a file away, so a colleague's file becomes ours; its group must stay. */
static bool copy_permissions(struct arena *arena, int descriptor, const char *path,
                             const struct stat *status)
{
    if (fchown(descriptor, status->st_uid, status->st_gid) &&
        fchown(descriptor, (uid_t)-1, status->st_gid))
        return false;
    ssize_t size = getxattr(path, ACCESS_LIST, NULL, 0);
    char *list = ARENA_NEW(arena, char, size > 0 ? (size_t)size : 1);
    if (size <= 0) /* The folder may have given the new file one. */
        fremovexattr(descriptor, ACCESS_LIST);
    else if (getxattr(path, ACCESS_LIST, list, (size_t)size) != size ||
             fsetxattr(descriptor, ACCESS_LIST, list, (size_t)size, 0))
        return false;
    return !fchmod(descriptor, status->st_mode & ALLPERMS);
}

static const char *system_reason(struct arena *arena)
{
    char reason[128];
    return arena_string(arena, span_of(strerror_r(errno, reason, sizeof reason)));
}

static const char *replace_at(struct arena *arena, const struct source_file *file, const char *path)
{
    struct stat status;
    if (stat(path, &status) || access(path, W_OK))
        return system_reason(arena);
    if (!S_ISREG(status.st_mode))
        return "it is not a regular file";
    char *temporary =
        arena_printf(arena, "%.*s/.wavelint-XXXXXX", (int)(strrchr(path, '/') - path), path);
    int descriptor = mkostemp(temporary, O_CLOEXEC);
    if (descriptor < 0)
        return system_reason(arena);
    const char *failure = NULL;
    if (!write_all(descriptor, file->text) || !copy_permissions(arena, descriptor, path, &status) ||
        fsync(descriptor))
        failure = system_reason(arena);
    close(descriptor);
    if (!failure && !still_holds(arena, path, file->original))
        failure = "it has changed since it was read";
    if (!failure && rename(temporary, path))
        failure = system_reason(arena);
    if (failure)
        unlink(temporary);
    return failure;
}

static const char *create_and_replace(struct arena *arena, const struct source_file *file)
{
    /* Claiming a new name first gives the file the permissions that any other would get. */
    int created = -1;
    if (file->may_be_new) {
        created = open(file->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
        if (created >= 0)
            close(created);
        else if (errno != EEXIST)
            return system_reason(arena);
    }
    char *path = realpath(file->path, NULL);
    const char *failure = path ? replace_at(arena, file, path) : system_reason(arena);
    free(path);
    if (failure && created >= 0)
        unlink(file->path);
    return failure;
}

const char *source_replace(struct arena *arena, const struct source_file *file)
{
    /* A signal waits until the temporary file is gone. A fault cannot wait. */
    sigset_t held, before;
    sigfillset(&held);
    sigdelset(&held, SIGBUS);
    sigdelset(&held, SIGSEGV);
    pthread_sigmask(SIG_BLOCK, &held, &before);
    const char *failure = create_and_replace(arena, file);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return failure;
}
