#include "readers/text/spans.h"

#include <errno.h>
#include <stdlib.h>

static void drop(struct span *text, size_t count)
{
    *text = span_between(text->data + count, span_end(*text));
}

struct span span_trimmed(struct span text)
{
    while (text.length && char_is_blank(text.data[0]))
        drop(&text, 1);
    while (text.length && char_is_blank(text.data[text.length - 1]))
        text.length--;
    return text;
}

struct span cut_line(struct span *text)
{
    struct span line = {text->data, 0};
    while (line.length < text->length && !char_ends_line(line.data[line.length]))
        line.length++;
    drop(text, line.length);
    cut_prefix(text, "\r");
    cut_prefix(text, "\n");
    return line;
}

bool cut_prefix(struct span *text, const char *prefix)
{
    size_t length = 0;
    for (; prefix[length]; length++)
        if (length == text->length || text->data[length] != prefix[length])
            return false;
    if (length)
        drop(text, length);
    return true;
}

bool cut_through(struct span *text, const char *needle)
{
    const char *found =
        text->length ? memmem(text->data, text->length, needle, strlen(needle)) : NULL;
    if (found)
        *text = span_between(found + strlen(needle), span_end(*text));
    return found;
}

bool cut_number(struct span *text, uint32_t *number)
{
    uint64_t value = 0;
    size_t length = 0;
    for (; length < text->length && char_is_digit(text->data[length]); length++) {
        value = value * 10 + (uint64_t)(text->data[length] - '0');
        if (value > UINT32_MAX)
            return false;
    }
    *number = (uint32_t)value;
    if (length)
        drop(text, length);
    return length;
}

struct span cut_quoted(struct span *text)
{
    const char *start = text->data;
    if (cut_through(text, "\""))
        return span_between(start, text->data - 1);
    drop(text, text->length);
    return span_between(start, text->data);
}

struct span cut_item(struct span *text, const char *stops)
{
    struct span item = *text = span_trimmed(*text);
    for (size_t depth = 0; text->length;) {
        char c = text->data[0];
        drop(text, 1);
        if (!depth && c && strchr(stops, c)) {
            item = span_between(item.data, text->data - 1);
            break;
        }
        if (c == '"')
            cut_quoted(text);
        else if (c == '/' && cut_prefix(text, "*") && !cut_through(text, "*/"))
            drop(text, text->length);
        depth += c == '(' || c == '<';
        depth -= depth && (c == ')' || c == '>');
    }
    *text = span_trimmed(*text);
    return span_trimmed(item);
}

bool span_integer(struct span text, int64_t *value)
{
    char digits[32] = {0};
    bool negative = cut_prefix(&text, "-");
    if (!text.length || text.length >= sizeof digits || !char_is_digit(text.data[0]))
        return false;
    memcpy(digits, text.data, text.length);
    char *end;
    errno = 0;
    uint64_t magnitude = strtoull(digits, &end, span_has_prefix(text, "0x") ? 16 : 10);
    *value = (int64_t)(negative ? -magnitude : magnitude);
    return !errno && end == digits + text.length;
}
