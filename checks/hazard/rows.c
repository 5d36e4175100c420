#include <assert.h>

#include "checks/hazard/hazard.h"

static_assert(OP_COUNT <= 256 && T_READS_LDS_DIRECT < BIT(56), "insn_kind packs both");

/* The traits that an instruction must have for the pick to find something. */
static uint64_t traits_of_pick(struct pick pick)
{
    if (pick.access == WRITES && pick.low >= REG_VGPR)
        return T_WRITES_VECTOR;
    if (pick.access == TOUCHES || !pick.access || pick.end > REG_SCALAR_END)
        return 0;
    if (pick.access == READS)
        return pick.low == REG_EXEC ? T_READS_EXEC : T_READS_SCALAR;
    if (pick.low == REG_M0)
        return T_WRITES_M0;
    return pick.low == REG_EXEC ? T_WRITES_EXEC : T_WRITES_SCALAR;
}

/* For one instruction or, where `ops` is not NULL, for all of a function's together. */
static bool admits(const struct side *side, uint64_t traits, enum op op, const uint64_t *ops)
{
    uint64_t all = side->all | traits_of_pick(side->pick);
    if ((traits & all) != all)
        return false;
    for (size_t i = 0; i < COUNT_OF(side->ops) && side->ops[i]; i++)
        if (ops ? bits_test(ops, side->ops[i]) : op == side->ops[i])
            return true;
    return traits & side->any || (!side->any && !side->ops[0]);
}

static bool fits(const struct side *side, const struct insn *insn)
{
    return !(insn->traits & side->none) && admits(side, insn->traits, insn->op, NULL);
}

static bool may_occur(const struct analysis *analysis, const struct side *side)
{
    /* Functions that call each other must number their rows alike. */
    return analysis->boundaries || admits(side, analysis->traits, OP_OTHER, analysis->ops);
}

void rows_init(struct rows *rows, const struct analysis *analysis)
{
    rows->analysis = analysis;
    rows->counters = counters_of(analysis->target);
    const struct rule *rule = NULL;
    const struct hazard *row;
    for (size_t i = 0; (row = hazard_row_at(i)); i++) {
        rule = row->rule.id ? &row->rule : rule;
        if (!rule || !target_in(analysis->target, row->only_on ? row->only_on : rule->families) ||
            !may_occur(analysis, &row->second) ||
            !(row->unless_between || may_occur(analysis, &row->between)) ||
            !(row->from_entry || may_occur(analysis, &row->first)) ||
            !analysis_enables(analysis, rule))
            continue;
        assert(rows->count < MAX_ROWS);
        rows->hazards[rows->count] = row;
        rows->rules[rows->count++] = rule;
    }
}

uint64_t rows_cleared_by(const struct rows *rows, uint32_t events)
{
    uint64_t cleared = 0;
    for (unsigned row = 0; events && row < rows->count; row++)
        if (rows->hazards[row]->cleared_by & events)
            cleared |= BIT(row);
    return cleared;
}

void rows_fill_cast(const struct rows *rows, const struct insn *insn, struct cast *cast)
{
    *cast = (struct cast){.kind = insn_kind(insn), .events_vary = events_vary(insn)};
    if (!cast->events_vary)
        cast->events = events_of(&rows->counters, rows->analysis->program, insn);
    cast->clears = rows_cleared_by(rows, cast->events);
    for (unsigned row = 0; row < rows->count; row++) {
        const struct hazard *hazard = rows->hazards[row];
        cast->first |= fits(&hazard->first, insn) ? BIT(row) : 0;
        cast->second |= fits(&hazard->second, insn) ? BIT(row) : 0;
        if (hazard->between.any || hazard->between.ops[0])
            cast->between |= fits(&hazard->between, insn) ? BIT(row) : 0;
    }
}
