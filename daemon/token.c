#include "daemon/token.h"

#include <ctype.h>
#include <errno.h>
#include <nettle/memops.h>
#include <stdio.h>

#include "base/text.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define SCHEME "Bearer "

enum {
    MAX_FILE_BYTES = 4096
};

static struct token digest_of(struct span text)
{
    struct token token;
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

const char *token_load(const char *path, struct token *token)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return strerror(errno);
    char bytes[MAX_FILE_BYTES + 1] = {0};
    size_t length = fread(bytes, 1, sizeof bytes, file);
    int error = ferror(file) ? errno : 0;
    if (fclose(file) || error)
        return strerror(error ? error : errno);
    if (length > MAX_FILE_BYTES)
        return "it is longer than 4096 bytes";

    size_t mark = strlen(BYTE_ORDER_MARK);
    struct span text =
        trimmed(memcmp(bytes, BYTE_ORDER_MARK, mark) ? bytes : bytes + mark, bytes + length);
    if (!text.length)
        return "it is empty";
    for (size_t i = 0; i < text.length; i++) {
        if (!isgraph((unsigned char)text.data[i]))
            return "a token is one line of ASCII without spaces";
    }
    *token = digest_of(text);
    return NULL;
}

bool token_admits(const struct token *token, const char *authorization)
{
    if (!authorization || strncasecmp(authorization, SCHEME, strlen(SCHEME)) != 0)
        return false;
    struct token shown =
        digest_of(trimmed(authorization + strlen(SCHEME), strchr(authorization, '\0')));
    return memeql_sec(shown.digest, token->digest, sizeof shown.digest);
}
