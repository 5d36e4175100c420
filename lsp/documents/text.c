#include "lsp/documents/text.h"

#include "base/search.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

uint32_t text_line_at(const struct text *text, uint32_t offset)
{
    uint32_t begun;
    BISECT(begun, text->line_starts.count, text->line_starts.items[begun] <= offset);
    return begun ? begun - 1 : 0;
}

static bool starts_line(const char *bytes, uint32_t at)
{
    return !at || bytes[at - 1] == '\n' || (bytes[at - 1] == '\r' && bytes[at] != '\n');
}

/* Whether a line starts somewhere depends on the bytes on both sides, so the starts from
 * `old.start` to `old.end`, both included, are found anew. */
static void splice_lines(struct arena *arena, struct text *text, struct extent old, uint32_t end)
{
    uint32_t count = text->line_starts.count;
    uint32_t kept = old.start ? text_line_at(text, old.start - 1) + 1 : 0;
    uint32_t moved = count ? text_line_at(text, old.end) + 1 : 0;
    uint32_t added = 0;
    for (uint32_t at = old.start; at <= end; at++)
        added += starts_line(text->bytes.items, at);
    VECTOR_RESERVE(arena, &text->line_starts, added + 1);
    uint32_t *starts = text->line_starts.items;
    memmove(starts + kept + added, starts + moved, (count - moved) * sizeof *starts);
    text->line_starts.count = kept + added + count - moved;
    for (uint32_t at = old.start; at <= end; at++)
        if (starts_line(text->bytes.items, at))
            starts[kept++] = at;
    for (; kept < text->line_starts.count; kept++)
        starts[kept] += end - old.end;
}

void text_splice(struct arena *arena, struct text *text, struct extent old, struct span new)
{
    VECTOR_RESERVE(arena, &text->bytes, new.length + 1);
    char *bytes = text->bytes.items;
    uint32_t end = old.start + (uint32_t)new.length;
    memmove(bytes + end, bytes + old.end, text->bytes.count - old.end);
    if (new.length)
        memcpy(bytes + old.start, new.data, new.length);
    text->bytes.count += end - old.end;
    bytes[text->bytes.count] = '\0';
    splice_lines(arena, text, old, end);
}

struct text text_copy(struct arena *arena, const struct text *text)
{
    struct text copy = {0};
    text_append(arena, &copy.bytes, text_whole(text));
    VECTOR_RESERVE(arena, &copy.line_starts, text->line_starts.count);
    copy.line_starts.count = text->line_starts.count;
    memcpy(copy.line_starts.items, text->line_starts.items,
           text->line_starts.count * sizeof(uint32_t));
    return copy;
}

/* With a byte order mark, which a client that sends one counts. */
static struct extent raw_line(const struct text *text, uint64_t line)
{
    struct extent extent = {text->bytes.count, text->bytes.count};
    if (line < text->line_starts.count)
        extent.start = text->line_starts.items[line];
    if (line + 1 < text->line_starts.count) {
        extent.end = text->line_starts.items[line + 1] - 1;
        extent.end -= extent.end > extent.start && text->bytes.items[extent.end - 1] == '\r';
    }
    return extent;
}

struct extent text_line(const struct text *text, uint32_t line)
{
    struct extent extent = raw_line(text, line);
    if (!line && !strncmp(text->bytes.items, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
        extent.start += strlen(BYTE_ORDER_MARK);
    return extent;
}

struct extent text_trimmed_line(const struct text *text, uint32_t line)
{
    struct extent extent = text_line(text, line);
    const char *bytes = text->bytes.items;
    extent.start += (uint32_t)strspn(bytes + extent.start, " \t");
    while (extent.end > extent.start &&
           (bytes[extent.end - 1] == ' ' || bytes[extent.end - 1] == '\t'))
        extent.end--;
    return extent;
}

/* A character's units are all counted at its first byte. */
static unsigned units_of(char byte, enum encoding encoding)
{
    unsigned char value = (unsigned char)byte;
    if ((value & 0xC0) == 0x80)
        return 0;
    if (encoding == ENCODING_UTF8)
        return 1U + (value >= 0xC0) + (value >= 0xE0) + (value >= 0xF0);
    return encoding == ENCODING_UTF16 && value >= 0xF0 ? 2 : 1;
}

/* A position inside a character stands for its start. */
static uint32_t advance(const struct text *text, struct extent line, enum encoding encoding,
                        uint64_t units)
{
    uint32_t at = line.start;
    for (; at < line.end && units_of(text->bytes.items[at], encoding) <= units; at++)
        units -= units_of(text->bytes.items[at], encoding);
    return at;
}

uint32_t text_offset_of_column(const struct text *text, uint32_t line, uint32_t column)
{
    return advance(text, text_line(text, line ? line - 1 : 0), ENCODING_UTF32,
                   column ? column - 1 : 0);
}

bool text_read_position(const struct text *text, enum encoding encoding, const json_t *position,
                        uint32_t *offset)
{
    json_int_t line, character;
    if (json_unpack((json_t *)position, "{s:I,s:I}", "line", &line, "character", &character) ||
        line < 0 || character < 0)
        return false;
    *offset = advance(text, raw_line(text, (uint64_t)line), encoding, (uint64_t)character);
    return true;
}

bool text_read_range(const struct text *text, enum encoding encoding, const json_t *range,
                     struct extent *extent)
{
    return text_read_position(text, encoding, json_object_get(range, "start"), &extent->start) &&
           text_read_position(text, encoding, json_object_get(range, "end"), &extent->end) &&
           extent->start <= extent->end;
}

json_t *text_position(const struct text *text, enum encoding encoding, uint32_t offset)
{
    uint32_t line = text_line_at(text, offset);
    json_int_t units = 0;
    for (uint32_t at = text->line_starts.items[line]; at < offset; at++)
        units += units_of(text->bytes.items[at], encoding);
    return json_pack("{s:I,s:I}", "line", (json_int_t)line, "character", units);
}

json_t *text_range(const struct text *text, enum encoding encoding, struct extent extent)
{
    return json_pack("{s:o,s:o}", "start", text_position(text, encoding, extent.start), "end",
                     text_position(text, encoding, extent.end));
}
