#include "checks/hazard/hazard.h"

#include "checks/checks.h"
#include "checks/hazard/restrictions.h"

static const struct hazard_table *const tables[] = {
    &gcn_hazards,  &cdna_hazards,   &gcn_margins,         &matrix_hazards,
    &rdna_hazards, &rdna_sequences, &coexecution_hazards, &gfx1250_hazards,
};

static const struct rule *const irregular_rules[] = {
    &smem_clause_rule,     &vmem_clause_rule,        &long_vmem_clause_rule,   &shift_amount_rule,
    &export_tail_rule,     &partial_forwarding_rule, &mask_write_rule,         &mask_rewrite_rule,
    &salu_sgpr_reuse_rule, &valu_sgpr_reuse_rule,    &valu_vcc_reuse_rule,     &dealloc_rule,
    &after_dealloc_rule,   &pair_source_rule,        &export_order_rule,       &export_done_rule,
    &clause_length_rule,   &clause_kinds_rule,       &clause_member_rule,      &misaligned_lds_rule,
    &scratch_carry_rule,   &transpose_exec_rule,     &lds_transpose_exec_rule, &wmma_exec_rule,
    &open_at_jump_rule,
};

const struct hazard *hazard_row_at(size_t index)
{
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        if (index < tables[i]->count)
            return &tables[i]->rows[index];
        index -= tables[i]->count;
    }
    return NULL;
}

const struct rule *hazard_rule_at(size_t index)
{
    const struct hazard *row;
    for (size_t i = 0; (row = hazard_row_at(i)); i++)
        if (row->rule.id && !index--)
            return &row->rule;
    const struct restriction *restriction;
    for (size_t i = 0; (restriction = restriction_at(i)); i++)
        if (restriction->rule.id && !index--)
            return &restriction->rule;
    return index < COUNT_OF(irregular_rules) ? irregular_rules[index] : NULL;
}

void check_hazards(const struct analysis *analysis)
{
    check_spacing(analysis);
    check_restrictions(analysis);
    check_soft_clauses(analysis);
    check_last_vgprs(analysis);
    check_export_tails(analysis);
    check_dealloc_messages(analysis);
    check_export_order(analysis);
    check_hard_clauses(analysis);
    check_known_values(analysis);
    check_partial_forwarding(analysis);
    check_sgpr_reuse(analysis);
}

void check_hazards_across_calls(const struct analysis *analysis)
{
    check_spacing(analysis);
}
