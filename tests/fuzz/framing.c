/* A client's bytes, cut into messages by lines as the daemon does and by Content-Length as the
 * language server does. How the bytes arrive must not matter, and each line gets a JSON answer. */
#include <stdlib.h>

#include "daemon/sockets/lines.h"
#include "lsp/transport/framing.h"
#include "protocol/json_io.h"
#include "protocol/methods.h"
#include "tests/fuzz/harness.h"

enum {
    MAX_LINE = 1024,
    MAX_CHUNK = 7,
};

/* One delivery of the input. */
struct delivery {
    struct arena *arena;
    struct span rest;
    size_t chunk_size;
    bool answers;
    text_buffer events;
};

static struct span next_chunk(struct delivery *delivery)
{
    struct span rest = delivery->rest;
    size_t length = rest.length < delivery->chunk_size ? rest.length : delivery->chunk_size;
    delivery->rest = (struct span){rest.data + length, rest.length - length};
    return (struct span){rest.data, length};
}

static void record(struct delivery *delivery, int kind, size_t line, struct span message)
{
    text_printf(delivery->arena, &delivery->events, "%d %zu %zu:", kind, line, message.length);
    text_append(delivery->arena, &delivery->events, message);
}

static void answer(struct span message, size_t line)
{
    static const struct method_settings settings = {
        .limits = {.instructions = FUZZ_MAX_INSTRUCTIONS,
                   .seconds = 1,
                   .diagnostics = FUZZ_MAX_DIAGNOSTICS}};
    struct rpc_summary summary = {0};
    struct rpc_service service = methods_service(&settings);
    service.summary = &summary;
    service.worker = shared_decoder();
    atomic_bool cancelled = false;
    char *reply;
    REQUIRE(rpc_answer(&service, message, line, &cancelled, &reply));
    REQUIRE(span_is_ascii(span_of(summary.id)) && !strpbrk(summary.id, "\r\n\033"));
    if (!reply)
        return;
    json_error_t fault;
    json_t *json = json_parse(span_of(reply), NULL, &fault);
    const json_t *first = json_is_array(json) ? json_array_get(json, 0) : json;
    REQUIRE(!json_object_get(first, "result") != !json_object_get(first, "error"));
    REQUIRE(!strchr(reply, '\n'));
    json_decref(json);
    free(reply);
}

static void take_line(struct delivery *delivery, struct lines *lines)
{
    size_t length;
    char *message = lines_take(lines, &length);
    REQUIRE(length && length <= MAX_LINE && !memchr(message, '\n', length));
    record(delivery, FRAME_MESSAGE, lines->number, (struct span){message, length});
    if (delivery->answers)
        answer((struct span){message, length}, lines->number);
    free(message);
}

static void frame_by_lines(struct delivery *delivery)
{
    struct lines lines = {.limit = MAX_LINE};
    while (delivery->rest.length)
        for (struct span chunk = next_chunk(delivery); chunk.length;) {
            enum frame frame = lines_feed(&lines, &chunk);
            if (frame == FRAME_MESSAGE)
                take_line(delivery, &lines);
            else if (frame != FRAME_NONE)
                record(delivery, frame, lines.number, span_of(""));
        }
    lines_drop(&lines);
}

static void frame_by_length(struct delivery *delivery)
{
    struct framing framing = {0};
    bool lost = false;
    while (delivery->rest.length && !lost)
        for (struct span chunk = next_chunk(delivery); chunk.length && !lost;) {
            enum framed framed = framing_feed(&framing, &chunk);
            if (framed == FRAMED_NOTHING)
                continue;
            lost = framed != FRAMED_MESSAGE;
            REQUIRE(lost || framing.body.count == framing.awaited);
            record(delivery, framed, 0, (struct span){framing.body.items, framing.body.count});
            framing_reset(&framing);
        }
    framing_reset(&framing);
}

static void compare_deliveries(void (*frame)(struct delivery *delivery), struct span input)
{
    struct arena arena = {0};
    struct delivery whole = {&arena, input, input.length, .answers = true};
    struct delivery chunked = {&arena, input, 1 + input.length % MAX_CHUNK, .answers = false};
    frame(&whole);
    frame(&chunked);
    REQUIRE(whole.events.count == chunked.events.count);
    REQUIRE(!whole.events.count ||
            !memcmp(whole.events.items, chunked.events.items, whole.events.count));
    arena_free(&arena);
}

int fuzz_framing(const uint8_t *data, size_t size)
{
    struct span input = {(const char *)data, size};
    compare_deliveries(frame_by_lines, input);
    compare_deliveries(frame_by_length, input);
    return 0;
}
