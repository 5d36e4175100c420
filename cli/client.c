#include "cli/client.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "daemon/address.h"
#include "protocol/json_io.h"

struct client {
    FILE *replies; /* Owns the socket. */
    json_int_t last_id;
    char address[];
};

static void *fail(char **error, const char *what, const char *address, const char *why)
{
    if (asprintf(error, "%s %s: %s", what, address, why) < 0)
        abort();
    return NULL;
}

/* These two return a socket, or -1 and why. */
static int connect_to(const struct sockaddr *address, socklen_t size, const char **why)
{
    int fd = socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd >= 0 && !connect(fd, address, size))
        return fd;
    *why = strerror(errno);
    if (fd >= 0)
        close(fd);
    return -1;
}

static int connect_tcp(const struct address *address, const char **why)
{
    char port[sizeof "65535"];
    snprintf(port, sizeof port, "%u", address->port);
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found;
    int error = getaddrinfo(address->host, port, &hints, &found);
    if (error) {
        *why = gai_strerror(error);
        return -1;
    }
    int fd = -1;
    for (const struct addrinfo *each = found; each && fd < 0; each = each->ai_next)
        fd = connect_to(each->ai_addr, each->ai_addrlen, why);
    freeaddrinfo(found);
    return fd;
}

struct client *client_open(const char *address, char **error)
{
    struct address parsed;
    const char *why = address_parse(address, &parsed);
    if (why)
        return fail(error, "bad address", address, why);
    int fd = parsed.kind == ADDRESS_UNIX
                 ? connect_to((const struct sockaddr *)&parsed.local, sizeof parsed.local, &why)
                 : connect_tcp(&parsed, &why);
    if (fd < 0)
        return fail(error, "cannot connect to", address, why);

    size_t size = strlen(address) + 1;
    struct client *client = calloc(1, sizeof *client + size);
    if (client)
        client->replies = fdopen(fd, "r");
    if (!client || !client->replies) {
        close(fd);
        free(client);
        return fail(error, "cannot connect to", address, "out of memory");
    }
    memcpy(client->address, address, size);
    return client;
}

/* The request as a line, which is not terminated; NULL if memory ran out. */
static char *request_line(json_int_t id, const char *method, json_t *params, size_t *length)
{
    unsigned failures = json_failed_allocations();
    json_t *request = json_pack("{s:s,s:I,s:s,s:O*}", "jsonrpc", "2.0", "id", id, "method", method,
                                "params", params);
    char *line = request ? json_dumps(request, JSON_COMPACT) : NULL;
    json_decref(request);
    if (!line || json_failed_allocations() != failures) {
        free(line);
        return NULL;
    }
    *length = strlen(line) + 1;
    line[*length - 1] = '\n';
    return line;
}

/* A failure is left for the read to report: a daemon that turns a client away says why first. */
static void send_all(int fd, struct span rest)
{
    while (rest.length) {
        ssize_t sent = send(fd, rest.data, rest.length, MSG_NOSIGNAL);
        if (sent >= 0) {
            rest = (struct span){rest.data + sent, rest.length - (size_t)sent};
        } else if (errno != EINTR) {
            shutdown(fd, SHUT_WR);
            return;
        }
    }
}

static json_t *receive(struct client *client, char **error)
{
    char *line = NULL;
    size_t capacity = 0;
    ssize_t length = getline(&line, &capacity, client->replies);
    json_t *reply = NULL;
    if (length <= 0 || line[length - 1] != '\n') {
        fail(error, "no reply from", client->address, "the connection was closed");
    } else {
        json_error_t fault;
        reply = json_parse((struct span){line, (size_t)length}, NULL, &fault);
        if (!reply)
            fail(error, "unreadable reply from", client->address, fault.text);
    }
    free(line);
    return reply;
}

json_t *client_call(struct client *client, const char *method, json_t *params, char **error)
{
    size_t length;
    char *line = request_line(++client->last_id, method, params, &length);
    if (!line)
        return fail(error, "cannot call", client->address, "out of memory");
    send_all(fileno(client->replies), (struct span){line, length});
    free(line);

    json_t *reply = receive(client, error);
    if (!reply)
        return NULL;
    const json_t *refusal = json_object_get(json_object_get(reply, "error"), "message");
    json_t *result = NULL;
    if (json_integer_value(json_object_get(reply, "id")) == client->last_id)
        result = json_incref(json_object_get(reply, "result"));
    if (!result && json_is_string(refusal))
        fail(error, "refused by", client->address, json_string_value(refusal));
    else if (!result)
        fail(error, "unreadable reply from", client->address, "it does not answer the request");
    json_decref(reply);
    return result;
}

void client_close(struct client *client)
{
    if (!client)
        return;
    (void)fclose(client->replies);
    free(client);
}
