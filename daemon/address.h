/* Where a daemon is found: `unix:PATH` or `tcp:HOST:PORT`. */
#ifndef WAVELINT_DAEMON_ADDRESS_H
#define WAVELINT_DAEMON_ADDRESS_H

#include <netdb.h>
#include <stdint.h>
#include <sys/un.h>

enum address_kind {
    ADDRESS_UNIX,
    ADDRESS_TCP,
};

struct address {
    enum address_kind kind;
    struct sockaddr_un local; /* For ADDRESS_UNIX. */
    char host[NI_MAXHOST];    /* Without the brackets of an IPv6 address. */
    uint16_t port;
};

/* Returns NULL, or why the text is refused. */
const char *address_parse(const char *text, struct address *address);

#endif
