#include "checks/state/m0.h"

#include "checks/state/dependence.h"
#include "checks/state/rules.h"
#include "model/flow/blocks.h"
#include "model/semantics/operation.h"

#define M0_IS_LOST FACT_ANY /* Blamed on the call, or on NO_INSN for the caller. */

/* From the least change to the most. */
enum callee_effect {
    EFFECT_UNKNOWN,
    EFFECT_KEEPS_M0,
    EFFECT_UNBOUNDS_LDS, /* It sets M0 to -1, as compilers do before an LDS access. */
    EFFECT_CHANGES_M0,
};

struct m0_check {
    const struct analysis *analysis;
    uint8_t *callees;
};

static enum callee_effect effect_of_insn(const struct program *program, const struct insn *insn)
{
    enum control control = control_of(insn);
    if (insn->op == OP_UNREAD || control == CONTROL_CALL ||
        (control == CONTROL_JUMP && !program_is_return(program, insn)))
        return EFFECT_CHANGES_M0;
    if (!(insn->traits & T_WRITES_M0))
        return EFFECT_KEEPS_M0;
    int32_t value;
    return scalar_term(insn) == TERM_SRC0 &&
                   operand_constant(insn, *program_source(program, insn, 0), &value) && value == -1
               ? EFFECT_UNBOUNDS_LDS
               : EFFECT_CHANGES_M0;
}

static enum callee_effect effect_of(struct m0_check *check, const struct function *callee)
{
    if (!callee)
        return EFFECT_CHANGES_M0;
    const struct program *program = check->analysis->program;
    uint8_t *effect = &check->callees[callee - program->functions.items];
    if (*effect == EFFECT_UNKNOWN)
        for (uint32_t index = callee->first; index < callee->end; index++)
            *effect = (uint8_t)max_unsigned(*effect,
                                            effect_of_insn(program, &program->insns.items[index]));
    return *effect;
}

static void report(const struct analysis *analysis, uint32_t index, uint32_t call)
{
    struct finding *finding = analysis_report(
        analysis, &state_rules[STATE_LOST_ACROSS_CALL], whole_insn(index, "uses `m0`"), "%s",
        call == NO_INSN ? "`m0` is used before the function sets it, and a caller need not set it"
                        : "`m0` is used after a call that need not preserve it");
    finding_relate(analysis, finding, whole_insn(call, "may change `m0`"));
    if (bounds_lds_by_m0(analysis->target, analysis_insn(analysis, index)))
        finding_fix(analysis, finding, FIX_INSERT, index, UNBOUND_LDS);
}

static void start(void *self, struct visit *visit)
{
    const struct program *program = ((struct m0_check *)self)->analysis->program;
    const struct function *function = program_function_of(program, visit->node->first);
    if (visit->node->root == ROOT_ENTRY && function->waits_on_entry &&
        function->kind == FUNCTION_CALLABLE)
        visit_keep(visit, M0_IS_LOST, BIT(EFFECT_CHANGES_M0), NO_INSN);
}

static void run(void *self, struct visit *visit)
{
    struct m0_check *check = self;
    const struct analysis *analysis = check->analysis;
    const struct node *node = visit->node;
    struct fact lost = visit->entry.count ? *visit->entry.items : (struct fact){0};
    for (uint32_t index = node->first; index < node->end && lost.value; index++) {
        const struct insn *insn = analysis_insn(analysis, index);
        bool faulty =
            needs_m0(analysis->program, insn) &&
            (lost.value & BIT(EFFECT_CHANGES_M0) || !bounds_lds_by_m0(analysis->target, insn));
        if (faulty && analysis_fault(analysis, visit))
            report(analysis, index, lost.origin);
        if (insn->traits & T_WRITES_M0 || insn->op == OP_UNREAD ||
            (faulty && !analysis_accepts(analysis, &state_rules[STATE_LOST_ACROSS_CALL], index)))
            lost.value = 0;
    }
    enum callee_effect effect =
        node->exit == EXIT_CALL ? effect_of(check, node->callee) : EFFECT_KEEPS_M0;
    if (effect != EFFECT_KEEPS_M0)
        visit_keep(visit, M0_IS_LOST, BIT(effect), node->end - 1);
    else if (lost.value)
        visit_keep(visit, M0_IS_LOST, lost.value, lost.origin);
}

void check_m0_across_calls(const struct analysis *analysis, uint8_t *callees)
{
    bool may_lose = analysis->function->waits_on_entry || analysis_has_op(analysis, OP_S_CALL) ||
                    analysis_has_op(analysis, OP_S_SWAPPC);
    bool may_use = analysis->traits & (T_DS | T_TO_LDS | T_INTERP | T_LDS_DIRECT) ||
                   analysis->marks & MARK_INDEXED;
    if (may_lose && may_use && !program_convention(analysis->program)->keeps_m0 &&
        analysis_enables(analysis, &state_rules[STATE_LOST_ACROSS_CALL]))
        analysis_solve(analysis,
                       &(struct dataflow){start, run, &(struct m0_check){analysis, callees}});
}
