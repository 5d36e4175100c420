#include "lsp/documents/file_version.h"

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

static struct file_version *named(const char *uri)
{
    struct arena arena = {0};
    struct file_version *version = ARENA_NEW(&arena, struct file_version, 1);
    *version = (struct file_version){.arena = arena, .references = 1};
    version->uri = arena_string(&version->arena, span_of(uri));
    version->path = uri_to_path(&version->arena, uri);
    return version;
}

struct file_version *file_version_new(const char *uri, struct span bytes)
{
    struct file_version *version = named(uri);
    version->identity =
        version->path ? path_identity(&version->arena, version->path) : version->uri;
    text_splice(&version->arena, &version->text, (struct extent){0}, bytes);
    return version;
}

struct file_version *file_version_copy(const struct file_version *version)
{
    struct file_version *copy = named(version->uri);
    copy->identity = arena_string(&copy->arena, span_of(version->identity));
    copy->is_mir = version->is_mir;
    copy->client_version = version->client_version;
    copy->revision = version->revision;
    copy->text = text_copy(&copy->arena, &version->text);
    return copy;
}

struct file_version *file_version_retain(struct file_version *version)
{
    version->references++;
    return version;
}

void file_version_release(struct file_version *version)
{
    if (!version || --version->references)
        return;
    struct arena arena = version->arena;
    arena_free(&arena);
}

bool file_version_change(struct file_version *version, enum encoding encoding,
                         const json_t *changes)
{
    for (size_t i = 0; i < json_array_size(changes); i++) {
        const json_t *range = json_object_get(json_array_get(changes, i), "range");
        struct span new = json_span(json_object_get(json_array_get(changes, i), "text"));
        if (encoding == ENCODING_UTF16) {
            split_surrogate_pair(&version->arena, &version->text, json_object_get(range, "start"));
            split_surrogate_pair(&version->arena, &version->text, json_object_get(range, "end"));
        }
        struct extent old = {0, version->text.bytes.count};
        if (range && !json_is_null(range) &&
            !text_read_range(&version->text, encoding, range, &old))
            return false;
        if (!new.data ||
            version->text.bytes.count - (old.end - old.start) + new.length > MAX_MESSAGE_BYTES)
            return false;
        text_splice(&version->arena, &version->text, old, new);
    }
    return json_is_array(changes);
}

bool file_version_is_settings(const struct file_version *version)
{
    return version->path && !strcmp(strrchr(version->path, '/') + 1, SETTINGS_FILE_NAME);
}
