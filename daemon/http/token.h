/* The bearer token that HTTP clients must show. Only its digest is kept. */
#ifndef WAVELINT_DAEMON_HTTP_TOKEN_H
#define WAVELINT_DAEMON_HTTP_TOKEN_H

#include <nettle/sha2.h>
#include <stdbool.h>

struct bearer_token {
    uint8_t digest[SHA256_DIGEST_SIZE];
};

/* Returns NULL, or why the file is refused. A byte order mark and surrounding space are dropped. */
const char *token_load(const char *path, struct bearer_token *token);

/* Takes the value of an Authorization header, or NULL. How long it takes says nothing of how much
 * of the token was right. */
bool token_admits(const struct bearer_token *token, const char *authorization);

#endif
