#include "cli/inputs/included.h"

#include <sys/stat.h>

#include "cli/inputs/file_names.h"
#include "project/paths.h"
#include "protocol/json_io.h"

/* Only a regular file: a source must not make the check wait on a pipe or read a device. */
static bool read_regular(const struct included *included, const char *name,
                         struct contents *contents)
{
    struct stat status;
    if (!included->staged && (stat(name, &status) || !S_ISREG(status.st_mode)))
        return false;
    struct input input = {.name = name, .path = name, .staged = included->staged};
    if (!input_read(included->arena, &input, contents))
        return true;
    contents_release(contents);
    return false;
}

static bool is_within_reach(const struct included *included, const char *name)
{
    for (uint32_t i = 0; included->only_under && i < included->only_under->count; i++)
        if (path_under(absolute_name(included->arena, included->only_under->items[i]),
                       absolute_name(included->arena, name)))
            return true;
    return !included->only_under;
}

bool included_open(void *self, const char *name, struct span *text)
{
    struct included *included = self;
    struct arena *arena = included->arena;
    struct included_file *file = name_table_find(arena, &included->by_name, span_of(name));
    if (!file) {
        struct contents contents;
        if (!is_within_reach(included, name) || !read_regular(included, name, &contents))
            return false;
        name = arena_string(arena, span_of(name));
        file = name_table_get(arena, &included->by_name, span_of(name), sizeof *file);
        *file = (struct included_file){name, contents, utf8_repaired(arena, contents.bytes)};
        *VECTOR_PUSH(arena, &included->files) = file;
    }
    *text = file->text;
    return true;
}

bool included_supply(struct included *included, const struct check_request *request,
                     json_t **params)
{
    struct check_request reading = *request;
    reading.only_reads = true;
    struct report report;
    engine_check(&reading, &report);
    report_free(&report);

    json_t *sent = json_object_get(*params, "files"), *files = json_object();
    if (sent && json_object_update(files, sent)) {
        json_decref(files);
        files = NULL;
    }
    bool adds = false;
    for (uint32_t i = 0; i < included->files.count; i++) {
        const struct included_file *file = included->files.items[i];
        if (utf8_repair(span_of(file->name), NULL, 0) != strlen(file->name))
            continue; /* JSON cannot name it, so the daemon reports it missing. */
        json_put(&files, file->name, json_text(file->text));
        adds = true;
    }
    json_put(params, "files", files);
    return adds;
}

const char *included_release(struct included *included)
{
    for (uint32_t i = 0; i < included->files.count; i++) {
        struct contents *contents = &included->files.items[i]->contents;
        if (!included->failure)
            included->failure = mapping_failure(included->arena, contents->mapping);
        contents_release(contents);
    }
    return included->failure;
}
