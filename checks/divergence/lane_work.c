/* Which instructions obey EXEC. Source: AMD's CDNA5 manual, "Instruction Skipping: EXEC==0", and
 * CDNA4's tables of rules for matrix instructions. */
#include "checks/divergence/divergence.h"
#include "model/semantics/operation.h"

/* Compilers put one where a hazard wants some VALU instruction. */
static bool moves_to_itself(const struct program *program, const struct insn *insn)
{
    struct operation operations[MAX_OPERATIONS];
    return !(insn->traits & (T_DPP | T_SDWA | T_VOPD)) &&
           operations_of(program, insn, operations) && operation_moves(operations) &&
           operations->sources[0]->first == operations->result->first;
}

bool is_lane_work(const struct program *program, const struct insn *insn)
{
    if (insn->traits & T_VALU)
        return insn->traits & (T_WRITES_VECTOR | T_COMPARE) &&
               !(insn->traits & (T_MFMA | T_WMMA)) && insn->op != OP_V_WRITELANE &&
               !moves_to_itself(program, insn);
    return insn->traits & (T_VMEM | T_DS | T_LDS_DIRECT) &&
           insn->traits & (T_LOAD | T_STORE | T_WRITES_VECTOR) && insn->op != OP_DS_ALWAYS_GDS &&
           !(insn->traits & T_DS && transposes_lanes(insn));
}

bool is_spill_or_reload(const struct program *program, const struct insn *insn)
{
    const struct operand *address = program_operand(program, insn, ROLE_ADDRESS);
    const struct operand *descriptor = program_operand(program, insn, ROLE_DESCRIPTOR);
    /* LLVM's calling convention, and its kernels, keep private memory's descriptor in s[0:3]. */
    bool is_private = insn->traits & T_SCRATCH ||
                      (insn->traits & T_BUFFER && descriptor && descriptor->first == REG_SGPR);
    return is_private && !(insn->traits & (T_ATOMIC | T_TO_LDS)) && !(address && address->count);
}

uint32_t next_lane_work(const struct program *program, const struct node *node, uint32_t index)
{
    for (; index < node->end; index++) {
        const struct insn *insn = &program->insns.items[index];
        if (is_lane_work(program, insn))
            return index;
        if (insn->traits & T_WRITES_EXEC)
            break;
    }
    return NO_INSN;
}

bool inverts_exec(const struct analysis *analysis, uint32_t index)
{
    struct mask_op op;
    return mask_op_of(analysis->program, analysis->target, analysis_insn(analysis, index), &op) &&
           op.result == REG_EXEC && op.inputs[0] == REG_EXEC &&
           op.table == (TABLE_ALL ^ TABLE_FIRST);
}
