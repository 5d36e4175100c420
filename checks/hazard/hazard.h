/* The parts of the hazard check. */
#ifndef WAVELINT_CHECKS_HAZARD_HAZARD_H
#define WAVELINT_CHECKS_HAZARD_HAZARD_H

#include "checks/hazard/table.h"

/* rows.c: the rows that one function can break, and the part that an instruction plays in each. */
enum {
    MAX_ROWS = 64,
    CACHED_CASTS = 64,
};

struct cast {
    uint64_t kind; /* Traits and op; 0 for an empty slot. */
    uint64_t first, between, second, clears;
    uint32_t events;
    bool events_vary; /* They depend on more than the kind. */
};

struct rows {
    const struct analysis *analysis;
    struct counters counters;
    const struct hazard *hazards[MAX_ROWS];
    const struct rule *rules[MAX_ROWS];
    unsigned count;
    struct cast casts[CACHED_CASTS];
};

void rows_init(struct rows *rows, const struct analysis *analysis);
uint64_t rows_cleared_by(const struct rows *rows, uint32_t events);
void rows_fill_cast(const struct rows *rows, const struct insn *insn, struct cast *cast);

static inline uint64_t insn_kind(const struct insn *insn)
{
    return insn->traits | (uint64_t)insn->op << 56;
}

/* A side's `also` and its pick are left for the caller to test. */
static inline const struct cast *rows_cast(struct rows *rows, const struct insn *insn)
{
    uint64_t kind = insn_kind(insn);
    struct cast *cast = &rows->casts[kind * UINT64_C(0x9e3779b97f4a7c15) >> 58];
    if (cast->kind != kind)
        rows_fill_cast(rows, insn, cast);
    return cast;
}

/* events.c */
uint32_t events_of(const struct counters *counters, const struct program *program,
                   const struct insn *insn);
uint32_t events_of_wait(struct wait wait);
bool events_vary(const struct insn *insn);
unsigned longest_nop(const struct target *target);
unsigned wait_states_of(const struct target *target, const struct insn *insn);

/* calls.c: each reads or adds to visit->exit. */
void calls_hand_over(const struct analysis *analysis, const struct visit *visit);
void calls_enter(const struct analysis *analysis, struct visit *visit);
void calls_resume(const struct analysis *analysis, struct visit *visit);
/* The fewest that a call can take; `callee` may be NULL. */
unsigned callee_wait_states(const struct analysis *analysis, const struct function *callee);

/* spacing.c */
struct dataflow spacing_dataflow(const struct analysis *analysis);
/* A state of that dataflow, some wait states later. */
struct facts spacing_after(void *self, struct arena *arena, struct facts state,
                           unsigned wait_states);

/* report.c */
void report_encounter(const struct rule *rule, const struct encounter *encounter, unsigned distance,
                      bool may_edit_neighbour);
uint32_t remedy_events(enum remedy remedy);

/* One for each file; irregular hazards have a walk of their own. */
void check_spacing(const struct analysis *analysis);
void check_soft_clauses(const struct analysis *analysis);
void check_shift_amounts(const struct analysis *analysis);
void check_export_tails(const struct analysis *analysis);
void check_dealloc_messages(const struct analysis *analysis);
void check_partial_forwarding(const struct analysis *analysis);
void check_sgpr_reuse(const struct analysis *analysis);

extern const struct rule smem_clause_rule, vmem_clause_rule, long_vmem_clause_rule,
    shift_amount_rule, export_tail_rule, partial_forwarding_rule, mask_write_rule,
    salu_sgpr_reuse_rule, valu_sgpr_reuse_rule, valu_vcc_reuse_rule, dealloc_rule;

/* The row at that place in all the tables together, or NULL. */
const struct hazard *hazard_row_at(size_t index);

#endif
