#include <assert.h>

#include "checks/hazard/hazard.h"

/* The traits that an instruction must have for the filter to find something. */
static uint64_t traits_needed_by(struct operand_filter filter)
{
    if (filter.access == WRITES && filter.low >= REG_VGPR)
        return T_WRITES_VECTOR;
    if (filter.access == TOUCHES || !filter.access || filter.end > REG_SCALAR_END)
        return 0;
    if (filter.access == READS)
        return filter.low == REG_EXEC ? T_READS_EXEC : T_READS_SCALAR;
    if (filter.low == REG_M0)
        return T_WRITES_M0;
    return filter.low == REG_EXEC ? T_WRITES_EXEC : T_WRITES_SCALAR;
}

/* For one instruction or, where `ops` is not NULL, for all of a function's together. */
static bool admits(const struct insn_filter *filter, uint64_t traits, enum op op,
                   const uint64_t *ops)
{
    uint64_t all = filter->all | traits_needed_by(filter->operands);
    if ((traits & all) != all)
        return false;
    for (size_t i = 0; i < COUNT_OF(filter->ops) && filter->ops[i]; i++)
        if (ops ? bits_test(ops, filter->ops[i]) : op == filter->ops[i])
            return true;
    return traits & filter->any || (!filter->any && !filter->ops[0]);
}

bool filter_fits(const struct insn_filter *filter, const struct insn *insn)
{
    return !(insn->traits & filter->none) && admits(filter, insn->traits, insn->op, NULL);
}

bool filter_may_fit(const struct insn_filter *filter, const struct analysis *analysis)
{
    return admits(filter, analysis->traits, OP_OTHER, analysis->ops);
}

static uint64_t rows_admitting(const struct rows *rows, uint64_t traits, const uint64_t *ops)
{
    uint64_t admitting = 0;
    for (unsigned row = 0; row < rows->count; row++) {
        const struct hazard *hazard = rows->hazards[row];
        if (admits(&hazard->second, traits, OP_OTHER, ops) &&
            (hazard->unless_between || admits(&hazard->between, traits, OP_OTHER, ops)) &&
            (hazard->from_entry || admits(&hazard->first, traits, OP_OTHER, ops)))
            admitting |= BIT(row);
    }
    return admitting;
}

static uint64_t rows_in_program(const struct rows *rows)
{
    uint64_t traits = 0, ops[WORDS_FOR(OP_COUNT)] = {0};
    FOR_EACH(const struct insn, insn, &rows->program->insns) {
        traits |= insn->traits;
        if (insn->op != OP_OTHER)
            bits_set(ops, insn->op);
    }
    return rows_admitting(rows, traits, ops);
}

uint64_t rows_relevant(const struct rows *rows, const struct analysis *analysis)
{
    if (calls_must_end_hazards(analysis))
        return rows->count < MAX_ROWS ? BIT(rows->count) - 1 : UINT64_MAX;
    return analysis->boundaries ? rows->in_program
                                : rows_admitting(rows, analysis->traits, analysis->ops);
}

static void add_row(struct rows *rows, const struct hazard *hazard, const struct rule *rule)
{
    assert(rows->count < MAX_ROWS);
    unsigned row = rows->count++;
    rows->hazards[row] = hazard;
    rows->rules[row] = rule;
    FOR_EACH_BIT(event, hazard->cleared_by)
        rows->cleared_by[event] |= BIT(row);
    if (hazard->clock == CLOCK_WAIT_STATES && hazard->aux_clock == CLOCK_WAIT_STATES &&
        hazard->distance <= MAX_DEFERRED_DISTANCE && !hazard->cleared_by && !has_between(hazard) &&
        !hazard->superseded)
        rows->deferrable |= BIT(row);
}

struct rows *rows_of(const struct analysis *analysis)
{
    struct rows *rows = *analysis->rows;
    if (rows && rows->processor == analysis->target->processor)
        return rows;
    rows = *analysis->rows = ARENA_NEW(analysis->findings->arena, struct rows, 1);
    rows->processor = analysis->target->processor;
    rows->program = analysis->program;
    rows->counters = counters_of(analysis->target);
    const struct rule *rule = NULL;
    const struct hazard *row;
    for (size_t i = 0; (row = hazard_row_at(i)); i++) {
        rule = row->rule.id ? &row->rule : rule;
        if (rule && target_in(analysis->target, row->only_on ? row->only_on : rule->families) &&
            analysis_enables(analysis, rule) &&
            (!row->disputed || analysis_may_be_strict(analysis)))
            add_row(rows, row, rule);
    }
    if (analysis->boundaries)
        rows->in_program = rows_in_program(rows);
    return rows;
}

static void set_ticks(uint32_t *ticks, uint64_t traits)
{
    bool valu = traits & T_VALU, trans = traits & T_TRANS;
    ticks[CLOCK_WAIT_STATES] = 1;
    ticks[CLOCK_VALU] = valu;
    ticks[CLOCK_TRANS] = trans;
    ticks[CLOCK_OTHER_VALU] = valu && !trans;
    ticks[CLOCK_XDL_WMMA] = traits & T_WMMA && traits & T_XDL;
    ticks[CLOCK_SGPR_WRITES] = traits & (T_VALU | T_SALU) && traits & T_WRITES_SCALAR;
}

const struct row_masks *rows_add_masks(struct rows *rows, const struct insn *insn)
{
    if (++rows->cached_count > COUNT_OF(rows->cache) / 4 * 3) {
        memset(rows->cache, 0, sizeof rows->cache);
        rows->cached_count = 1;
    }
    size_t at = rows_first_slot(insn);
    while (rows->cache[at].traits)
        at = (at + 1) % COUNT_OF(rows->cache);
    struct row_masks *masks = &rows->cache[at];
    uint32_t events = events_of(&rows->counters, rows->program, insn);
    *masks = (struct row_masks){.traits = insn->traits,
                                .op = insn->op,
                                .clears = rows_cleared_by(rows, events & ~varying_events(insn)),
                                .may_clear = rows_cleared_by(rows, varying_events(insn))};
    set_ticks(masks->ticks, insn->traits);
    for (unsigned row = 0; row < rows->count; row++) {
        const struct hazard *hazard = rows->hazards[row];
        masks->first |= filter_fits(&hazard->first, insn) ? BIT(row) : 0;
        masks->second |= filter_fits(&hazard->second, insn) ? BIT(row) : 0;
        masks->between |= has_between(hazard) && filter_fits(&hazard->between, insn) ? BIT(row) : 0;
    }
    return masks;
}
