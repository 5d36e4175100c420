/* Carries one request to the daemon and brings back the reply. It connects when it needs to, and
 * keeps the connection. Whether to try again is for cli/transport/client.c to decide. */
#ifndef WAVELINT_CLI_TRANSPORT_TRANSPORT_H
#define WAVELINT_CLI_TRANSPORT_TRANSPORT_H

#include "base/text.h"

enum {
    CONNECT_SECONDS = 5,
    MAX_REPLY_MIB = 256,
};

#define NOT_WAVELINT "it does not answer as wavelint does"

struct client_options {
    const char *token;   /* May be NULL. */
    const char *ca_file; /* NULL for the system's authorities. */
    uint32_t retries;
    uint32_t seconds; /* To wait for one reply; 0 for no limit. */
};

enum delivery {
    DELIVERY_ANSWERED,
    DELIVERY_REFUSED,     /* This request only. */
    DELIVERY_OVER_LIMIT,  /* Likewise, for one of the server's limits. */
    DELIVERY_BUSY,        /* The daemon said so. */
    DELIVERY_INTERRUPTED, /* Another replica may answer. */
    DELIVERY_UNREACHABLE, /* There is no connection. */
    DELIVERY_FAILED,      /* Trying again is of no use. */
};

struct round_trip {
    struct arena arena;
    struct span request; /* One line. */
    text_buffer reply;
    const char *why;      /* Unless it was answered. */
    uint32_t retry_after; /* Seconds, if the server named any. */
};

struct transport {
    enum delivery (*send)(struct transport *self, struct round_trip *exchange);
    void (*hang_up)(struct transport *self); /* The next request gets a new connection. */
    /* NULL, or why no connection can be made. Not set where only a request can tell. */
    const char *(*connect)(struct transport *self);
};

/* These return NULL and why for a bad address. Hang up before the arena is freed. */
struct transport *socket_transport(struct arena *arena, const char *address,
                                   struct client_options options, const char **why);
struct transport *http_transport(struct arena *arena, const char *url,
                                 struct client_options options, const char **why);

static inline bool is_url(const char *address)
{
    return strstr(address, "://") && strncmp(address, "unix:", strlen("unix:")) != 0;
}

static inline enum delivery undelivered(struct round_trip *exchange, enum delivery delivery,
                                        const char *why)
{
    exchange->why = why;
    return delivery;
}

/* Adds to the reply. False, with the reason set, past the limit. */
bool exchange_receive(struct round_trip *exchange, struct span more);

enum delivery exchange_timed_out(struct round_trip *exchange, uint32_t seconds);

#endif
