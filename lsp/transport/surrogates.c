#include "lsp/transport/surrogates.h"

#include <stdlib.h>

#define REPLACEMENT "\xEF\xBF\xBD"

enum {
    ESCAPE_SIZE = 6,
    HIGH_HALF = 0xD800,
    LOW_HALF = 0xDC00,
    HALF_MASK = 0xFC00,
};

/* HIGH_HALF or LOW_HALF if that is what an escape there stands for. */
static unsigned long escaped_half(const char *at, const char *end)
{
    char digits[5] = {0};
    if (end - at < ESCAPE_SIZE || at[0] != '\\' || at[1] != 'u')
        return 0;
    return strtoul(memcpy(digits, at + 2, 4), NULL, 16) & HALF_MASK;
}

/* These two return how many bytes to pass. */
static size_t replace_escape(char *at, const char *end)
{
    unsigned long half = escaped_half(at, end);
    if (half == HIGH_HALF && escaped_half(at + ESCAPE_SIZE, end) == LOW_HALF)
        return 2 * (size_t)ESCAPE_SIZE;
    if (half == HIGH_HALF || half == LOW_HALF)
        memcpy(at + 2, (char[]){'F', 'F', 'F', 'D'}, 4);
    return end - at > 1 && at[1] == '\\' ? 2 : 1;
}

static size_t replace_character(char *at, const char *end)
{
    if (end - at >= 3 && at[0] == '\xED' && (at[1] & 0xE0) == 0xA0 && continues_code_point(at[2]))
        memcpy(at, (char[]){'\xEF', '\xBF', '\xBD'}, 3);
    size_t size = utf8_character_size((struct span){at, (size_t)(end - at)});
    if (!size)
        *at = '?';
    return size ? size : 1;
}

void replace_non_characters(char *json, size_t length)
{
    for (size_t at = 0; at < length;) {
        if (json[at] == '\\')
            at += replace_escape(json + at, json + length);
        else
            at += json[at] & 0x80 ? replace_character(json + at, json + length) : 1;
    }
}

void split_surrogate_pair(struct arena *arena, struct text *text, const json_t *position)
{
    uint32_t offset;
    if (!text_read_position(text, ENCODING_UTF16, position, &offset) ||
        (unsigned char)text->bytes.items[offset] < 0xF0 || text->bytes.count - offset < 4)
        return;
    json_t *start = text_position(text, ENCODING_UTF16, offset);
    if (start &&
        !json_equal(json_object_get(start, "character"), json_object_get(position, "character")))
        text_splice(arena, text, (struct extent){offset, offset + 4},
                    span_of(REPLACEMENT REPLACEMENT));
    json_decref(start);
}
