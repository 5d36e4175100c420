#include "project/project.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/name_table.h"
#include "project/format.h"
#include "project/paths.h"

typedef VECTOR(struct pattern) pattern_list;

struct settings_entry {
    const json_t *object;
    pattern_list paths;
    VECTOR(const char *) include_folders;
};

struct settings_file {
    json_t *root; /* NULL if the file is refused. */
    struct settings_fault fault;
    pattern_list excluded;
    const char *baseline;
    VECTOR(struct settings_entry) entries; /* The first is the defaults. */
};

struct project {
    struct arena *arena;
    struct settings_source source;
    const char *working_folder; /* NULL if it has been removed. */
    struct settings_file *only_file;
    struct name_table folders; /* To the file that governs each, or NULL. */
};

/* For people: short where it can be. */
static const char *shown_path(const struct project *project, const char *path)
{
    const char *working = project->working_folder;
    if (working && !strcmp(working, path))
        return ".";
    const char *relative = working ? path_under(working, path) : NULL;
    if (relative)
        return relative;
    return *path ? path : "/";
}

static pattern_list compile_patterns(struct arena *arena, const char *folder, const json_t *list)
{
    pattern_list patterns = {0};
    for (size_t i = 0; list_item(list, i); i++)
        *VECTOR_PUSH(arena, &patterns) =
            pattern_compile(arena, folder, json_string_value(list_item(list, i)));
    return patterns;
}

static void add_entry(struct project *project, struct settings_file *file, const char *folder,
                      const json_t *object)
{
    struct arena *arena = project->arena;
    struct settings_entry entry = {
        .object = object,
        .paths = compile_patterns(arena, folder, json_object_get(object, "paths")),
    };
    const json_t *folders = json_object_get(object, "include_dirs");
    for (size_t i = 0; list_item(folders, i); i++)
        *VECTOR_PUSH(arena, &entry.include_folders) = shown_path(
            project, path_resolve(arena, folder, json_string_value(list_item(folders, i))));
    *VECTOR_PUSH(arena, &file->entries) = entry;
}

/* NULL if there is no such file, unless there must be. */
static struct settings_file *load(struct project *project, const char *path, bool required)
{
    struct arena *arena = project->arena;
    struct span bytes = {0};
    const char *failure = project->source.read(project->source.data, arena, path, &bytes);
    if (!failure && !bytes.data && !required)
        return NULL;
    struct settings_file *file = ARENA_NEW(arena, struct settings_file, 1);
    file->fault.file = shown_path(project, path);
    if (failure || !bytes.data)
        file->fault.message = failure ? failure : "there is no such settings file";
    else
        file->root = settings_parse(arena, bytes, &file->fault);
    if (!file->root)
        return file;

    const char *folder = arena_string(arena, path_parent(span_of(path)));
    file->excluded = compile_patterns(arena, folder, json_object_get(file->root, "exclude"));
    const char *baseline = json_string_value(json_object_get(file->root, "baseline"));
    if (baseline)
        file->baseline = shown_path(project, path_resolve(arena, folder, baseline));
    add_entry(project, file, folder, file->root);
    const json_t *overrides = json_object_get(file->root, "overrides");
    for (size_t i = 0; i < json_array_size(overrides); i++)
        add_entry(project, file, folder, json_array_get(overrides, i));
    return file;
}

/* The nearest file in the folder or above it; NULL if there is none. */
static struct settings_file *governing(struct project *project, struct span folder)
{
    struct arena *arena = project->arena;
    struct settings_file *file = NULL;
    VECTOR(struct span) visited = {0};
    for (;; folder = path_parent(folder)) {
        struct settings_file **known = name_table_find(arena, &project->folders, folder);
        if (known) {
            file = *known;
            break;
        }
        *VECTOR_PUSH(arena, &visited) = folder;
        const char *path =
            arena_printf(arena, "%.*s/" SETTINGS_FILE_NAME, (int)folder.length, folder.data);
        file = load(project, path, false);
        if (file || !folder.length)
            break;
    }
    FOR_EACH(const struct span, name, &visited) {
        struct settings_file **slot =
            name_table_get(arena, &project->folders, *name, sizeof(void *));
        *slot = file;
    }
    return file;
}

/* NULL for a relative path when there is no working folder. */
static const char *absolute(const struct project *project, const char *path)
{
    if (*path == '/')
        return path_resolve(project->arena, "", path);
    return project->working_folder ? path_resolve(project->arena, project->working_folder, path)
                                   : NULL;
}

struct project *project_open(struct arena *arena, struct settings_source source,
                             const char *only_file)
{
    struct project *project = ARENA_NEW(arena, struct project, 1);
    *project = (struct project){.arena = arena, .source = source};
    void **working_folder = arena_defer(arena, free);
    *working_folder = getcwd(NULL, 0);
    if (*working_folder)
        project->working_folder = path_resolve(arena, "", *working_folder);
    else
        arena_fail_on_enomem(arena);
    if (only_file) {
        const char *path = absolute(project, only_file);
        project->only_file = load(project, path ? path : only_file, true);
    }
    return project;
}

static bool any_matches(const pattern_list *patterns, const char *path)
{
    FOR_EACH(const struct pattern, pattern, patterns)
        if (path && pattern_matches(pattern, path))
            return true;
    return false;
}

/* `path` is NULL for the defaults alone. */
static struct file_settings select_entries(struct arena *arena, const struct settings_file *file,
                                           const char *path)
{
    struct file_settings settings = {.excluded = any_matches(&file->excluded, path),
                                     .baseline = file->baseline};
    VECTOR(const struct settings_entry *) matching = {0};
    FOR_EACH(const struct settings_entry, entry, &file->entries) {
        if (entry != file->entries.items && !any_matches(&entry->paths, path))
            continue;
        *VECTOR_PUSH(arena, &matching) = entry;
        *VECTOR_PUSH(arena, &settings.entries) = entry->object;
    }
    while (matching.count) {
        const struct settings_entry *entry = matching.items[--matching.count];
        for (uint32_t i = 0; i < entry->include_folders.count; i++)
            *VECTOR_PUSH(arena, &settings.include_folders) = entry->include_folders.items[i];
    }
    return settings;
}

struct file_settings project_settings(struct project *project, const char *path)
{
    const char *whole = absolute(project, path ? path : ".");
    const struct settings_file *file = project->only_file;
    if (!file && whole)
        file = governing(project, path ? path_parent(span_of(whole)) : span_of(whole));
    if (!file || !file->root)
        return (struct file_settings){.fault = file ? &file->fault : NULL};
    return select_entries(project->arena, file, path ? whole : NULL);
}
