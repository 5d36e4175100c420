/* Cuts assembly text into statements: a line's code, apart from its comments. */
#ifndef WAVELINT_READERS_TEXT_STATEMENT_H
#define WAVELINT_READERS_TEXT_STATEMENT_H

#include "readers/comments/remarks.h"

struct source_statement {
    /* With no blanks or comments at either end. A block comment inside it may span lines. */
    struct span code;
    const char *end;              /* Of its last line, before the line ending. */
    const char *hash_comment;     /* A `#` that made the line a comment, or NULL. */
    const char *unclosed_comment; /* A block comment that runs to the end of the text, or NULL. */
    remark_list remarks;
};

/* Reads the statement at `at` and returns where the next starts. `statement` is zeroed before its
 * first use, and keeps its memory from one call to the next. */
const char *statement_scan(struct arena *arena, const char *at, const char *end,
                           struct source_statement *statement);

/* The first line ending from `at` on, or `end`. */
const char *line_end(const char *at, const char *end);

/* Past the line ending that `at` points to: LF, CRLF or CR. */
static inline const char *line_after(const char *at, const char *end)
{
    if (at == end)
        return at;
    return at + (at[0] == '\r' && end - at > 1 && at[1] == '\n' ? 2 : 1);
}

/* Past the string that `at` opens, or else at the end of its line. */
const char *past_string(const char *at, const char *end);

/* Past a character literal, or else past the lone apostrophe. */
const char *past_character(const char *at, const char *end);

/* Takes a plain or quoted name, and the spacing after it, from the start of `text`. The result is
 * empty when there is none. */
struct span take_name(struct span *text);

/* Takes a string in quotes likewise. The result is the bytes that it stands for, terminated; `data`
 * is NULL when there is none. */
struct span take_unescaped(struct arena *arena, struct span *text);

/* Takes `c`, and the spacing after it, if `text` starts with it. */
static inline bool take_char(struct span *text, char c)
{
    if (!text->length || text->data[0] != c)
        return false;
    *text = span_between(skip_spacing(text->data + 1, span_end(*text)), span_end(*text));
    return true;
}

#endif
