/* The character classes of assembly text. They are ASCII's, whatever the locale. */
#ifndef WAVELINT_READERS_TEXT_CHARACTERS_H
#define WAVELINT_READERS_TEXT_CHARACTERS_H

#include "base/bits.h"
#include "base/text.h"

static inline bool char_is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\f' || c == '\v';
}

static inline bool char_ends_line(char c)
{
    return c == '\n' || c == '\r';
}

static inline bool char_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Letters, digits and `_.$?`. */
static inline bool char_in_name(char c)
{
    static const uint64_t members[4] = {
        BIT('$') | BIT('.') | BIT('?') | (BIT(10) - 1) << '0',
        BIT('_' - 64) | (BIT(26) - 1) << ('A' - 64) | (BIT(26) - 1) << ('a' - 64),
    };
    return bits_test(members, (unsigned char)c);
}

static inline const char *span_end(struct span span)
{
    return span.data + span.length;
}

static inline struct span span_between(const char *start, const char *end)
{
    return (struct span){start, (size_t)(end - start)};
}

/* Whether the span starts with the lower-case `word`, in any case. */
static inline bool span_starts_with_word(struct span span, const char *word)
{
    for (size_t i = 0; word[i]; i++)
        if (i == span.length || ascii_lower(span.data[i]) != word[i])
            return false;
    return true;
}

static inline bool span_is_word(struct span span, const char *word)
{
    return span_starts_with_word(span, word) && span.length == strlen(word);
}

static inline bool span_has_capital(struct span span)
{
    for (size_t i = 0; i < span.length; i++)
        if (ascii_lower(span.data[i]) != span.data[i])
            return true;
    return false;
}

/* Past any blanks and closed block comments. */
static inline const char *skip_spacing(const char *at, const char *end)
{
    for (;;) {
        while (at < end && char_is_blank(*at))
            at++;
        if (end - at < 4 || at[0] != '/' || at[1] != '*')
            return at;
        const char *close = memmem(at + 2, (size_t)(end - at - 2), "*/", 2);
        if (!close)
            return at;
        at = close + 2;
    }
}

#endif
