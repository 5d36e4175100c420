/* An `.include` or a link depends on all that is called like a part of the path it names, since a
 * folder may be a link or a submodule. That may check a file too many, but needs no search path,
 * and still works for a file that the commit deletes. */
#include "cli/git/affected.h"

#include "cli/git/git.h"
#include "cli/usage.h"

typedef VECTOR(const char *) path_list;

struct includer_search {
    struct arena *arena;
    struct name_table includers; /* From a last name to a path_list, until it has been followed. */
    struct name_table affected;
    path_list pending;
};

static struct span last_name(struct span path)
{
    const char *slash = memrchr(path.data, '/', path.length);
    return slash ? (struct span){slash + 1, path.length - (size_t)(slash + 1 - path.data)} : path;
}

static void add_includer(struct includer_search *search, const char *includer, struct span path)
{
    while (path.length) {
        path_list *list = name_table_get(search->arena, &search->includers, take_record(&path, '/'),
                                         sizeof *list);
        *VECTOR_PUSH(search->arena, list) = includer;
    }
}

static bool find_includers(struct includer_search *search)
{
    struct span matches;
    int status = git_run(search->arena,
                         GIT("grep", "--cached", "-z", "-I", "--only-matching", "--ignore-case",
                             "--no-color", "--no-line-number", "--no-column",
                             "--no-recurse-submodules", "-E", "\\.include[[:blank:]]*\"[^\"]*\""),
                         &matches);
    while (!status && matches.length) {
        const char *includer = take_record(&matches, '\0').data;
        struct span directive = take_record(&matches, '\n');
        take_record(&directive, '"');
        add_includer(search, includer, take_record(&directive, '"'));
    }
    return status == 0 || status == 1; /* 1 is for no match. */
}

static bool may_be_read(struct includer_search *search, const char *path)
{
    struct span name = last_name(span_of(path));
    return is_source_name(path) || span_is(name, SETTINGS_FILE_NAME) ||
           name_table_find(search->arena, &search->includers, name);
}

/* Each link costs a run of Git, so only those that a check may pass through are read. */
static bool follow_links(struct includer_search *search, const struct staged *staged)
{
    bool *followed = ARENA_NEW(search->arena, bool, staged->entries.count);
    for (bool found = true; found;) {
        found = false;
        for (uint32_t i = 0; i < staged->entries.count; i++) {
            const struct staged_entry *entry = staged->entries.items[i];
            if (entry->kind != STAGED_LINK || followed[i] || !may_be_read(search, entry->path))
                continue;
            struct span destination;
            if (git_run(search->arena, GIT("cat-file", "blob", entry->object), &destination))
                return false;
            add_includer(search, entry->path, destination);
            found = followed[i] = true;
        }
    }
    return true;
}

static void mark(struct includer_search *search, const char *path)
{
    bool *known = name_table_get(search->arena, &search->affected, span_of(path), sizeof *known);
    if (!*known)
        *VECTOR_PUSH(search->arena, &search->pending) = path;
    *known = true;
}

static void mark_dependents(struct includer_search *search, const struct staged *staged,
                            const char *path)
{
    struct span name = last_name(span_of(path));
    path_list *includers = name_table_find(search->arena, &search->includers, name);
    while (includers && includers->count)
        mark(search, includers->items[--includers->count]);
    if (!span_is(name, SETTINGS_FILE_NAME))
        return;
    for (uint32_t i = 0; i < staged->entries.count; i++) {
        const char *other = staged->entries.items[i]->path;
        if (!strncmp(other, path, (size_t)(name.data - path)) && is_source_name(other))
            mark(search, other);
    }
}

bool affected_inputs(struct arena *arena, const struct staged *staged, input_list *inputs)
{
    struct includer_search search = {.arena = arena};
    struct span changed;
    if (git_run(arena,
                GIT("diff", "--cached", "--name-only", "-z", "--no-renames",
                    "--ignore-submodules=none"),
                &changed) ||
        !find_includers(&search) || !follow_links(&search, staged)) {
        complain("cannot tell what the commit changes");
        return false;
    }
    while (changed.length)
        mark(&search, take_record(&changed, '\0').data);
    while (search.pending.count)
        mark_dependents(&search, staged, search.pending.items[--search.pending.count]);

    for (uint32_t i = 0; i < staged->entries.count; i++) {
        const struct staged_entry *entry = staged->entries.items[i];
        if (entry->kind != STAGED_SUBMODULE && is_source_name(entry->path) &&
            name_table_find(arena, &search.affected, span_of(entry->path)))
            *VECTOR_PUSH(arena, inputs) =
                (struct input){.name = entry->path, .path = entry->path, .staged = staged};
    }
    return true;
}
