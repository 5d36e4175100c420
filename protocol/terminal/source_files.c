/* Debug information may name any file, and what is quoted ends up in logs and pages that others
 * read. So only the source of a GPU language is read. */
#include "protocol/terminal/source_files.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LARGEST_SOURCE = 16 << 20,
    MOST_SOURCE_BYTES = 256 << 20,
};

static const char *const source_suffixes[] = {
    "hip",  "cu",  "cuh", "cl",  "clh",  "clcpp", "c",     "cc",   "cpp",  "cxx",  "h",
    "hh",   "hpp", "hxx", "inc", "inl",  "ipp",   "tpp",   "tcc",  "py",   "mojo", "jl",
    "rs",   "zig", "f",   "f90", "hlsl", "hlsli", "glsl",  "comp", "vert", "frag", "slang",
    "wgsl", "s",   "asm", "ll",  "mlir", "ttir",  "ttgir", "llir",
};

struct span line_at(struct arena *arena, struct lines *lines, int64_t line)
{
    if (line < 1 || !lines->text.data || !lines->text.length)
        return (struct span){0};
    const char *last = lines->text.data + lines->text.length - 1;
    while (lines->ends.count < line) {
        const char *before = lines->ends.count ? lines->ends.items[lines->ends.count - 1] : NULL;
        if (before && before >= last)
            return (struct span){0};
        const char *start = before ? before + 1 : lines->text.data;
        const char *end = memchr(start, '\n', (size_t)(last + 1 - start));
        *VECTOR_PUSH(arena, &lines->ends) = end ? end : last + 1;
    }
    const char *start = line > 1 ? lines->ends.items[line - 2] + 1 : lines->text.data;
    const char *end = lines->ends.items[line - 1];
    return (struct span){start, (size_t)(end - start) - (end > start && end[-1] == '\r')};
}

static bool has_source_suffix(const char *path)
{
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < COUNT_OF(source_suffixes); i++)
        if (!strcasecmp(dot + 1, source_suffixes[i]))
            return true;
    return false;
}

/* Merely to open a device can have effects, and a FIFO or a link may take a file's place at any
 * time. Files that the kernel makes up have no size. */
static struct span read_source(struct source_cache *cache, const char *named)
{
    char path[PATH_MAX];
    struct stat status;
    if (!realpath(named, path) || !has_source_suffix(path) || stat(path, &status) ||
        !S_ISREG(status.st_mode) || !status.st_size || status.st_size > LARGEST_SOURCE ||
        cache->bytes > MOST_SOURCE_BYTES)
        return (struct span){0};
    char *bytes = ARENA_NEW(cache->arena, char, (size_t)status.st_size);
    cache->bytes += (size_t)status.st_size;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY | O_NOFOLLOW);
    if (descriptor < 0)
        return (struct span){0};
    ssize_t count = pread(descriptor, bytes, (size_t)status.st_size, 0);
    close(descriptor);
    if (count <= 0 || memchr(bytes, '\0', (size_t)count))
        return (struct span){0};
    return span_without_byte_order_mark((struct span){bytes, (size_t)count});
}

static struct lines *source_at(struct source_cache *cache, struct span folder, const char *name)
{
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%.*s%s", (int)folder.length, folder.data, name);
    if (length < 0 || length >= (int)sizeof path)
        return NULL;
    struct lines *lines = name_table_find(cache->arena, &cache->files, span_of(path));
    if (!lines) {
        lines = name_table_get(cache->arena, &cache->files,
                               span_of(arena_string(cache->arena, span_of(path))), sizeof *lines);
        lines->text = read_source(cache, path);
    }
    return lines->text.length ? lines : NULL;
}

struct lines *source_named(struct source_cache *cache, const char *name, const char *input)
{
    for (size_t length = *name == '/' ? 0 : strlen(input);; length--) {
        if (length && input[length - 1] != '/')
            continue;
        struct lines *lines = source_at(cache, (struct span){input, length}, name);
        if (lines || !length)
            return lines;
    }
}
