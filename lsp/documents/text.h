/* A text with its lines, and the ways of naming a position in it. LF, CRLF and CR end a line. A
 * position past the end of its line or of the text stands for that end. */
#ifndef WAVELINT_LSP_DOCUMENTS_TEXT_H
#define WAVELINT_LSP_DOCUMENTS_TEXT_H

#include <jansson.h>

#include "base/text.h"

enum encoding {
    ENCODING_UTF16,
    ENCODING_UTF8,
    ENCODING_UTF32,
};

/* Starts zeroed, and has a line once it has been spliced. */
struct text {
    text_buffer bytes;
    VECTOR(uint32_t) line_starts;
};

/* Byte offsets; `end` is not included. */
struct extent {
    uint32_t start, end;
};

void text_splice(struct arena *arena, struct text *text, struct extent old, struct span new);
struct text text_copy(struct arena *arena, const struct text *text);

static inline struct span text_span(const struct text *text, struct extent extent)
{
    return (struct span){text->bytes.items + extent.start, extent.end - extent.start};
}

static inline struct span text_whole(const struct text *text)
{
    return (struct span){text->bytes.items, text->bytes.count};
}

/* Lines count from 0. The extent leaves out the line's end and a byte order mark. */
struct extent text_line(const struct text *text, uint32_t line);
uint32_t text_line_at(const struct text *text, uint32_t offset);

/* The line without the blanks around it. */
struct extent text_trimmed_line(const struct text *text, uint32_t line);

/* From the engine's line and column. */
uint32_t text_offset_of_column(const struct text *text, uint32_t line, uint32_t column);

/* These return false if the JSON is not an LSP Position or Range. */
bool text_read_position(const struct text *text, enum encoding encoding, const json_t *position,
                        uint32_t *offset);
bool text_read_range(const struct text *text, enum encoding encoding, const json_t *range,
                     struct extent *extent);

json_t *text_position(const struct text *text, enum encoding encoding, uint32_t offset);
json_t *text_range(const struct text *text, enum encoding encoding, struct extent extent);

#endif
