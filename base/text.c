#include "base/text.h"

#include <stdio.h>

void text_append(struct arena *arena, text_buffer *buffer, struct span more)
{
    VECTOR_RESERVE(arena, buffer, more.length + 1);
    if (more.length)
        memcpy(buffer->items + buffer->count, more.data, more.length);
    buffer->count += (uint32_t)more.length;
    buffer->items[buffer->count] = '\0';
}

void text_printf(struct arena *arena, text_buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *more = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    text_append(arena, buffer, span_of(more));
}

char *arena_string(struct arena *arena, struct span span)
{
    char *copy = ARENA_NEW(arena, char, span.length + 1);
    return span.length ? memcpy(copy, span.data, span.length) : copy;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *string = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return string;
}

char *arena_vprintf(struct arena *arena, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    char *string = length < 0 ? NULL : ARENA_NEW(arena, char, (size_t)length + 1);
    if (!string || vsnprintf(string, (size_t)length + 1, format, arguments) < 0)
        arena_fail(arena);
    return string;
}

bool span_is_ascii(struct span bytes)
{
    uint64_t seen = 0;
    size_t at = 0;
    for (uint64_t word; at + sizeof word <= bytes.length; at += sizeof word) {
        memcpy(&word, bytes.data + at, sizeof word);
        seen |= word;
    }
    for (; at < bytes.length; at++)
        seen |= (unsigned char)bytes.data[at];
    return !(seen & UINT64_C(0x8080808080808080));
}

/* RFC 3629, section 4. */
size_t utf8_character_size(struct span bytes)
{
    const unsigned char *at = (const unsigned char *)bytes.data;
    if (!bytes.length || at[0] < 0x80)
        return bytes.length > 0;
    size_t size = 2 + (at[0] >= 0xe0) + (at[0] >= 0xf0);
    if (at[0] < 0xc2 || at[0] > 0xf4 || size > bytes.length)
        return 0;
    for (size_t i = 1; i < size; i++)
        if (!continues_code_point(bytes.data[i]))
            return 0;
    bool is_overlong = (at[0] == 0xe0 && at[1] < 0xa0) || (at[0] == 0xf0 && at[1] < 0x90);
    bool is_no_character = (at[0] == 0xed && at[1] >= 0xa0) || (at[0] == 0xf4 && at[1] >= 0x90);
    return is_overlong || is_no_character ? 0 : size;
}

size_t utf8_repair(struct span bytes, char *out, size_t room)
{
    size_t length = 0;
    for (size_t at = 0; at < bytes.length;) {
        size_t size = utf8_character_size((struct span){bytes.data + at, bytes.length - at});
        struct span character =
            size ? (struct span){bytes.data + at, size} : span_of("\xef\xbf\xbd");
        /* A mapped file may have changed since it was measured. */
        if (out && character.length > room - length)
            break;
        if (out)
            memcpy(out + length, character.data, character.length);
        length += character.length;
        at += size ? size : 1;
    }
    return length;
}

struct span utf8_repaired(struct arena *arena, struct span bytes)
{
    size_t room = span_is_ascii(bytes) ? bytes.length : utf8_repair(bytes, NULL, 0);
    if (room == bytes.length)
        return bytes;
    char *copy = ARENA_NEW(arena, char, room + 1);
    return (struct span){copy, utf8_repair(bytes, copy, room)};
}
