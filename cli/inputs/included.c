#include "cli/inputs/included.h"

#include <sys/stat.h>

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

static void release(struct included *included, struct contents *contents)
{
    if (!included->failure)
        included->failure = mapping_failure(included->arena, contents->mapping);
    contents_release(contents);
}

/* Releases the contents. NULL when memory ran out. */
static const json_t *add_to_params(struct included *included, const char *name,
                                   struct contents *contents)
{
    json_t *params = included->params;
    if (!json_object_get(params, "files"))
        json_object_set_new(params, "files", json_object());
    json_t *files = json_object_get(params, "files");
    json_object_set_new(files, name, json_text(contents->bytes));
    release(included, contents);
    return json_object_get(files, name);
}

bool included_open(void *self, const char *name, struct span *text)
{
    struct included *included = self;
    struct contents contents;
    if (!read_regular(included, name, &contents))
        return false;
    /* What is not ASCII must read as it would in a request. */
    if (!included->sends && span_is_ascii(contents.bytes)) {
        *VECTOR_PUSH(included->arena, &included->in_use) = contents;
        *text = contents.bytes;
        return true;
    }
    *text = json_span(add_to_params(included, name, &contents));
    return text->data;
}

bool included_supply(struct included *included, const struct check_request *request)
{
    size_t known = json_object_size(json_object_get(included->params, "files"));
    struct check_request reading = *request;
    reading.only_reads = true;
    included->sends = true;
    struct report report;
    engine_check(&reading, &report);
    report_free(&report);
    return json_object_size(json_object_get(included->params, "files")) > known;
}

const char *included_release(struct included *included)
{
    FOR_EACH(struct contents, contents, &included->in_use)
        release(included, contents);
    return included->failure;
}
