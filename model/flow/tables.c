#include "model/flow/tables.h"

#include "model/semantics/operation.h"

#include "model/references.h"

enum {
    MAX_LOOK_BACK = 4096,
};

/* The instruction above the jump that makes its address, through any copies; or NULL. */
static const struct insn *address_maker(struct arena *arena, const struct program *program,
                                        uint32_t first, uint32_t jump)
{
    const struct operand *address = program_source(program, &program->insns.items[jump], 0);
    for (uint32_t at = jump; address && at > first && jump - at < MAX_LOOK_BACK;) {
        const struct insn *insn = &program->insns.items[--at];
        arena_spend(arena, 1);
        if (!program_access(program, insn, true, address->first, 1))
            continue;
        if (scalar_term(insn) != TERM_SRC0)
            return insn;
        address = program_source(program, insn, 0);
    }
    return NULL;
}

bool table_holds(struct arena *arena, const struct table *table, enum reference_kind least)
{
    for (size_t i = 0; i < COUNT_OF(table->lists); i++) {
        FOR_EACH(const struct code_reference, reference, &table->lists[i]) {
            arena_spend(arena, 1);
            if (reference->kind >= least)
                return true;
        }
    }
    return false;
}

struct table table_of(struct arena *arena, const struct program *program, uint32_t jump,
                      bool by_convention)
{
    const struct function *function = program_function_of(program, jump);
    const struct insn *insn = &program->insns.items[jump];
    const struct insn *maker = address_maker(arena, program, function->first, jump);
    struct table table = {0};
    bool may_return = insn->op == OP_S_SETPC && program_is_return(program, insn);
    if (may_return && (!maker || maker->op == OP_V_READLANE || maker->traits & T_CONTROL))
        return table;
    if (!by_convention)
        table.lists[0] = references_within(program, function->first + 1, function->end);
    if (!by_convention && !may_return)
        table.lists[1] = program->stray_references;
    if (!may_return)
        table.lists[2] = program->pointed_functions;
    table.altered = maker && maker->traits & T_SALU && scalar_term(maker) != TERM_SELECT;
    return table;
}
