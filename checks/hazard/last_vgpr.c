/* Operands that are fetched as a pair, which fails at the end of the wave's VGPRs. */
#include "checks/hazard/hazard.h"
#include "model/kernel.h"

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

const struct rule pair_source_rule = {
    .id = "hazard/vopd-last-vgpr",
    .families = GFX125,
    .summary = "Beside a 64-bit first half, the second half of a VOPD pair reads the last VGPR",
    .explanation = "VGPRs are allocated in blocks of 16. The last register of the last block is "
                   "misread there. Without a descriptor, the highest VGPR that the function names "
                   "stands for the allocation.",
    .source = "LLVM after 22, FeatureVOPD3F64OPYSrcHazard",
    .example_target = "gfx1250",
    .example = "-v_dual_mul_f64 v[0:1], v[4:5], v[8:9] :: v_dual_add_f32 v2, v31, v6\n"
               "+v_mul_f64 v[0:1], v[4:5], v[8:9]\n"
               "+v_add_f32 v2, v31, v6",
};

static bool is_shift_amount(const struct program *program, const struct insn *insn,
                            const struct operand *operand)
{
    (void)program;
    return insn->op == OP_V_SHIFT64 && operand->role == ROLE_SRC0;
}

static bool is_beside_wide_half(const struct program *program, const struct insn *insn,
                                const struct operand *operand)
{
    return insn->traits & T_VOPD && operand_is_source(*operand) &&
           operand > program_operand(program, insn, ROLE_DST2) &&
           program_operand(program, insn, ROLE_DST)->count > 1;
}

static const struct last_vgpr_fault {
    const struct rule *rule;
    struct insn_filter insn;
    bool (*misreads)(const struct program *, const struct insn *, const struct operand *);
    unsigned block; /* Of the allocation. */
    bool trusts_descriptor;
    const char *what, *advice;
} faults[] = {
    {&shift_amount_rule,
     {.ops = {OP_V_SHIFT64}},
     is_shift_amount,
     8,
     false,
     "a 64-bit shift's amount",
     "keep the amount in another register"},
    {&pair_source_rule,
     {.any = T_VOPD},
     is_beside_wide_half,
     16,
     true,
     "a source beside a 64-bit half",
     "issue the two halves as separate instructions"},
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

static unsigned last_vgpr(const struct analysis *analysis, const struct function *function,
                          const struct last_vgpr_fault *fault)
{
    unsigned allocated = function->kernel && fault->trusts_descriptor
                             ? function->kernel->descriptor.values[KERNEL_ALLOCATED_VGPRS]
                             : 0;
    return allocated ? REG_VGPR + allocated - 1 : highest_vgpr(analysis, function);
}

static void check_function(const struct analysis *analysis, const struct function *function,
                           const struct last_vgpr_fault *fault)
{
    unsigned last = 0;
    struct visit reporting = {.reporting = true};
    for (uint32_t index = function->first; index < function->end; index++) {
        const struct insn *insn = analysis_insn(analysis, index);
        if (!filter_fits(&fault->insn, insn))
            continue;
        FOR_EACH_OPERAND(operand, analysis->program, insn) {
            if (!reg_is_vector(operand->first) || (operand->first + 1U) % fault->block ||
                !fault->misreads(analysis->program, insn, operand))
                continue;
            last = last ? last : last_vgpr(analysis, function, fault);
            if (operand->first == last && analysis_fault(analysis, &reporting))
                analysis_report(analysis, fault->rule,
                                (struct mention){index, operand->position, "may be misread"},
                                "`v%u` is %s and the last allocated VGPR", last - REG_VGPR,
                                fault->what)
                    ->fix = fault->advice;
        }
    }
}

void check_last_vgprs(const struct analysis *analysis)
{
    for (const struct last_vgpr_fault *fault = faults; fault < faults + COUNT_OF(faults); fault++) {
        if (!target_in(analysis->target, fault->rule->families) ||
            !filter_may_fit(&fault->insn, analysis))
            continue;
        for (uint32_t at = analysis->function->first; at < analysis->function->end;) {
            const struct function *function = program_function_of(analysis->program, at);
            check_function(analysis, function, fault);
            at = function->end;
        }
    }
}
