/* The state that the parts of the wait check share while they walk a node. Before an instruction
 * runs, each part says which pending operations it must not overtake; afterwards, what the
 * instruction itself leaves pending. */
#ifndef WAVELINT_CHECKS_WAIT_WAIT_CTX_H
#define WAVELINT_CHECKS_WAIT_WAIT_CTX_H

#include "checks/counters/inflight.h"

/* In order of precedence, where one instruction breaks several. */
enum wait_fault {
    FAULT_ENTRY,
    FAULT_READ,
    FAULT_OVERWRITE,
    FAULT_SOURCE,
    FAULT_REPLAY,
    FAULT_REPLAY_FLAT,
    FAULT_REPLAY_ATOMIC,
    FAULT_REPLAY_PENDING,
    FAULT_REPLAY_BANKS,
    FAULT_RETURN,
    FAULT_CALL,
    FAULT_EXEC,
    FAULT_GDS,
    FAULT_GS_DONE,
    FAULT_SCRATCH_FREED,
    FAULT_FLAT_COUNT,
    FAULT_VCCZ,
    FAULT_COPY_OVERLAP,
    FAULT_COPY_NEVER_AWAITED,
    FAULT_COPY_PENDING,
    FAULT_BARRIER,
    FAULT_LAST_EXPORT,
    FAULT_SYSTEM_STORE,
    FAULT_SCALAR_STORE,
    FAULT_SCALAR_INVALIDATE,
    FAULT_TENSOR_DEPTH,
    FAULT_INDEXED,
    FAULT_EXPERT_VALU,
    FAULT_EXPERT_SOURCE,
    FAULT_VCCZ_STALE,
    FAULT_GDS_THEN_END,
    FAULT_COUNT,
};
_Static_assert(FAULT_COUNT < 32, "wait_ctx.lacks has a bit for each, and one more");

struct wait_rule {
    struct rule rule;
    const char *message; /* Follows the register's name if it starts with a blank. */
    const char *label, *cause_label;
};

extern const struct wait_rule wait_rules[FAULT_COUNT];

enum {
    MAX_DRAINS = 12
};

/* Holdings of no register. */
enum wait_token {
    TOKEN_ACTIVE,     /* Any operation, in a queue that wait_ctx.watched names. */
    TOKEN_CALLER,     /* What the caller left in flight, which may hold any register. */
    TOKEN_REPEATABLE, /* The translation of a vector access that is no read-modify-write. */
    TOKEN_DRAINS,     /* From here on, one for each row of drains.c. */
    TOKEN_FIRST_COPY =
        TOKEN_DRAINS +
        MAX_DRAINS,     /* A path's first copy to LDS: while it is held, none was awaited. */
    TOKEN_UNKNOWN_COPY, /* A copy whose place in LDS is unknown. */
    TOKEN_KNOWN_COPIES, /* From here on, one for each place. */
};
_Static_assert(TOKEN_KNOWN_COPIES == TOKEN_UNKNOWN_COPY + 1, "all from the latter on are copies");

/* What holds on some path to here. */
enum path_flag {
    PATH_EXPERT_MODE = 1,
    PATH_NO_COPY_YET = 2,
    PATH_VCCZ_STALE = 4,
    PATH_VSKIP = 8,            /* Vector instructions may be skipped. */
    PATH_MULTI_GROUP = 16,     /* MODE.REPLAY_MODE is set. */
    PATH_IN_GROUP = 32,        /* The last instruction was an access that may be replayed. */
    PATH_VCCZ_UNDISPUTED = 64, /* No source denies that it is stale. */
    PATH_XDL_QUEUED = 128,     /* The wave runs on while its matrix instructions wait to start. */
    PATH_EXPORTED = 256,       /* The last position or primitive export has run. */
    PATH_TENSORS = 512,        /* From here up, a bit for each tensor copy in flight. */
};

enum {
    MAX_CAUSES = 4
};

/* What the current instruction lacks. */
struct missing_wait {
    enum wait_fault fault;
    struct operand operand;
    struct pending cause;
    struct wait wait;
    uint64_t queues;
    uint32_t others[MAX_CAUSES], other_count;
    const char *excuse; /* Set if each cause has one, so that only a strict check asks for it. */
};

struct wait_ctx {
    const struct analysis *analysis;
    struct value_cursor *values; /* NULL unless there are copies, or an s_setvskip. */
    const struct program *program;
    struct visit *visit;
    struct inflight inflight;
    uint32_t index;
    const struct insn *insn;
    unsigned path;       /* enum path_flag */
    uint32_t vccz_cause; /* With PATH_VCCZ_STALE. */
    bool caller_pending; /* May err towards true. */
    uint64_t watched;
    uint32_t drains;       /* The rows of drains.c that apply to the function, as bits... */
    uint32_t armed_drains; /* ...and those whose token has been held anywhere. */
    uint32_t last_export;  /* Of a position or a primitive. */
    /* The faults that the user accepts here have one each; all the others share the last. */
    struct missing_wait missing[FAULT_COUNT + 1];
    uint32_t lacks;                /* A bit for each of them that is in use. */
    struct copies *copies;         /* NULL in a function without copies to or from LDS. */
    struct load_lanes *load_lanes; /* NULL until loads_other_lanes needs it. */
    struct reloads *reloads;       /* Likewise for repeats_scalar_load. */
};

#define NO_OPERAND ((struct operand){.position = POSITION_NONE})

/* Whether another wave may be watching for it. Atomic loads and stores differ from plain ones in
 * their cache policy at most. */
static inline bool may_synchronise(const struct insn *insn)
{
    return insn->traits & (T_ATOMIC | T_CACHE) || insn->marks & MARK_INTENT || insn->policy;
}

/* Whether a wait for it may be there for the sake of later accesses, and not of its registers. */
static inline bool may_order_memory(const struct insn *insn)
{
    return insn->traits & (T_STORE | T_TO_LDS | T_FROM_LDS | T_EXPORT) || may_synchronise(insn);
}

/* wait.c */

struct wait_ctx wait_ctx_of(const struct analysis *analysis);

/* Follows `flag` through a write to some bits of a hardware register: it is on unless they are
 * known to be zero. Returns whether the current instruction turns it off. */
bool follow_mode_bits(struct wait_ctx *ctx, enum hwreg id, uint32_t bits, enum path_flag flag);

/* Every operation in a `watched` queue holds TOKEN_ACTIVE. */
struct dataflow wait_dataflow(const struct analysis *analysis, uint64_t watched);

/* missing_wait.c */
void require_retired(struct wait_ctx *ctx, enum wait_fault fault, struct operand operand,
                     const struct pending *entry);
void require_token_retired(struct wait_ctx *ctx, enum wait_fault fault, uint64_t queues,
                           enum wait_token token);
/* Reports each accepted fault alone. Reports the rest as one finding, goes on as if its fix were in
 * place, and returns whether there was any rest. */
bool report_and_assume_wait(struct wait_ctx *ctx);
/* Likewise for a warning. Its fix is not assumed, since that could hide an error further on. */
bool report_missing_waits(struct wait_ctx *ctx);
void apply_wait(struct wait_ctx *ctx, struct wait wait);
void hold_token(struct wait_ctx *ctx, enum queue queue, unsigned token);

static inline bool holds_token(const struct pending *entry, enum wait_token token)
{
    return !entry->holding.count && entry->holding.first == token;
}

/* registers.c */
void registers_require(struct wait_ctx *ctx);
void registers_check_indexed(struct wait_ctx *ctx);
void registers_hold(struct wait_ctx *ctx, uint64_t queues);
/* Whether the current instruction and the entry's are vector memory loads of one half each. */
bool loads_other_half(const struct wait_ctx *ctx, struct operand result,
                      const struct pending *entry);

/* load_lanes.c. Whether the entry's loads write none of the lanes of the operand that the current
 * instruction uses, on a target where that spares the wait. */
bool loads_other_lanes(struct wait_ctx *ctx, struct operand operand, const struct pending *entry);

/* reloads.c. Whether the current instruction is a scalar load that gives the entry's registers the
 * very words that are on their way there. If a load on some path gives them others, it becomes the
 * entry's origin. */
bool repeats_scalar_load(struct wait_ctx *ctx, struct operand result, struct pending *entry);

/* clobbers.c. Declines the finding's fix if its wait lets a load land on an address by accident. */
void clobbers_decline(const struct wait_ctx *ctx, struct wait wait, struct finding *finding);

/* replay.c */
/* Returns the queue in which retiring ends the instruction's replays too. */
enum queue replay_issue(struct wait_ctx *ctx, uint64_t queues);
bool replay_starts_multi_group(const struct analysis *analysis, enum node_root root);
/* Before the current instruction, and after it. */
void replay_require(struct wait_ctx *ctx);
void replay_step(struct wait_ctx *ctx, uint64_t queues);
/* NULL, or who asks for a wait on the entry and who shows that it cannot be replayed. */
const char *replay_dispute(const struct wait_ctx *ctx, enum wait_fault fault,
                           const struct pending *entry);
/* Whether some source drains xcnt before the instruction, which is no vector access. */
bool needs_replays_over(const struct insn *insn);
void replay_after_wait(struct wait_ctx *ctx, struct wait wait);
void replay_drop_implied(const struct wait_ctx *ctx, struct missing_wait *missing);

/* convention.c */
void convention_enter(struct wait_ctx *ctx);
void convention_require(struct wait_ctx *ctx);
void convention_require_exit(struct wait_ctx *ctx, enum node_exit exit);
void convention_after_call(struct wait_ctx *ctx);

/* drains.c */
/* Picks the drains that apply to the function. */
void drains_init(struct wait_ctx *ctx);
void drains_hold(struct wait_ctx *ctx, uint64_t queues);
void drains_after_wait(struct wait_ctx *ctx, struct wait wait);
/* Those that are errors, which join the instruction's other missing waits; then the warnings. */
void drains_require(struct wait_ctx *ctx);
void drains_warn(struct wait_ctx *ctx);
void drains_check_end(struct wait_ctx *ctx);
void drains_check_barrier(struct wait_ctx *ctx);
/* Adds to `wait` what a barrier needs that a fix inserts before that instruction. */
void drains_for_new_barrier(const struct analysis *analysis, const struct counters *counters,
                            uint32_t before, struct wait *wait);
enum severity drains_barrier_severity(const struct analysis *analysis);

/* vccz.c */
bool vccz_matters(const struct analysis *analysis);
void vccz_step(struct wait_ctx *ctx);

/* expert.c */
void expert_follow_mode(struct wait_ctx *ctx);
void expert_before_wait(struct wait_ctx *ctx, struct wait wait);
void expert_check(struct wait_ctx *ctx);
/* NULL, or who asks for a wait on the entry and who does without. */
const char *expert_dispute(const struct wait_ctx *ctx, const struct pending *entry);
void expert_hold(struct wait_ctx *ctx, uint64_t queues);

/* copies.c */
enum relation {
    DISJOINT,
    UNRELATED,
    OVERLAPPING,
};

struct copies *copies_new(const struct analysis *analysis);
void copies_check(struct wait_ctx *ctx);
void copies_step(struct wait_ctx *ctx, uint64_t queues);
bool holds_copy(const struct pending *entry);
bool touches_lds(const struct wait_ctx *ctx);
/* Of the current instruction, which touches LDS, to a pending copy that it could race with. */
enum relation copies_relation(const struct wait_ctx *ctx, const struct pending *entry);
/* What the current instruction, a copy, holds. */
struct holding copies_holding(const struct wait_ctx *ctx);
/* Whether the current instruction writes a register by which the place of a copy may be known. */
bool copies_may_move(const struct wait_ctx *ctx);
/* Then this restates the place for the registers after it. */
void copies_follow(const struct wait_ctx *ctx, struct holding *holding);

static inline bool writes_lds(const struct insn *insn)
{
    return insn->traits & (T_STORE | T_TO_LDS) && !(insn->traits & T_FROM_LDS);
}

/* The queue in which retiring shows that an instruction is over, or QUEUE_NONE. */
static inline enum queue completion_of(uint64_t queues)
{
    uint64_t results = queues & RESULT_QUEUES;
    return results && !(results & (results - 1)) ? (enum queue)__builtin_ctzll(results)
                                                 : QUEUE_NONE;
}

#endif
