/* gfx90a's 64-bit shifts fetch their amount as a pair, which fails at the end of the wave's VGPRs.
 */
#include "checks/hazard/hazard.h"

const struct rule shift_amount_rule = {
    .id = "hazard/shift64-high-reg",
    .families = GFX90A,
    .summary = "A 64-bit shift takes its amount from the last allocated VGPR",
    .explanation = "VGPRs are allocated in blocks of 8. If the amount is in the last register of "
                   "the last block, the shift reads another value. Keep it in another register. "
                   "The highest VGPR that the function names stands for the allocation.",
    .source = RECOGNIZER("fixShift64HighRegBug"),
    .example_target = "gfx90a",
    .example = "-v_lshlrev_b64 v[0:1], v7, v[2:3]\n"
               "+v_mov_b32 v0, v7\n"
               "+v_lshlrev_b64 v[0:1], v0, v[2:3]",
};

enum {
    ALLOCATION_BLOCK = 8
};

static unsigned highest_vgpr(const struct analysis *analysis, const struct function *function)
{
    unsigned highest = 0;
    for (uint32_t index = function->first; index < function->end; index++)
        FOR_EACH_OPERAND(operand, analysis->program, analysis_insn(analysis, index))
            if (operand->first < REG_AGPR && operand->count)
                highest = max_unsigned(highest, operand->first + operand->count - 1U);
    return highest;
}

static void check_function(const struct analysis *analysis, const struct function *function)
{
    unsigned last = highest_vgpr(analysis, function);
    if (last < REG_VGPR || (last + 1) % ALLOCATION_BLOCK)
        return;
    struct visit reporting = {.reporting = true};
    for (uint32_t index = function->first; index < function->end; index++) {
        const struct insn *insn = analysis_insn(analysis, index);
        const struct operand *amount =
            insn->op == OP_V_SHIFT64 ? program_operand(analysis->program, insn, ROLE_SRC0) : NULL;
        if (!amount || amount->first != last || !analysis_fault(analysis, &reporting))
            continue;
        struct finding *finding = analysis_report(
            analysis, &shift_amount_rule,
            (struct mention){index, amount->position, "may be misread"},
            "`v%u` is a 64-bit shift's amount and the last allocated VGPR", last - REG_VGPR);
        finding->fix = "keep the amount in another register";
    }
}

void check_shift_amounts(const struct analysis *analysis)
{
    if (!target_in(analysis->target, shift_amount_rule.families) ||
        !analysis_has_op(analysis, OP_V_SHIFT64))
        return;
    for (uint32_t at = analysis->function->first; at < analysis->function->end;) {
        const struct function *function = program_function_of(analysis->program, at);
        check_function(analysis, function);
        at = function->end;
    }
}
