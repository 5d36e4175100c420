#include "cli/fix/diff.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/bits.h"
#include "base/line_diff.h"
#include "protocol/terminal/paint.h"

enum {
    CONTEXT_LINES = 3
};

struct diff {
    FILE *stream;
    bool on_terminal;
    line_list old, new;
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

static void print_hunk(const struct diff *diff, const struct line_change *first,
                       const struct line_change *last)
{
    uint32_t before = min_unsigned(first->old, CONTEXT_LINES);
    uint32_t after = min_unsigned(diff->old.count - last->old_end, CONTEXT_LINES);
    fprintf(diff->stream, "@@ -%u,%u +%u,%u @@\n", first->old - before + 1,
            before + last->old_end - first->old + after, first->new - before + 1,
            before + last->new_end - first->new + after);
    uint32_t printed = first->old - before;
    for (const struct line_change *change = first; change <= last; change++) {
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
    line_changes changes = line_diff(&arena, &diff.old, &diff.new);
    const char *name = name_in_diff(&arena, file->path);
    print_source(stream, diff.on_terminal, span_of(header_of(&arena, "---", 'a', name)));
    print_source(stream, diff.on_terminal, span_of(header_of(&arena, "+++", 'b', name)));
    const struct line_change *first = changes.items;
    FOR_EACH(const struct line_change, change, &changes) {
        if (change + 1 == change_end || change[1].old - change->old_end > 2 * CONTEXT_LINES) {
            print_hunk(&diff, first, change);
            first = change + 1;
        }
    }
    arena_free(&arena);
}
