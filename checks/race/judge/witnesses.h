/* Records a fault for people, before its run is freed. */
#ifndef WAVELINT_CHECKS_RACE_JUDGE_WITNESSES_H
#define WAVELINT_CHECKS_RACE_JUDGE_WITNESSES_H

#include "checks/race/judge/meeting.h"

/* It is in the findings' arena. */
const struct witness *witness_of(const struct hearing *hearing, const struct meeting *meeting);

/* Likewise. */
const struct confirmation *confirmation_of(const struct group_runner *runner, unsigned wave,
                                           argument_list arguments);

/* For a finding that has no two accesses to draw. `who` names its waves, of which `wave` runs the
 * faulty instruction. */
void note_witness(struct group_runner *runner, const struct run *run, struct finding *finding,
                  unsigned wave, const char *who);

#endif
