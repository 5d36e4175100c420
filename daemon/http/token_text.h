/* A bearer token as users save it, for the daemon and its clients alike. */
#ifndef WAVELINT_DAEMON_HTTP_TOKEN_TEXT_H
#define WAVELINT_DAEMON_HTTP_TOKEN_TEXT_H

#include "base/text.h"

/* Both drop a byte order mark and surrounding space. They return NULL, or why the token is
 * refused, which never quotes it. */
const char *token_parse(struct arena *arena, struct span text, const char **token);
const char *token_read(struct arena *arena, const char *path, const char **token);

#endif
