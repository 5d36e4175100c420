/* A guard runs one piece of work and can abandon it from any depth: when memory runs out, the
 * deadline passes or the client leaves. Guarded code owns nothing outside arenas, so unwinding
 * leaks nothing and it needs no error paths of its own. */
#ifndef WAVELINT_BASE_GUARD_H
#define WAVELINT_BASE_GUARD_H

#include <setjmp.h>
#include <stdatomic.h>
#include <stdint.h>

enum stop {
    STOP_NONE,
    STOP_MEMORY,
    STOP_DEADLINE,
    STOP_CANCELLED,
};

struct guard {
    const atomic_bool *cancelled; /* Set from another thread; may be NULL. */
    uint64_t deadline;            /* On the scale of guard_now; 0 for none. */
    uint32_t unpolled;            /* Work done since the clock was last read. */
    jmp_buf escape;
};

/* Monotonic nanoseconds. */
uint64_t guard_now(void);

enum stop guard_run(struct guard *guard, void (*work)(void *data), void *data);
_Noreturn void guard_stop(struct guard *guard, enum stop reason);
void guard_poll(struct guard *guard);

/* Every loop whose length the input decides reports its steps here. */
static inline void guard_spend(struct guard *guard, uint32_t steps)
{
    enum {
        STEPS_PER_POLL = 1 << 14
    };
    guard->unpolled += steps;
    if (guard->unpolled >= STEPS_PER_POLL)
        guard_poll(guard);
}

#endif
