/* What the rules on divergence share. */
#ifndef WAVELINT_CHECKS_DIVERGENCE_DIVERGENCE_H
#define WAVELINT_CHECKS_DIVERGENCE_DIVERGENCE_H

#include "checks/analysis.h"

extern const struct rule scalar_after_loop_rule, mask_after_loop_rule, empty_exec_rule,
    spill_before_join_rule;

enum {
    LONGEST_COPY_RUN = 128 /* Instructions looked through, between two writes of EXEC. */
};

/* lane_work.c */

/* Whether all that the instruction does, it does for active lanes only. */
bool is_lane_work(const struct program *program, const struct insn *insn);

/* A load or store of private memory at an address that is the same in every lane. */
bool is_spill_or_reload(const struct program *program, const struct insn *insn);

/* The node's first lane work from `index` on, unless EXEC is written before it; or NO_INSN. */
uint32_t next_lane_work(const struct program *program, const struct node *node, uint32_t index);

bool inverts_exec(const struct analysis *analysis, uint32_t index);

/* empty_exec.c */
void check_empty_exec(const struct analysis *analysis, const struct masks *masks);

/* early_spills.c */
void check_early_spills(const struct analysis *analysis, const struct masks *masks);

/* How a scalar register differs, for a lane that left a loop early, from what it held then. */
enum staleness {
    STALE_ADVANCED = 1,
    STALE_PICKED = 2, /* It is the value that a waterfall's last trip chose. */
    STALE_MASK = 4,
    STALE = STALE_ADVANCED | STALE_PICKED | STALE_MASK,
    LACKS_LANE = 8, /* The lane's bit is 0. Of EXEC, that it has not rejoined. */
};

enum {
    FOLLOWED_REGS = REG_SCC + 1,
    FOLLOWED_WORDS = WORDS_FOR(FOLLOWED_REGS),
};

struct stale_reg {
    uint32_t node;   /* Of the lane graph: the first after the loop. */
    uint32_t cause;  /* The write in the loop. */
    uint32_t branch; /* Ends the loop once no lane is left. */
    uint8_t reg, staleness;
};

typedef VECTOR(struct stale_reg) stale_regs;

/* leaving_loops.c. In the order of their nodes. */
stale_regs find_stale_regs(const struct analysis *analysis, const struct masks *masks);

/* stale_uses.c */
void check_stale_uses(const struct analysis *analysis, stale_regs stale);

#endif
