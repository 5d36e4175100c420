#include "daemon/address.h"

#include <stdlib.h>
#include <string.h>

static const char *parse_unix(const char *path, struct address *address)
{
    size_t length = strlen(path);
    if (!length)
        return "the path is empty";
    if (length >= sizeof address->local.sun_path)
        return "the path is too long for a Unix socket; use a shorter or a relative one";
    address->kind = ADDRESS_UNIX;
    address->local.sun_family = AF_UNIX;
    memcpy(address->local.sun_path, path, length);
    return NULL;
}

static const char *parse_tcp(const char *host, struct address *address)
{
    const char *colon = strrchr(host, ':');
    if (!colon || colon == host)
        return "expected tcp:HOST:PORT";

    const char *digits = colon + 1;
    unsigned long port = strtoul(digits, NULL, 10);
    if (!*digits || digits[strspn(digits, "0123456789")] || port > UINT16_MAX)
        return "the port must be a number from 0 to 65535";

    size_t length = (size_t)(colon - host);
    if (host[0] == '[' && colon[-1] == ']') {
        host++;
        length -= 2;
    }
    if (length >= sizeof address->host)
        return "the host name is too long";
    address->kind = ADDRESS_TCP;
    address->port = (uint16_t)port;
    memcpy(address->host, host, length);
    return NULL;
}

const char *address_parse(const char *text, struct address *address)
{
    *address = (struct address){0};
    if (!strncmp(text, "unix:", strlen("unix:")))
        return parse_unix(text + strlen("unix:"), address);
    if (!strncmp(text, "tcp:", strlen("tcp:")))
        return parse_tcp(text + strlen("tcp:"), address);
    if (!strncmp(text, "http://", strlen("http://")))
        return "HTTP is not supported yet; use unix:PATH or tcp:HOST:PORT";
    return "expected unix:PATH or tcp:HOST:PORT";
}
