/* Most lines hold no comment, quote or slash, so the scan looks at sixteen bytes at a time. */
#include "readers/text/statement.h"

#include "base/chunk.h"

const char *line_end(const char *at, const char *end)
{
    for (;; at += sizeof(chunk)) {
        chunk c = chunk_before(at, end);
        uint64_t hits = chunk_bits((c == '\n') | (c == '\r'));
        if (hits)
            return at + __builtin_ctzll(hits);
    }
}

/* The first byte that may end the code, or that may hide its end. */
static const char *next_special(const char *at, const char *end)
{
    for (;; at += sizeof(chunk)) {
        chunk c = chunk_before(at, end);
        uint64_t hits = chunk_bits((c == '\n') | (c == '\r') | (c == ';') | (c == '/') |
                                   (c == '"') | (c == '\'') | (c == '#'));
        if (hits)
            return at + __builtin_ctzll(hits);
    }
}

/* Comments are often aligned far to the right. */
static const char *past_blanks(const char *at, const char *end)
{
    while (end - at >= (ptrdiff_t)sizeof(chunk) && *at == ' ')
        at += __builtin_ctzll(~chunk_bits(chunk_at(at) == ' '));
    while (at < end && char_is_blank(*at))
        at++;
    return at;
}

const char *past_string(const char *at, const char *end)
{
    for (at++; at < end && !char_ends_line(*at); at++) {
        if (*at == '"')
            return at + 1;
        at += *at == '\\' && end - at > 1 && !char_ends_line(at[1]);
    }
    return at;
}

const char *past_character(const char *at, const char *end)
{
    ptrdiff_t close = end - at > 1 && at[1] == '\\' ? 3 : 2;
    bool literal = end - at > close && at[close] == '\'' && !char_ends_line(at[close - 1]);
    return at + (literal ? close + 1 : 1);
}

static void add_code(struct source_statement *statement, const char *start, const char *stop)
{
    while (stop - start >= 8 && !memcmp(stop - 8, "        ", 8))
        stop -= 8;
    while (stop > start && char_is_blank(stop[-1]))
        stop--;
    if (stop > start)
        statement->code = span_between(statement->code.length ? statement->code.data : start, stop);
}

static const char *past_block_comment(struct arena *arena, const char *at, const char *end,
                                      struct source_statement *statement)
{
    const char *close = memmem(at + 2, (size_t)(end - at - 2), "*/", 2);
    if (!close) {
        statement->unclosed_comment = at;
        return end;
    }
    remarks_find(arena, span_between(at, close), end, statement->code.length, &statement->remarks);
    return close + 2;
}

/* Returns the line's end or the start of its line comment. */
static const char *scan_code(struct arena *arena, const char *at, const char *end,
                             struct source_statement *statement)
{
    for (;;) {
        at = past_blanks(at, end);
        /* `#` is a comment only where a statement may start: first, or after a label. */
        if (at < end && *at == '#' &&
            (!statement->code.length || span_end(statement->code)[-1] == ':'))
            return statement->hash_comment = at;
        const char *stop = next_special(at, end);
        add_code(statement, at, stop);
        if (stop == end || char_ends_line(*stop) || *stop == ';')
            return stop;
        char second = (char)(*stop == '/' && end - stop > 1 ? stop[1] : '\0');
        if (second == '/')
            return stop;
        if (second == '*') {
            at = past_block_comment(arena, stop, end, statement);
        } else if (*stop == '#' && stop > at) {
            at = stop; /* Judged above, now that the code before it is known. */
        } else {
            at = *stop == '"'    ? past_string(stop, end)
                 : *stop == '\'' ? past_character(stop, end)
                                 : stop + 1;
            add_code(statement, stop, at);
        }
    }
}

const char *statement_scan(struct arena *arena, const char *at, const char *end,
                           struct source_statement *statement)
{
    statement->code = (struct span){at, 0};
    statement->hash_comment = statement->unclosed_comment = NULL;
    statement->remarks.count = 0;
    statement->end = at = scan_code(arena, at, end, statement);
    if (at < end && !char_ends_line(*at)) {
        statement->end = line_end(at, end);
        remarks_find(arena, span_between(at, statement->end), end, statement->code.length,
                     &statement->remarks);
    }
    return line_after(statement->end, end);
}

/* The first byte that is not char_in_name, or `end`. */
static const char *name_end(const char *at, const char *end)
{
    for (;; at += sizeof(chunk)) {
        chunk c = chunk_before(at, end), lower = c | ('a' - 'A');
        uint64_t hits = chunk_bits(~(((lower >= 'a') & (lower <= 'z')) | ((c >= '0') & (c <= '9')) |
                                     (c == '_') | (c == '.') | (c == '$') | (c == '?')));
        if (hits)
            return at + __builtin_ctzll(hits);
    }
}

struct span take_name(struct span *text)
{
    const char *end = span_end(*text), *at = name_end(text->data, end);
    struct span name = span_between(text->data, at);
    if (!name.length && at < end && *at == '"') {
        at = past_string(at, end);
        if (at - name.data < 3 || at[-1] != '"')
            return name;
        name = span_between(name.data + 1, at - 1);
    }
    *text = span_between(skip_spacing(at, end), end);
    return name;
}

/* The byte that an escape stands for. `*at` is just past its backslash, and moves past it all. */
static char take_escape(const char **at, const char *end)
{
    static const char letters[] = "bfnrt", controls[] = "\b\f\n\r\t", digits[] = "0123456789abcdef";
    const char *start = (*at)++, *digit;
    unsigned value = 0;
    if (ascii_lower(*start) == 'x') {
        for (; *at < end && (digit = memchr(digits, ascii_lower(**at), sizeof digits - 1)); ++*at)
            value = value * 16 + (unsigned)(digit - digits);
    } else if (memchr(digits, *start, 8)) {
        for (*at = start; *at < end && *at - start < 3 && memchr(digits, **at, 8); ++*at)
            value = value * 8 + (unsigned)(**at - '0');
    } else {
        const char *letter = memchr(letters, *start, sizeof letters - 1);
        value = (unsigned char)(letter ? controls[letter - letters] : *start);
    }
    return (char)value;
}

struct span take_unescaped(struct arena *arena, struct span *text)
{
    if (!text->length || text->data[0] != '"')
        return (struct span){0};
    const char *at = text->data + 1, *end = past_string(text->data, span_end(*text));
    char *bytes = ARENA_NEW(arena, char, (size_t)(end - text->data));
    size_t length = 0;
    while (at < end && *at != '"') {
        char c = *at++;
        if (c == '\\' && at < end)
            c = take_escape(&at, end);
        bytes[length++] = c;
    }
    *text = span_between(skip_spacing(end, span_end(*text)), span_end(*text));
    return (struct span){bytes, length};
}
