/* Runs the tables of restrictions. */
#include "checks/hazard/restrictions.h"

#include "checks/hazard/hazard.h"

static const struct restriction_table *const tables[] = {
    &gcn_restrictions,        &rdna_operand_restrictions, &rdna_immediate_restrictions,
    &rdna_place_restrictions, &gfx1250_restrictions,
};

const struct restriction *restriction_at(size_t index)
{
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        if (index < tables[i]->count)
            return &tables[i]->rows[index];
        index -= tables[i]->count;
    }
    return NULL;
}

bool overlaps_result(const struct analysis *analysis, const struct insn *insn,
                     const struct operand *source)
{
    const struct operand *result = register_in(analysis->program, insn, ROLE_DST);
    return result && source != result && operand_covers(*source, result->first, result->count);
}

uint32_t descriptor_field(const struct analysis *analysis, const struct insn *insn,
                          enum kernel_field field)
{
    const struct kernel *kernel =
        program_function_of(analysis->program, index_of(analysis, insn))->kernel;
    return kernel ? kernel->descriptor.values[field] : 0;
}

/* Gives the operand at fault, if the row is about one. */
static bool breaks(const struct analysis *analysis, const struct restriction *row,
                   const struct insn *insn, struct operand *at)
{
    if (!filter_fits(&row->insn, insn) || (row->insn.also && !row->insn.also(analysis, insn)))
        return false;
    *at = (struct operand){.position = POSITION_NONE};
    FOR_EACH_OPERAND(operand, analysis->program, insn) {
        if (operand_matches(row->insn.operands, *operand) &&
            (!row->offends || row->offends(analysis, insn, operand))) {
            *at = *operand;
            return true;
        }
    }
    return !row->insn.operands.access;
}

static void report(const struct analysis *analysis, const struct rule *rule,
                   const struct restriction *row, uint32_t index, struct operand operand)
{
    struct mention at = {index, operand.position, NULL};
    struct finding *finding =
        row->message[0] == ' '
            ? analysis_report(analysis, rule, at, "`%s`%s",
                              shared_registers(analysis, operand, operand.first, operand.count),
                              row->message)
            : analysis_report(analysis, rule, at, "%s", row->message);
    finding_dispute(analysis, finding, row->disputed);
    if (row->doubt) {
        finding->severity = SEVERITY_WARNING;
        finding_note(analysis, finding, "%s", row->doubt);
    }
    finding->fix = row->advice;
}

static void check_row(const struct analysis *analysis, const struct rule *rule,
                      const struct restriction *row)
{
    if (row->disputed && !analysis_may_be_strict(analysis))
        return;
    /* Most instructions are passed over by these alone. */
    const uint64_t all = row->insn.all;
    const uint64_t any = row->insn.any || row->insn.ops[0] ? row->insn.any : UINT64_MAX;
    const bool by_op = row->insn.ops[0];
    const struct insn *insns = analysis->program->insns.items;
    FOR_EACH(const struct node, node, &analysis->graph->nodes) {
        struct visit reporting = {.node = node, .reporting = true};
        for (uint32_t index = node->first; index < node->end; index++) {
            const struct insn *insn = &insns[index];
            if (!(insn->traits & any || (by_op && insn->op)) || (insn->traits & all) != all)
                continue;
            struct operand operand;
            if (breaks(analysis, row, insn, &operand) &&
                (!row->disputed || analysis_is_strict(analysis, rule, index)) &&
                analysis_warning(analysis, &reporting, index, index))
                report(analysis, rule, row, index, operand);
        }
    }
}

void check_restrictions(const struct analysis *analysis)
{
    const struct rule *rule = NULL;
    const struct restriction *row;
    for (size_t i = 0; (row = restriction_at(i)); i++) {
        rule = row->rule.id ? &row->rule : row->adds_to ? row->adds_to : rule;
        if (rule && target_in(analysis->target, row->only_on ? row->only_on : rule->families) &&
            target_has(analysis->target, row->needs, row->lacks) &&
            filter_may_fit(&row->insn, analysis) && analysis_enables(analysis, rule))
            check_row(analysis, rule, row);
    }
}
