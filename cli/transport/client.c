/* No call changes anything in the daemon, so one that got no answer can be sent again. */
#include "cli/transport/client.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <time.h>

#include "base/guard.h"
#include "daemon/process.h"
#include "protocol/json_io.h"
#include "protocol/rpc.h"

enum {
    FIRST_PAUSE_MS = 100,
    LONGEST_PAUSE_MS = 5000,
    RETRYING_SECONDS = 180, /* No try begins later than this after the first. */
    RETRIES_AT_FIRST = 2,   /* For a server that has never answered. */
};

struct rpc_client {
    struct arena arena;
    const char *address;
    uint32_t retries;
    struct transport *transport;
    json_int_t last_id;
    enum delivery last; /* How the last call ended. */
};

static void *fail(char **error, const char *what, const char *address, const char *why)
{
    if (asprintf(error, "%s %s: %s", what, address, why) < 0)
        arena_fail(&(struct arena){0});
    return NULL;
}

struct rpc_client *client_open(const char *address, struct client_options options, char **error)
{
    struct rpc_client *client = malloc(sizeof *client);
    if (!client)
        return fail(error, "cannot connect to", address, "out of memory");
    *client = (struct rpc_client){.address = address, .retries = options.retries};
    const char *why;
    client->transport = (is_url(address) ? http_transport : socket_transport)(
        &client->arena, address, options, &why);
    if (client->transport)
        return client;
    /* The parts that a URL must not have are those that may hold a secret. */
    bool may_be_secret = is_url(address) && strpbrk(address, "?#@");
    fail(error, "cannot use", may_be_secret ? "the server's address" : address, why);
    client_close(client);
    return NULL;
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

static enum delivery refusal_of(json_int_t code)
{
    if (code == RPC_BUSY)
        return DELIVERY_BUSY;
    return code == RPC_OVER_LIMIT ? DELIVERY_OVER_LIMIT : DELIVERY_REFUSED;
}

static enum delivery read_reply(json_int_t id, struct round_trip *exchange, json_t **result)
{
    json_error_t fault;
    struct span text = {exchange->reply.items, exchange->reply.count};
    json_t *reply = text.length ? json_parse(text, NULL, &fault) : NULL;
    const json_t *refusal = json_object_get(reply, "error");
    const char *message = json_string_value(json_object_get(refusal, "message"));
    json_int_t code = json_integer_value(json_object_get(refusal, "code"));
    if (json_integer_value(json_object_get(reply, "id")) == id)
        *result = json_incref(json_object_get(reply, "result"));

    enum delivery delivery = DELIVERY_ANSWERED;
    if (!*result && message && code)
        delivery =
            undelivered(exchange, refusal_of(code), arena_printf(&exchange->arena, "%s", message));
    else if (!*result)
        delivery = undelivered(exchange, DELIVERY_FAILED, NOT_WAVELINT);
    json_decref(reply);
    return delivery;
}

/* A server that was there may be restarting, or have other replicas. One that never answered is
 * more likely a wrong address. */
static uint32_t retries_for(const struct rpc_client *client, enum delivery delivery,
                            bool is_greeting)
{
    uint32_t retries = client->retries;
    if (delivery == DELIVERY_BUSY)
        return retries;
    if (delivery == DELIVERY_INTERRUPTED)
        return is_greeting && retries > RETRIES_AT_FIRST ? RETRIES_AT_FIRST : retries;
    return delivery == DELIVERY_UNREACHABLE && !is_greeting ? retries : 0;
}

/* Up to half as long again, at random, so that clients turned away together come back apart. */
static void pause_after(uint32_t tries, uint32_t asked_seconds)
{
    uint64_t pause = FIRST_PAUSE_MS;
    while (--tries && pause < LONGEST_PAUSE_MS)
        pause *= 2;
    if (pause < asked_seconds * UINT64_C(1000))
        pause = asked_seconds * UINT64_C(1000);
    if (pause > LONGEST_PAUSE_MS)
        pause = LONGEST_PAUSE_MS;
    uint16_t chance;
    if (getrandom(&chance, sizeof chance, GRND_NONBLOCK) == sizeof chance)
        pause += pause * chance / UINT16_MAX / 2;
    nanosleep(&(struct timespec){(time_t)(pause / 1000), (long)(pause % 1000) * 1000000}, NULL);
}

static void give_up(struct rpc_client *client, enum delivery delivery, struct round_trip *exchange,
                    uint32_t tries, char **error)
{
    static const char *const headlines[] = {
        [DELIVERY_REFUSED] = "refused by",
        [DELIVERY_OVER_LIMIT] = "refused by",
        [DELIVERY_BUSY] = "refused by",
        [DELIVERY_INTERRUPTED] = "no reply from",
        [DELIVERY_UNREACHABLE] = "cannot connect to",
        [DELIVERY_FAILED] = "cannot use",
    };
    const char *why = exchange->why;
    if (tries > 1)
        why = arena_printf(&exchange->arena, "%s; tried %u times", why, tries);
    fail(error, headlines[delivery], client->address, why);
    client->last = delivery;
}

static json_t *call(struct rpc_client *client, const char *method, json_t *params, bool is_greeting,
                    char **error)
{
    size_t length;
    char *line = request_line(++client->last_id, method, params, &length);
    if (!line)
        return fail(error, "cannot call", client->address, "out of memory");
    uint64_t deadline = guard_now() + RETRYING_SECONDS * UINT64_C(1000000000);
    json_t *result = NULL;
    bool again = true;
    for (uint32_t tries = 1; again; tries++) {
        struct round_trip exchange = {.request = {line, length}};
        enum delivery delivery = client->transport->send(client->transport, &exchange);
        if (delivery == DELIVERY_ANSWERED)
            delivery = read_reply(client->last_id, &exchange, &result);
        again = tries <= retries_for(client, delivery, is_greeting) && guard_now() < deadline;
        if (!result && !again)
            give_up(client, delivery, &exchange, tries, error);
        arena_free(&exchange.arena);
        /* The daemon may have hung up, and a new connection may lead to another replica. */
        if (!result)
            client->transport->hang_up(client->transport);
        if (again)
            pause_after(tries, exchange.retry_after);
    }
    free(line);
    return result;
}

bool client_reach(struct rpc_client *client, char **error)
{
    if (client->transport->connect) {
        const char *why = client->transport->connect(client->transport);
        if (why)
            fail(error, "cannot connect to", client->address, why);
        return !why;
    }
    json_t *version = call(client, "version", NULL, true, error);
    bool is_ours = span_is(json_span(json_object_get(version, "name")), "wavelint");
    if (version && !is_ours)
        fail(error, "cannot use", client->address, NOT_WAVELINT);
    json_decref(version);
    return is_ours;
}

json_t *client_call(struct rpc_client *client, const char *method, json_t *params, char **error)
{
    client->last = DELIVERY_ANSWERED;
    return call(client, method, params, false, error);
}

bool client_is_lost(const struct rpc_client *client)
{
    return client->last != DELIVERY_ANSWERED && client->last != DELIVERY_REFUSED &&
           client->last != DELIVERY_OVER_LIMIT;
}

bool client_met_limit(const struct rpc_client *client)
{
    return client->last == DELIVERY_OVER_LIMIT;
}

void client_close(struct rpc_client *client)
{
    if (!client)
        return;
    if (client->transport)
        client->transport->hang_up(client->transport);
    arena_free(&client->arena);
    free(client);
}
