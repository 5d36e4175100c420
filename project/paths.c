#include "project/paths.h"

#include <fnmatch.h>
#include <limits.h>

/* Takes the first name off a path, passing over `.`. It is empty at the end. */
static struct span take_part(const char **path)
{
    struct span part;
    do {
        *path += strspn(*path, "/");
        part = (struct span){*path, strcspn(*path, "/")};
        *path += part.length;
    } while (span_is(part, "."));
    return part;
}

struct span path_parent(struct span path)
{
    const char *slash = memrchr(path.data, '/', path.length);
    return (struct span){path.data, slash ? (size_t)(slash - path.data) : 0};
}

char *path_resolve(struct arena *arena, const char *folder, const char *path)
{
    char *whole = ARENA_NEW(arena, char, strlen(folder) + strlen(path) + 2);
    char *end = stpcpy(whole, *path == '/' ? "" : folder);
    for (struct span part; (part = take_part(&path)).length;) {
        if (span_is(part, "..")) {
            end = whole + path_parent((struct span){whole, (size_t)(end - whole)}).length;
        } else {
            *end++ = '/';
            end = mempcpy(end, part.data, part.length);
        }
    }
    *end = '\0';
    return whole;
}

const char *path_under(const char *folder, const char *path)
{
    size_t length = strlen(folder);
    return !strncmp(folder, path, length) && path[length] == '/' ? path + length + 1 : NULL;
}

/* What other tools give a meaning is refused, and not left to match nothing. */
const char *pattern_refusal(const char *pattern)
{
    if (!*pattern)
        return "a pattern cannot be empty; `**` matches every file";
    if (*pattern == '/')
        return "a pattern is relative to the settings file; drop the leading `/`";
    if (*pattern == '!')
        return "a pattern cannot be negated; add a later entry for the exception";
    if (strchr(pattern, '\\'))
        return "folders are separated by `/`; to match a `*`, write `[*]`";
    if (strchr(pattern, '{'))
        return "a pattern has no `{a,b}`; list each alternative";
    bool named = false;
    for (struct span part; (part = take_part(&pattern)).length;) {
        if (part.length > 2 && memmem(part.data, part.length, "**", 2))
            return "`**` stands alone between slashes, as in `**/*.s`";
        if (named && span_is(part, ".."))
            return "`..` can only begin a pattern";
        named = !span_is(part, "..");
    }
    return NULL;
}

struct pattern pattern_compile(struct arena *arena, const char *folder, const char *text)
{
    struct pattern pattern = {.folder = folder};
    for (struct span part; (part = take_part(&text)).length;) {
        if (span_is(part, ".."))
            pattern.folder = path_resolve(arena, pattern.folder, "..");
        else
            *VECTOR_PUSH(arena, &pattern.parts) = arena_string(arena, part);
    }
    return pattern;
}

static bool part_matches(const char *glob, struct span part)
{
    char name[NAME_MAX + 1];
    if (part.length > NAME_MAX)
        return false;
    *(char *)mempcpy(name, part.data, part.length) = '\0';
    return !fnmatch(glob, name, 0);
}

/* Only the latest `**` ever needs to take more, so the work is at most parts times names. */
bool pattern_matches(const struct pattern *pattern, const char *path)
{
    const char *rest = path_under(pattern->folder, path);
    const char *retry = NULL;
    uint32_t retry_at = 0;
    for (uint32_t at = 0; rest && at < pattern->parts.count;) {
        const char *glob = pattern->parts.items[at++];
        if (!strcmp(glob, "**")) {
            retry = rest;
            retry_at = at;
            continue;
        }
        struct span part = take_part(&rest);
        if (part.length && part_matches(glob, part))
            continue;
        if (!part.length || !retry)
            return false;
        take_part(&retry);
        rest = retry;
        at = retry_at;
    }
    return rest != NULL;
}
