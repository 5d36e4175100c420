/* A fix inserts a few lines or rewrites one, so after each difference the nearest pair of equal
 * lines is taken. That is linear, and always right, if not always the shortest diff. */
#include "cli/fix/diff.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/bits.h"
#include "protocol/paint.h"

enum {
    CONTEXT_LINES = 3,
    MAX_SKIPPED_LINES = 64,
};

typedef VECTOR(struct span) line_list;

/* Lines `old` up to `old_end` become `new` up to `new_end`. */
struct change {
    uint32_t old, old_end, new, new_end;
};

struct diff {
    FILE *stream;
    bool on_terminal;
    line_list old, new;
    VECTOR(struct change) changes;
};

/* Each with its line end. */
static line_list lines_of(struct arena *arena, struct span text)
{
    line_list lines = {0};
    while (text.length) {
        const char *newline = memchr(text.data, '\n', text.length);
        size_t length = newline ? (size_t)(newline + 1 - text.data) : text.length;
        *VECTOR_PUSH(arena, &lines) = (struct span){text.data, length};
        text = (struct span){text.data + length, text.length - length};
    }
    return lines;
}

static bool agree(const struct diff *diff, uint32_t old, uint32_t new)
{
    if (old >= diff->old.count || new >= diff->new.count)
        return old == diff->old.count && new == diff->new.count;
    return span_equals(diff->old.items[old], diff->new.items[new]);
}

static struct change change_at(const struct diff *diff, uint32_t old, uint32_t new)
{
    /* No fix deletes a line, so at least as many come as go. */
    for (uint32_t added = 1; added <= MAX_SKIPPED_LINES; added++)
        for (uint32_t removed = 0; removed <= added; removed++)
            if (agree(diff, old + removed, new + added))
                return (struct change){old, old + removed, new, new + added};
    return (struct change){old, min_unsigned(old + MAX_SKIPPED_LINES, diff->old.count), new,
                           min_unsigned(new + MAX_SKIPPED_LINES, diff->new.count)};
}

static void find_changes(struct arena *arena, struct diff *diff)
{
    for (uint32_t old = 0, new = 0; old < diff->old.count || new < diff->new.count;) {
        struct change change = {.old_end = old + 1, .new_end = new + 1};
        if (!agree(diff, old, new))
            *VECTOR_PUSH(arena, &diff->changes) = change = change_at(diff, old, new);
        old = change.old_end;
        new = change.new_end;
    }
}

static void print_lines(const struct diff *diff, char sign, const line_list *lines, uint32_t first,
                        uint32_t end)
{
    for (uint32_t i = first; i < end && i < lines->count; i++) {
        struct span line = lines->items[i];
        fputc(sign, diff->stream);
        print_source(diff->stream, diff->on_terminal, line);
        if (line.data[line.length - 1] != '\n')
            fputs("\n\\ No newline at end of file\n", diff->stream);
    }
}

static void print_hunk(const struct diff *diff, const struct change *first,
                       const struct change *last)
{
    uint32_t before = min_unsigned(first->old, CONTEXT_LINES);
    uint32_t after = min_unsigned(diff->old.count - last->old_end, CONTEXT_LINES);
    fprintf(diff->stream, "@@ -%u,%u +%u,%u @@\n", first->old - before + 1,
            before + last->old_end - first->old + after, first->new - before + 1,
            before + last->new_end - first->new + after);
    uint32_t printed = first->old - before;
    for (const struct change *change = first; change <= last; change++) {
        print_lines(diff, ' ', &diff->old, printed, change->old);
        print_lines(diff, '-', &diff->old, change->old, change->old_end);
        print_lines(diff, '+', &diff->new, change->new, change->new_end);
        printed = change->old_end;
    }
    print_lines(diff, ' ', &diff->old, printed, printed + after);
}

/* Neither program follows a link or takes `..`. A file outside the working folder is named from
 * the root. */
static const char *name_in_diff(struct arena *arena, const char *path)
{
    char *real = path ? realpath(path, NULL) : NULL, *folder = getcwd(NULL, 0);
    const char *name = real ? real + 1 : (path ? path : "stdin");
    size_t length = folder ? strlen(folder) : 0;
    if (real && length && !strncmp(real, folder, length) && real[length] == '/')
        name = real + length + 1;
    name = arena_string(arena, span_of(name));
    free(real);
    free(folder);
    return name;
}

static bool needs_escape(char c)
{
    return (unsigned char)c < ' ' || c == '"' || c == '\\' || c == '\x7f';
}

static const char *header_of(struct arena *arena, const char *sign, char folder, const char *name)
{
    bool quoted = false;
    text_buffer escaped = {0};
    for (const char *at = name; *at; at++) {
        quoted |= *at == ' ' || needs_escape(*at);
        text_printf(arena, &escaped, needs_escape(*at) ? "\\%03o" : "%c", (unsigned char)*at);
    }
    return arena_printf(arena, quoted ? "%s \"%c/%s\"\n" : "%s %c/%s\n", sign, folder,
                        escaped.items);
}

void diff_print(FILE *stream, const struct source_file *file)
{
    struct arena arena = {0};
    struct diff diff = {.stream = stream,
                        .on_terminal = isatty(fileno(stream)),
                        .old = lines_of(&arena, file->original),
                        .new = lines_of(&arena, file->text)};
    find_changes(&arena, &diff);
    const char *name = name_in_diff(&arena, file->path);
    print_source(stream, diff.on_terminal, span_of(header_of(&arena, "---", 'a', name)));
    print_source(stream, diff.on_terminal, span_of(header_of(&arena, "+++", 'b', name)));
    const struct change *first = diff.changes.items;
    FOR_EACH(const struct change, change, &diff.changes) {
        if (change + 1 == change_end || change[1].old - change->old_end > 2 * CONTEXT_LINES) {
            print_hunk(&diff, first, change);
            first = change + 1;
        }
    }
    arena_free(&arena);
}
