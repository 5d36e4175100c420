#include "cli/git/staged.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/git/git.h"
#include "cli/usage.h"
#include "project/paths.h"

enum {
    MAX_LINKS = 40 /* As in Linux. */
};

/* The record is `MODE OBJECT STAGE<tab>PATH`, and a NUL follows it. */
static void add_entry(struct arena *arena, struct staged *staged, struct span record)
{
    struct span mode = take_record(&record, ' '), object = take_record(&record, ' ');
    if (!span_is(take_record(&record, '\t'), "0")) /* One side of a conflict. */
        return;
    struct staged_entry *entry = name_table_get(arena, &staged->by_path, record, sizeof *entry);
    *entry = (struct staged_entry){record.data, arena_string(arena, object), STAGED_FILE};
    if (span_is(mode, "120000"))
        entry->kind = STAGED_LINK;
    if (span_is(mode, "160000"))
        entry->kind = STAGED_SUBMODULE;
    *VECTOR_PUSH(arena, &staged->entries) = entry;
}

struct staged *staged_open(struct arena *arena)
{
    const char *top = git_line(arena, GIT("rev-parse", "--show-toplevel"));
    struct span listing;
    if (!top || chdir(top) || git_run(arena, GIT("ls-files", "--stage", "-z"), &listing)) {
        complain("cannot read what is staged; --staged needs a Git work tree");
        return NULL;
    }
    struct staged *staged = ARENA_NEW(arena, struct staged, 1);
    staged->top = path_resolve(arena, "", top);
    while (listing.length)
        add_entry(arena, staged, take_record(&listing, '\0'));
    return staged;
}

/* The entry for the path or for a folder on the way to it, or NULL. */
static const struct staged_entry *first_entry(struct arena *arena, const struct staged *staged,
                                              const char *path)
{
    for (const char *end = path;; end++) {
        end = strchrnul(end, '/');
        const struct staged_entry *entry =
            name_table_find(arena, &staged->by_path, (struct span){path, (size_t)(end - path)});
        if (entry || !*end)
            return entry;
    }
}

/* With Git's filters, so that a file kept in LFS or another encoding reads as it is checked out. */
static int read_entry(struct arena *arena, const struct staged_entry *entry,
                      struct contents *contents)
{
    const char *as_path = arena_printf(arena, "--path=%s", entry->path);
    struct span bytes;
    if (git_run(arena, GIT("cat-file", "--filters", as_path, entry->object), &bytes))
        return EIO;
    char *copy = malloc(bytes.length + 1);
    if (!copy)
        return ENOMEM;
    contents->bytes = (struct span){memcpy(copy, bytes.data, bytes.length), bytes.length};
    return 0;
}

/* `untracked` is the path within the repository, if it could have been staged. */
static int read_disk(struct arena *arena, const char *path, const char *untracked,
                     struct contents *contents)
{
    struct stat status;
    if (stat(path, &status) || !S_ISREG(status.st_mode))
        return ENOENT;
    if (untracked &&
        git_run(arena, GIT("check-ignore", "--quiet", arena_printf(arena, "./%s", untracked)),
                NULL))
        return ENOENT;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return errno;
    int error = contents_read(descriptor, path, contents);
    close(descriptor);
    return error;
}

static int read_through_links(struct arena *arena, const struct staged *staged, const char *path,
                              struct contents *contents)
{
    for (unsigned links = 0; links <= MAX_LINKS; links++) {
        path = path_resolve(arena, *path == '/' ? "" : staged->top, path);
        const char *inner = path_under(staged->top, path);
        const struct staged_entry *entry = inner ? first_entry(arena, staged, inner) : NULL;
        if (!entry || entry->kind == STAGED_SUBMODULE)
            return read_disk(arena, path, entry ? NULL : inner, contents);
        const char *rest = inner + strlen(entry->path);
        if (entry->kind == STAGED_FILE)
            return *rest ? ENOENT : read_entry(arena, entry, contents);
        struct span link;
        if (git_run(arena, GIT("cat-file", "blob", entry->object), &link))
            return EIO;
        path = *link.data == '/' ? arena_printf(arena, "%s%s", link.data, rest)
                                 : arena_printf(arena, "%s/../%s%s", entry->path, link.data, rest);
    }
    return ELOOP;
}

int staged_read(const struct staged *staged, const char *path, struct contents *contents)
{
    struct arena arena = {0};
    *contents = (struct contents){0};
    int error = read_through_links(&arena, staged, path, contents);
    arena_free(&arena);
    return error;
}

static const char *read_settings(void *data, struct arena *arena, const char *path,
                                 struct span *bytes)
{
    struct contents contents;
    int error = staged_read(data, path, &contents);
    const char *failure = error ? NULL : contents_copy(arena, &contents, bytes);
    contents_release(&contents);
    if (!error || error == ENOENT)
        return failure;
    return arena_printf(arena, "cannot read the staged settings: %s", strerror(error));
}

struct settings_source staged_settings(struct staged *staged)
{
    return (struct settings_source){read_settings, staged};
}
