/* The least time that one wave takes to issue a run of instructions. It counts slots, of which a
 * wait state is one. Whatever else may stall a wave is left out, so it is a lower bound. */
#ifndef WAVELINT_CHECKS_TIMING_ISSUE_CLOCK_H
#define WAVELINT_CHECKS_TIMING_ISSUE_CLOCK_H

#include "checks/hazard/mfma.h"

/* It starts zeroed. */
struct issue_clock {
    uint32_t now;           /* The first slot that the next instruction can have. */
    uint32_t matrix_free;   /* The first that an MFMA of `holder`'s class can have. */
    enum mfma_class holder; /* No source says whether two classes can run side by side. */
    bool may_skip;          /* After s_setvskip, an MFMA may hold nothing. */
};

void issue_clock_step(struct issue_clock *clock, const struct target *target,
                      const struct insn *insn);

/* Steps through instructions `first` to `end` - 1. */
void issue_clock_run(struct issue_clock *clock, const struct analysis *analysis, uint32_t first,
                     uint32_t end);

unsigned cycles_per_slot(const struct target *target);

#endif
