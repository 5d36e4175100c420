/* What a check is given: one function with its graph, and somewhere to put findings. */
#ifndef WAVELINT_CHECKS_ANALYSIS_H
#define WAVELINT_CHECKS_ANALYSIS_H

#include "checks/rules.h"
#include "model/dataflow/facts.h"
#include "model/flow/flow.h"

struct findings {
    struct arena *arena; /* For the findings and their strings. */
    VECTOR(struct finding) list;
    uint32_t limit;           /* Of errors. Warnings never stop a check. */
    uint32_t counted, errors; /* How many of the list have been looked at, and were errors. */
    uint32_t node;            /* That of the latest fault. */
    uint32_t *latest;         /* For each instruction, its last counted finding plus 1. */
    bool overflowed;
};

/* Counts the findings made since the last call, and drops those that repeat an earlier one. This
 * comes late, since a check may change a finding after making it. */
void findings_count(struct findings *findings, const struct program *program);

void findings_sort_and_merge(struct findings *findings);

/* The hazards that cross one function's boundary, as facts of the hazard tables. */
struct boundary {
    struct facts entering, leaving;
    bool calls_others;
};

/* What screening has found of one family. */
enum suspicion {
    SUSPICION_NONE,
    SUSPICION_LOCAL, /* Only warnings that have their cause in their own block. */
    SUSPICION_ON_PATHS,
};

struct analysis {
    struct arena *scratch; /* Freed when the check returns. */
    const struct program *program;
    const struct function *function;
    const struct target *target;
    const struct graph *graph;
    struct flow *flow;                 /* Gives values, dominators and loops when asked. */
    uint64_t traits;                   /* Of all the graph's instructions together. */
    uint64_t ops[WORDS_FOR(OP_COUNT)]; /* Likewise. */
    uint8_t marks;                     /* Likewise. */
    uint8_t policies;                  /* Likewise. */
    const struct rule_policy *policy;
    struct findings *findings;
    struct boundary *boundaries; /* One for each function; NULL in a program without calls. */
    enum suspicion *suspicion;   /* While screening, when no fault is reported. Otherwise NULL. */
    bool second_round;           /* The boundaries are complete. */
    bool is_replay;              /* The graph is one path, and its findings are not shown. */
    struct rows **rows;          /* Where the hazard check keeps its rows between functions. */
};

bool analysis_enables(const struct analysis *analysis, const struct rule *rule);

/* Whether to report there what only a strict check asks for. An `allow` comment gets its finding in
 * any check, or it would seem unused. */
bool analysis_is_strict(const struct analysis *analysis, const struct rule *rule, uint32_t index);

/* Whether that can hold for any rule and instruction. */
bool analysis_may_be_strict(const struct analysis *analysis);

/* Whether the user accepts a finding of the rule at that instruction. After any other finding a
 * check may go on as if the fix were in place; after this one it must leave its state alone, and
 * must not fold another rule's fault into it. */
bool analysis_accepts(const struct analysis *analysis, const struct rule *rule, uint32_t index);

/* Solves a check, and names the branches behind findings that hold on some paths only. */
void analysis_solve(const struct analysis *analysis, const struct dataflow *dataflow);

/* Marks the visit as faulty, and says whether to go on and build the finding. */
bool analysis_fault(const struct analysis *analysis, struct visit *visit);

/* The same for a warning at `index`. If its cause is in its own block, it holds on every path
 * there, and is no reason to look for paths that cannot run. */
bool analysis_warning(const struct analysis *analysis, struct visit *visit, uint32_t index,
                      uint32_t cause);

/* The finding has the rule's severity, and is valid until the next one is made. That of a
 * rule which is off goes nowhere. */
PRINTF_LIKE(4)
struct finding *analysis_report(const struct analysis *analysis, const struct rule *rule,
                                struct mention at, const char *format, ...);

void finding_relate(const struct analysis *analysis, struct finding *finding,
                    struct mention mention);

PRINTF_LIKE(3)
void finding_note(const struct analysis *analysis, struct finding *finding, const char *format,
                  ...);

/* Says why only a strict check gives the finding. `disputed` is like a rule's, and may be NULL. */
void finding_dispute(const struct analysis *analysis, struct finding *finding,
                     const char *disputed);

/* The description of a step, after that of any `earlier` ones, which may be NULL. */
const char *fix_words(struct arena *arena, const char *earlier, const struct fix_step *step);

/* Adds a step to the fix, and words for it to the fix's description. */
void finding_fix(const struct analysis *analysis, struct finding *finding, enum fix_action action,
                 uint32_t insn, const char *text);

void finding_drop_fix(struct finding *finding);

/* The name of the registers that two overlapping ranges share. */
const char *shared_registers(const struct analysis *analysis, struct operand operand,
                             unsigned first, unsigned count);

static inline const struct insn *analysis_insn(const struct analysis *analysis, uint32_t index)
{
    return &analysis->program->insns.items[index];
}

static inline bool analysis_has_op(const struct analysis *analysis, enum op op)
{
    return bits_test(analysis->ops, op);
}

static inline bool op_arrives_at_barrier(enum op op)
{
    return op == OP_S_BARRIER || op == OP_S_BARRIER_SIGNAL || op == OP_S_BARRIER_SIGNAL_ISFIRST;
}

static inline bool op_waits_at_barrier(enum op op)
{
    return op == OP_S_BARRIER || op == OP_S_BARRIER_WAIT;
}

static inline bool op_is_barrier(enum op op)
{
    return op_arrives_at_barrier(op) || op == OP_S_BARRIER_WAIT || op == OP_S_BARRIER_INIT ||
           op == OP_S_BARRIER_JOIN || op == OP_S_BARRIER_LEAVE;
}

static inline bool analysis_arrives_at_barrier(const struct analysis *analysis)
{
    return analysis_has_op(analysis, OP_S_BARRIER) ||
           analysis_has_op(analysis, OP_S_BARRIER_SIGNAL) ||
           analysis_has_op(analysis, OP_S_BARRIER_SIGNAL_ISFIRST);
}

static inline struct mention whole_insn(uint32_t index, const char *label)
{
    return (struct mention){index, POSITION_NONE, label};
}

#endif
