/* Where a barrier can go between two accesses. */
#ifndef WAVELINT_CHECKS_RACE_JUDGE_BARRIER_PLACES_H
#define WAVELINT_CHECKS_RACE_JUDGE_BARRIER_PLACES_H

#include "checks/race/judge/meeting.h"

/* The last gap between them that no branch lets a wave skip or repeat alone, and that is in no loop
 * which the earlier one is outside of. Its instruction is NO_INSN if there is none. */
struct gap barrier_place(struct hearing *hearing, const struct meeting *meeting);

#endif
