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
    size_t size = (size_t)vsnprintf(NULL, 0, format, again) + 1;
    va_end(again);
    char *string = ARENA_NEW(arena, char, size);
    (void)vsnprintf(string, size, format, arguments);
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
