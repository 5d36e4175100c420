/* One run of a work-group with concrete arguments. Each wave runs alone, since none depends on what
 * another wrote: that is an input, or unknown. */
#ifndef WAVELINT_CHECKS_RACE_RUN_RUN_H
#define WAVELINT_CHECKS_RACE_RUN_RUN_H

#include "checks/race/run/derivations.h"
#include "checks/race/run/reliance.h"

enum {
    LONG_RUN_FACTOR = 5, /* For the trips that a long run follows. */
};

/* One trip of a loop. The first of a run stands for the code outside loops. */
struct trip {
    uint32_t header, number; /* From 1. */
    uint32_t outer, depth;
    bool is_irregular; /* It began at an edge back into a cycle that is no natural loop. */
};

struct passage {
    uint32_t node, trip;
};

/* A step with a STEP_TIMED duty. */
struct event {
    const struct plan_step *step;
    uint32_t passage;
    uint32_t operand; /* Of a barrier instruction. */
};

/* Where the lanes of an access go, before its offset. Many accesses share one. */
struct footprint {
    uint64_t lanes;
    uint64_t distinct; /* Of those, the ones whose address the next lane does not share. */
    uint32_t size;
    int64_t low, high;
    bool is_dense; /* The lanes lie one after another. */
    int32_t starts[MAX_LANES];
};

enum touch_kind {
    TOUCH_READ,
    TOUCH_WRITE,
    TOUCH_ATOMIC,
    TOUCH_KINDS,
};

struct lds_access {
    const struct footprint *footprint;
    uint32_t offset;
    uint32_t low, high; /* Bytes outside these do not count. There may be none. */
    uint32_t insn, event;
    uint32_t drift; /* Of its address, as record_drift gives it. */
    uint8_t wave, kind, queue;
    uint8_t part; /* 1 for the second address of a pair. */
    uint8_t address_taints, lane_taints;
    bool guessed; /* Whether it happens depends on unknown data. */
};

/* A branch that inputs or a guess decided. */
struct open_branch {
    uint32_t passage;
    uint8_t taints; /* 0 for a guess. */
};

/* A signal to the work-group's barrier, in a plan for barriers. */
struct arrival {
    uint32_t passage, insn;
    uint64_t lanes; /* Those that may be active. */
};

/* Of a watched instruction. */
struct execution {
    uint32_t passage, insn;
    struct mask lanes; /* All, for a scalar one. */
    uint64_t reliance; /* Of those, and of the path there. */
    uint64_t route;    /* The wave's, there. */
};

/* The wave went from a branch that it could not decide to where its ways meet. */
struct bypass {
    uint32_t passage;
    bool is_quiet; /* No way there waits, or issues what a counter counts. */
};

/* An s_setvskip, in a plan for paths. */
struct vskip {
    uint32_t passage;
    bool skips;
};

struct trace {
    VECTOR(struct passage) passages;
    VECTOR(struct event) events;
    VECTOR(struct lds_access) accesses;
    VECTOR(struct open_branch) open_branches;
    VECTOR(struct arrival) arrivals;
    VECTOR(struct execution) executions;
    VECTOR(struct bypass) bypasses;
    VECTOR(struct vskip) vskips;
    uint32_t
        stop;   /* An s_setvskip whose operands were not known, which ends the wave; or NO_INSN. */
    bool ended; /* Otherwise it was cut short. */
    bool guesses_barrier; /* The number or the count of a named barrier was not known. */
};

struct run {
    struct arena *arena;
    const struct input_choice *choices;
    bool is_long, is_short; /* It follows loops further, or less far. */
    bool is_blind;          /* Every input is unknown, unless the launch fixes it. */

    VECTOR(struct trip) trips;
    struct trace traces[MAX_WAVES];
};

/* What all runs have shown of an instruction. */
enum sighting {
    SEEN_PLACED = 1,
    SEEN_UNKNOWN_ADDRESS = 2,
    SEEN_GUESSED = 4,
    SEEN_AFTER_POLL = 8,
    SEEN_OUT_OF_RANGE = 16,
    SEEN_ANYTHING = 31,
    SEEN_NOT_LDS = 32, /* A flat access that went elsewhere. */
    SEEN_IN_FIXED_LDS = 64,
    SEEN_PAST_FIXED_LDS = 128,
};

struct cached_footprint {
    const struct footprint *footprint;
    uint32_t writes, wave;
};

/* What the runs of one kernel share. */
struct group_runner {
    const struct run_plan *plan;
    const struct program *program;
    struct group group;
    struct inputs inputs;
    uint8_t *sightings; /* For each instruction of the program, from `first_insn` on. */
    uint32_t first_insn, insn_count;
    uint64_t work, budget;
    bool exhausted; /* The budget has cut something short. */
    uint32_t run_count, wave_count;
    uint32_t obstacle; /* The first call, jump or divergent branch that ended a wave, or NO_INSN. */

    const bool *uneven;             /* For is_uneven; made on demand. */
    bool has_cut_loop, has_guessed; /* The second is of an access or a barrier. */
    bool tries_guesses;             /* Even those that skip a barrier. */

    /* Of the wave that is running. */
    struct run *run;
    struct trace *trace;
    struct wave *wave;
    struct recorder *recorder;
    struct cached_footprint *footprints; /* For each vector register, and one more for M0. */
    uint32_t wave_number, barriers;
    uint32_t trip;          /* In a replay, which takes LDS to hold the same throughout one. */
    uint32_t guessed_until; /* The node where a guessed branch joins, or NO_NODE. */
    bool polled;            /* Since the last barrier. */
    bool skips_vectors;

    /* In a plan for paths. */
    struct reliance *reliance; /* NULL in other plans. */
    uint32_t *bypassed_by;     /* For each node, the number of the last bypass that met it. */
    uint32_t bypass_count;
    uint64_t route; /* A sum over what the wave has passed, so a difference stands for a stretch. */
    bool may_have_stored; /* So that memory need not hold what the host put there. */
    bool must_restart;    /* An input's usual value has changed. */
};

/* Gives the wave the registers of its launch. */
void enter_wave(struct group_runner *runner, struct run *run, unsigned wave);

/* Fills in its trace, and leaves its derivations in the recorder. */
void run_wave(struct group_runner *runner, struct run *run, unsigned wave);

/* Does what the step computes or loads. */
void compute_step(struct group_runner *runner, const struct plan_step *step);

/* Makes unknown what the node's call may change. False if the callee may do more than compute. */
bool skip_call(struct group_runner *runner, const struct node *node);

static inline uint64_t stirred(uint64_t digest, uint64_t value)
{
    digest = (digest ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return digest ^ digest >> 32;
}

static inline bool vskip_skips(const struct insn *insn)
{
    return !(insn->traits & (T_SALU | T_SMEM));
}

static inline bool runner_spend(struct group_runner *runner, uint32_t work)
{
    arena_spend(runner->plan->analysis->scratch, work);
    runner->work += work;
    return runner->work < runner->budget;
}

static inline uint8_t *sighting_of(const struct group_runner *runner, uint32_t insn)
{
    return &runner->sightings[insn - runner->first_insn];
}

#endif
