#include "daemon/work/intake.h"

#include <inttypes.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SMALL_MESSAGE_BYTES = 64 * 1024,
    HUGE_MESSAGE_BYTES = 1024 * 1024,
    HUGE_MEMORY_BYTES = 64 * 1024 * 1024,
    CROWDED_IDLE_MS = 5000,
    CROWDED_NANOSECONDS = 1000 * 1000 * 1000,
};

struct refusal refusal_of(enum rpc_code code, const char *format, ...)
{
    struct refusal refusal = {.code = code};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(refusal.why, sizeof refusal.why, format, arguments);
    va_end(arguments);
    return refusal;
}

struct client_label intake_label(struct intake *intake, enum address_kind kind)
{
    static const enum transport transports[] = {[ADDRESS_UNIX] = TRANSPORT_UNIX,
                                                [ADDRESS_TCP] = TRANSPORT_TCP,
                                                [ADDRESS_HTTP] = TRANSPORT_HTTP};
    return (struct client_label){transports[kind], ++intake->last_client};
}

struct refusal intake_crowd(struct intake *intake, struct refusal why)
{
    intake->crowded_until = guard_now() + CROWDED_NANOSECONDS;
    intake->crowding = why;
    return why;
}

bool intake_take_slot(struct intake *intake)
{
    bool room = intake->metrics.connections < intake->limits.connections;
    intake->metrics.connections += room;
    if (!room)
        intake_crowd(intake, intake_no_slot(intake));
    return room;
}

bool intake_needs_slot(const struct intake *intake, uint64_t idle_ms)
{
    return idle_ms >= CROWDED_IDLE_MS && guard_now() < intake->crowded_until;
}

struct refusal intake_no_slot(const struct intake *intake)
{
    return refusal_of(RPC_BUSY, "busy: all %u connections are in use (--max-connections)",
                      intake->limits.connections);
}

struct refusal intake_queue_refusal(const struct intake *intake)
{
    if (intake->metrics.queued < intake->limits.queue)
        return (struct refusal){0};
    return refusal_of(RPC_BUSY, "busy: %u requests are in hand (--max-queue)",
                      intake->limits.queue);
}

/* A quarter is kept for small messages, so that large ones cannot shut them out. */
static uint32_t large_share(const struct intake *intake)
{
    return intake->limits.buffered_bytes - intake->limits.buffered_bytes / 4;
}

struct refusal intake_bytes_refusal(const struct intake *intake, size_t more, size_t total)
{
    size_t room = total > SMALL_MESSAGE_BYTES ? large_share(intake) : intake->limits.buffered_bytes;
    if (total > room)
        return refusal_of(RPC_OVER_LIMIT,
                          "a message of %zu bytes can never be buffered (--max-buffered-bytes)",
                          total);
    if (more && intake->metrics.buffered_bytes + more > room)
        return refusal_of(RPC_BUSY,
                          "busy: the %u bytes of buffers are in use (--max-buffered-bytes)",
                          intake->limits.buffered_bytes);
    return (struct refusal){0};
}

bool intake_is_tight(const struct intake *intake)
{
    return intake->metrics.buffered_bytes >= large_share(intake);
}

bool intake_is_overdue(const struct intake *intake, uint64_t waited_ms)
{
    return intake->limits.client_seconds &&
           waited_ms >= intake->limits.client_seconds * UINT64_C(1000);
}

enum outcome_kind outcome_of_code(int code)
{
    switch (code) {
    case 0:
        return OUTCOME_OK;
    case RPC_BUSY:
        return OUTCOME_BUSY;
    case RPC_OVER_LIMIT:
        return OUTCOME_OVER_LIMIT;
    case RPC_INTERNAL_ERROR:
        return OUTCOME_FAILED;
    default:
        return OUTCOME_INVALID;
    }
}

void intake_record(struct intake *intake, struct client_label client, enum outcome_kind outcome,
                   const char *why)
{
    intake->metrics.requests[client.transport][outcome]++;
    if (intake->log)
        log_printf(intake->log, "transport=%s client=%" PRIu64 " outcome=%s why=\"%s\"",
                   transport_name(client.transport), client.number, outcome_name(outcome), why);
}

static void record_answer(const struct request *request, size_t reply_bytes)
{
    struct intake *intake = request->intake;
    const struct rpc_summary *summary = &request->summary;
    double seconds = (double)(guard_now() - request->submitted) / 1e9;
    intake->metrics.requests[request->client.transport][request->outcome]++;
    intake->metrics.instructions += summary->instructions;
    metrics_add_duration(&intake->metrics, seconds);
    if (intake->log)
        log_printf(intake->log,
                   "transport=%s client=%" PRIu64 " outcome=%s method=%s id=%s code=%d ms=%.1f "
                   "in=%zu out=%zu instructions=%" PRIu64 " cached=%u",
                   transport_name(request->client.transport), request->client.number,
                   outcome_name(request->outcome), summary->method ? summary->method : "-",
                   *summary->id ? summary->id : "-", summary->code, seconds * 1e3, request->length,
                   reply_bytes, summary->instructions, summary->cached);
}

static void answer(struct job *job)
{
    struct request *request = (struct request *)job;
    struct rpc_service service = *request->intake->service;
    const struct intake_limits *limits = &request->intake->limits;
    uint32_t share = large_share(request->intake);
    service.reply_bytes = limits->reply_bytes <= share ? limits->reply_bytes : share;
    service.reply_option =
        limits->reply_bytes <= share ? "--max-reply-bytes" : "--max-buffered-bytes";
    service.memory_bytes = limits->memory_bytes;
    service.worker = job->decoder;
    service.summary = &request->summary;
    request->answered = rpc_answer(&service, (struct span){request->message, request->length},
                                   request->line, &job->lane->cancelled, &request->reply);
    /* JSON takes many times its size in small blocks, which malloc would keep for each worker. */
    if (request->summary.memory >= HUGE_MEMORY_BYTES || request->summary.refused ||
        request->length + (request->reply ? strlen(request->reply) : 0) >= HUGE_MESSAGE_BYTES)
        malloc_trim(0);
}

/* A reply's size is known only now. One that does not fit gives way to a refusal. */
static void fit_reply(struct request *request)
{
    size_t length = strlen(request->reply);
    struct refusal refusal = intake_bytes_refusal(request->intake, length, length);
    if (!refusal.code)
        return;
    free(request->reply);
    request->reply = rpc_refusal(refusal.code, refusal.why, request->line);
    request->answered = request->reply;
    request->summary.code = refusal.code;
    request->summary.refused = true;
}

static void on_answered(struct job *job)
{
    struct request *request = (struct request *)job;
    struct intake *intake = request->intake;
    free(request->message);
    intake->metrics.buffered_bytes -= request->length;
    intake->metrics.queued--;

    if (request->reply)
        fit_reply(request);
    if (!request->answered)
        request->summary.code = RPC_INTERNAL_ERROR;
    request->outcome = outcome_of_code(request->summary.code);
    if (atomic_load(&job->lane->cancelled)) {
        request->outcome = OUTCOME_CANCELLED;
        request->summary.code = 0;
        free(request->reply);
        request->reply = NULL;
    }
    record_answer(request, request->reply ? strlen(request->reply) : 0);
    request->done(request);
}

void intake_submit(struct intake *intake, struct lane *lane, struct request *request)
{
    request->job = (struct job){.run = answer, .done = on_answered};
    request->intake = intake;
    request->submitted = guard_now();
    intake->metrics.queued++;
    pool_submit(intake->pool, lane, &request->job);
}

void intake_release(struct intake *intake)
{
    if (!--intake->holds)
        intake->on_idle(intake);
}
