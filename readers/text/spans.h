/* Cutting up the lines of MIR and of listings. Case matters in all of it. */
#ifndef WAVELINT_READERS_TEXT_SPANS_H
#define WAVELINT_READERS_TEXT_SPANS_H

#include "readers/text/characters.h"

struct span span_trimmed(struct span text);

/* The next line, without its end. */
struct span cut_line(struct span *text);

/* These move past what they find, and leave the text alone otherwise. */
bool cut_prefix(struct span *text, const char *prefix);
bool cut_through(struct span *text, const char *needle);
bool cut_number(struct span *text, uint32_t *number);

/* Up to the first of `stops` that is outside brackets, quotes and block comments. The stop is
 * dropped, and both parts are trimmed. */
struct span cut_item(struct span *text, const char *stops);

/* The text up to the next double quote. */
struct span cut_quoted(struct span *text);

/* A whole span that is a decimal or hexadecimal integer of 64 bits, signed or not. */
bool span_integer(struct span text, int64_t *value);

static inline bool span_has_prefix(struct span text, const char *prefix)
{
    return cut_prefix(&text, prefix);
}

static inline bool span_holds(struct span text, const char *needle)
{
    return cut_through(&text, needle);
}

#endif
