#include "lsp/documents/edition.h"

#include <limits.h>
#include <stdlib.h>

#include "lsp/documents/uri.h"
#include "lsp/transport/framing.h"
#include "lsp/transport/surrogates.h"
#include "project/paths.h"
#include "project/project.h"
#include "protocol/json_io.h"

const char *path_identity(struct arena *arena, const char *path)
{
    char real[PATH_MAX];
    if (realpath(path, real))
        return arena_string(arena, span_of(real));
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    if (realpath(arena_printf(arena, "%.*s.", (int)(name - path), path), real))
        return path_resolve(arena, path_resolve(arena, "", real), name);
    return path_resolve(arena, *path != '/' && realpath(".", real) ? real : "", path);
}

static struct edition *named(const char *uri)
{
    struct arena arena = {0};
    struct edition *edition = ARENA_NEW(&arena, struct edition, 1);
    *edition = (struct edition){.arena = arena, .references = 1};
    edition->uri = arena_string(&edition->arena, span_of(uri));
    edition->path = uri_to_path(&edition->arena, uri);
    return edition;
}

struct edition *edition_new(const char *uri, struct span bytes)
{
    struct edition *edition = named(uri);
    edition->identity =
        edition->path ? path_identity(&edition->arena, edition->path) : edition->uri;
    text_splice(&edition->arena, &edition->text, (struct extent){0}, bytes);
    return edition;
}

struct edition *edition_copy(const struct edition *edition)
{
    struct edition *copy = named(edition->uri);
    copy->identity = arena_string(&copy->arena, span_of(edition->identity));
    copy->is_mir = edition->is_mir;
    copy->version = edition->version;
    copy->revision = edition->revision;
    copy->text = text_copy(&copy->arena, &edition->text);
    return copy;
}

struct edition *edition_retain(struct edition *edition)
{
    edition->references++;
    return edition;
}

void edition_release(struct edition *edition)
{
    if (!edition || --edition->references)
        return;
    struct arena arena = edition->arena;
    arena_free(&arena);
}

bool edition_change(struct edition *edition, enum encoding encoding, const json_t *changes)
{
    for (size_t i = 0; i < json_array_size(changes); i++) {
        const json_t *range = json_object_get(json_array_get(changes, i), "range");
        struct span new = json_span(json_object_get(json_array_get(changes, i), "text"));
        if (encoding == ENCODING_UTF16) {
            split_surrogate_pair(&edition->arena, &edition->text, json_object_get(range, "start"));
            split_surrogate_pair(&edition->arena, &edition->text, json_object_get(range, "end"));
        }
        struct extent old = {0, edition->text.bytes.count};
        if (range && !json_is_null(range) &&
            !text_read_range(&edition->text, encoding, range, &old))
            return false;
        if (!new.data ||
            edition->text.bytes.count - (old.end - old.start) + new.length > MAX_MESSAGE_BYTES)
            return false;
        text_splice(&edition->arena, &edition->text, old, new);
    }
    return json_is_array(changes);
}

bool edition_is_settings(const struct edition *edition)
{
    return edition->path && !strcmp(strrchr(edition->path, '/') + 1, SETTINGS_FILE_NAME);
}
