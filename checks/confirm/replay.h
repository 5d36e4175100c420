/* Decides which errors the path of one wave shows. */
#ifndef WAVELINT_CHECKS_CONFIRM_REPLAY_H
#define WAVELINT_CHECKS_CONFIRM_REPLAY_H

#include "checks/confirm/methods.h"
#include "checks/race/run/run.h"

/* An error that may be confirmed. */
struct claim {
    struct finding *finding;
    const struct method *method;
    uint32_t cause, effect; /* Instructions. The first may be NO_INSN. */
    uint32_t next;          /* Another claim with that effect, plus 1. */
};

struct claims {
    VECTOR(struct claim) list;
    uint32_t open;           /* How many are not confirmed. */
    uint32_t *by_effect;     /* For each instruction of the plan, a claim plus 1. */
    uint32_t *last_run;      /* Likewise, its latest execution plus 1; 0 between waves. */
    uint32_t *replayed_at;   /* The `latest` of a replay's findings; 0 between replays. */
    struct name_table tried; /* Digests of a claim and a stretch of path that has been replayed. */
};

/* Confirms what the wave that has just run shows. */
void replay_path(struct claims *claims, struct group_runner *runner);

#endif
