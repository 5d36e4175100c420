#include "model/masks/mask_op.h"

#include "model/isa.h"
#include "model/semantics/operation.h"

/* Compares and carries write 0 for inactive lanes: AMD's ISA manuals, "VCC and VCCZ". */
static bool vector_mask_op(const struct program *program, const struct target *target,
                           const struct insn *insn, struct mask_op *op)
{
    const struct operand *out = program_operand(program, insn, ROLE_MASK_OUT);
    unsigned named = out && reg_is_scalar(out->first) ? out->first : NO_REG;
    bool narrows = insn->traits & T_COMPARE && program_access(program, insn, true, REG_EXEC, 1);
    *op = (struct mask_op){.inputs = {REG_EXEC, NO_REG, NO_REG},
                           .result = narrows ? REG_EXEC : named,
                           .copy = narrows && named != REG_EXEC ? named : NO_REG,
                           .saved = NO_REG,
                           .table = TABLE_FIRST & TABLE_SECOND,
                           .width = target->wave / 32};
    return op->result != NO_REG;
}

/* Returns the column of the truth table that stands for the register. */
static uint64_t column_of_register(struct mask_op *op, unsigned reg)
{
    unsigned input = op->inputs[0] != NO_REG && (op->inputs[0] != reg || reg == MASK_NUMBER);
    op->inputs[input] = reg;
    return table_of_input(input);
}

static uint64_t column_of_source(struct mask_op *op, const struct operation *operation,
                                 unsigned source)
{
    const struct operand *operand = operation->sources[source];
    uint32_t low, high;
    if (!operand)
        return 0;
    if (reg_is_scalar(operand->first))
        return column_of_register(op, operand->first);
    if (operation_constant(operation, source, 0, &low) && (low == 0 || low == UINT32_MAX) &&
        operation_constant(operation, source, operation->wide, &high) && low == high)
        return low & TABLE_ALL;
    return column_of_register(op, MASK_NUMBER);
}

bool mask_op_of(const struct program *program, const struct target *target, const struct insn *insn,
                struct mask_op *op)
{
    if (insn->traits & T_VALU)
        return vector_mask_op(program, target, insn, op);
    struct operation operations[MAX_OPERATIONS];
    const struct operation *operation = operations;
    if (!(insn->traits & T_SALU) || !operations_of(program, insn, operations) ||
        !operation->result || !operation->row->result || !terms_are_bitwise(operation->row->result))
        return false;
    const uint8_t *terms = operation->row->result;
    unsigned routing = operation->row->routing, reads = terms_inputs(terms);
    unsigned named = reg_is_scalar(operation->result->first) ? operation->result->first : NO_REG;
    *op = (struct mask_op){.inputs = {NO_REG, NO_REG, NO_REG},
                           .result = routing == ROUTE_PLAIN ? named : REG_EXEC,
                           .copy = routing == ROUTE_WRITE_EXEC ? named : NO_REG,
                           .saved = routing == ROUTE_SAVE_EXEC ? named : NO_REG,
                           .width = 1 + operation->wide};
    uint64_t columns[TERM_INPUT_END] = {0};
    for (unsigned source = 0; source < 2; source++)
        if (reads & BIT(TERM_SRC0 + source))
            columns[TERM_SRC0 + source] = column_of_source(op, operation, source);
    if (reads & BIT(TERM_EXEC))
        columns[TERM_EXEC] = column_of_register(op, REG_EXEC);
    if (reads & BIT(TERM_OLD))
        columns[TERM_OLD] = column_of_register(op, named);
    op->table = (uint8_t)(terms[1] ? terms_evaluate(terms, columns, false) : columns[terms[0]]);
    if (reads & BIT(TERM_FLAG)) {
        op->inputs[2] = REG_SCC;
        columns[TERM_FLAG] = 1;
        op->table = (uint8_t)((op->table & ~TABLE_THIRD) |
                              (terms_evaluate(terms, columns, false) & TABLE_THIRD));
    }
    return op->result != NO_REG && op->saved != REG_EXEC;
}

bool transposes_lanes(const struct insn *insn)
{
    return insn->traits & T_LOAD && strstr(isa_mnemonic_name(insn->mnemonic), "_tr");
}

/* The mask whose emptiness the instruction leaves in SCC, or NO_REG. */
static unsigned mask_behind_scc(const struct program *program, const struct target *target,
                                const struct insn *insn, bool *set_if_empty)
{
    struct mask_op op;
    struct operation operations[MAX_OPERATIONS];
    uint32_t low = 1, high = 1;
    *set_if_empty = false;
    if (mask_op_of(program, target, insn, &op))
        return op.width == target->wave / 32 ? op.result : NO_REG;
    if (!operations_of(program, insn, operations) || operations->row->result ||
        operations->wide != (target->wave == 64))
        return NO_REG;
    const uint8_t *flag = operations->row->flag;
    operation_constant(operations, 1, 0, &low);
    operation_constant(operations, 1, operations->wide, &high);
    *set_if_empty = flag[2] == TERM_COMPARE + COMPARE_EQ;
    bool tests_zero = (*set_if_empty || flag[2] == TERM_COMPARE + COMPARE_NE) && !low && !high;
    const struct operand *tested = operations->sources[0];
    return tests_zero && tested && reg_is_scalar(tested->first) ? tested->first : NO_REG;
}

struct mask_test mask_test_of(const struct program *program, const struct target *target,
                              const struct node *node)
{
    const struct insn *insns = program->insns.items;
    struct condition taken = branch_condition(program, target, node);
    unsigned reg = taken.width ? taken.left : NO_REG;
    bool set_if_empty = false;
    if (reg == REG_SCC) {
        uint32_t after = node->end - 1;
        while (after > node->first && !program_access(program, &insns[after - 1], true, REG_SCC, 1))
            after--;
        reg = after > node->first
                  ? mask_behind_scc(program, target, &insns[after - 1], &set_if_empty)
                  : NO_REG;
        for (; reg != NO_REG && after < node->end; after++)
            if (program_access(program, &insns[after], true, reg, target->wave / 32))
                reg = NO_REG;
    }
    bool taken_if_empty = (taken.comparison == COMPARE_EQ) != set_if_empty;
    return (struct mask_test){reg, taken_if_empty ? WAY_TAKEN : WAY_NOT_TAKEN};
}
