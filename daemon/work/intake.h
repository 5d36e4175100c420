/* What every transport shares: the limits over all clients, the way to the workers, and the record
 * of what became of each request. All of this runs on the loop's thread. */
#ifndef WAVELINT_DAEMON_WORK_INTAKE_H
#define WAVELINT_DAEMON_WORK_INTAKE_H

#include "daemon/monitoring/log.h"
#include "daemon/monitoring/metrics.h"
#include "daemon/sockets/address.h"
#include "daemon/work/pool.h"
#include "protocol/rpc.h"

enum {
    WATCH_MS = 250,  /* How often a connection's clock is looked at. */
    GRACE_MS = 3000, /* For a client to finish once the daemon is done with it. */
    WHY_SIZE = 160,
};

struct intake_limits {
    uint32_t request_bytes;
    uint32_t reply_bytes;
    uint32_t memory_bytes;   /* That a worker takes for one message; 0 for no limit. */
    uint32_t buffered_bytes; /* Requests and replies, over all clients. */
    uint32_t connections;
    uint32_t queue;          /* Requests that wait for a worker or have one. */
    uint32_t client_seconds; /* 0 for no limit. */
};

/* The daemon's own answer to a request that it will not work on. */
struct refusal {
    enum rpc_code code; /* 0 for no refusal. */
    char why[WHY_SIZE];
};

struct intake {
    struct pool *pool;
    const struct rpc_service *service;
    struct intake_limits limits;
    struct log *log;                        /* May be NULL. */
    void (*on_idle)(struct intake *intake); /* `holds` has fallen to 0. */
    void *data;                             /* For on_idle. */

    /* These start zeroed. */
    struct metrics metrics; /* Its gauges are what the limits are held against. */
    unsigned holds;         /* What the daemon has to wait for before it stops. */
    uint64_t last_client;
    uint64_t crowded_until;  /* By guard_now: a client has just found no room, */
    struct refusal crowding; /* and why. */
};

struct client_label {
    enum transport transport;
    uint64_t number;
};

/* The transport fills the first group of fields, and frees `reply`. */
struct request {
    struct job job; /* First. */
    void (*done)(struct request *request);
    struct client_label client;
    char *message; /* Taken over, together with its `length` bytes of the budget. */
    size_t length, line;

    struct intake *intake;
    uint64_t submitted;
    struct rpc_summary summary;
    bool answered; /* False if memory ran out. */
    char *reply;   /* NULL if none is due. */
    enum outcome_kind outcome;
};

PRINTF_LIKE(2) struct refusal refusal_of(enum rpc_code code, const char *format, ...);

struct client_label intake_label(struct intake *intake, enum address_kind kind);

/* Counts a new connection, unless there is no room for it; and what to tell it then. */
bool intake_take_slot(struct intake *intake);
struct refusal intake_no_slot(const struct intake *intake);

/* Notes that a client found no room, so that idle ones give way. Returns `why`. */
struct refusal intake_crowd(struct intake *intake, struct refusal why);

/* It has no code if there is room. */
struct refusal intake_queue_refusal(const struct intake *intake);

/* Whether a message may grow by `more` bytes to `total`. The caller adds them to the gauge. */
struct refusal intake_bytes_refusal(const struct intake *intake, size_t more, size_t total);

/* Whether only small messages still fit. */
bool intake_is_tight(const struct intake *intake);

/* Whether a client that the daemon has awaited for so long is out of time. */
bool intake_is_overdue(const struct intake *intake, uint64_t waited_ms);

/* Whether one that has been idle for so long must make room for others. */
bool intake_needs_slot(const struct intake *intake, uint64_t idle_ms);

/* `done` is always called, and by then the request is in the log and the metrics. */
void intake_submit(struct intake *intake, struct lane *lane, struct request *request);

/* Records a request that never reached a worker. `why` must hold nothing that a client sent. */
void intake_record(struct intake *intake, struct client_label client, enum outcome_kind outcome,
                   const char *why);

void intake_release(struct intake *intake);

enum outcome_kind outcome_of_code(int code);

#endif
