#include "daemon/http/token.h"

#include <ctype.h>
#include <nettle/memops.h>

#include "daemon/http/token_text.h"

#define SCHEME "Bearer "

static struct bearer_token digest_of(struct span text)
{
    struct bearer_token token;
    struct sha256_ctx hash;
    sha256_init(&hash);
    sha256_update(&hash, text.length, (const uint8_t *)text.data);
    sha256_digest(&hash, sizeof token.digest, token.digest);
    return token;
}

static struct span trimmed(const char *start, const char *end)
{
    while (start < end && isspace((unsigned char)*start))
        start++;
    while (start < end && isspace((unsigned char)end[-1]))
        end--;
    return (struct span){start, (size_t)(end - start)};
}

const char *token_load(const char *path, struct bearer_token *token)
{
    struct arena arena = {0};
    const char *text, *why = token_read(&arena, path, &text);
    if (!why)
        *token = digest_of(span_of(text));
    arena_free(&arena);
    return why;
}

bool token_admits(const struct bearer_token *token, const char *authorization)
{
    if (!authorization || strncasecmp(authorization, SCHEME, strlen(SCHEME)) != 0)
        return false;
    struct bearer_token shown =
        digest_of(trimmed(authorization + strlen(SCHEME), strchr(authorization, '\0')));
    return memeql_sec(shown.digest, token->digest, sizeof shown.digest);
}
