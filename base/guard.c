#include "base/guard.h"

#include <time.h>

uint64_t guard_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

enum stop guard_run(struct guard *guard, void (*work)(void *data), void *data)
{
    switch (setjmp(guard->escape)) {
    case STOP_NONE:
        work(data);
        return STOP_NONE;
    case STOP_MEMORY:
        return STOP_MEMORY;
    case STOP_DEADLINE:
        return STOP_DEADLINE;
    default:
        return STOP_CANCELLED;
    }
}

void guard_stop(struct guard *guard, enum stop reason)
{
    longjmp(guard->escape, (int)reason);
}

void guard_poll(struct guard *guard)
{
    guard->unpolled = 0;
    if (guard->cancelled && atomic_load_explicit(guard->cancelled, memory_order_relaxed))
        guard_stop(guard, STOP_CANCELLED);
    if (guard->deadline && guard_now() > guard->deadline)
        guard_stop(guard, STOP_DEADLINE);
}
