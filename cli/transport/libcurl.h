/* libcurl is loaded when a URL is first used: with the libraries that it brings along, loading it
 * takes longer than checking a small file. */
#ifndef WAVELINT_CLI_TRANSPORT_LIBCURL_H
#define WAVELINT_CLI_TRANSPORT_LIBCURL_H

#include <curl/curl.h>

#define LIBCURL_FUNCTIONS(X)                                                                       \
    X(global_init)                                                                                 \
    X(free)                                                                                        \
    X(easy_init)                                                                                   \
    X(easy_setopt)                                                                                 \
    X(easy_perform)                                                                                \
    X(easy_getinfo)                                                                                \
    X(easy_strerror)                                                                               \
    X(easy_cleanup)                                                                                \
    X(url)                                                                                         \
    X(url_set)                                                                                     \
    X(url_get)                                                                                     \
    X(url_cleanup)

struct libcurl {
#define X(name) __typeof__(curl_##name) *(name);
    LIBCURL_FUNCTIONS(X)
#undef X
};

/* Returns NULL, or why not. It stays loaded. The first call must come before other threads do. */
const char *libcurl_load(struct libcurl *curl);

#endif
