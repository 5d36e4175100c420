/* Follows a replayed wave backwards, to find the lanes in which each LDS read is used. */
#ifndef WAVELINT_CHECKS_RACE_JUDGE_USES_H
#define WAVELINT_CHECKS_RACE_JUDGE_USES_H

#include "checks/race/judge/replay.h"

struct executed {
    uint32_t insn;
    uint32_t first_access, access_count;
    bool crosses_lanes, selects;
    struct mask exec, selector;
};

typedef VECTOR(struct executed) execution;

/* The execution stops at the end of `last_node`. Fills in `used`. */
void find_uses(struct group_runner *runner, const struct trace *trace, execution executed,
               uint32_t last_node, struct later_uses *later, struct payload *payloads);

#endif
