/* Links are followed, so a folder or a library may have many names. It is taken under one, and
 * under a second only if the settings exclude the first. */
#include "cli/inputs/folders.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/name_table.h"
#include "cli/inputs/file_names.h"
#include "project/paths.h"
#include "readers/containers/cutter.h"

struct folder_walk {
    struct arena *arena;
    struct project *project;
    input_list *inputs;
    const char *top, *real_top;
    struct name_table names; /* By device and inode. */
};

static struct input *add_file(struct folder_walk *walk, const char *path, const char *failure)
{
    const char *copy = arena_string(walk->arena, span_of(path));
    struct input *input = VECTOR_PUSH(walk->arena, walk->inputs);
    *input = (struct input){
        .name = copy, .path = copy, .kind = suffix_of(path).kind, .failure = failure};
    return input;
}

/* Programs have no suffix. One that cannot be read is taken for a binary, and so reported. */
static bool is_program(const FTSENT *entry)
{
    if (!(entry->fts_statp->st_mode & (S_IXUSR | S_IXGRP | S_IXOTH)))
        return false;
    int descriptor = open(entry->fts_accpath, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return true;
    char start[32];
    ssize_t count = read(descriptor, start, sizeof start);
    close(descriptor);
    return count < 0 || is_binary((struct span){start, (size_t)count});
}

/* For a link to a folder that the walk reaches without links, that name; otherwise NULL. Settings
 * and baselines are written for it. */
static const char *own_name(const struct folder_walk *walk, const FTSENT *entry)
{
    struct stat status;
    if (entry->fts_info != FTS_D || !entry->fts_level || !walk->real_top ||
        lstat(entry->fts_path, &status) || !S_ISLNK(status.st_mode))
        return NULL;
    const char *real = real_name(walk->arena, entry->fts_path);
    const char *inner = real ? path_under(walk->real_top, real) : NULL;
    return inner ? arena_printf(walk->arena, "%s/%s", walk->top, inner) : NULL;
}

/* A folder is excluded if any file in it would be, whatever its name. */
static bool is_excluded(const struct folder_walk *walk, const FTSENT *entry, const char *name)
{
    if (entry->fts_info == FTS_D)
        name = arena_printf(walk->arena, "%s/?", name);
    return walk->project && project_settings(walk->project, name).excluded;
}

/* False if the entry is taken under another name. */
static bool claim(struct folder_walk *walk, const FTSENT *entry)
{
    const char *identity =
        arena_printf(walk->arena, "%llx:%llx", (unsigned long long)entry->fts_statp->st_dev,
                     (unsigned long long)entry->fts_statp->st_ino);
    const char **name = name_table_get(walk->arena, &walk->names, span_of(identity), sizeof *name);
    const char *other = *name ? *name : own_name(walk, entry);
    if (other && (!is_excluded(walk, entry, other) || is_excluded(walk, entry, entry->fts_path)))
        return false;
    *name = arena_string(walk->arena, span_of(entry->fts_path));
    return true;
}

/* Whether a name is that of a file of no interest, as `notes.txt` is and `rocm-6.2` is not. */
static bool is_other_file(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && dot != name && isalpha((unsigned char)dot[1]) && !suffix_of(name).sought;
}

/* It may stand for a folder full of code, or for a program. */
static void add_broken_link(struct folder_walk *walk, const FTSENT *entry)
{
    const char *path = entry->fts_path;
    char destination[PATH_MAX] = "";
    if (readlink(path, destination, sizeof destination - 1) > 0 && is_other_file(entry->fts_name) &&
        !suffix_of(destination).sought)
        return;
    int error = access(path, F_OK) ? errno : ENOENT;
    add_file(walk, path,
             arena_printf(walk->arena, "%s; it is a link to `%s`",
                          cannot_read(walk->arena, path, error), destination));
}

static void add_entry(struct folder_walk *walk, const FTSENT *entry)
{
    const char *path = entry->fts_path;
    struct suffix suffix = suffix_of(entry->fts_name);
    switch (entry->fts_info) {
    case FTS_F:
        if (suffix.sought && suffix.kind != INPUT_HOST)
            add_file(walk, path, NULL);
        else if ((suffix.sought || is_program(entry)) && claim(walk, entry))
            add_file(walk, path, NULL)->may_lack_code = true;
        break;
    case FTS_SLNONE:
        add_broken_link(walk, entry);
        break;
    case FTS_DEFAULT: /* Opening a pipe that nobody named could wait for ever. */
        if (suffix.sought)
            add_file(walk, path, arena_printf(walk->arena, "`%s` is not a regular file", path));
        break;
    case FTS_DNR:
    case FTS_ERR:
    case FTS_NS:
        add_file(walk, path, cannot_read(walk->arena, path, entry->fts_errno));
        break;
    default: /* A folder, or a link back to one that is being walked. */
        break;
    }
}

static int compare_names(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static void add_folder(struct folder_walk *walk, char *path)
{
    uint32_t before = walk->inputs->count;
    walk->top = path;
    walk->real_top = real_name(walk->arena, path);
    FTS *tree = fts_open((char *[]){path, NULL}, FTS_LOGICAL | FTS_NOCHDIR, compare_names);
    for (FTSENT *entry; tree && (errno = 0, entry = fts_read(tree));) {
        if (entry->fts_info == FTS_D && !claim(walk, entry))
            fts_set(tree, entry, FTS_SKIP);
        add_entry(walk, entry);
    }
    int error = errno;
    if (tree)
        fts_close(tree);

    if (error)
        add_file(walk, path, cannot_read(walk->arena, path, error));
    else if (walk->inputs->count == before)
        add_file(
            walk, path,
            arena_printf(
                walk->arena,
                "the folder `%s` holds no .s, .S, .asm, .amdgcn, .gcn or .mir file, and no binary; "
                "source is compiled only if it or its " DATABASE_NAME " is named",
                path));
}

void inputs_add(struct arena *arena, struct project *project, input_list *inputs, char *path)
{
    struct folder_walk walk = {.arena = arena, .project = project, .inputs = inputs};
    struct stat status;
    if (!strcmp(path, "-"))
        *VECTOR_PUSH(arena, inputs) = (struct input){.name = "<stdin>"};
    else if (!stat(path, &status) && S_ISDIR(status.st_mode))
        add_folder(&walk, path);
    else
        add_file(&walk, path, NULL)->is_named = true;
}
