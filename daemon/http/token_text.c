#include "daemon/http/token_text.h"

#include <errno.h>
#include <stdio.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

enum {
    MAX_TOKEN_BYTES = 4096
};

static bool is_blank(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

const char *token_parse(struct arena *arena, struct span text, const char **token)
{
    if (text.length > MAX_TOKEN_BYTES)
        return "it is longer than 4096 bytes";
    const char *start = text.data, *end = start + text.length;
    size_t mark = strlen(BYTE_ORDER_MARK);
    if (text.length >= mark && !memcmp(start, BYTE_ORDER_MARK, mark))
        start += mark;
    while (start < end && is_blank(*start))
        start++;
    while (start < end && is_blank(end[-1]))
        end--;
    if (start == end)
        return "it is empty";
    for (const char *at = start; at < end; at++) {
        if (*at < '!' || *at > '~')
            return "a token is one line of ASCII without spaces";
    }
    *token = arena_string(arena, (struct span){start, (size_t)(end - start)});
    return NULL;
}

const char *token_read(struct arena *arena, const char *path, const char **token)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return strerror(errno);
    char bytes[MAX_TOKEN_BYTES + 1];
    size_t length = fread(bytes, 1, sizeof bytes, file);
    int error = ferror(file) ? errno : 0;
    if (fclose(file) || error)
        return strerror(error ? error : errno);
    return token_parse(arena, (struct span){bytes, length}, token);
}
