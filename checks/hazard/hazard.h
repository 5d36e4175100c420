/* The parts of the hazard check. */
#ifndef WAVELINT_CHECKS_HAZARD_HAZARD_H
#define WAVELINT_CHECKS_HAZARD_HAZARD_H

#include "checks/hazard/table.h"

/* rows.c: the rows of one processor, and which of them each kind of instruction matches. Sets of
 * rows are masks. */
enum {
    MAX_ROWS = 64,
    ROW_CACHE_BITS = 9,
    MAX_DEFERRED_DISTANCE = 32,
};

/* The rows in which one kind of instruction is the first, comes between, is the second, or clears
 * the hazard. */
struct row_masks {
    uint64_t traits; /* With `op`, the kind. Every instruction has some, so 0 is an empty slot. */
    uint8_t op;
    uint64_t first, between, second;
    uint64_t clears, may_clear; /* The latter depends on more than the kind. */
    uint32_t ticks[CLOCK_COUNT];
};

struct rows {
    const struct processor *processor;
    const struct program *program;
    struct counters counters;
    const struct hazard *hazards[MAX_ROWS];
    const struct rule *rules[MAX_ROWS];
    unsigned count;
    uint64_t cleared_by[32]; /* For each bit of enum clearing_event. */
    uint64_t deferrable; /* Only wait states clear them, and no more than MAX_DEFERRED_DISTANCE. */
    uint64_t in_program; /* In a program with calls, those that it can break. */
    struct rows *strict; /* Those of a strict check, once slack has been sought. */
    unsigned cached_count;
    struct row_masks cache[1 << ROW_CACHE_BITS];
};

/* Whether the instruction is of that kind, `also` and `operands` aside. */
bool filter_fits(const struct insn_filter *filter, const struct insn *insn);
/* Whether some instruction of the function may be. */
bool filter_may_fit(const struct insn_filter *filter, const struct analysis *analysis);

/* The functions of a program share them. */
struct rows *rows_of(const struct analysis *analysis);
/* Those that the function can break, or have a part in breaking. */
uint64_t rows_relevant(const struct rows *rows, const struct analysis *analysis);
const struct row_masks *rows_add_masks(struct rows *rows, const struct insn *insn);

static inline uint64_t rows_cleared_by(const struct rows *rows, uint32_t events)
{
    uint64_t cleared = 0;
    FOR_EACH_BIT(event, events)
        cleared |= rows->cleared_by[event];
    return cleared;
}

static inline size_t rows_first_slot(const struct insn *insn)
{
    return (insn->traits + insn->op) * UINT64_C(0x9e3779b97f4a7c15) >> (64 - ROW_CACHE_BITS);
}

/* A filter's `also` and `operands` are left for the caller to test. */
static inline const struct row_masks *rows_masks(struct rows *rows, const struct insn *insn)
{
    const struct row_masks *masks = &rows->cache[rows_first_slot(insn)];
    while (masks->traits != insn->traits || masks->op != insn->op) {
        if (!masks->traits)
            return rows_add_masks(rows, insn);
        masks = masks + 1 < rows->cache + COUNT_OF(rows->cache) ? masks + 1 : rows->cache;
    }
    return masks;
}

/* events.c */
uint32_t events_of(const struct counters *counters, const struct program *program,
                   const struct insn *insn);
uint32_t events_of_wait(struct wait wait);
/* Those that may differ between instructions of one kind. */
uint32_t varying_events(const struct insn *insn);
unsigned longest_nop(const struct target *target);
unsigned wait_states_of(const struct target *target, const struct insn *insn);

/* The instruction after an s_version may issue in the same cycle. Source: the RDNA manuals, under
 * S_VERSION. */
static inline bool takes_issue_slot(const struct insn *insn)
{
    return !(insn->traits & T_PSEUDO) && insn->op != OP_S_VERSION;
}

/* calls.c: each reads or adds to visit->exit. */
void calls_record(const struct analysis *analysis, const struct visit *visit);
void calls_enter(const struct analysis *analysis, struct visit *visit);
void calls_resume(const struct analysis *analysis, struct visit *visit);
/* Whether no hazard may be open at a call or a tail call. The pair's second is that jump. */
bool calls_must_end_hazards(const struct analysis *analysis);
void calls_report_open(struct hazard_pair pair, const struct rule *rule);
/* The fewest that a call can take; `callee` may be NULL. */
unsigned callee_wait_states(const struct analysis *analysis, const struct function *callee);

/* spacing.c */
struct dataflow spacing_dataflow(const struct analysis *analysis);
/* A state of that dataflow, some wait states later. */
struct facts spacing_after(void *self, struct arena *arena, struct facts state,
                           unsigned wait_states);

/* report.c */
void report_hazard(const struct rule *rule, const struct hazard_pair *pair, unsigned distance,
                   bool may_edit_neighbour);
uint32_t remedy_events(enum remedy remedy);

/* One for each file; irregular hazards have a walk of their own. */
void check_spacing(const struct analysis *analysis);
void check_restrictions(const struct analysis *analysis);
void check_soft_clauses(const struct analysis *analysis);
void check_last_vgprs(const struct analysis *analysis);
void check_export_tails(const struct analysis *analysis);
void check_dealloc_messages(const struct analysis *analysis);
void check_export_order(const struct analysis *analysis);
void check_hard_clauses(const struct analysis *analysis);
void check_known_values(const struct analysis *analysis);
void check_partial_forwarding(const struct analysis *analysis);
void check_sgpr_reuse(const struct analysis *analysis);

extern const struct rule smem_clause_rule, vmem_clause_rule, long_vmem_clause_rule,
    shift_amount_rule, export_tail_rule, partial_forwarding_rule, mask_write_rule,
    mask_rewrite_rule, salu_sgpr_reuse_rule, valu_sgpr_reuse_rule, valu_vcc_reuse_rule,
    dealloc_rule;

extern const struct rule after_dealloc_rule, pair_source_rule, export_order_rule, export_done_rule,
    clause_length_rule, clause_kinds_rule, clause_member_rule, misaligned_lds_rule,
    scratch_carry_rule, transpose_exec_rule, lds_transpose_exec_rule, wmma_exec_rule,
    open_at_jump_rule;

/* The row at that place in all the tables together, or NULL. */
const struct hazard *hazard_row_at(size_t index);

#endif
