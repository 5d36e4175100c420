/* A kernel cut down to the steps that decide where and when its waves touch LDS. */
#ifndef WAVELINT_CHECKS_RACE_RUN_PLAN_H
#define WAVELINT_CHECKS_RACE_RUN_PLAN_H

#include "checks/counters/counters.h"
#include "model/semantics/lanes.h"

enum step_duty {
    STEP_COMPUTES = 1,
    STEP_LOADS = 2, /* Its result is an input of the run, if all lanes read one address. */
    STEP_ACCESSES = 4,
    STEP_ISSUES = 8, /* It joins a queue that an LDS access may be in. */
    STEP_WAITS = 16,
    STEP_SYNCS = 32,         /* Any barrier instruction. */
    STEP_POLLS = 64,         /* What it reads from LDS may be another wave's signal. */
    STEP_TESTS_FLOATS = 128, /* For equality. */
    STEP_TIMED = STEP_ACCESSES | STEP_ISSUES | STEP_WAITS | STEP_SYNCS,
};

struct plan_step {
    uint32_t insn;
    uint8_t duties;
    uint8_t operation_count;
    uint16_t queues; /* A bit for each. */
    struct wait wait;
    const struct operation *operations;
};
_Static_assert(QUEUE_FIRST_SOURCE <= 16, "a step has a bit for each queue of results");

struct plan_node {
    const struct plan_step *steps;
    uint32_t step_count;
    uint32_t condition; /* The register that its branch tests, or 0. */
    uint32_t ways[2];   /* The successor if that is zero, and if not; either may be NO_NODE. */
    uint32_t
        unread; /* The first instruction that could not be read, or NO_INSN. No step follows it. */
    bool has_access, has_barrier;
    bool is_tail;      /* No access or barrier is in it or follows it. */
    bool matters;      /* Its branch may skip or repeat an access, a wait or a barrier. */
    bool decides_flag; /* Or a constant that a later branch may test. */
    bool narrowed;     /* EXEC may have been written before its end. */
};

struct run_plan {
    const struct analysis *analysis;
    const struct graph *graph;
    const struct loops *loops;
    const uint32_t *joins; /* Each node's immediate post-dominator. */
    struct counters counters;
    struct plan_node *nodes;
    uint32_t entry;
    bool has_flat_lds; /* The kernel can make a flat address of LDS. */
    bool follows_spills;
    bool complete; /* Otherwise the slice did not settle, and the plan must not be run. */
    uint64_t entry_reads[WORDS_FOR(REG_END) + 1];
};

/* `has_flat_lds` is what kernel_has_flat_lds gives. */
struct run_plan plan_of(const struct analysis *analysis, bool has_flat_lds);

bool kernel_has_flat_lds(const struct analysis *analysis);

#define T_MAY_ACCESS_LDS (T_DS | T_FLAT | T_TO_LDS | T_FROM_LDS | T_READS_LDS_DIRECT)

/* Whether the instruction may read or write LDS. */
bool accesses_lds(const struct program *program, uint32_t index, bool has_flat_lds);

/* `operation_count` is what lane_operations_of gives. */
bool tests_floats(const struct program *program, const struct insn *insn, unsigned operation_count);

/* The node that a branch on known registers leads to; otherwise NO_NODE. */
uint32_t plan_known_way(const struct plan_node *node, const struct wave *wave);

/* Whether the node is in the loop that has that header. */
bool plan_loop_holds(const struct run_plan *plan, uint32_t header, uint32_t node);

#endif
