#include "cli/transport/transport.h"

bool exchange_receive(struct round_trip *exchange, struct span more)
{
    if (exchange->reply.count + more.length > (size_t)MAX_REPLY_MIB << 20) {
        exchange->why =
            arena_printf(&exchange->arena, "the reply is over the limit of %d MiB", MAX_REPLY_MIB);
        return false;
    }
    text_append(&exchange->arena, &exchange->reply, more);
    return true;
}

enum delivery exchange_timed_out(struct round_trip *exchange, uint32_t seconds)
{
    return undelivered(
        exchange, DELIVERY_FAILED,
        arena_printf(&exchange->arena, "it took over %u s; `--timeout` allows more", seconds));
}
