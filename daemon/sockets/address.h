/* Where a daemon is found: `unix:PATH`, `tcp:HOST:PORT` or `http://HOST:PORT`. */
#ifndef WAVELINT_DAEMON_SOCKETS_ADDRESS_H
#define WAVELINT_DAEMON_SOCKETS_ADDRESS_H

#include <netdb.h>
#include <netinet/in.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/un.h>

enum address_kind {
    ADDRESS_UNIX,
    ADDRESS_TCP,
    ADDRESS_HTTP,
};

struct address {
    enum address_kind kind;
    struct sockaddr_un local; /* For ADDRESS_UNIX. */
    char host[NI_MAXHOST];    /* Without the brackets of an IPv6 address. */
    uint16_t port;
};

/* Returns NULL, or why the text is refused. */
const char *address_parse(const char *text, struct address *address);

union ip_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

/* False unless the host is a number or `localhost`. No name is looked up, so no resolver can widen
 * what "loopback" means. */
bool address_ip(const struct address *address, union ip_address *ip);

bool ip_is_loopback(const union ip_address *ip);

/* Takes HOST or HOST:PORT, as in a Host header. */
bool authority_is_loopback(const char *authority);

#endif
