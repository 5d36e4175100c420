/* JSON-RPC 2.0: one message in, its reply out. Framing is the transport's business, and what the
 * methods do is the service's. Any number of messages may be answered at once. */
#ifndef WAVELINT_PROTOCOL_RPC_H
#define WAVELINT_PROTOCOL_RPC_H

#include <jansson.h>

#include "base/text.h"

enum rpc_code {
    RPC_PARSE_ERROR = -32700,
    RPC_INVALID_REQUEST = -32600,
    RPC_METHOD_NOT_FOUND = -32601,
    RPC_INVALID_PARAMS = -32602,
    RPC_INTERNAL_ERROR = -32603,
    RPC_BUSY = -32001,       /* It may succeed later. */
    RPC_DENIED = -32003,     /* Over HTTP: the client may not use this daemon. */
    RPC_OVER_LIMIT = -32010, /* The same message would be refused again. */
};

enum {
    RPC_MAX_BATCH = 10 * 1000
};

/* The reply for when there is no memory to make one. */
#define RPC_OUT_OF_MEMORY                                                                          \
    "{\"jsonrpc\":\"2.0\",\"id\":null,\"error\":{\"code\":-32603,\"message\":\"out of memory\"}}"

/* What a message came to, for a log. It starts zeroed. */
struct rpc_summary {
    const char *method; /* The service's own name for it, "batch", or NULL. */
    char id[64];        /* As JSON in printable ASCII; empty if there is none, or it is longer. */
    int code;           /* Of the first error. */
    bool refused;       /* The whole message was, for its memory or the length of its reply. */
    unsigned cached;
    uint64_t instructions;
    int64_t memory; /* The most bytes that it took at once. */
};

struct rpc_call {
    const json_t *params; /* An object, an array or NULL. */
    const void *settings; /* The service's. */
    void *worker;         /* Likewise. */
    const atomic_bool *cancelled;
    uint64_t started;    /* When work on the whole message began, by guard_now. */
    struct arena *arena; /* Guarded: keep what is built so far in `result`, or it may leak. */
    json_t *result, *error;
    char *result_text; /* Instead of `result`, if it may be long: JSON, from malloc. */
    size_t reply_room; /* In bytes. A method may give up a longer result, */
    bool too_long;     /* and set this. */
    struct rpc_summary *summary;
};

/* A method sets the call's result, or calls rpc_fail. If it does neither, memory has run out. */
struct rpc_method {
    const char *name;
    void (*run)(struct rpc_call *call);
};

struct rpc_service {
    const struct rpc_method *methods;
    size_t method_count;
    const void *settings;
    /* For one message, be it a batch; 0 for no limit. Past either, all of it is refused. */
    uint32_t reply_bytes;
    uint32_t memory_bytes;
    const char *reply_option;    /* The setting that `reply_bytes` comes from. */
    void *worker;                /* What belongs to the thread that answers; may be NULL. */
    struct rpc_summary *summary; /* Filled for the one message being answered; may be NULL. */
};

/* NULL, or why this is neither a request nor a notification. */
const char *rpc_request_fault(const json_t *request);

/* `message` may hold any bytes. */
void rpc_fail(struct rpc_call *call, enum rpc_code code, const char *message);

/* Sets `reply` to one line without its end, which the caller frees, or to NULL when no reply is
 * due. Returns false if memory ran out. Once `cancelled` is set, the reply means nothing.
 * `line` is where the message starts in the client's stream, from 1: an error without an id has
 * nothing else to show which message it answers. */
bool rpc_answer(const struct rpc_service *service, struct span message, size_t line,
                const atomic_bool *cancelled, char **reply);

/* The reply to a message that was not read, which the caller frees; NULL if memory ran out.
 * `line` is 0 when the refusal is not of one message. */
char *rpc_refusal(enum rpc_code code, const char *message, size_t line);

#endif
