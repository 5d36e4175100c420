#include "lsp/documents/uri.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

const char *uri_to_path(struct arena *arena, const char *uri)
{
    static const char *const prefixes[] = {"file://localhost", "file://", "file:"};
    const char *at = NULL;
    for (size_t i = 0; !at && i < COUNT_OF(prefixes); i++)
        if (!strncasecmp(uri, prefixes[i], strlen(prefixes[i])))
            at = uri + strlen(prefixes[i]);
    if (!at || *at != '/')
        return NULL;
    char *path = ARENA_NEW(arena, char, strlen(at) + 1);
    for (char *next = path; *at; at++, next++) {
        *next = *at;
        if (*at == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
            *next = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 2;
        }
        if (!*next)
            return NULL;
    }
    return path;
}

const char *uri_of_path(struct arena *arena, const char *absolute_path)
{
    text_buffer uri = {0};
    text_append(arena, &uri, span_of("file://"));
    for (const char *at = absolute_path; *at; at++) {
        if (isalnum((unsigned char)*at) || strchr("/-._~", *at))
            text_append(arena, &uri, (struct span){at, 1});
        else
            text_printf(arena, &uri, "%%%02X", (unsigned char)*at);
    }
    return uri.items;
}
