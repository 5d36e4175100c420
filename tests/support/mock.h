/* A server on loopback that answers from a script, whatever it is asked. It serves one connection
 * at a time, so give its client `-j 1`. */
#ifndef WAVELINT_TESTS_SUPPORT_MOCK_H
#define WAVELINT_TESTS_SUPPORT_MOCK_H

#include <pthread.h>

#include "tests/support/process.h"

/* A step is an HTTP status, then any further header lines, a `|` and the body; for `tcp:`, only
 * the body counts. In a body, ' stands for " and $ for the request's id. Or it is one of these. */
#define MOCK_HANG_UP "hang up"
#define MOCK_SILENCE "silence"
#define MOCK_FLOOD "flood"

struct mock {
    const char *address;
    /* To be read after mock_stop. */
    text_buffer heard;
    unsigned requests, connections;

    const char *const *script; /* The last step is repeated. */
    bool is_http;
    int listener;
    struct arena arena;
    pthread_t thread;
};

/* `scheme` is `http://` or `tcp:`. */
struct mock *mock_start(const char *scheme, const char *const *script);
void mock_stop(struct mock *mock);

/* A socket that listens on a free port of 127.0.0.1. `flags` may be SOCK_CLOEXEC. */
int listen_on_loopback(int flags, unsigned *port);

#endif
