/* Borrowed byte ranges, and strings built in an arena. */
#ifndef WAVELINT_BASE_TEXT_H
#define WAVELINT_BASE_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <string.h>

#include "base/vector.h"

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* Not terminated, and may hold any byte. */
struct span {
    const char *data;
    size_t length;
};

#define BYTES_OF(value) ((struct span){(const char *)&(value), sizeof(value)})

static inline struct span span_of(const char *string)
{
    return (struct span){string, strlen(string)};
}

static inline bool span_equals(struct span a, struct span b)
{
    return a.length == b.length && (!a.length || !memcmp(a.data, b.data, a.length));
}

static inline bool span_is(struct span span, const char *string)
{
    return span_equals(span, span_of(string));
}

bool span_is_ascii(struct span bytes);

/* Whether a byte of UTF-8 is past the first of its code point. */
static inline bool continues_code_point(char byte)
{
    return (byte & 0xc0) == 0x80;
}

/* Moves a cut back to the start of the character it falls in. */
static inline size_t character_start(struct span text, size_t at)
{
    for (int steps = 0; steps < 3 && at && at < text.length && continues_code_point(text.data[at]);
         steps++)
        at--;
    return at;
}

/* The size of the UTF-8 character that `bytes` starts with; 0 if there is none. */
size_t utf8_character_size(struct span bytes);

/* Writes as much as fits, with U+FFFD for each byte that is not part of a UTF-8 character. Returns
 * the length written; or without `out`, the length that `room` would have to be. */
size_t utf8_repair(struct span bytes, char *out, size_t room);

/* The same bytes if they are UTF-8, and otherwise a repaired and terminated copy. */
struct span utf8_repaired(struct arena *arena, struct span bytes);

/* Unlike tolower, the same in every locale. */
static inline char ascii_lower(char character)
{
    return (char)(character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character);
}

static inline bool ascii_is_alphanumeric(char character)
{
    char lower = ascii_lower(character);
    return (lower >= 'a' && lower <= 'z') || (lower >= '0' && lower <= '9');
}

static inline struct span span_without_byte_order_mark(struct span text)
{
    bool marked = text.length >= 3 && !memcmp(text.data, "\xef\xbb\xbf", 3);
    return marked ? (struct span){text.data + 3, text.length - 3} : text;
}

/* Terminated after any append; `items` is NULL before. */
typedef VECTOR(char) text_buffer;

void text_append(struct arena *arena, text_buffer *buffer, struct span more);
PRINTF_LIKE(3) void text_printf(struct arena *arena, text_buffer *buffer, const char *format, ...);

char *arena_string(struct arena *arena, struct span span);
PRINTF_LIKE(2) char *arena_printf(struct arena *arena, const char *format, ...);
__attribute__((format(printf, 2, 0))) char *arena_vprintf(struct arena *arena, const char *format,
                                                          va_list arguments);

#endif
