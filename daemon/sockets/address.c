#include "daemon/sockets/address.h"

#include <stdlib.h>
#include <string.h>
#include <uv.h>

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

static const char *parse_host(const char *host, size_t length, struct address *address)
{
    if (length > 1 && host[0] == '[' && host[length - 1] == ']') {
        host++;
        length -= 2;
    }
    if (length >= sizeof address->host)
        return "the host name is too long";
    memcpy(address->host, host, length);
    return NULL;
}

/* The colon before the port, or NULL. */
static const char *port_colon(const char *authority)
{
    const char *colon = strrchr(authority, ':');
    return colon && !strchr(colon, ']') ? colon : NULL;
}

static const char *parse_authority(const char *host, enum address_kind kind,
                                   struct address *address)
{
    const char *colon = port_colon(host);
    if (!colon || colon == host)
        return kind == ADDRESS_HTTP ? "expected http://HOST:PORT" : "expected tcp:HOST:PORT";

    const char *digits = colon + 1;
    const char *rest = digits + strspn(digits, "0123456789");
    unsigned long port = strtoul(digits, NULL, 10);
    if (kind == ADDRESS_HTTP && *rest == '/' && rest[1])
        return "expected http://HOST:PORT, without a path";
    if (rest == digits || port > UINT16_MAX || (*rest && (kind != ADDRESS_HTTP || *rest != '/')))
        return "the port must be a number from 0 to 65535";
    address->kind = kind;
    address->port = (uint16_t)port;
    return parse_host(host, (size_t)(colon - host), address);
}

const char *address_parse(const char *text, struct address *address)
{
    *address = (struct address){0};
    if (!strncmp(text, "unix:", strlen("unix:")))
        return parse_unix(text + strlen("unix:"), address);
    if (!strncmp(text, "tcp:", strlen("tcp:")))
        return parse_authority(text + strlen("tcp:"), ADDRESS_TCP, address);
    if (!strncmp(text, "http://", strlen("http://")))
        return parse_authority(text + strlen("http://"), ADDRESS_HTTP, address);
    return "expected unix:PATH, tcp:HOST:PORT or http://HOST:PORT";
}

bool address_ip(const struct address *address, union ip_address *ip)
{
    const char *host = strcasecmp(address->host, "localhost") ? address->host : "127.0.0.1";
    return !uv_ip4_addr(host, address->port, &ip->v4) || !uv_ip6_addr(host, address->port, &ip->v6);
}

bool ip_is_loopback(const union ip_address *ip)
{
    if (ip->any.sa_family == AF_INET)
        return ntohl(ip->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return ip->any.sa_family == AF_INET6 && IN6_IS_ADDR_LOOPBACK(&ip->v6.sin6_addr);
}

bool authority_is_loopback(const char *authority)
{
    const char *colon = port_colon(authority);
    struct address address = {0};
    union ip_address ip;
    return !parse_host(authority, colon ? (size_t)(colon - authority) : strlen(authority),
                       &address) &&
           address_ip(&address, &ip) && ip_is_loopback(&ip);
}
