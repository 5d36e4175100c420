/* A kernel cut down to the steps that decide where and when its waves touch LDS, or only which
 * barriers they pass, or only how they come to some watched instructions. */
#ifndef WAVELINT_CHECKS_RACE_RUN_PLAN_H
#define WAVELINT_CHECKS_RACE_RUN_PLAN_H

#include "checks/counters/counters.h"
#include "model/semantics/lanes.h"

enum plan_subject {
    PLAN_BARRIERS,
    PLAN_LDS,
    PLAN_FLAT_LDS, /* The kernel can make a flat address of LDS too. */
    PLAN_PATHS,    /* Its runs guess nothing. A watched instruction counts as an access. */
};

enum step_duty {
    STEP_COMPUTES = 1,
    STEP_LOADS = 2, /* Its result is an input of the run, if all lanes read one address. */
    STEP_ACCESSES = 4,
    STEP_ISSUES = 8, /* It joins a queue that an LDS access may be in. */
    STEP_WAITS = 16,
    STEP_SYNCS = 32,         /* Any barrier instruction. */
    STEP_POLLS = 64,         /* What it reads from LDS may be another wave's signal. */
    STEP_TESTS_FLOATS = 128, /* For equality. */
    STEP_WATCHED = 256,
    STEP_STORES = 512, /* To memory that a later load may read. Only in a plan for paths. */
    STEP_TIMED = STEP_ACCESSES | STEP_ISSUES | STEP_WAITS | STEP_SYNCS,
};

struct plan_step {
    uint32_t insn;
    uint16_t duties;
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
    bool is_wanted[2];  /* The runs are to take that way. */
    uint32_t
        unread; /* The first instruction that could not be read, or NO_INSN. No step follows it. */
    bool has_access, has_barrier;
    bool is_tail;      /* No access or barrier is in it or follows it. */
    bool matters;      /* Its branch may skip or repeat an access, a wait or a barrier. */
    bool decides_flag; /* Or a constant that a later branch may test. */
    bool narrowed;     /* EXEC may have been written before its end. */
    bool after_store;  /* Some wave may have stored before its start, in this trip of its loop. */
};

struct run_plan {
    const struct analysis *analysis;
    const struct graph *graph;
    const struct loops *loops;
    const uint32_t *joins; /* Each node's immediate post-dominator. */
    struct counters counters;
    struct plan_node *nodes; /* One more than the graph has: a tail, for leaving the code. */
    const uint64_t *watched; /* Instructions, from `first_insn` on. */
    uint32_t entry;
    uint32_t first_insn, end_insn; /* Of all nodes. */
    enum plan_subject subject;
    bool follows_spills;
    bool complete; /* Otherwise the slice did not settle, and the plan must not be run. */
    uint64_t entry_reads[WORDS_FOR(REG_END) + 1];
};

/* Its nodes and their ways, which cost little. */
struct run_plan plan_outline(const struct analysis *analysis, enum plan_subject subject);

/* For the outline of a plan for paths. */
void plan_watch(struct run_plan *plan, const uint64_t *watched);

/* Adds the steps to an outline. Returns whether it may be run. */
bool plan_steps(struct run_plan *plan);

bool kernel_has_flat_lds(const struct analysis *analysis);

#define T_MAY_ACCESS_LDS (T_DS | T_FLAT | T_TO_LDS | T_FROM_LDS | T_READS_LDS_DIRECT)

/* Whether the instruction may read or write LDS. */
bool accesses_lds(const struct program *program, uint32_t index, bool has_flat_lds);

static inline bool plan_follows_access(const struct run_plan *plan, uint32_t index)
{
    return (plan->subject == PLAN_LDS || plan->subject == PLAN_FLAT_LDS) &&
           accesses_lds(plan->analysis->program, index, plan->subject == PLAN_FLAT_LDS);
}

/* `operation_count` is what lane_operations_of gives. */
bool tests_floats(const struct program *program, const struct insn *insn, unsigned operation_count);

/* The node that a branch on known registers leads to; otherwise NO_NODE. */
uint32_t plan_known_way(const struct plan_node *node, const struct wave *wave);

/* Whether the node has one of those instructions, which count from `first_insn`. */
static inline bool plan_node_holds(const struct run_plan *plan, const struct node *node,
                                   const uint64_t *insns)
{
    uint32_t end = node->end - plan->first_insn;
    return bits_next(insns, node->first - plan->first_insn, end) < end;
}

/* Whether one way of its branch leaves the code. Only a plan for paths notes that. */
static inline bool plan_may_leave(const struct run_plan *plan, uint32_t node)
{
    const uint32_t *ways = plan->nodes[node].ways;
    return ways[0] == plan->graph->nodes.count || ways[1] == plan->graph->nodes.count;
}

/* Whether the node is in the loop that has that header. */
bool plan_loop_holds(const struct run_plan *plan, uint32_t header, uint32_t node);

/* Whether one way out of the node stays in its loop and the other does not. */
bool plan_may_end_loop(const struct run_plan *plan, uint32_t node);

/* The node's first vector access to global memory that has the trait `kind`, or NO_INSN. */
uint32_t plan_memory_access(const struct run_plan *plan, uint32_t node, uint64_t kind);

/* Such a load that every wave soon comes to from the node's start, or NO_INSN. */
uint32_t plan_sure_load(const struct run_plan *plan, uint32_t node);

#endif
